//! A player's session in the native protocol.

use std::{convert::Infallible, net::IpAddr};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage, ServerMessage, Welcome};

use super::{Services, edge};
use crate::{
    accounts::SignedIn,
    base::telemetry,
    hub::PlayerConnection,
    net::{CloseReason, Incoming, Socket},
    protocol::{
        Mail, SeatDriver, encode,
        parse::{self, Request, bad_message},
    },
};

/// Signs in the sender of `first`, and serves it until the connection ends.
pub(crate) async fn serve(
    services: &Services,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> CloseReason {
    // Each part is boxed, so that a task does not keep space for it for as long as it plays.
    let outcome = async {
        let (signed_in, delta) = Box::pin(sign_in(services, first, peer)).await?;
        if let Some(cluster) = &services.cluster {
            return Err(
                Box::pin(edge::serve_player(services, cluster, socket, signed_in, delta)).await
            );
        }
        let connection = Box::pin(enter(services, socket, signed_in)).await?;
        Session::new(services, socket, connection, delta).run().await
    };
    let Err(reason) = outcome.await;
    reason
}

/// Returns who the player is, and whether it wants deltas.
async fn sign_in(
    services: &Services,
    first: Incoming,
    peer: IpAddr,
) -> Result<(SignedIn, bool), ErrorMessage> {
    let text = first.into_text()?;
    let Request::Hello(hello) = read(services, &text)? else {
        return Err(bad_message(r#"begin with {"type":"hello","protocol":1,"name":"…"}"#));
    };
    Ok((services.accounts.sign_in(&hello, peer).await?, hello.delta))
}

async fn enter(
    services: &Services,
    socket: &mut Socket,
    signed_in: SignedIn,
) -> Result<PlayerConnection, CloseReason> {
    let connection = services.hub.connect(signed_in.identity).await?;
    welcome(services, socket, connection.player().who.name.clone(), signed_in.token).await?;
    socket.measure_round_trip(connection.player().round_trip.clone());
    Ok(connection)
}

pub(super) async fn welcome(
    services: &Services,
    socket: &mut Socket,
    name: String,
    token: String,
) -> Result<(), CloseReason> {
    let welcome = Welcome::new(name, token, services.games.names());
    socket.send_json(encode::json(&ServerMessage::Welcome(welcome))).await
}

/// Serves a player who has signed in, until the connection ends.
pub(crate) async fn play(
    services: &Services,
    socket: &mut Socket,
    connection: PlayerConnection,
    delta: bool,
) -> CloseReason {
    let Err(reason) = Session::new(services, socket, connection, delta).run().await;
    reason
}

/// Carries a [`SeatDriver`]'s bytes over a socket, and its commands to the hub.
pub(super) struct Session<'a> {
    services: &'a Services,
    pub socket: &'a mut Socket,
    pub connection: PlayerConnection,
    driver: SeatDriver,
}

impl<'a> Session<'a> {
    pub fn new(
        services: &'a Services,
        socket: &'a mut Socket,
        connection: PlayerConnection,
        delta: bool,
    ) -> Self {
        Self {
            services,
            socket,
            driver: SeatDriver::new(connection.player().id, delta),
            connection,
        }
    }

    async fn run(&mut self) -> Result<Infallible, CloseReason> {
        loop {
            tokio::select! {
                biased;
                mail = self.connection.next() => self.deliver(mail?).await?,
                incoming = self.socket.recv() => {
                    if let Err(error) = self.on_message(incoming?).await {
                        self.socket.refuse(error).await?;
                    }
                }
            }
        }
    }

    pub async fn deliver(&mut self, mail: Mail) -> Result<(), CloseReason> {
        match &mail {
            Mail::Tick(..) => self.socket.allow_answer(),
            // A note is about one match.
            Mail::Start(_) => *self.connection.player().note.lock() = None,
            Mail::Error(error) if error.code == ErrorCode::ShuttingDown => {
                return Err(error.clone().into());
            }
            Mail::Error(error) => telemetry::count_refusal(error.code),
            _ => {}
        }
        self.socket.queue_json(|out| self.driver.on_mail(mail, out));
        self.connection.unless_closed(self.socket.flush()).await?
    }

    async fn on_message(&mut self, incoming: Incoming) -> Result<(), ErrorMessage> {
        self.handle_request(read(self.services, &incoming.into_text()?)?).await
    }

    /// An error here is for the player, and leaves the connection open.
    pub async fn handle_request(&mut self, request: Request<'_>) -> Result<(), ErrorMessage> {
        let (command, error) = self.driver.on_request(request, &self.services.games);
        if let Some(command) = command {
            self.connection.submit(command).await;
        }
        error.map_or(Ok(()), Err)
    }
}

pub(super) fn read<'t>(services: &Services, text: &'t str) -> Result<Request<'t>, ErrorMessage> {
    parse::request(text, services.limits.max_nesting)
}
