//! What the server sends to a player.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PROTOCOL, is_default};
use crate::game::{Placing, Refusal, Seat, Tick};

/// A message to a player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    /// Answers `hello`.
    Welcome(Welcome),
    /// The match lacks players.
    Waiting(Waiting),
    /// A match begins, or a new connection takes over a seat.
    Start(Start),
    /// The match has moved on.
    Tick(TickMessage),
    /// The match is over.
    End(End),
    /// Something was refused.
    Error(ErrorMessage),
    /// The organiser has said something to everyone.
    #[serde(rename = "notice")]
    Announcement(Announcement),
    /// A message from a newer server. Ignore it.
    #[serde(other, skip_serializing)]
    #[schemars(skip)]
    Unknown,
}

/// Answers `hello`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Welcome {
    /// The protocol version.
    pub protocol: u32,
    /// The name that others see: `ada`, `ada/bot`, or `~ada` for a guest.
    pub name: String,
    /// Signs the same player in again. Keep it secret.
    pub token: String,
    /// The games on offer.
    pub games: Vec<String>,
}

impl Welcome {
    /// Welcomes `name` in the current protocol.
    pub fn new(name: String, token: String, games: Vec<String>) -> Self {
        Self { protocol: PROTOCOL, name, token, games }
    }
}

/// The match lacks players.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Waiting {
    /// The game.
    pub game: String,
    /// Players gathered, you included.
    pub have: usize,
    /// Players that the match needs in all.
    pub need: usize,
    /// The ticks until a world's next round, or until a player who keeps quitting is matched again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starts_in: Option<Tick>,
    /// The stage whose next round you are waiting for, if you are one of its entrants.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stage: Option<String>,
}

impl Waiting {
    /// `have` of `need` players are waiting for `game`.
    pub fn new(game: impl Into<String>, have: usize, need: usize) -> Self {
        Self { game: game.into(), have, need, starts_in: None, stage: None }
    }
}

/// The organiser has said something to everyone. It needs no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Announcement {
    /// One line, for people to read.
    pub text: String,
}

impl Announcement {
    /// An announcement of `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

/// A match begins. A whole view follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Start<Setup = Value> {
    /// The room's name.
    pub room: String,
    /// The game.
    pub game: String,
    /// The id that `end` will give.
    #[serde(rename = "match", default)]
    pub match_id: String,
    /// Your seat.
    pub seat: Seat,
    /// The players' names, by seat.
    pub players: Vec<String>,
    /// Whether the result can count towards your rating.
    pub rated: bool,
    /// If it cannot, why not: a code such as `guest` or `joined_late`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unrated_reason: Option<String>,
    /// The options as resolved, `rules_version`, `tick_ms`, and all else that stays fixed.
    pub setup: Setup,
}

/// The match after one more step. It has either a `view`, or a `base` and a `delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TickMessage<View = Value, Delta = Value> {
    /// The room's clock.
    pub tick: Tick,
    /// The whole view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// The tick whose view `delta` changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Tick>,
    /// What changed since `base`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delta: Option<Delta>,
    /// One for each action settled since the last tick. Watchers get none.
    #[serde(default)]
    pub results: Vec<ActResult>,
    /// In a turn-based game, whether the server is waiting for your move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub your_turn: Option<bool>,
    /// In a turn-based game that is not over, the seat to move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_move: Option<Seat>,
    /// The tick on which that seat forfeits if it has not moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Tick>,
}

/// What came of one `act`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ActResult {
    /// The tick that the action answered.
    pub tick: Tick,
    /// Whether it was played.
    pub ok: bool,
    /// Why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<Cow<'static, str>>,
    /// What to change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<Cow<'static, str>>,
    /// By how many ticks the action missed the one it was meant for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: Tick,
}

impl ActResult {
    /// The result of an action that answered `tick` and came `late` ticks late.
    pub fn new(tick: Tick, outcome: Result<(), Refusal>, late: Tick) -> Self {
        let refusal = outcome.err();
        Self {
            tick,
            ok: refusal.is_none(),
            reason: refusal.map(|refusal| refusal.reason.into()),
            message: refusal.map(|refusal| refusal.message.into()),
            late,
        }
    }
}

/// The match is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct End {
    /// Its id, as in `/api/matches/{id}`.
    #[serde(rename = "match")]
    pub match_id: String,
    /// Best first. Equal ranks are a draw.
    pub standings: Vec<Standing>,
    /// Whether the result is safely in the database already.
    pub stored: bool,
}

impl End {
    /// The end of the match `match_id`.
    pub fn new(match_id: String, standings: Vec<Standing>, stored: bool) -> Self {
        Self { match_id, standings, stored }
    }
}

/// How one player fared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Standing {
    /// From 1.
    pub rank: u32,
    /// The player.
    pub name: String,
    /// Its seat.
    pub seat: Seat,
    /// Points, in the game's own unit.
    pub score: i64,
    /// Whether it alone came first or, in a solo game, cleared the board.
    #[serde(default)]
    pub won: bool,
    /// Whether it left or ran out of time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forfeit: bool,
}

impl Standing {
    /// The placing of the player called `name`.
    pub fn new(name: impl Into<String>, placing: Placing) -> Self {
        let Placing { seat, rank, score, won, forfeit } = placing;
        Self { rank, name: name.into(), seat, score, won, forfeit }
    }
}

/// Something was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ErrorMessage {
    /// For programs.
    pub code: ErrorCode,
    /// For people: what to change.
    pub message: String,
}

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// Not JSON, or not a message that can be sent now.
    BadMessage,
    /// `hello` named a protocol that this server does not speak.
    BadProtocol,
    /// A player, bot or room name breaks the rules for names.
    BadName,
    /// A wrong password, token or join code, or a guest where accounts are demanded.
    BadCredentials,
    /// The admin has banned this account.
    Banned,
    /// The admin has removed this player.
    Kicked,
    /// No such game.
    UnknownGame,
    /// Options or opponents that cannot be played.
    BadOptions,
    /// The named room has no free seat.
    RoomFull,
    /// `act` or `leave` without a seat.
    NotPlaying,
    /// `join` in the middle of another match.
    AlreadyPlaying,
    /// Too many messages, attempts or rooms. Slow down.
    RateLimited,
    /// A message over the size or nesting limit.
    TooLarge,
    /// The connection was silent, or did not read, for too long.
    Timeout,
    /// A newer connection has taken over this player.
    Replaced,
    /// The server is at a limit. Try again later.
    ServerFull,
    /// The server cannot reach its database. Try again later.
    Unavailable,
    /// The room ended through a fault in the server. Join again.
    RoomFailed,
    /// The server is stopping.
    ShuttingDown,
    /// A code from a newer server.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

impl ErrorCode {
    /// An error of this kind, explained by `message`.
    pub fn because(self, message: impl Into<String>) -> ErrorMessage {
        ErrorMessage { code: self, message: message.into() }
    }
}

/// The code as it is on the wire.
impl std::fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
