//! A native player's session on the pod that has its seat, and the decision to send it to another.

use std::{convert::Infallible, time::Duration};

use serde_json::json;
use tenhertz_shared::{game::Seating, wire::ErrorMessage};
use tokio::time::{Instant, sleep_until};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::{
    Services,
    native::{self, Session},
};
use crate::{
    base::Identity,
    cluster::{Cluster, LeaseKey, RelayControl},
    engine::{self, JoinRequest},
    hub::PlayerConnection,
    net::{CloseReason, Incoming, Socket},
    protocol::{
        Mail,
        parse::{self, Request},
    },
    storage::Pod,
};

/// How often a waiting player makes sure that it waits where newcomers are being sent.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Why a player's session on a host has ended.
pub(super) enum Exit {
    Closed(CloseReason),
    /// It belongs on that pod, where it is to send this `join`.
    Moved(Pod, Option<Utf8Bytes>),
}

impl<T: Into<CloseReason>> From<T> for Exit {
    fn from(reason: T) -> Self {
        Self::Closed(reason.into())
    }
}

/// Serves a player whom the pod `edge` relays, until it closes or moves on.
pub(crate) async fn serve_relayed(
    services: &Services,
    socket: &mut Socket,
    who: Identity,
    delta: bool,
    is_moving: bool,
    edge: Pod,
) -> CloseReason {
    let Some(cluster) = &services.cluster else { return CloseReason::Normal };
    let serve = async {
        let connection = admit(services, cluster, who, is_moving).await?;
        socket.send(RelayControl::Admitted(connection.player().who.name.clone()).into()).await?;
        let session = Session::new(services, socket, connection, delta);
        Host::new(services, cluster, session, Some(edge)).run(None).await
    };
    match serve.await {
        Err(Exit::Closed(reason)) => reason,
        Err(Exit::Moved(pod, join)) => {
            let moved = RelayControl::Moved(pod, join.map(|text| text.to_string()));
            socket.send(moved.into()).await.err().unwrap_or(CloseReason::Normal)
        }
    }
}

/// Connects a player to this pod's hub, unless it has just signed in and is on another pod.
pub(super) async fn admit(
    services: &Services,
    cluster: &Cluster,
    mut who: Identity,
    is_moving: bool,
) -> Result<PlayerConnection, Exit> {
    if is_moving {
        let connection = services.hub.connect(who).await?;
        cluster.take_over(&connection.player().who).await;
        return Ok(connection);
    }
    if let Some(pod) = cluster.host_of(&services.hub, &who).await {
        return Err(Exit::Moved(pod, None));
    }
    if who.is_guest() && services.hub.players().find(&who.key).is_none() {
        services.hub.check_capacity()?;
        who.name = cluster.free_guest_name(&who.name).await;
    }
    Ok(services.hub.connect(who).await?)
}

/// An ordinary session, but for what it does before a `join`.
pub(super) struct Host<'a> {
    services: &'a Services,
    cluster: &'a Cluster,
    session: Session<'a>,
    /// The pod that relays the player, if one does.
    edge: Option<Pod>,
    edge_is_draining: bool,
    asked: Option<Asked>,
    /// Set while the player is waiting.
    next_check: Option<Instant>,
}

/// The player's last `join`.
struct Asked {
    game: String,
    /// The room or queue that it leads to, if that is on one pod.
    place: Option<LeaseKey>,
    text: Utf8Bytes,
}

impl<'a> Host<'a> {
    pub fn new(
        services: &'a Services,
        cluster: &'a Cluster,
        session: Session<'a>,
        edge: Option<Pod>,
    ) -> Self {
        Self {
            services,
            cluster,
            session,
            edge,
            edge_is_draining: false,
            asked: None,
            next_check: None,
        }
    }

