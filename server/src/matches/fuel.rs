//! How much fuel a sandboxed bot's decisions took, over any number of matches in any order.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::bots::sandbox::{FUEL_PER_TICK, Report};

#[derive(Clone, Default)]
pub(super) struct FuelTally {
    /// How many decisions took each amount. Amounts keep three digits, so that this stays small.
    counts: BTreeMap<u64, u64>,
    peak: u64,
    late_ticks: u64,
}

#[derive(Serialize)]
pub(super) struct FuelSummary {
    median: u64,
    p99: u64,
    peak: u64,
    late_ticks: u64,
}

impl FuelTally {
    pub fn add(&mut self, report: &Report) {
        for &(_, fuel) in &report.fuel {
            let unit = 10_u64.pow(fuel.max(1).ilog10().saturating_sub(2));
            *self.counts.entry(fuel / unit * unit).or_default() += 1;
            self.peak = self.peak.max(fuel);
        }
        self.late_ticks += report.late_ticks;
    }

    /// `None` if it made no decision.
    pub fn summary(&self) -> Option<FuelSummary> {
        let (median, p99) = (self.percentile(50)?, self.percentile(99)?);
        Some(FuelSummary { median, p99, peak: self.peak, late_ticks: self.late_ticks })
    }

    fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.counts.values().sum::<u64>() * percent).div_ceil(100), 0);
        self.counts.iter().find_map(|(&fuel, count)| {
            seen += count;
            (seen >= rank).then_some(fuel)
        })
    }
}

/// To follow the bot's name in a sentence.
impl fmt::Display for FuelSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, p99, peak] = [self.median, self.p99, self.peak].map(|it| it as f64 / 1e6);
        let earned = FUEL_PER_TICK / 1_000_000;
        write!(f, "used {median:.2} M of its {earned} M fuel a tick")?;
        write!(f, " (median; p99 {p99:.2} M, peak {peak:.2} M), and was ")?;
        match self.late_ticks {
            0 => write!(f, "never late"),
            1 => write!(f, "late for 1 tick"),
            ticks => write!(f, "late for {ticks} ticks"),
        }
    }
}
