//! A native player's session on the pod that has its seat, and the decision to send it to another.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tenhertz_shared::{game::Seating, wire::ErrorMessage};
use tokio::time::{Instant, sleep_until};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::{Cluster, Purpose, directory::Key, everywhere, relay::Signal};
use crate::{
    app::App,
    base::Identity,
    engine::{self, JoinRequest},
    hub::{Link, Mail},
    net::{CloseReason, Incoming, Socket},
    protocol::{
        encode,
        parse::{self, Request},
    },
    sessions::{
        native::{self, Session},
        watcher,
    },
    storage::Pod,
};

/// How often a waiting player makes sure that it waits where newcomers are being sent.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Why a player's stay on a host is over.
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

/// Serves a call from another pod.
pub(crate) async fn serve_peer(app: Arc<App>, mut socket: Socket, purpose: Purpose) {
    let Some(cluster) = &app.cluster else { return };
    let reason = match purpose {
        Purpose::Play { who, delta, is_moving, edge } => {
            let Err(exit) = async {
                let link = admit(&app, cluster, who, is_moving).await?;
                socket.send(Signal::Admitted(link.player().who.name.clone()).into()).await?;
                let session = Session::new(&app, &mut socket, link, delta);
                Host::new(&app, cluster, session, Some(edge)).run(None).await
            }
            .await;
            match exit {
                Exit::Closed(reason) => reason,
                Exit::Moved(pod, join) => {
                    let moved = Signal::Moved(pod, join.map(|text| text.to_string()));
                    socket.send(moved.into()).await.err().unwrap_or(CloseReason::Normal)
                }
            }
        }
        Purpose::PlayLegacy { who, connect } => {
            crate::legacy::serve_relayed(&app, &mut socket, who, connect).await
        }
        Purpose::Watch(options) => watcher::serve_relayed(&app, &mut socket, options).await,
        Purpose::Ask(question) => {
            let answer = everywhere::answer(&app, question).await;
            socket.send_json(encode::json(&answer)).await.err().unwrap_or(CloseReason::Normal)
        }
    };
    socket.close(reason).await;
}

/// Connects a player to this pod's hub, unless it has just signed in and is on another pod.
pub(super) async fn admit(
    app: &App,
    cluster: &Cluster,
    mut who: Identity,
    is_moving: bool,
) -> Result<Link, Exit> {
    if is_moving {
        let link = app.hub.connect(who).await?;
        cluster.take_over(&link.player().who).await;
        return Ok(link);
    }
    if let Some(pod) = cluster.host_of(&app.hub, &who).await {
        return Err(Exit::Moved(pod, None));
    }
    if who.is_guest() && app.hub.players.find(&who.key).is_none() {
        app.hub.check_room_for_more()?;
        who.name = cluster.free_guest_name(&who.name).await;
    }
    Ok(app.hub.connect(who).await?)
}

/// An ordinary session, but for what it does before a `join`.
pub(super) struct Host<'a> {
    app: &'a App,
    cluster: &'a Cluster,
    session: Session<'a>,
    /// The pod that relays the player, if one does.
    edge: Option<Pod>,
    edge_is_draining: bool,
    /// The room or queue that the player last asked for, and the message in which it did.
    asked: Option<(Key, Utf8Bytes)>,
    /// Set while the player is waiting.
    next_check: Option<Instant>,
}

impl<'a> Host<'a> {
    pub fn new(
        app: &'a App,
        cluster: &'a Cluster,
        session: Session<'a>,
        edge: Option<Pod>,
    ) -> Self {
        Self { app, cluster, session, edge, edge_is_draining: false, asked: None, next_check: None }
    }

