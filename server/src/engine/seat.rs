//! The bookkeeping that gives each action of a seat exactly one result.

use tenhertz_shared::{
    game::{AnyAction, Refusal, Tick},
    wire::ActResult,
};

use super::{Member, activity::ActivityCounter};

pub(super) struct SeatState {
    pub member: Member,
    pub presence: Presence,
    pub connected: bool,
    /// The last tick published to this seat.
    pub sent: Tick,
    /// A refusal is waiting for a tick to carry it.
    pub owed_tick: bool,
    pub activity: ActivityCounter,
    /// Whether the action last taken was a pass.
    pub is_passing: bool,
    /// Whether it is leaving for a stage, and so is owed an ending.
    pub is_withdrawn: bool,
    /// The tick that the next action answers. The action itself is handed over before the step.
    answering: Option<Tick>,
    action: Option<AnyAction>,
    played: Played,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    /// It gets `start` with the next frame.
    Arriving,
    Present,
    /// It gets one more frame, and the ending if that is the last.
    Leaving,
    Left,
}

impl SeatState {
    pub fn new(member: Member) -> Self {
        Self {
            member,
            presence: Presence::Arriving,
            connected: true,
            sent: 0,
            owed_tick: false,
            activity: ActivityCounter::default(),
            is_passing: false,
            is_withdrawn: false,
            answering: None,
            action: None,
            played: Played::default(),
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.presence, Presence::Arriving | Presence::Present)
    }

    pub fn is_arriving(&self) -> bool {
        self.presence == Presence::Arriving
    }

    /// Whether it has answered the newest tick. A late answer leaves lockstep waiting.
    pub fn has_answered(&self) -> bool {
        self.answering == Some(self.sent)
    }

    pub fn has_action(&self) -> bool {
        self.action.is_some()
    }

    /// Queues an answer to `tick`. Returns the result of whichever action will not be played.
    pub fn offer(&mut self, tick: Tick, action: Result<AnyAction, Refusal>) -> Option<ActResult> {
        let (tick, refusal) = match action {
            Err(refusal) => (tick, refusal),
            Ok(_) if tick > self.sent => (tick, Refusal::FUTURE_TICK),
            Ok(_) if self.played.contains(tick) => (tick, Refusal::DUPLICATE),
            Ok(action) => {
                self.activity.answered(tick, self.sent);
                self.action = Some(action);
                (self.answering.replace(tick)?, Refusal::SUPERSEDED)
            }
        };
        self.owed_tick = true;
        Some(ActResult::new(tick, Err(refusal), 0))
    }

    pub fn take_action(&mut self) -> Option<AnyAction> {
        self.action.take()
    }

    /// The result of the action last taken. In a turn-based game a refused move may be tried again.
    pub fn settle(&mut self, outcome: Result<(), Refusal>, turn_based: bool) -> Option<ActResult> {
        let tick = self.answering.take()?;
        if outcome.is_ok() && !self.is_passing {
            self.activity.moved();
        }
        if outcome.is_ok() || !turn_based {
            self.played.insert(tick);
        }
        Some(ActResult::new(tick, outcome, self.sent - tick))
    }
}

/// The ticks that have been played for. Those too old to remember count as played.
#[derive(Default)]
struct Played {
    newest: Tick,
    /// Bit `n` stands for the tick `newest - n`.
    recent: u128,
}

impl Played {
    const REMEMBERED: Tick = u128::BITS as Tick;

    fn contains(&self, tick: Tick) -> bool {
        let age = self.newest.checked_sub(tick);
        age.is_some_and(|age| age >= Self::REMEMBERED || self.recent >> age & 1 == 1)
    }

    fn insert(&mut self, tick: Tick) {
        let ahead = tick.saturating_sub(self.newest).min(Self::REMEMBERED);
        self.recent = self.recent.unbounded_shl(ahead as u32);
        self.newest = self.newest.max(tick);
        self.recent |= 1u128.unbounded_shl((self.newest - tick).min(Self::REMEMBERED) as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembers_which_recent_ticks_were_played() {
        let mut played = Played::default();
        assert!(!played.contains(0));
        for tick in [0, 5, 3] {
            played.insert(tick);
        }
        let found: Vec<_> = (0..8).filter(|&tick| played.contains(tick)).collect();
        assert_eq!(found, [0, 3, 5]);

        played.insert(1000);
        assert!(played.contains(1000) && played.contains(872));
        assert!(!played.contains(873) && !played.contains(1001));
    }
}
