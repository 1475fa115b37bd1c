//! What goes into a match, and what comes back for each action.

use serde::{Deserialize, Serialize};

use super::{Seat, Tick};

/// A player, as far as rules may know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entrant {
    /// The name shown to others.
    pub name: String,
    /// Equal for the bots of one account. A guest or a house bot has none.
    pub account: Option<i64>,
}

impl Entrant {
    /// A player called `name`, of `account` if it has one.
    pub fn new(name: impl Into<String>, account: Option<i64>) -> Self {
        let name = name.into();
        Self { name, account }
    }
}

/// How a match begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    /// The source of all chance in the match. It is secret until the match is over.
    pub seed: u64,
    /// The tick of the first frame. The first step is a later one.
    pub tick: Tick,
    /// The players, in seat order.
    pub entrants: Vec<Entrant>,
}

impl Opening {
    /// A match from `seed` whose first frame is `tick`.
    pub fn new(seed: u64, tick: Tick, entrants: Vec<Entrant>) -> Self {
        Self { seed, tick, entrants }
    }
}

/// Something that happens to a match from outside. Replays store these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Input<Action> {
    /// A player enters a world: in the next new seat, or again in one that it left.
    Join(Seat, Entrant),
    /// A player gives up its seat. It keeps its place in the placings.
    Leave(Seat),
    /// A player's connection came back (`true`) or dropped (`false`).
    Connected(Seat, bool),
    /// A player acts.
    Act(Seat, Action),
}

impl<Action> Input<Action> {
    /// The same input with its action, if it has one, converted.
    pub fn map<'a, New>(&'a self, convert: impl FnOnce(&'a Action) -> New) -> Input<New> {
        match self {
            Self::Join(seat, entrant) => Input::Join(*seat, entrant.clone()),
            Self::Leave(seat) => Input::Leave(*seat),
            Self::Connected(seat, connected) => Input::Connected(*seat, *connected),
            Self::Act(seat, action) => Input::Act(*seat, convert(action)),
        }
    }
}

/// What came of a seat's action.
pub type Outcome = (Seat, Result<(), Refusal>);

/// Why an action was not played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// The `reason` in a result.
    pub reason: &'static str,
    /// What to change.
    pub message: &'static str,
}

impl Refusal {
    /// A newer action took its place.
    pub const SUPERSEDED: Self =
        Self::new("superseded", "a newer action replaced it; send one action a tick");
    /// Its tick was played for already.
    pub const DUPLICATE: Self = Self::new("duplicate", "you have already acted on that tick");
    /// Its tick has not been sent.
    pub const FUTURE_TICK: Self = Self::new("future_tick", "answer a tick that you have been sent");
    /// Its round has ended.
    pub const ROUND_OVER: Self = Self::new("round_over", "that round is over; wait for `start`");
    /// It is no action of this game.
    pub const BAD_ACTION: Self =
        Self::new("bad_action", "not an action of this game; see /api/schema");

    /// The refusals that any game's player may get.
    pub const COMMON: &[Self] =
        &[Self::SUPERSEDED, Self::DUPLICATE, Self::FUTURE_TICK, Self::ROUND_OVER, Self::BAD_ACTION];

    /// A refusal for `reason`, explained by `message`.
    pub const fn new(reason: &'static str, message: &'static str) -> Self {
        Self { reason, message }
    }
}