    /// Obeys `first`, and then serves the player for as long as it is here.
    pub async fn run(mut self, first: Option<Utf8Bytes>) -> Result<Infallible, Exit> {
        if let Some(text) = first {
            self.hear(Incoming::Text(text)).await?;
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
                mail = self.session.link.next() => self.deliver(mail?).await?,
                incoming = self.session.socket.recv() => self.hear(incoming?).await?,
                () = check_is_due => self.check_place().await?,
            }
            if self.edge_is_draining && !self.is_in_a_match() {
                return Err(engine::shutting_down().into());
            }
        }
    }

    /// A world's round does not count: a player may leave one at any time, and come back to it.
    fn is_in_a_match(&self) -> bool {
        self.session.link.player().playing().is_some_and(|info| !info.is_round())
    }

    async fn deliver(&mut self, mail: Mail) -> Result<(), CloseReason> {
        match mail {
            Mail::Waiting(_) => _ = self.next_check.get_or_insert(Instant::now() + CHECK_EVERY),
            Mail::Start(_) => self.next_check = None,
            _ => {}
        }
        self.session.deliver(mail).await
    }

    async fn hear(&mut self, incoming: Incoming) -> Result<(), Exit> {
        if let (Incoming::Binary(json), Some(_)) = (&incoming, &self.edge) {
            self.edge_is_draining |= matches!(serde_json::from_slice(json), Ok(Signal::Draining));
            return Ok(());
        }
        let outcome = match incoming.into_text() {
            Ok(text) => self.obey(&text).await?,
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            self.session.socket.refuse(error).await?;
        }
        Ok(())
    }

    /// The inner error is the player's to hear, and leaves it here.
    async fn obey(&mut self, text: &Utf8Bytes) -> Result<Result<(), ErrorMessage>, Exit> {
        let request = native::read(self.app, text);
        match &request {
            Ok(Request::Join(join)) => {
                if let Ok(request) = parse::join((**join).clone(), &self.app.games) {
                    Box::pin(self.route(&request, text)).await?;
                }
            }
            Ok(Request::Leave) => self.asked = None,
            _ => {}
        }
        if self.edge.is_some() && request.as_ref().ok().is_none_or(is_about_place) {
            self.session.socket.send(Signal::Stayed.into()).await?;
        }
        Ok(async { self.session.obey(request?).await }.await)
    }

    /// Sends the player to the pod that `request` leads to, if that is another.
    async fn route(&mut self, request: &JoinRequest, text: &Utf8Bytes) -> Result<(), Exit> {
        self.asked = meeting_place(request).map(|key| (key, text.clone()));
        self.follow_lease().await?;
        // With no reason to be here, the player goes to the pod that it reached, which saves a hop.
        let player = self.session.link.player();
        let is_wanted = self.asked.is_some() || player.is_in_a_world();
        let stays = player.playing().is_some() || (is_wanted && !self.app.hub.is_draining());
        match self.edge.clone().filter(|_| !stays) {
            Some(edge) => self.move_to(edge, text.clone()).await,
            None => Ok(()),
        }
    }

    /// Queues pass from pod to pod, and split while the database is away. This gathers them again.
    async fn check_place(&mut self) -> Result<(), Exit> {
        Box::pin(self.follow_lease()).await?;
        self.next_check = self.asked.as_ref().map(|_| Instant::now() + CHECK_EVERY);
        Ok(())
    }

    async fn follow_lease(&mut self) -> Result<(), Exit> {
        let Some((key, join)) = self.asked.clone().filter(|_| !self.is_in_a_match()) else {
            return Ok(());
        };
        match self.cluster.elsewhere(&self.app.hub, &key).await {
            Some(pod) => self.move_to(pod, join).await,
            None => Ok(()),
        }
    }

    async fn move_to(&mut self, pod: Pod, join: Utf8Bytes) -> Result<(), Exit> {
        if self.session.link.depart().await { Err(Exit::Moved(pod, Some(join))) } else { Ok(()) }
    }
}

/// Whether the edge waits to hear where the player is after this request.
pub(super) fn is_about_place(request: &Request) -> bool {
    matches!(request, Request::Join(_) | Request::Leave)
}

/// Where those who make this request must meet. A world or a solo game can open on any pod.
fn meeting_place(request: &JoinRequest) -> Option<Key> {
    match (&request.room, request.plan.seating) {
        (Some(name), _) => Some(Key::Room(name.to_string())),
        (None, Seating::Fixed(2..)) if request.opponents.is_empty() => {
            Some(Key::Queue(format!("{} {}", request.rules.info().name, request.plan.options)))
        }
        _ => None,
    }
}
