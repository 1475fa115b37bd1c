//! A native player's connection, on the pod that it reached. It follows the player between hosts.

use std::{convert::Infallible, time::Duration};

use tenhertz_shared::wire::ErrorMessage;
use tokio::time::{Instant, sleep};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use super::{
    Cluster, Purpose, Relay,
    host::{self, Exit, Host},
    relay::{Signal, lost},
    upkeep::TERM,
};
use crate::{
    accounts::SignedIn,
    app::App,
    base::Identity,
    engine,
    net::{CloseReason, Incoming, Socket},
    sessions::native,
};

/// The rest between calls to a pod that does not answer.
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// Serves a player who has signed in, wherever it plays, until the connection ends.
pub(crate) async fn serve_player(
    app: &App,
    cluster: &Cluster,
    socket: &mut Socket,
    SignedIn { identity, token }: SignedIn,
    delta: bool,
) -> CloseReason {
    let mut edge =
        Edge { app, cluster, socket, who: identity, delta, token: Some(token), unsettled: None };
    let mut host = cluster.me.clone();
    let mut silent = None;
    loop {
        let Err(exit) = if host == cluster.me {
            edge.play_here().await
        } else if let Some(relay) = cluster.dial(&host, &edge.purpose()).await {
            silent = None;
            edge.play_through(relay).await
        } else {
            // If the pod is dead its leases will lapse, and asking again will lead somewhere else.
            let (_, since) = silent.filter(|(id, _)| *id == host.id).unwrap_or((0, Instant::now()));
            if since.elapsed() > TERM * 3 {
                return lost().into();
            }
            silent = Some((host.id, since));
            sleep(RETRY_AFTER).await;
            Err(Exit::Moved(cluster.me.clone(), None))
        };
        match exit {
            Exit::Closed(reason) => return reason,
            Exit::Moved(pod, join) => {
                host = pod;
                edge.unsettled = edge.unsettled.take().or(join);
            }
        }
    }
}

struct Edge<'a> {
    app: &'a App,
    cluster: &'a Cluster,
    socket: &'a mut Socket,
    who: Identity,
    delta: bool,
    /// Until it has gone out in `welcome`.
    token: Option<String>,
    /// A `join` or `leave` that no host has dealt with yet. Nothing more is read from the player
    /// meanwhile, so no message goes to a host that it has left.
    unsettled: Option<Utf8Bytes>,
}

impl Edge<'_> {
    fn purpose(&self) -> Purpose {
        let (who, edge) = (self.who.clone(), self.cluster.me.clone());
        Purpose::Play { who, delta: self.delta, is_moving: self.token.is_none(), edge }
    }

    /// Only the first host's welcome is the player's to hear.
    async fn admitted_as(&mut self, name: String) -> Result<(), CloseReason> {
        self.who.name = name;
        let Some(token) = self.token.take() else { return Ok(()) };
        native::welcome(self.app, self.socket, self.who.name.clone(), token).await
    }

    async fn play_here(&mut self) -> Result<Infallible, Exit> {
        let (app, cluster) = (self.app, self.cluster);
        let link = host::admit(app, cluster, self.who.clone(), self.token.is_none()).await?;
        self.admitted_as(link.player().who.name.clone()).await?;
        let session = native::Session::new(app, self.socket, link, self.delta);
        Host::new(app, cluster, session, None).run(self.unsettled.take()).await
    }

    async fn play_through(&mut self, mut relay: Relay) -> Result<Infallible, Exit> {
        let _waited_for = self.cluster.relayed.token();
        let (mut admitted, mut draining) = (false, false);
        loop {
            tokio::select! {
                message = relay.recv() => admitted |= self.hear_host(message?, &mut relay).await?,
                incoming = self.socket.recv(), if admitted && self.unsettled.is_none() => {
                    if let Err(error) = self.forward(incoming?, &mut relay).await {
                        self.socket.refuse(error).await?;
                    }
                }
                () = self.cluster.draining.cancelled(), if admitted && !draining => {
                    draining = true;
                    relay.send(Signal::Draining).await;
                }
                () = self.app.hub.stopped.cancelled() => return self.hand_back(relay).await,
            }
        }
    }

    /// Returns whether `message` admits the player.
    async fn hear_host(&mut self, message: Message, relay: &mut Relay) -> Result<bool, Exit> {
        let Message::Binary(json) = &message else {
            if message.to_text().is_ok_and(|text| text.starts_with(r#"{"type":"tick","#)) {
                self.socket.allow_answer();
            }
            self.socket.send(message).await?;
            return Ok(false);
        };
        match serde_json::from_slice(json) {
            Ok(Signal::Admitted(name)) => {
                self.admitted_as(name).await?;
                if let Some(text) = self.unsettled.clone() {
                    relay.send(Message::Text(text)).await;
                }
                return Ok(true);
            }
            Ok(Signal::Stayed) => self.unsettled = None,
            Ok(Signal::Moved(pod, join)) => return Err(Exit::Moved(pod, join.map(Into::into))),
            // A newer release may have more to say.
            Ok(Signal::Draining) | Err(_) => {}
        }
        Ok(false)
    }

    async fn forward(&mut self, incoming: Incoming, relay: &mut Relay) -> Result<(), ErrorMessage> {
        let text = incoming.into_text()?;
        if host::is_about_place(&native::read(self.app, &text)?) {
            self.unsettled = Some(text.clone());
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
