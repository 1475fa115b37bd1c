//! The counts that a swarm keeps as messages arrive.

use std::{collections::BTreeMap, time::Duration};

/// Fine enough to tell 100 ms from 100.3 ms.
const BUCKET: Duration = Duration::from_micros(100);
/// A minute's worth. Anything longer shares the last.
const BUCKETS_MAX: usize = 600_000;

#[derive(Default)]
pub(super) struct Tally {
    /// Bots that have had a tick and are still connected.
    pub playing: usize,
    /// How many bots were lost to each cause.
    pub failures: BTreeMap<String, usize>,
    pub window: Window,
}

impl Tally {
    pub fn fail(&mut self, cause: String) {
        *self.failures.entry(cause).or_default() += 1;
    }

    /// The bots that are no longer waiting for a first tick.
    pub fn settled(&self) -> usize {
        self.playing + self.failures.values().sum::<usize>()
    }
}

/// What has arrived since the measurement began.
#[derive(Default)]
pub(super) struct Window {
    pub ticks: u64,
    pub bytes: u64,
    pub moves: u64,
    pub blows: u64,
    pub round_ended: bool,
    /// Between one bot's ticks.
    pub gaps: Histogram,
    /// Of the generator itself.
    pub lag: Histogram,
}

impl Window {
    pub fn tick(&mut self, gap: Option<Duration>, moved: bool, fought: bool) {
        self.ticks += 1;
        self.moves += u64::from(moved);
        self.blows += u64::from(fought);
        if let Some(gap) = gap {
            self.gaps.add(gap);
        }
    }
}

/// Durations, counted in buckets so that a long run takes no more memory than a short one.
#[derive(Default)]
pub(super) struct Histogram(Vec<u64>);

impl Histogram {
    pub fn add(&mut self, duration: Duration) {
        let bucket = (duration.as_nanos().div_ceil(BUCKET.as_nanos()) as usize).min(BUCKETS_MAX);
        if self.0.len() <= bucket {
            self.0.resize(bucket + 1, 0);
        }
        self.0[bucket] += 1;
    }

    /// The least duration that `share` of all do not exceed, in milliseconds. 0 if there are none.
    pub fn quantile_ms(&self, share: f64) -> f64 {
        let wanted = (self.0.iter().sum::<u64>() as f64 * share).ceil() as u64;
        let mut so_far = 0;
        let bucket = self.0.iter().position(|count| {
            so_far += count;
            so_far >= wanted
        });
        (BUCKET * bucket.unwrap_or(0) as u32).as_micros() as f64 / 1000.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_by_nearest_rank_and_never_flatter() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.quantile_ms(0.5), 0.0);
        (1..=99).for_each(|ms| histogram.add(Duration::from_millis(ms)));
        histogram.add(Duration::from_micros(250_001));
        assert_eq!([0.5, 0.99, 1.0].map(|share| histogram.quantile_ms(share)), [50.0, 99.0, 250.1]);
    }
}
