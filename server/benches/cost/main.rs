//! What a bot costs: the bare socket, Colyseus and tenhertz, in turn, under the same load.

mod colyseus;
mod floor;
mod plot;
mod report;
#[path = "../support/mod.rs"]
mod support;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::ValueEnum;
use support::{Process, Sample, TickTimes, load_bots};

#[derive(clap::Parser)]
struct Flags {
    #[arg(long, value_delimiter = ',', default_value = "floor,deltas,whole,colyseus,spread")]
    servers: Vec<Subject>,
    #[arg(long, value_delimiter = ',', default_value = "100,1000,4000")]
    bots: Vec<usize>,
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    /// Seconds of play before each measurement
    #[arg(long, default_value_t = 4)]
    warm_up: u64,
    /// Seconds in each measurement
    #[arg(long, default_value_t = 6)]
    seconds: u64,
    /// Where to draw cost against bots, as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Be the floor's server
    #[arg(long, hide = true)]
    serve_floor: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Subject {
    Floor,
    /// Colyseus, with players starting in town as tenhertz's do
    Colyseus,
    /// Colyseus, with players starting all over the map
    Spread,
    /// tenhertz, sending deltas
    Deltas,
    /// tenhertz, sending whole views
    Whole,
}

impl Subject {
    fn name(self) -> &'static str {
        match self {
            Self::Floor => "the floor",
            Self::Colyseus => "Colyseus, in town",
            Self::Spread => "Colyseus, spread out",
            Self::Deltas => "tenhertz, deltas",
            Self::Whole => "tenhertz, whole views",
        }
    }
}

/// One measurement of one server.
struct Run {
    subject: Subject,
    bots: usize,
    sample: Sample,
    /// In KiB.
    memory: f64,
    tick_times: TickTimes,
}

/// What tenhertz uses before it has many players.
struct Baseline {
    idle_share: f64,
    /// In KiB: with no one, and with the worlds of the largest run but one player in each.
    idle_memory: f64,
    worlds_memory: f64,
    worlds: usize,
}

fn main() -> Result<()> {
    let flags: Flags = support::flags();
    if flags.serve_floor {
        return floor::serve();
    }
    if flags.servers.iter().any(|it| matches!(it, Subject::Colyseus | Subject::Spread)) {
        colyseus::install()?;
    }
    support::on_the_load_core(compare(flags))
}

async fn compare(flags: Flags) -> Result<()> {
    let mut runs = Vec::new();
    // Repeats are outermost, so that a slow spell of the machine falls on every server alike.
    for _ in 0..flags.repeats {
        for &bots in &flags.bots {
            for &subject in &flags.servers {
                let run = measure(subject, bots, &flags).await?;
                let (cost, rate) =
                    (run.sample.micros_per_tick(), run.sample.report.ticks_per_second);
                eprintln!(
                    "{}, {bots} bots: {cost:.1} µs, {rate:.2} ticks a second",
                    subject.name()
                );
                runs.push(run);
            }
        }
    }
    let cells = report::cells(&runs, &flags.servers, &flags.bots);
    report::print_table(&cells);
    report::print_targets(&cells, &baseline(&flags).await?);
    if let Some(path) = &flags.plot {
        std::fs::write(path, plot::draw(&cells, &flags.servers, &flags.bots))?;
    }
    Ok(())
}

async fn measure(subject: Subject, bots: usize, flags: &Flags) -> Result<Run> {
    let server = match subject {
        Subject::Floor => floor::start()?,
        Subject::Colyseus => colyseus::start("town")?,
        Subject::Spread => colyseus::start("anywhere")?,
        // Like the others, it is to take every bot however hard it is working.
        Subject::Deltas | Subject::Whole => Process::tenhertz(&["--max-load", "100"])?,
    };
    let swarm = match subject {
        Subject::Floor => floor::swarm(&server, bots).await?,
        Subject::Colyseus | Subject::Spread => colyseus::swarm(&server, bots).await?,
        _ => load_bots(&server, bots, subject == Subject::Deltas).await?,
    };
    tokio::time::sleep(Duration::from_secs(flags.warm_up)).await;
    let tick_times = async || match subject {
        Subject::Deltas => server.tick_times().await,
        _ => Ok(TickTimes::default()),
    };
    let before = tick_times().await?;
    let sample = Sample::take(&server, &swarm, Duration::from_secs(flags.seconds)).await;
    let tick_times = tick_times().await?.since(&before);
    Ok(Run { subject, bots, sample, memory: server.memory(), tick_times })
}

async fn baseline(flags: &Flags) -> Result<Baseline> {
    let server = Process::tenhertz(&["--world-seats", "1"])?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let (before, period) = (server.cpu(), Duration::from_secs(flags.seconds));
    tokio::time::sleep(period).await;
    let idle_share = server.cpu().saturating_sub(before).div_duration_f64(period);
    let idle_memory = server.memory();

    let worlds = flags.bots.iter().max().map_or(1, |bots| bots.div_ceil(100));
    let _one_in_each = load_bots(&server, worlds, true).await?;
    tokio::time::sleep(Duration::from_secs(flags.warm_up)).await;
    Ok(Baseline { idle_share, idle_memory, worlds_memory: server.memory(), worlds })
}
