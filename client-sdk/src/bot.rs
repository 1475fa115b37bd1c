//! The trait that every bot comes down to. It deals in JSON and does no I/O.
//!
//! Few authors implement it themselves: [`Player`](crate::Player) is the typed way in.

use std::collections::VecDeque;

use serde_json::value::RawValue;
use tenhertz_shared::{
    game::Tick,
    wire::{ActResult, DebugNote, End, Mark, Start},
};

use crate::Error;

/// A player of one game.
///
/// Seeing and thinking are separate, so that a bot which has fallen behind sees every tick and
/// thinks only about the newest.
pub trait Bot: Send + 'static {
    /// The game that it plays, as named in `join`.
    fn game(&self) -> &str;

    /// A match begins. `map` is the JSON document that `setup.map` names, if it names one.
    ///
    /// Reconnecting to a match in play does not call this again.
    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error>;

    /// Takes in one tick.
    fn see(&mut self, update: Update<'_>) -> Result<(), Error>;

    /// Chooses an action for the last tick seen. In a turn-based game it is asked only on its turn.
    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>>;

    /// The match is over.
    fn end(&mut self, _end: &End) {}

    /// Promises that a tick takes it about a millisecond at most. Such a bot thinks on the async
    /// thread that reads its socket; any other is moved to a thread where it may block.
    fn is_quick(&self) -> bool {
        false
    }
}

/// One tick's news, as JSON.
#[derive(Clone, Copy, Debug)]
pub enum Update<'a> {
    /// The whole view.
    View(&'a str),
    /// What changed since the previous update.
    Delta(&'a str),
}

/// What surrounds one decision: the clock, the fate of earlier actions, and a note to fill in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Context {
    /// The tick being answered.
    pub tick: Tick,
    /// In a turn-based game, the tick on which not having moved is a forfeit.
    pub deadline: Option<Tick>,
    /// The results that arrived since the last decision.
    pub results: Vec<ActResult>,
    /// Shown to the bot's owner, never to opponents. It starts empty at each decision.
    pub note: DebugNote,
    /// The actions that have been sent and have no result yet, oldest first, each with the tick
    /// that it answered.
    pub(crate) in_flight: VecDeque<(Tick, Box<RawValue>)>,
}

impl Context {
    /// Adds a line to the debug note.
    pub fn say(&mut self, line: impl AsRef<str>) {
        if !self.note.text.is_empty() {
            self.note.text.push('\n');
        }
        self.note.text.push_str(line.as_ref());
    }

    /// Marks a tile in the debug note. Set a `color` or a `label` on the mark that comes back.
    pub fn mark(&mut self, x: i32, y: i32) -> &mut Mark {
        self.note.marks.push(Mark::at(x, y));
        self.note.marks.last_mut().expect("just pushed")
    }
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn game(&self) -> &str {
        (**self).game()
    }

    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error> {
        (**self).start(start, map)
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        (**self).see(update)
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        (**self).think(context)
    }

    fn end(&mut self, end: &End) {
        (**self).end(end);
    }

    fn is_quick(&self) -> bool {
        (**self).is_quick()
    }
}

/// An action as [`Bot::think`] returns it.
pub(crate) fn encode(action: &impl serde::Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(action).expect("actions have a JSON form")
}
