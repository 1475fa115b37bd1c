//! When the next tick is due.

use std::time::Instant;

use super::TICK;

/// Deadlines on a fixed grid, one tick apart.
pub(super) struct Schedule {
    next: Instant,
}

impl Schedule {
    pub fn starting(now: Instant) -> Self {
        Self { next: now + TICK }
    }

    pub fn next(&self) -> Instant {
        self.next
    }

    /// Moves on from a tick that ran from `began` to `ended`, and returns how many were missed.
    ///
    /// Deadlines follow from deadlines, so lateness does not add up. After a stall the missed ticks
    /// are not made up, and players still get at least half a tick to answer.
    pub fn advance(&mut self, began: Instant, ended: Instant) -> u64 {
        let earliest = ended.max(began + TICK / 2);
        let mut missed = 0;
        self.next += TICK;
        while self.next < earliest {
            self.next += TICK;
            missed += 1;
        }
        missed
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn lateness_does_not_add_up() {
        let start = Instant::now();
        let mut schedule = Schedule::starting(start);
        for _ in 0..1000 {
            let began = schedule.next() + Duration::from_millis(7);
            assert_eq!(schedule.advance(began, began + Duration::from_millis(30)), 0);
        }
        assert_eq!(schedule.next(), start + TICK * 1001);
    }

    #[test]
    fn a_stall_is_followed_by_no_burst() {
        let start = Instant::now();
        let at = |ms| start + Duration::from_millis(ms);
        let mut schedule = Schedule::starting(start);
        assert_eq!(schedule.advance(at(100), at(1030)), 9);
        assert_eq!(schedule.next(), at(1100));
        assert_eq!(schedule.advance(at(1590), at(1591)), 5);
        assert_eq!(schedule.next(), at(1700));
    }
}
