//! What the benchmarks share: a server in a process of its own, and what it has used.
//!
//! They need Linux, for `/proc` and `taskset`, and two cores: one for the server and one for load.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod authors;
mod metrics;
mod process;
mod tictactoe;

use std::time::Duration;

use anyhow::Result;
use tenhertz::internals::load::{Native, Report, Swarm};

#[allow(unused_imports, reason = "each benchmark uses a part")]
pub use {
    metrics::TickTimes,
    process::{ADMIN_TOKEN, Process, on_the_load_core},
    tictactoe::TicTacToe,
};

/// The flags of a benchmark. `cargo bench` adds one of its own.
pub fn flags<T: clap::Parser>() -> T {
    T::parse_from(std::env::args().filter(|word| word != "--bench"))
}

/// `count` rogue players who move and fight.
pub async fn load_bots(server: &Process, count: usize, delta: bool) -> Result<Swarm> {
    let url: tenhertz_sdk::ServerUrl = server.url("").parse()?;
    Swarm::gather((0..count).map(|n| Native::new(url.clone(), n, delta, None)).collect()).await
}

/// What a server delivered over some time, and what that cost it.
pub struct Sample {
    pub report: Report,
    pub cpu: Duration,
}

impl Sample {
    pub async fn take(server: &Process, swarm: &Swarm, period: Duration) -> Self {
        let before = server.cpu();
        let report = swarm.measure(period).await;
        Self { report, cpu: server.cpu().saturating_sub(before) }
    }

    /// Only ticks that a bot received count.
    pub fn micros_per_tick(&self) -> f64 {
        self.cpu.as_secs_f64() * 1e6 / self.report.ticks.max(1) as f64
    }

    pub fn share_of_a_core(&self) -> f64 {
        self.cpu.as_secs_f64() / self.report.seconds
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}
