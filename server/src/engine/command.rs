//! What the game thread is told.

use std::{collections::HashSet, sync::Arc};

use tenhertz_shared::game::{AnyAction, AnyRules, Plan, Refusal, Tick};

use super::RoomName;
use crate::base::{Admission, Identity, RoundTrip, StageRound, Terms};

/// One player, however often its socket is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub u64);

/// A player who is, or wants to be, in a room.
#[derive(Clone)]
pub struct Member {
    pub id: PlayerId,
    pub(crate) who: Arc<Identity>,
    /// A bundled bot called to fill a seat in one room. It does not keep that room open.
    pub hired: bool,
    /// Its connection measures this. The engine only copies it into the result.
    pub(crate) round_trip: Arc<RoundTrip>,
    /// Whether it asked for its room by name. The engine sets this.
    pub(crate) named_its_room: bool,
}

impl Member {
    pub(crate) fn new(id: PlayerId, who: Arc<Identity>) -> Self {
        Self { id, who, hired: false, round_trip: Arc::default(), named_its_room: false }
    }
}

/// A `join` whose game, options and names have been checked.
#[derive(Clone)]
pub struct JoinRequest {
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    /// Whether the player gave options. One who gave none takes those of the room it names.
    pub has_options: bool,
    pub room: Option<RoomName>,
    /// Bundled bots for other seats, if this request opens the room.
    pub opponents: Vec<String>,
}

impl JoinRequest {
    pub(super) fn game(&self) -> &'static str {
        self.rules.info().name
    }

    /// How the player would get into a room that this request opens.
    pub(super) fn admission(&self) -> Admission {
        match (&self.room, self.opponents.is_empty()) {
            (Some(_), _) => Admission::Named,
            (None, false) => Admission::Private,
            (None, true) => Admission::Public,
        }
    }

    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.game() == other.game()
            && (&self.plan, &self.room, &self.opponents)
                == (&other.plan, &other.room, &other.opponents)
    }
}

/// A match with a given seed and seating. It starts at once, and its room closes when it ends.
pub struct Arrangement {
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub(crate) terms: Terms,
    pub seed: u64,
    /// In seat order.
    pub members: Vec<Member>,
}

/// Where a running stage's entrants wait for its rounds. An entrant that joins the stage's game
/// comes here, whatever else it asked for.
#[derive(Clone)]
pub struct Lobby {
    /// The round that is in play, or else the next.
    pub(crate) stage: StageRound,
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    /// The [`Identity::key`] of each entrant's player.
    pub entrants: HashSet<String>,
}

impl Lobby {
    pub(crate) fn is_for(&self, who: &Identity, game: &str) -> bool {
        self.rules.info().name == game && self.entrants.contains(&who.key)
    }
}

/// A player's answer to a tick.
pub struct Act {
    pub player: PlayerId,
    /// The match that the player believes it is in.
    pub match_number: u64,
    pub tick: Tick,
    /// A session's own refusals come this way too, so that they wake a room that is at rest.
    pub action: Result<AnyAction, Refusal>,
}

/// An input to the loop.
pub enum Command {
    Join(Member, Box<JoinRequest>),
    Arrange(Box<Arrangement>),
    /// From now on these lobbies are open, and no others.
    SetLobbies(Arc<[Lobby]>),
    /// Starts a round of the stage with this id: a match for each group, all from one seed.
    StartRound(i64, Vec<Vec<Member>>),
    Act(Act),
    /// The player's connection came back or dropped.
    Connected(PlayerId, bool),
    /// The player gives up its place, and is told if it had none.
    Leave(PlayerId),
    /// Ends the match in this room, or every timed match outside the stages, as it stands.
    /// The matches of a stage's round all end together.
    EndRound(Option<RoomName>),
    /// Ends every timed match and opens no more rooms. Other matches play on.
    Drain,
}