    /// Handles `first`, and then serves the player for as long as it is here.
    pub async fn run(mut self, first: Option<Utf8Bytes>) -> Result<Infallible, Exit> {
        if let Some(text) = first {
            self.on_message(Incoming::Text(text)).await?;
        }
        loop {
            let next_check = self.next_check;
            let check_is_due = async move {
                match next_check {
                    Some(time) => sleep_until(time).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                mail = self.session.connection.next() => self.deliver(mail?).await?,
                incoming = self.session.socket.recv() => self.on_message(incoming?).await?,
                () = check_is_due => self.check_place().await?,
            }
            if self.edge_is_draining && !self.is_in_a_match() {
                return Err(engine::shutting_down().into());
            }
        }
    }

    /// A world's round does not count: a player may leave one at any time, and come back to it.
    fn is_in_a_match(&self) -> bool {
        self.session.connection.player().playing().is_some_and(|info| !info.is_round())
    }

    async fn deliver(&mut self, mail: Mail) -> Result<(), CloseReason> {
        match &mail {
            Mail::Waiting(waiting) => {
                self.next_check.get_or_insert(Instant::now() + CHECK_EVERY);
                // A connection that took over a seat may never have sent a `join`.
                self.asked.get_or_insert_with(|| {
                    let text = json!({ "type": "join", "game": waiting.game }).to_string().into();
                    Asked { game: waiting.game.clone(), place: None, text }
                });
            }
            Mail::Start(_) => self.next_check = None,
            _ => {}
        }
        self.session.deliver(mail).await
    }

    async fn on_message(&mut self, incoming: Incoming) -> Result<(), Exit> {
        if let (Incoming::Binary(json), Some(_)) = (&incoming, &self.edge) {
            match serde_json::from_slice(json) {
                Ok(RelayControl::Draining) => self.edge_is_draining = true,
                Ok(RelayControl::RoundTrip(time)) => {
                    self.session.connection.player().round_trip.record(time)
                }
                _ => {}
            }
            return Ok(());
        }
        let outcome = match incoming.into_text() {
            Ok(text) => self.handle_request(&text).await?,
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            self.session.socket.refuse(error).await?;
        }
        Ok(())
    }

    /// The inner error is sent to the player, who stays here.
    async fn handle_request(&mut self, text: &Utf8Bytes) -> Result<Result<(), ErrorMessage>, Exit> {
        let request = native::read(self.services, text);
        match &request {
            Ok(Request::Join(join)) => {
                if let Ok(request) = parse::join((**join).clone(), &self.services.games) {
                    Box::pin(self.route(&request, text)).await?;
                }
            }
            Ok(Request::Leave) => self.asked = None,
            _ => {}
        }
        if self.edge.is_some() && request.as_ref().ok().is_none_or(is_about_place) {
            self.session.socket.send(RelayControl::Stayed.into()).await?;
        }
        Ok(async { self.session.handle_request(request?).await }.await)
    }

    /// Sends the player to the pod that `request` leads to, if that is another.
    async fn route(&mut self, request: &JoinRequest, text: &Utf8Bytes) -> Result<(), Exit> {
        let (game, place) = (request.rules.info().name.into(), meeting_place(request));
        self.asked = Some(Asked { game, place, text: text.clone() });
        self.follow_lease().await?;
        // With no reason to be here, the player goes to the pod that it reached, which saves a hop.
        let player = self.session.connection.player();
        let is_wanted = self.destination().is_some() || player.is_in_a_world();
        let stays = player.playing().is_some() || (is_wanted && !self.services.hub.is_draining());
        match self.edge.clone().filter(|_| !stays) {
            Some(edge) => self.move_to(edge, text.clone()).await,
            None => Ok(()),
        }
    }

    /// Queues pass from pod to pod, and split while the database is away. This gathers them again.
    async fn check_place(&mut self) -> Result<(), Exit> {
        Box::pin(self.follow_lease()).await?;
        self.next_check = self.destination().map(|_| Instant::now() + CHECK_EVERY);
        Ok(())
    }

    /// What decides the player's pod, and the `join` that it is to send there.
    fn destination(&self) -> Option<(LeaseKey, Utf8Bytes)> {
        let Asked { game, place, text } = self.asked.as_ref()?;
        let stage = self.services.stage_lease(&self.session.connection.player().who, game);
        Some((stage.or_else(|| place.clone())?, text.clone()))
    }

    async fn follow_lease(&mut self) -> Result<(), Exit> {
        let Some((key, join)) = self.destination().filter(|_| !self.is_in_a_match()) else {
            return Ok(());
        };
        match self.cluster.elsewhere(&self.services.hub, &key).await {
            Some(pod) => self.move_to(pod, join).await,
            None => Ok(()),
        }
    }

    async fn move_to(&mut self, pod: Pod, join: Utf8Bytes) -> Result<(), Exit> {
        if self.session.connection.depart().await {
            Err(Exit::Moved(pod, Some(join)))
        } else {
            Ok(())
        }
    }
}

/// Whether the edge waits to hear where the player is after this request.
pub(super) fn is_about_place(request: &Request) -> bool {
    matches!(request, Request::Join(_) | Request::Leave)
}

/// Where those who make this request must meet. A world or a solo game can open on any pod.
fn meeting_place(request: &JoinRequest) -> Option<LeaseKey> {
    match (&request.room, request.plan.seating) {
        (Some(name), _) => Some(LeaseKey::Room(name.to_string())),
        (None, Seating::Fixed(2..)) if request.opponents.is_empty() => {
            Some(LeaseKey::Queue(format!("{} {}", request.rules.info().name, request.plan.options)))
        }
        _ => None,
    }
}
