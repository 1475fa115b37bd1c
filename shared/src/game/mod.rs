//! What a game must provide to be hosted.
//!
//! [`Rules`] is a game as a whole: it checks options and starts matches. A [`Game`] is one match in
//! play. A [`Frame`] is an immutable picture of that match, from which other threads write views.
//! The server holds all three through [`AnyRules`] and [`AnyGame`], and so knows no game by name.

mod erased;
mod frame;
mod input;
mod moment;

use std::{
    ops::RangeInclusive,
    panic::{RefUnwindSafe, UnwindSafe},
};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use erased::{AnyAction, AnyGame, AnyRules};
pub use frame::{Audience, Frame, write_json};
pub use input::{Entrant, Input, Opening, Outcome, Refusal};
pub use moment::Moment;

/// A room's clock. It never restarts within a room, so a match need not begin at 0.
pub type Tick = u64;

/// The length of a tick on the real-time clock, in milliseconds.
pub const TICK_MS: u64 = 100;

/// A player's place in one match. Seats are given out from 0 upward and never reused within it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(transparent)]
pub struct Seat(pub u32);

impl Seat {
    /// The seat at `index` in a list of players.
    pub const fn at(index: usize) -> Self {
        Self(index as u32)
    }

    /// This seat's position in a list of players.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Data that may live on the game thread.
///
/// The compiler derives the unwind-safety bounds from a type's fields. They let the loop survive a
/// panic in one room, and they shut out the server's sockets and storage, which lack them.
pub trait Plain: Send + UnwindSafe + RefUnwindSafe + 'static {}

impl<T: Send + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

/// The fixed facts about a game.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The name in `join`, such as `tictactoe`.
    pub name: &'static str,
    /// The name on pages, such as `Tic-tac-toe`.
    pub title: &'static str,
    /// Rises whenever the same seed and inputs would play out differently.
    pub rules_version: u32,
    /// The variants that have a ranking. The first is the one played without options.
    pub variants: &'static [&'static str],
    /// Whether a player plays alone, and is ranked by win rate instead of by rating.
    pub solo: bool,
    /// Every refusal that its rules can give.
    pub refusals: &'static [Refusal],
}

impl Info {
    /// The facts about a game that is written outside this crate.
    pub const fn new(
        name: &'static str,
        title: &'static str,
        rules_version: u32,
        variants: &'static [&'static str],
        solo: bool,
        refusals: &'static [Refusal],
    ) -> Self {
        Self { name, title, rules_version, variants, solo, refusals }
    }
}

/// How a game's matches are filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seating {
    /// A match starts when this many players have gathered, and its room closes when it ends.
    Fixed(usize),
    /// A world: players join at any time, and stay from one round to the next.
    Open {
        /// A player who joins within this many ticks of a round's start can be rated for it.
        rated_ticks: Tick,
    },
}

/// What a set of options amounts to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan<Options = serde_json::Value> {
    /// The options with every default filled in. Players are matched when these are equal.
    pub options: Options,
    /// A short name for these options, kept with each result.
    pub variant: String,
    /// Whether the options are standard ones, so that the result may be rated.
    pub ranked: bool,
    /// How the match is filled.
    pub seating: Seating,
    /// With [`Seating::Fixed`], the fewest players that a match may have, if not all its seats
    /// need be filled.
    pub min_seats: Option<usize>,
    /// The ticks that a whole match lasts, if that is fixed.
    pub length: Option<Tick>,
}

impl<Options> Plan<Options> {
    /// A plan for a game that is written outside this crate.
    pub fn new(options: Options, variant: &str, ranked: bool, seating: Seating) -> Self {
        Self { options, variant: variant.into(), ranked, seating, min_seats: None, length: None }
    }

    /// How many players a match may start with. `None` for a world.
    pub fn seats(&self) -> Option<RangeInclusive<usize>> {
        match self.seating {
            Seating::Fixed(seats) => Some(self.min_seats.unwrap_or(seats)..=seats),
            Seating::Open { .. } => None,
        }
    }
}

/// Options that cannot be played. The text names the option and its limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadOptions(pub String);

/// Whose move it is, in a turn-based game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// The seat to move.
    pub seat: Seat,
    /// The last tick on which a move is played. A step on this tick without one is a forfeit.
    pub deadline: Tick,
}

/// How one seat has fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placing {
    /// The seat.
    pub seat: Seat,
    /// From 1. Equal ranks are a draw.
    pub rank: u32,
    /// Points, in the game's own unit.
    pub score: i64,
    /// Whether it alone came first or, in a solo game, cleared the board.
    pub won: bool,
    /// Whether it left or ran out of time.
    pub forfeit: bool,
}

