//! The fuel bank, which turns thinking into game time.

use tenhertz_shared::game::{TICK_MS, Tick};

pub(crate) const FUEL_PER_TICK: u64 = 30_000_000;
pub(super) const FUEL_PER_SECOND: u64 = FUEL_PER_TICK * 1000 / TICK_MS;
/// What the bank holds at most, and at the start.
pub(crate) const BANK_FUEL: u64 = 1_000_000_000;
/// The most for one decision. From an empty bank that is 47 ticks late, and a turn lasts 50.
pub(super) const DECISION_FUEL: u64 = 1_400_000_000;
/// The most for loading, before the first `receive`. It does not come out of the bank.
pub(super) const LOADING_FUEL: u64 = 5_000_000_000;

const NANOS_PER_TICK: u64 = TICK_MS * 1_000_000;

pub(super) struct Bank {
    /// At the tick `as_of`. An overdrawn bank is empty at a tick that is still to come.
    balance: u64,
    as_of: Tick,
    /// The bot's clock at tick 0, and now, in nanoseconds.
    epoch: u64,
    clock: u64,
}

impl Bank {
    pub fn full(loading_fuel: u64) -> Self {
        let epoch = nanos(loading_fuel);
        Self { balance: BANK_FUEL, as_of: 0, epoch, clock: epoch }
    }

    /// Whether the bot is still thinking at `now`.
    pub fn is_overdrawn(&self, now: Tick) -> bool {
        now < self.as_of
    }

    /// Pays in what has been earned until `now`. Returns the bot's clock.
    pub fn advance(&mut self, now: Tick) -> u64 {
        let earned = now.saturating_sub(self.as_of) * FUEL_PER_TICK;
        (self.balance, self.as_of) = (BANK_FUEL.min(self.balance + earned), self.as_of.max(now));
        self.clock = self.clock.max(self.epoch + now * NANOS_PER_TICK);
        self.clock
    }

    /// The ticks that it takes to earn what `fuel` would overdraw.
    pub fn lateness(&self, fuel: u64) -> Tick {
        fuel.saturating_sub(self.balance).div_ceil(FUEL_PER_TICK)
    }

    /// Returns the lateness.
    pub fn withdraw(&mut self, fuel: u64) -> Tick {
        let late = self.lateness(fuel);
        self.balance = self.balance + late * FUEL_PER_TICK - fuel;
        self.as_of += late;
        self.clock += nanos(fuel);
        late
    }
}

fn nanos(fuel: u64) -> u64 {
    fuel * NANOS_PER_TICK / FUEL_PER_TICK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overdraft_is_earned_back_before_the_next_decision() {
        let mut bank = Bank::full(0);
        bank.advance(7);
        assert_eq!(bank.withdraw(BANK_FUEL + FUEL_PER_TICK + 1), 2);
        assert!(bank.is_overdrawn(8) && !bank.is_overdrawn(9));
        bank.advance(9);
        assert_eq!((bank.lateness(FUEL_PER_TICK - 1), bank.lateness(FUEL_PER_TICK)), (0, 1));
    }

    #[test]
    fn the_clock_follows_ticks_and_fuel_and_never_goes_back() {
        let mut bank = Bank::full(FUEL_PER_TICK);
        assert_eq!(bank.advance(1), 2 * NANOS_PER_TICK);
        bank.withdraw(3 * FUEL_PER_TICK);
        assert_eq!(bank.advance(2), 5 * NANOS_PER_TICK);
        assert_eq!(bank.advance(9), 10 * NANOS_PER_TICK);
    }
}
