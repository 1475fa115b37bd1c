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
mod memory;
mod round;
mod round_info;
mod scene;
mod scenery;
mod session;
mod sight;
mod sprites;
mod ui;
mod wire;

use std::{net::IpAddr, sync::Arc, time::Duration};

pub(crate) use self::wire::VERSION;
use self::{round::Rounds, wire::ClientMessage};
use crate::{
    base::Identity,
    engine::Pace,
    net::{CloseReason, Incoming, Socket},
    sessions::Services,
    storage::Store,
};

/// What this protocol's sessions need.
pub(crate) struct Legacy {
    services: Arc<Services>,
    store: Store,
    pace: Pace,
    /// The break between rounds.
    pause: Duration,
    rounds: Rounds,
}

impl Legacy {
    pub fn new(services: Arc<Services>, store: Store, pace: Pace, pause: Duration) -> Self {
        Self { services, store, pace, pause, rounds: Rounds::default() }
    }
}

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
    legacy: &Legacy,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> CloseReason {
    socket.keep_errors_to_close_frames();
    match connect::admit(&legacy.services, socket, first, peer).await {
        Ok(admitted) => session::play(legacy, socket, admitted).await,
        Err(reason) => reason,
    }
}

/// Serves a client that another pod has signed in, and relays. `connect` is its `ClientConnect`.
pub(crate) async fn serve_relayed(
    legacy: &Legacy,
    socket: &mut Socket,
    who: Identity,
    connect: serde_json::Value,
) -> CloseReason {
    socket.keep_errors_to_close_frames();
    let Ok(connect) = serde_json::from_value(connect) else { return CloseReason::Normal };
    match connect::seat(&legacy.services, socket, who, &connect).await {
        Ok(admitted) => session::play(legacy, socket, admitted).await,
        Err(reason) => reason,
    }
}

/// Whether `payload` is a client's message, if it may inflate to `limit` bytes. It is for fuzzing.
pub fn decodes(payload: &[u8], limit: usize) -> bool {
    framing::decode(payload, limit).is_ok()
}
