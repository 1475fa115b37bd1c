//! What the game thread reports: owned, immutable data.

use std::sync::Arc;

use serde_json::Value;
use tenhertz_shared::{
    game::{
        AnyAction, AnyRules, Frame, Input, Opening, Placing, Plan, Seat, Seating, Stat, Tick, Turn,
    },
    wire::{ActResult, ErrorMessage, Standing, Waiting},
};

use super::{JoinRequest, Member, PlayerId, RoomName};
use crate::base::{Identity, Terms, Timing, Unrated};

/// An output of the loop.
pub enum Event {
    /// Something for one player.
    Player(PlayerId, Notice),
    /// A match has a new frame, which these inputs led to. Its first frame has no `base`.
    Stepped(Arc<Snapshot>, Vec<Input<AnyAction>>),
    /// A match has ended. Its last frame came just before.
    Finished(Box<Finished>),
    /// These players have been moved from a round to a stage. For them it ends as it stands.
    Withdrawn(Box<Finished>),
    /// Those who now wait in the lobby of the stage with this id.
    Lobby(i64, Vec<Member>),
    /// Every room of a round of the stage with this id has closed.
    RoundOver(i64),
    /// A room has closed. A match in it that had not finished never will.
    Closed(RoomName),
    /// A room closed because it panicked, in the match with this seed.
    Failed { room: RoomName, seed: Option<u64> },
    /// A room wants bundled bots, which are to join with this request: one for each of its
    /// `opponents`, or if it has none, this many of the house's choice.
    BotsWanted(Box<JoinRequest>, usize),
}

/// What a player is told.
pub enum Notice {
    Waiting(Waiting),
    Start(Seated),
    /// A new frame, and the result of the action that was played in it.
    Tick(Arc<Snapshot>, Option<ActResult>),
    /// The result of an action that was never played. It goes out with the next tick.
    Refused(ActResult),
    /// The player has no further part in the match with this number.
    Left(u64),
    Error(ErrorMessage),
}

/// What stays fixed in a match.
pub struct MatchInfo {
    pub number: u64,
    pub room: RoomName,
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub(crate) terms: Terms,
    /// The `setup` that players and watchers get.
    pub setup: Value,
    /// It holds the seed, which is secret until the match is over.
    pub opening: Opening,
}

impl MatchInfo {
    /// The id that outsiders see.
    pub fn id(&self) -> String {
        format!("m{}", self.number)
    }

    pub fn game(&self) -> &'static str {
        self.rules.info().name
    }

    /// Whether this is a round of a world, whose players stay for the next.
    pub fn is_round(&self) -> bool {
        matches!(self.plan.seating, Seating::Open { .. })
    }
}

/// Who was given a seat.
#[derive(Clone)]
pub struct Occupant {
    pub(crate) who: Arc<Identity>,
    /// `None` once it has left.
    pub player: Option<PlayerId>,
    /// Why its result cannot be rated, if that is known when it takes the seat.
    pub(crate) unrated: Option<Unrated>,
}

/// A match after one step, shared by all who see it.
pub struct Snapshot {
    pub info: Arc<MatchInfo>,
    pub tick: Tick,
    /// The tick of the frame before, from which this one's deltas lead.
    pub base: Option<Tick>,
    pub frame: Box<dyn Frame>,
    pub turn: Option<Turn>,
    /// Whether the match has turns, even if it is now over.
    pub turn_based: bool,
    /// By seat.
    pub roster: Arc<Vec<Occupant>>,
}

impl Snapshot {
    /// Whether `seat` is to act on this tick.
    pub fn wants_answer_from(&self, seat: Seat) -> bool {
        !self.turn_based || self.turn.is_some_and(|turn| turn.seat == seat)
    }

    /// The players' names, by seat.
    pub fn names(&self) -> Vec<String> {
        self.roster.iter().map(|occupant| occupant.who.name.clone()).collect()
    }
}

/// A player's seat, and the frame in which it finds itself.
#[derive(Clone)]
pub struct Seated {
    pub seat: Seat,
    pub snapshot: Arc<Snapshot>,
}

/// A match that has ended.
pub struct Finished {
    pub last: Arc<Snapshot>,
    /// Best first.
    pub placings: Vec<Placing>,
    /// Those who are to be told.
    pub players: Vec<PlayerId>,
    /// By seat.
    pub(crate) activity: Vec<Activity>,
    /// The game's own figures, by seat.
    pub(crate) stats: Vec<Vec<Stat>>,
    /// Whether it was ended well before its time.
    pub cut_short: bool,
}

/// What one seat did in a match, apart from its score.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    pub timing: Timing,
    /// Whether it made enough moves to count as an opponent.
    pub played: bool,
    /// The ticks that wanted an action, and got a pass, a refused action or none.
    pub idle_ticks: u64,
}

impl Finished {
    /// Why the result of `seat` cannot be rated, whoever its opponents were.
    pub(crate) fn unrated(&self, seat: Seat) -> Option<Unrated> {
        self.last.roster[seat.index()].unrated.or(self.cut_short.then_some(Unrated::CutShort))
    }

    /// The placings, with the players' names.
    pub fn standings(&self) -> Vec<Standing> {
        let name = |placing: &Placing| &self.last.roster[placing.seat.index()].who.name;
        self.placings.iter().map(|placing| Standing::new(name(placing), *placing)).collect()
    }
}
