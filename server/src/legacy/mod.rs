//! Protocol 19.4, so that bots written for Rogue Cloud play here unchanged.
//!
//! A session of this kind holds a player in the hub as a native one does. It turns the same frames
//! into old messages, and old actions into rogue's, so neither the loop nor the rules know of it.
//!
//! A [`round`] translates each tick once for all its old clients. A [`session`] then
//! picks out what its player has in [`sight`], and feeds the loop from its [`backlog`].

mod actions;
mod backlog;
#[cfg(test)]
mod captures;
mod connect;
mod definitions;
mod framing;
mod http;
mod round;
mod scene;
mod scenery;
mod session;
mod sight;
mod sprites;
mod ui;
mod wire;

use std::net::IpAddr;

use tenhertz_shared::wire::ErrorCode;

use self::{framing::Unreadable, wire::ClientMessage};
pub(crate) use self::{http::routes, round::Rounds};
use crate::{
    app::App,
    base::{Identity, telemetry},
    net::{CloseReason, Incoming, Socket},
};

/// What a message may inflate to, unless the size limit is lower still. A real one is under 2 KiB,
/// and a larger cap would let a few bytes sent buy much parsing.
const INFLATED_MAX: usize = 8 << 10;

/// Whether a socket whose first message is `first` speaks this protocol.
pub(crate) fn is_spoken_by(first: &Incoming) -> bool {
    match first {
        // No zlib stream begins so. That is a native bot's slip, which its own session explains.
        Incoming::Binary(payload) => !payload.starts_with(b"{"),
        Incoming::Text(text) => {
            matches!(framing::parse(text.as_bytes()), Ok(ClientMessage::Connect(_)))
        }
        Incoming::TooFast(_) => false,
    }
}

/// Signs in the sender of `first`, and serves it until the connection ends.
pub(crate) async fn serve(
    app: &App,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> CloseReason {
    socket.keep_errors_to_close_frames();
    match connect::admit(app, socket, first, peer).await {
        Ok(admitted) => session::play(app, socket, admitted).await,
        Err(reason) => reason,
    }
}

/// Serves a client that another pod has signed in, and relays. `connect` is its `ClientConnect`.
pub(crate) async fn serve_relayed(
    app: &App,
    socket: &mut Socket,
    who: Identity,
    connect: serde_json::Value,
) -> CloseReason {
    socket.keep_errors_to_close_frames();
    let Ok(connect) = serde_json::from_value(connect) else { return CloseReason::Normal };
    match connect::seat(app, socket, who, &connect).await {
        Ok(admitted) => session::play(app, socket, admitted).await,
        Err(reason) => reason,
    }
}

/// Whether `payload` is a client's message, if it may inflate to `limit` bytes. It is for fuzzing.
pub fn decodes(payload: &[u8], limit: usize) -> bool {
    framing::decode(payload, limit).is_ok()
}

/// The protocol has no error message. As in the original, JSON that is not understood is dropped.
fn read(app: &App, incoming: Incoming) -> Result<Option<ClientMessage>, CloseReason> {
    let limit = app.config.limits.max_message_bytes.min(INFLATED_MAX);
    let message = match incoming {
        Incoming::Binary(payload) => framing::decode(&payload, limit),
        Incoming::Text(text) => framing::parse(text.as_bytes()),
        Incoming::TooFast(warning) => {
            telemetry::count_refusal(warning.code);
            return Ok(None);
        }
    };
    match message {
        Ok(message) => Ok(Some(message)),
        Err(Unreadable::Unknown) => {
            telemetry::count_refusal(ErrorCode::BadMessage);
            Ok(None)
        }
        Err(why @ Unreadable::NotZlib) => {
            Err(ErrorCode::BadMessage.because(why.to_string()).into())
        }
        Err(why @ Unreadable::TooLarge) => Err(ErrorCode::TooLarge.because(why.to_string()).into()),
    }
}
