//! What a measurement found, as JSON and as text.

use std::{collections::BTreeMap, fmt, time::Duration};

use serde::Serialize;
use tenhertz_shared::game::TICK_MS;

use super::tally::Tally;

/// A generator that is busier than this has no slack, so its queue is part of what it measures.
const BUSY_MAX: f64 = 0.9;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The bots asked for.
    pub bots: usize,
    /// Those still playing at the end.
    pub playing: usize,
    /// How many of the rest were lost to each cause.
    pub failures: BTreeMap<String, usize>,
    pub seconds: f64,
    /// Ticks received, by all bots together.
    pub ticks: u64,
    /// For each bot asked for, so that losing bots cannot improve it.
    pub ticks_per_second: f64,
    pub gap_ms: Gaps,
    /// The payload of all messages received, over the ticks.
    pub bytes_per_tick: f64,
    /// The share of ticks that showed the bot on a new tile.
    pub moving: f64,
    /// The share of ticks that showed an attack of its own as played.
    pub fighting: f64,
    /// Whether a break between rounds fell in the measurement, and lowered the rate.
    pub round_ended: bool,
    /// The share of the time that the generator's threads were at work.
    pub generator_busy: f64,
    /// How late the generator woke, at the 99th percentile.
    pub generator_lag_ms: f64,
    /// Whether the figures may say more about the generator than about the server.
    pub generator_limited: bool,
}

/// The time between one bot's ticks.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gaps {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

impl Report {
    pub(super) fn new(bots: usize, tally: &Tally, elapsed: Duration, busy: Duration) -> Self {
        let (window, seconds) = (&tally.window, elapsed.as_secs_f64());
        let per_tick = |count: u64| count as f64 / window.ticks.max(1) as f64;
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|q| window.gaps.quantile_ms(q));
        let generator_busy = busy.div_duration_f64(elapsed).min(1.0);
        let generator_lag_ms = window.lag.quantile_ms(0.99);
        Self {
            bots,
            playing: tally.playing,
            failures: tally.failures.clone(),
            seconds,
            ticks: window.ticks,
            ticks_per_second: window.ticks as f64 / bots as f64 / seconds,
            gap_ms: Gaps { p50, p90, p99, max },
            bytes_per_tick: per_tick(window.bytes),
            moving: per_tick(window.moves),
            fighting: per_tick(window.blows),
            round_ended: window.round_ended,
            generator_busy,
            generator_lag_ms,
            generator_limited: generator_busy > BUSY_MAX || generator_lag_ms > TICK_MS as f64,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Gaps { p50, p90, p99, max } = self.gap_ms;
        let [moving, fighting, busy] =
            [self.moving, self.fighting, self.generator_busy].map(|share| share * 100.0);
        writeln!(f, "bots            {} of {} playing", self.playing, self.bots)?;
        writeln!(
            f,
            "ticks a second  {:.2} each, over {:.1} s",
            self.ticks_per_second, self.seconds
        )?;
        writeln!(f, "gaps, ms        p50 {p50:.1}, p90 {p90:.1}, p99 {p99:.1}, max {max:.1}")?;
        writeln!(f, "bytes a tick    {:.0}", self.bytes_per_tick)?;
        writeln!(f, "activity        moved on {moving:.0} % of ticks, fought on {fighting:.0} %")?;
        write!(f, "generator       {busy:.0} % busy, p99 lag {:.1} ms", self.generator_lag_ms)?;
        for (cause, bots) in &self.failures {
            write!(f, "\nlost {bots}: {}", cause.escape_debug())?;
        }
        if self.round_ended {
            write!(f, "\nA round ended, and the break after it lowers the rate.")?;
        }
        if self.generator_limited {
            write!(
                f,
                "\nThe generator was the limit, so the server may hold more than this shows."
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_bots_lower_the_rate_and_a_busy_generator_owns_up() {
        let mut tally = Tally { playing: 1, ..Tally::default() };
        tally.fail("server_full".into());
        (0..100).for_each(|_| tally.window.tick(Some(Duration::from_millis(100)), true, false));
        let report =
            |busy| Report::new(2, &tally, Duration::from_secs(10), Duration::from_secs(busy));
        assert_eq!(report(1).ticks_per_second, 5.0);
        assert!(report(1).to_string().ends_with("lost 1: server_full"));
        assert!(report(10).to_string().contains("The generator was the limit"));
    }
}
