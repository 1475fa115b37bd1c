//! A native player's connection, on the pod that it reached. It follows the player between hosts.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tenhertz_shared::wire::ErrorMessage;
use tokio::time::{Instant, sleep};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use super::{
    Services,
    host::{self, Exit, Host},
    native,
};
use crate::{
    accounts::SignedIn,
    base::{Identity, RoundTrip},
    cluster::{Cluster, LEASE_TERM, PeerCall, Relay, RelayControl, host_lost},
    engine,
    net::{CloseReason, Incoming, Socket},
};

/// The wait between calls to a pod that does not answer.
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// Serves a player who has signed in, wherever it plays, until the connection ends.
pub(crate) async fn serve_player(
    services: &Services,
    cluster: &Cluster,
    socket: &mut Socket,
    SignedIn { identity, token }: SignedIn,
    delta: bool,
) -> CloseReason {
    let mut edge = Edge {
        services,
        cluster,
        socket,
        who: identity,
        delta,
        token: Some(token),
        pending_join: None,
    };
    let mut host = cluster.me().clone();
    let mut silent = None;
    loop {
        let Err(exit) = if host == *cluster.me() {
            edge.play_here().await
        } else if let Some(relay) = cluster.dial(&host, &edge.call()).await {
            silent = None;
            edge.play_through(relay).await
        } else {
            // If the pod is dead its leases will lapse, and asking again will lead somewhere else.
            let (_, since) = silent.filter(|(id, _)| *id == host.id).unwrap_or((0, Instant::now()));
            if since.elapsed() > LEASE_TERM * 3 {
                return host_lost().into();
            }
            silent = Some((host.id, since));
            sleep(RETRY_AFTER).await;
            Err(Exit::Moved(cluster.me().clone(), None))
        };
        match exit {
            Exit::Closed(reason) => return reason,
            Exit::Moved(pod, join) => {
                host = pod;
                edge.pending_join = edge.pending_join.take().or(join);
            }
        }
    }
}

struct Edge<'a> {
    services: &'a Services,
    cluster: &'a Cluster,
    socket: &'a mut Socket,
    who: Identity,
    delta: bool,
    /// Until it has gone out in `welcome`.
    token: Option<String>,
    /// A `join` or `leave` that no host has dealt with yet. Nothing more is read from the player
    /// meanwhile, so no message goes to a host that it has left.
    pending_join: Option<Utf8Bytes>,
}

impl Edge<'_> {
    fn call(&self) -> PeerCall {
        let (who, edge) = (self.who.clone(), self.cluster.me().clone());
        PeerCall::Play { who, delta: self.delta, is_moving: self.token.is_none(), edge }
    }

    /// The player gets only one `welcome`, from its first host.
    async fn admitted_as(&mut self, name: String) -> Result<(), CloseReason> {
        self.who.name = name;
        let Some(token) = self.token.take() else { return Ok(()) };
        native::welcome(self.services, self.socket, self.who.name.clone(), token).await
    }

    async fn play_here(&mut self) -> Result<Infallible, Exit> {
        let (services, cluster) = (self.services, self.cluster);
        let connection =
            host::admit(services, cluster, self.who.clone(), self.token.is_none()).await?;
        self.admitted_as(connection.player().who.name.clone()).await?;
        self.socket.measure_round_trip(connection.player().round_trip.clone());
        let session = native::Session::new(services, self.socket, connection, self.delta);
        Host::new(services, cluster, session, None).run(self.pending_join.take()).await
    }

    async fn play_through(&mut self, mut relay: Relay) -> Result<Infallible, Exit> {
        let _tracked = self.cluster.track_relayed();
        let (mut admitted, mut draining) = (false, false);
        // The host's own pings go no further than this pod, so it is told what ours measure.
        let (round_trip, mut reported) = (Arc::<RoundTrip>::default(), None);
        loop {
            if let Some(time) = round_trip.get().filter(|time| admitted && Some(*time) != reported)
            {
                reported = Some(time);
                relay.send(RelayControl::RoundTrip(time)).await;
            }
            tokio::select! {
                message = relay.recv() => {
                    if self.on_host_message(message?, &mut relay).await? {
                        admitted = true;
                        self.socket.measure_round_trip(round_trip.clone());
                    }
                }
                incoming = self.socket.recv(), if admitted && self.pending_join.is_none() => {
                    if let Err(error) = self.forward(incoming?, &mut relay).await {
                        self.socket.refuse(error).await?;
                    }
                }
                () = self.cluster.draining(), if admitted && !draining => {
                    draining = true;
                    relay.send(RelayControl::Draining).await;
                }
                () = self.services.stopped.cancelled() => return self.hand_back(relay).await,
            }
        }
    }

    /// Returns whether `message` admits the player.
    async fn on_host_message(&mut self, message: Message, relay: &mut Relay) -> Result<bool, Exit> {
        let Message::Binary(json) = &message else {
            if message.to_text().is_ok_and(|text| text.starts_with(r#"{"type":"tick","#)) {
                self.socket.allow_answer();
            }
            self.socket.send(message).await?;
            return Ok(false);
        };
        match serde_json::from_slice(json) {
            Ok(RelayControl::Admitted(name)) => {
                self.admitted_as(name).await?;
                if let Some(text) = self.pending_join.clone() {
                    relay.send(Message::Text(text)).await;
                }
                return Ok(true);
            }
            Ok(RelayControl::Stayed) => self.pending_join = None,
            Ok(RelayControl::Moved(pod, join)) => {
                return Err(Exit::Moved(pod, join.map(Into::into)));
            }
            // A newer release may have more to say.
            Ok(RelayControl::Draining | RelayControl::RoundTrip(_)) | Err(_) => {}
        }
        Ok(false)
    }

    async fn forward(&mut self, incoming: Incoming, relay: &mut Relay) -> Result<(), ErrorMessage> {
        let text = incoming.into_text()?;
        if host::is_about_place(&native::read(self.services, &text)?) {
            self.pending_join = Some(text.clone());
        }
        relay.send(Message::Text(text)).await;
        Ok(())
    }

    /// Passes on all that the host has sent, since it will not send that again after a reconnect.
    async fn hand_back(&mut self, mut relay: Relay) -> Result<Infallible, Exit> {
        relay.send(Message::Close(None)).await;
        while let Ok(message) = relay.recv().await {
            if message.is_text() {
                self.socket.send(message).await?;
            }
        }
        Err(engine::shutting_down().into())
    }
}
