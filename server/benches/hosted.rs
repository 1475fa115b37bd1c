//! What hosted bots cost: processor time beside native Python, memory, and a live world's pace.
//!
//! `cargo bench --features hosting --bench hosted` needs `python3`, and the internet to make the
//! Python runtime unless `--database` has one.

mod support;

use std::{fs, path::PathBuf, process::Child, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use support::{authors::Authors, load_bots, median, verdict};

const BOTS: usize = 8;
const CPU_RATIO_MAX: f64 = 3.0;
const MIB_A_BOT_MAX: f64 = 16.0;
const TICKS_A_SECOND_MIN: f64 = 9.9;
/// A ladder that used less than this share of the two cores was not filling them.
const BUSY_SHARE_MIN: f64 = 0.85;

const HOSTED: &str = "sandbox:starter";
const NATIVE: &str = "python3 starter/bot.py";

#[derive(clap::Parser)]
struct Flags {
    /// A SQLite file that has the Python runtime. It is copied
    #[arg(long)]
    database: Option<PathBuf>,
    /// Rounds of each kind, each with its own seed
    #[arg(long, default_value_t = 3)]
    rounds: u64,
    /// How long to measure the live world for; 0 leaves that out
    #[arg(long, default_value_t = 120)]
    seconds: u64,
}

fn main() -> Result<()> {
    let flags: Flags = support::flags();
    let authors = &Authors::new(flags.database.as_deref())?;
    // The first round compiles the runtime.
    finish(start_round(authors, HOSTED, 1, 0)?)?;

    compare_cpu(authors, flags.rounds)?;
    measure_memory(authors)?;
    if flags.seconds == 0 {
        return Ok(());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(measure_live_world(authors, Duration::from_secs(flags.seconds)))
}

fn compare_cpu(authors: &Authors, rounds: u64) -> Result<()> {
    let (mut hosted, mut native) = (Vec::new(), Vec::new());
    for seed in 1..=rounds {
        for (bot, times) in [(HOSTED, &mut hosted), (NATIVE, &mut native)] {
            let before = Cpu::of("self")?.children;
            finish(start_round(authors, bot, BOTS, seed)?)?;
            times.push(Cpu::of("self")?.children - before);
        }
    }
    let (hosted, native) = (median(hosted), median(native));
    let ratio = hosted / native;
    println!(
        "CPU for a round of {BOTS} Python starters: {hosted:.2} s hosted, {native:.2} s native, \
         {ratio:.2} times as much: {}",
        verdict(ratio <= CPU_RATIO_MAX)
    );
    Ok(())
}

fn measure_memory(authors: &Authors) -> Result<()> {
    let (one, all) = (peak_memory(authors, 1)?, peak_memory(authors, BOTS)?);
    let (added, share) = ((all - one) / (BOTS - 1) as f64, all / BOTS as f64);
    println!(
        "the sandbox process: {one:.1} MiB with one bot and {all:.1} MiB with {BOTS}; each bot adds \
         {added:.1} MiB, or has {share:.1} MiB with its share of the runtime: {}",
        verdict(share < MIB_A_BOT_MAX)
    );
    Ok(())
}

/// The most that the sandbox process holds while the bots play, in MiB. A page that several bots
/// share counts once.
fn peak_memory(authors: &Authors, bots: usize) -> Result<f64> {
    let (mut round, mut peak) = (start_round(authors, HOSTED, bots, 1)?, 0.0);
    while round.try_wait()?.is_none() {
        for id in children(round.id()) {
            let guests = thread_files(&id, "comm").iter().filter(|it| *it == "guest\n").count();
            let memory = fs::read_to_string(format!("/proc/{id}/smaps_rollup")).unwrap_or_default();
            let kib = memory.lines().find_map(|line| line.strip_prefix("Pss:"));
            let kib = kib.and_then(|it| it.trim_end_matches("kB").trim().parse::<f64>().ok());
            peak = kib.filter(|_| guests == bots).map_or(peak, |kib| f64::max(peak, kib / 1024.0));
        }
        thread::sleep(Duration::from_millis(50));
    }
    finish(round)?;
    ensure!(peak > 0.0, "the sandbox process was never seen");
    Ok(peak)
}

async fn measure_live_world(authors: &Authors, period: Duration) -> Result<()> {
    let server = authors.server(&[])?;
    // Each new version gives the ladder something to learn.
    for author in 0..2 * BOTS {
        authors.submit(&server, &format!("author{author}"))?;
    }
    let world = load_bots(&server, 100, true).await?;
    let cpu = || -> Result<f64> {
        let ids = children(server.id()).into_iter().chain([server.id().to_string()]);
        ids.map(|id| Cpu::of(&id).map(|cpu| cpu.own + cpu.children)).sum()
    };
    let (before, stolen_before) = (cpu()?, stolen_seconds()?);
    let report = world.measure(period).await;
    let busy = (cpu()? - before) / report.seconds / 2.0;
    println!(
        "a live world of 100 bots: {:.2} ticks a second, and a p99 gap of {:.0} ms, while the \
         server and its ladder used {:.0} % of two cores: {}",
        report.ticks_per_second,
        report.gap_ms.p99,
        busy * 100.0,
        verdict(report.ticks_per_second >= TICKS_A_SECOND_MIN && busy >= BUSY_SHARE_MIN)
    );
    let stolen = stolen_seconds()? - stolen_before;
    println!(
        "meanwhile, the host of this virtual machine kept its cores waiting for {stolen:.1} s"
    );
    Ok(())
}

/// The column `steal` of proc_stat(5), for all the cores together.
fn stolen_seconds() -> Result<f64> {
    let stat = fs::read_to_string("/proc/stat")?;
    let ticks: f64 = stat.split_whitespace().nth(8).context("it has no steal time")?.parse()?;
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}

/// One whole round of rogue between `count` copies of `bot`.
fn start_round(authors: &Authors, bot: &str, count: usize, seed: u64) -> Result<Child> {
    let mut command = authors.tenhertz();
    command.args(["match", "rogue", "--games", "1", "--json", "--seed", &seed.to_string()]);
    Ok(command.args(vec![bot; count]).spawn()?)
}

fn finish(round: Child) -> Result<()> {
    let results: Value = serde_json::from_slice(&round.wait_with_output()?.stdout)?;
    let bots = results["bots"].as_array().context("there are no results")?;
    ensure!(bots.iter().all(|bot| bot["forfeits"] == 0), "a bot forfeited");
    Ok(())
}

/// The file `name` of each thread of the process `id`.
fn thread_files(id: &str, name: &str) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    threads.filter_map(|thread| fs::read_to_string(thread.path().join(name)).ok()).collect()
}

fn children(id: u32) -> Vec<String> {
    thread_files(&id.to_string(), "children").concat().split_whitespace().map(Into::into).collect()
}

/// A process's time in user code and in the kernel, in seconds.
struct Cpu {
    own: f64,
    /// Of the descendants that have ended and been waited for.
    children: f64,
}

impl Cpu {
    fn of(id: &str) -> Result<Self> {
        let stat = fs::read_to_string(format!("/proc/{id}/stat"))?;
        let (_, fields) = stat.rsplit_once(") ").context("it has no name")?;
        let ticks = fields.split(' ').skip(11).take(4).map(str::parse);
        let ticks = ticks.collect::<Result<Vec<f64>, _>>()?;
        let rate = rustix::param::clock_ticks_per_second() as f64;
        Ok(Self { own: (ticks[0] + ticks[1]) / rate, children: (ticks[2] + ticks[3]) / rate })
    }
}
