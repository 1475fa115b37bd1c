//! Counts what one seat does in a match.

use tenhertz_shared::game::{TICK_MS, Tick};

use super::Activity;
use crate::base::{RoundTrip, Timing};

/// In a world, a player has really played if it made a move in one tick of this many.
const TICKS_PER_MOVE: Tick = 20;

#[derive(Default)]
pub(super) struct ActivityCounter {
    asked: u64,
    answered: u64,
    late: u64,
    /// The newest tick that it has answered. Answering one again counts for nothing.
    newest_answered: Option<Tick>,
    /// Actions that the rules played, other than passes.
    moves: u64,
    ticks_away: Tick,
    /// As of the last step.
    is_away: bool,
}

impl ActivityCounter {
    /// It has been sent a tick that wants an action.
    pub fn asked(&mut self) {
        self.asked += 1;
    }

    /// It has answered `tick`, when the newest that it had been sent was `sent`.
    pub fn answered(&mut self, tick: Tick, sent: Tick) {
        if Some(tick) > self.newest_answered && self.answered < self.asked {
            self.newest_answered = Some(tick);
            self.answered += 1;
            self.late += u64::from(tick < sent);
        }
    }

    pub fn moved(&mut self) {
        self.moves += 1;
    }

    /// The match has stepped, `ticks` after its last step.
    pub fn stepped(&mut self, ticks: Tick, is_away: bool) {
        self.ticks_away += if self.is_away { ticks } else { 0 };
        self.is_away = is_away;
    }

    /// `round_ticks` is the length of a match that is not turn-based.
    pub fn total(&self, round_ticks: Option<Tick>, round_trip: &RoundTrip) -> Activity {
        let timing = Timing {
            answered: self.answered,
            late: self.late,
            missed: self.asked - self.answered,
            disconnected_ms: self.ticks_away * TICK_MS,
            round_trip_ms: round_trip.ms(),
        };
        let moves_needed = round_ticks.map_or(1, |ticks| ticks.div_ceil(TICKS_PER_MOVE));
        let idle_ticks = self.asked.saturating_sub(self.moves);
        Activity { timing, played: self.moves >= moves_needed, idle_ticks }
    }
}