impl Placing {
    /// The placing of `seat`, with its other fields in their order.
    pub const fn new(seat: Seat, rank: u32, score: i64, won: bool, forfeit: bool) -> Self {
        Self { seat, rank, score, won, forfeit }
    }
}

/// One figure of how a seat has played, such as the damage that it dealt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stat {
    /// In `snake_case`.
    pub name: &'static str,
    /// The total for the match so far.
    pub value: i64,
}

impl Stat {
    /// The figure called `name`.
    pub const fn new(name: &'static str, value: i64) -> Self {
        Self { name, value }
    }
}

/// A document that never changes, such as terrain, served at `/api/maps/{id}`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapDocument {
    /// Derived from the content, so that clients can cache it for good.
    pub id: String,
    /// The document, as JSON.
    pub json: String,
}

/// A game as a whole, with the world it is played in, if it has one.
pub trait Rules: Plain + Sync + Sized {
    /// The fixed facts.
    const INFO: Info;

    /// What a player may ask for in `join`. Every field is optional, so `{}` must parse.
    type Options: Serialize + DeserializeOwned + JsonSchema;
    /// What these rules are made from, as a replay keeps it. `()` for a game without a world.
    type World: Serialize + DeserializeOwned;
    /// A match in play.
    type Game: Game;

    /// Checks options and fills in their defaults.
    fn plan(&self, options: Self::Options) -> Result<Plan<Self::Options>, BadOptions>;

    /// Starts a match with options that [`Rules::plan`] returned.
    fn start(&self, options: &Self::Options, opening: &Opening) -> Result<Self::Game, BadOptions>;

    /// The world, for a replay to keep.
    fn world(&self) -> Self::World;

    /// Makes the same rules again from a replay's world.
    fn from_world(world: Self::World) -> Result<Self, BadOptions>;

    /// The document that `setup.map` points to in a match without options.
    fn map(&self) -> Option<&MapDocument> {
        None
    }

    /// The document `id`, which the `setup.map` of any match may point to. Any server of a cluster
    /// may be asked, so a map that is generated for one match must follow from its id.
    fn find_map(&self, id: &str) -> Option<MapDocument> {
        self.map().filter(|map| map.id == id).cloned()
    }

    /// The schema of each part that the game writes, by name: `setup`, `view`, `watch_view`, and
    /// where it has them `delta`, `watch_delta` and `map`.
    fn schemas(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)>;
}

/// One match in play: a plain value that depends only on its [`Opening`] and its inputs.
pub trait Game: Plain {
    /// What a player may do.
    type Action: Plain + Sync + Clone + Serialize + DeserializeOwned + JsonSchema;
    /// A picture of the match.
    type Frame: Frame;

    /// The JSON object of everything that stays fixed in the match, besides its options. Players
    /// and watchers all receive it, so it holds no secret.
    fn setup(&self) -> serde_json::Value;

    /// Plays `tick`, and pushes one outcome for each [`Input::Act`], in any order.
    ///
    /// A seat acts at most once in `inputs`. A game without a [`Game::turn`] is stepped on every
    /// tick. One with a turn is stepped only when there is an input or the deadline has come.
    fn step(&mut self, tick: Tick, inputs: &[Input<Self::Action>], outcomes: &mut Vec<Outcome>);

    /// Whether `action` does nothing. A player who only ever passes is not counted as an opponent.
    fn is_pass(_action: &Self::Action) -> bool {
        false
    }

    /// Whose move it is. `None` when all move at once, or the match is over.
    fn turn(&self) -> Option<Turn>;

    /// Whether the match has ended.
    fn is_over(&self) -> bool;

    /// Every seat ever given out, best first, as things stand.
    fn placings(&self) -> Vec<Placing>;

    /// How `seat` has played so far. Every seat of a match has the same figures in the same order.
    fn stats(&self, _seat: Seat) -> Vec<Stat> {
        Vec::new()
    }

    /// Puts into words what is worth telling of the last step, for `tenhertz replay --summary`. A
    /// live match is never asked. `before` is the frame before that step, and `names` is by seat.
    fn moments(&self, _before: &Self::Frame, _names: &[String]) -> Vec<Moment> {
        Vec::new()
    }

    /// Pictures the match. Its deltas lead from the frame that the previous call returned.
    fn frame(&mut self) -> Self::Frame;
}
