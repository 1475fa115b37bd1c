//! What a player sends.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PROTOCOL, is_default};
use crate::game::Tick;

/// A message from a player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClientMessage<Action = Value> {
    /// Signs in. It must come first.
    Hello(Hello),
    /// Asks for a seat.
    Join(Join),
    /// Plays.
    Act(Act<Action>),
    /// Shows the bot's owner what it is thinking.
    Debug(DebugNote),
    /// Gives up the seat, or stops waiting for one.
    Leave,
}

/// Signs in with a `name` alone (a guest), a `name` and `password`, or a `token`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hello {
    /// The protocol version: 1.
    pub protocol: u32,
    /// An account's name, or a guest's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The account's password. An unknown name registers with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password: Option<String>,
    /// A token from an earlier `welcome`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<String>,
    /// The server's join code, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// One of the account's several bots, with a seat and rating of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bot: Option<String>,
    /// Asks for ticks that carry only what changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delta: bool,
}

impl Default for Hello {
    fn default() -> Self {
        Self {
            protocol: PROTOCOL,
            name: None,
            password: None,
            token: None,
            code: None,
            bot: None,
            delta: false,
        }
    }
}

/// Leaves out the password, token and code, so that they cannot reach a log.
impl fmt::Debug for Hello {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hello")
            .field("protocol", &self.protocol)
            .field("name", &self.name)
            .field("bot", &self.bot)
            .field("delta", &self.delta)
            .finish_non_exhaustive()
    }
}

/// Asks for a seat in a game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Join {
    /// One of the `games` in `welcome`.
    pub game: String,
    /// A name to meet friends under. The first to use it creates the room.
    #[serde(default, skip_serializing_if = "is_default")]
    pub room: Option<String>,
    /// The game's options.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Value,
    /// Bundled bots to fill other seats.
    #[serde(default, skip_serializing_if = "is_default")]
    pub opponents: Vec<String>,
}

impl Join {
    /// Asks for any seat in `game`, with default options.
    pub fn new(game: impl Into<String>) -> Self {
        Self { game: game.into(), ..Self::default() }
    }
}

/// One action. It gets one result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Act<Action = Value> {
    /// The tick being answered; by default the last one sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tick: Option<Tick>,
    /// One of the game's actions.
    pub action: Action,
}

impl<Action> Act<Action> {
    /// Answers `tick` with `action`.
    pub fn new(tick: Tick, action: Action) -> Self {
        Self { tick: Some(tick), action }
    }
}

/// Text and marks for the bot's owner and the admin. Each note replaces the last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DebugNote {
    /// Free text.
    #[serde(default)]
    pub text: String,
    /// Marks on the map or board.
    #[serde(default)]
    pub marks: Vec<Mark>,
}

/// A mark on one tile. On a board, `x` is the column and `y` the row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Mark {
    /// From the west edge.
    pub x: i32,
    /// From the north edge.
    pub y: i32,
    /// A CSS colour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: Option<String>,
    /// A word or two beside the mark.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
}

impl Mark {
    /// A plain mark at (`x`, `y`).
    pub fn at(x: i32, y: i32) -> Self {
        Self { x, y, ..Self::default() }
    }
}
