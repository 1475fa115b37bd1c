//! What is remembered of an old client between its sockets.

use std::sync::Arc;

use parking_lot::Mutex;
use tenhertz_shared::game::Tick;

use super::{actions::Move, backlog::Backlog, round::Round};

/// What the hub keeps for an old client between its sockets.
#[derive(Default)]
pub(super) struct ClientState {
    /// The round that it last entered, and the uuid that it gave.
    pub claim: Mutex<Option<(u64, String)>>,
    /// A session holds this for as long as it plays, so its successor waits for it to finish.
    pub memory: tokio::sync::Mutex<Memory>,
}

/// What is remembered of a client within one round, however often its socket is replaced.
#[derive(Default)]
pub(super) struct Memory {
    /// Held so that its recent events are still there after a reconnect.
    pub round: Option<Arc<Round>>,
    pub frames: i64,
    /// Set once it has acted, and so has shown that a frame with the definitions reached it.
    pub has_definitions: bool,
    pub backlog: Backlog,
    /// There is at most one, so each action is judged from where the last one left the player.
    pub in_flight: Option<InFlight>,
}

/// A move that the loop has been given.
#[derive(Clone, Copy)]
pub(super) struct InFlight {
    /// `None` if no one is waiting for the reply.
    pub message_id: Option<i64>,
    pub tick: Tick,
    pub made: Move,
}

impl Memory {
    pub fn enter(&mut self, round: Arc<Round>, afresh: bool, last_reply: Option<i64>) {
        if self.round.as_ref().is_none_or(|held| held.id() != round.id()) {
            let backlog = Backlog::following(last_reply.filter(|_| !afresh));
            *self = Self { round: Some(round), backlog, ..Self::default() };
        } else if afresh {
            let in_flight = self.in_flight.map(|flight| InFlight { message_id: None, ..flight });
            *self = Self { round: Some(round), frames: self.frames, in_flight, ..Self::default() };
        }
    }
}
