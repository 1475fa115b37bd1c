//! Memory, descriptors and rooms over many short rounds, with bots that come and go.

mod support;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use anyhow::Result;
use support::{Process, TicTacToe, load_bots, median, verdict};

/// Ten groups of fifty bots play at a time, and every second the oldest gives way to a new one.
const GROUPS: usize = 10;
const GROUP: usize = 50;

/// Growth from the second fifth of the run to the last that still counts as flat.
const TOLERANCE: f64 = 1.1;

#[derive(clap::Parser)]
struct Flags {
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

fn main() -> Result<()> {
    support::on_the_load_core(run(support::flags()))
}

async fn run(Flags { seconds }: Flags) -> Result<()> {
    let flags = "--round 10s --pause 1s --grace 5s --max-load 100";
    let server = Process::tenhertz(&flags.split(' ').collect::<Vec<_>>())?;
    let (mut groups, mut samples) = (VecDeque::new(), Vec::new());
    let mut every_second = tokio::time::interval(Duration::from_secs(1));
    let began = Instant::now();
    while began.elapsed().as_secs() < seconds {
        every_second.tick().await;
        let turn = samples.len();
        // Some say goodbye, and the rest just drop their sockets.
        match (groups.len() == GROUPS).then(|| groups.pop_front()).flatten() {
            Some(oldest) if turn % 2 == 0 => tenhertz::internals::load::Swarm::stop(oldest).await,
            oldest => drop(oldest),
        }
        groups.push_back(match turn % 5 {
            0 => TicTacToe::swarm(&server, GROUP).await?,
            kind => load_bots(&server, GROUP, kind > 1).await?,
        });
        samples.push([
            server.memory() / 1024.0,
            server.descriptors() as f64,
            server.metric("tenhertz_rooms").await?,
            server.metric("tenhertz_players").await?,
        ]);
    }

    let stored = server.metric("tenhertz_results_stored_total").await?;
    println!("{} bots came and went, and {stored} results were stored\n", samples.len() * GROUP);
    println!("| median in each fifth of the run | 1 | 2 | 3 | 4 | 5 | flat |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (column, name) in ["memory, MiB", "descriptors", "rooms", "players"].iter().enumerate() {
        let fifths = samples.chunks(samples.len().div_ceil(5));
        let medians: Vec<_> = fifths.map(|fifth| median(fifth.iter().map(|s| s[column]))).collect();
        let cells: String = medians.iter().map(|value| format!(" {value:.0} |")).collect();
        let flat = medians[medians.len() - 1] <= medians[1] * TOLERANCE;
        println!("| {name} |{cells} {} |", verdict(flat));
    }
    Ok(())
}
