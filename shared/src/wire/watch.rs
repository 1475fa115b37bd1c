//! What passes between the server and a watcher, at `/api/browser`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DebugNote, End, ErrorMessage, TickMessage};
use crate::game::{Seat, Tick};

/// A message from a watcher.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum WatchRequest {
    /// Turns to another room.
    Watch {
        /// Its name.
        room: String,
    },
}

/// A message to a watcher.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum WatchMessage {
    /// What there is to watch. It comes first, and again when rooms or their players change.
    Rooms {
        /// What this watcher may see and do.
        role: Role,
        /// The fullest rooms, fullest first.
        rooms: Vec<RoomSummary>,
        /// How many rooms there are in all.
        total: usize,
    },
    /// A match begins, or the watcher has turned to its room. A whole view follows.
    Start(WatchStart),
    /// The match has moved on.
    Tick(TickMessage),
    /// A player's newest note. Only the admin and the player's author get these.
    Debug {
        /// The player's seat.
        seat: Seat,
        /// The player's name.
        name: String,
        /// Its text and marks.
        #[serde(flatten)]
        note: DebugNote,
    },
    /// The match is over.
    End(End),
    /// The room has closed, or never existed.
    Closed {
        /// Its name.
        room: String,
    },
    /// Something was refused.
    Error(ErrorMessage),
}

/// What a watcher may see and do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Sees everything, and may use the admin routes.
    Admin,
    /// Sees nothing private or hidden, and changes nothing.
    Watcher,
}

/// A room in a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RoomSummary {
    /// Its name.
    pub room: String,
    /// Its game.
    pub game: String,
    /// The players who hold a seat.
    pub players: Vec<String>,
    /// Its clock.
    pub tick: Tick,
    /// The stage that its match is part of, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
}

/// A match, as a watcher is introduced to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WatchStart<Setup = Value> {
    /// The room's name.
    pub room: String,
    /// The game.
    pub game: String,
    /// The match's id.
    #[serde(rename = "match")]
    pub match_id: String,
    /// The players' names, by seat.
    pub players: Vec<String>,
    /// The same as the players' `setup`.
    pub setup: Setup,
}
