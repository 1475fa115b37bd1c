//! The figures that say what a bot did in a match: the game's own, and its idle ticks.

use serde::{Serialize, Serializer};
use tenhertz_shared::game::Stat;

use crate::engine::Finished;

/// One seat's figures. Every seat of a tournament has the same names in the same order.
#[derive(Clone, Default)]
pub(crate) struct Stats(pub Vec<Stat>);

impl Stats {
    /// By seat.
    pub fn of(finished: &Finished) -> Vec<Self> {
        let seats = finished.stats.iter().zip(&finished.activity).map(|(own, activity)| {
            let idle = Stat::new("idle_ticks", activity.idle_ticks as i64);
            Self(own.iter().copied().chain([idle]).collect())
        });
        seats.collect()
    }
}

impl Serialize for Stats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|stat| (stat.name, stat.value)))
    }
}

/// The sums of one bot's figures, over any number of matches in any order.
#[derive(Clone, Default)]
pub(super) struct StatsTally {
    matches: u64,
    sums: Vec<(&'static str, i128)>,
}

impl StatsTally {
    pub fn add(&mut self, Stats(stats): &Stats) {
        if self.matches == 0 {
            self.sums = stats.iter().map(|stat| (stat.name, 0)).collect();
        }
        self.matches += 1;
        self.sums.iter_mut().zip(stats).for_each(|((_, sum), stat)| *sum += i128::from(stat.value));
    }

    pub fn means(&self) -> MeanStats {
        let means = self.sums.iter().map(|&(name, sum)| (name, sum as f64 / self.matches as f64));
        MeanStats { means: means.collect() }
    }
}

pub(super) struct MeanStats {
    pub means: Vec<(&'static str, f64)>,
}

impl Serialize for MeanStats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.means.iter().copied())
    }
}
