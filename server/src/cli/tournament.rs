//! `tenhertz match`.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
    pin::pin,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};
use futures::future::select;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use tenhertz_shared::wire::Join;
use tokio_util::sync::CancellationToken;

use crate::{
    base::{flags, signals::Signals},
    bots::{Fault, ProcessOptions},
    config::Config,
    games::{Games, worlds},
    matches::{self, Progress, Schedule, Tournament},
    protocol::parse,
};

const BOTS_MAX: usize = 100;
/// A bot that fails mostly fails in the same way, so only its first few forfeits are shown.
const FORFEITS_SHOWN: usize = 3;
/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The game to play, such as rogue, tictactoe or minesweeper
    game: String,

    /// A bundled bot's name, or a command line in quotes, such as "python3 bot.py"
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,

    /// Games in all; in a solo game, boards for each bot [default: 20 of rogue, 100 of others]
    #[arg(long, value_name = "N", value_parser = flags::count(1, 100_000_000))]
    games: Option<usize>,

    /// The same seed plays the same games [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// The game's options, such as '{"size":4}' or '{"round_ticks":600}'
    #[arg(long, value_name = "JSON")]
    options: Option<String>,

    /// Play every action this many ticks late, as a slow network would; a tick is 100 ms
    #[arg(long, value_name = "TICKS", default_value_t = 0, value_parser = flags::count(0, 100))]
    lag: usize,

    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,

    /// Save a replay of each game in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,

    #[command(flatten)]
    world: worlds::Source,

    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::count(1, 1024))]
    jobs: Option<usize>,

    /// How long a command has to answer a tick before it forfeits; 0 waits for ever
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = flags::duration)]
    deadline: Duration,

    /// How long a command has to connect and join; 0 waits for ever
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = flags::duration)]
    start_timeout: Duration,

    /// For a debugger: no deadlines, one game at a time, and commands get this terminal
    #[arg(long, conflicts_with_all = ["jobs", "deadline", "start_timeout"])]
    debug: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let tournament = arrange(&args)?;
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let jobs = if args.debug { 1 } else { args.jobs.unwrap_or(cores) };
    let terminal = Terminal::new(&tournament, args.debug);
    let results = tournament.run(jobs, &terminal, &on_signal()?);
    terminal.bar.finish_and_clear();

    let results = results?;
    let text = if args.json { serde_json::to_string(&results)? } else { results.to_string() };
    writeln!(io::stdout(), "{}", text.trim_end())?;
    if results.interrupted {
        std::process::exit(INTERRUPTED);
    }
    Ok(())
}

fn arrange(args: &Args) -> anyhow::Result<Tournament> {
    ensure!(args.bots.len() <= BOTS_MAX, "at most {BOTS_MAX} bots can play");
    let loaded = args.world.load();
    super::check::print_warnings(&loaded);
    let games = Games::in_world(loaded.world?, Config::from_flags([])?.round);
    let mut join = Join::new(&args.game);
    let options = args.options.as_deref().map(serde_json::from_str::<Value>).transpose();
    join.options = options.context("--options is not JSON")?.unwrap_or_default();
    let request = parse::join(join, &games)?;

    let limit = |limit: Duration| Some(limit).filter(|limit| !limit.is_zero() && !args.debug);
    let options = ProcessOptions {
        start_timeout: limit(args.start_timeout),
        deadline: limit(args.deadline),
        on_terminal: args.debug,
    };
    let contenders = matches::resolve(&args.game, &args.bots, options)?;
    // A short seed is easy to type again.
    let seed = args.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?;
    let schedule = Schedule::new(request.plan.seating, contenders.len(), args.games, seed)?;
    if schedule.is_round_robin() && !schedule.games.is_multiple_of(schedule.cycle()) {
        let cycle = schedule.cycle();
        let _ =
            writeln!(io::stderr(), "note: all meet equally only in a multiple of {cycle} games");
    }
    if let Some(folder) = &args.replays {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    Ok(Tournament {
        games,
        rules: request.rules,
        plan: request.plan,
        contenders,
        schedule,
        lag: args.lag as u64,
        replays: args.replays.clone(),
    })
}

/// A token that a request to stop cancels.
fn on_signal() -> io::Result<CancellationToken> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _inside = runtime.enter();
    let (mut signals, hangup) = (Signals::listen()?, hangup()?);
    let stop = CancellationToken::new();
    let on_drop = stop.clone().drop_guard();
    thread::spawn(move || {
        runtime.block_on(select(pin!(signals.next()), pin!(hangup)));
        drop(on_drop);
    });
    Ok(stop)
}

/// The closing of our terminal, which the bots would outlive in their own process groups.
#[cfg(unix)]
fn hangup() -> io::Result<impl Future<Output = Option<()>>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangups = signal(SignalKind::hangup())?;
    Ok(async move { hangups.recv().await })
}

#[cfg(not(unix))]
fn hangup() -> io::Result<impl Future<Output = Option<()>>> {
    Ok(std::future::pending())
}

/// Shows progress on standard error. The bar appears only on a terminal.
struct Terminal<'t> {
    tournament: &'t Tournament,
    bar: ProgressBar,
    forfeits: Vec<AtomicUsize>,
}

impl<'t> Terminal<'t> {
    fn new(tournament: &'t Tournament, shared_with_bots: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left");
        let bar = match shared_with_bots {
            true => ProgressBar::hidden(),
            false => ProgressBar::new(tournament.schedule.games as u64),
        };
        bar.set_style(style.expect("the template is valid"));
        bar.tick();
        let forfeits = tournament.contenders.iter().map(|_| AtomicUsize::new(0)).collect();
        Self { tournament, bar, forfeits }
    }
}

impl Progress for Terminal<'_> {
    fn forfeited(&self, game: usize, contender: usize, fault: &Fault) {
        let name = &self.tournament.contenders[contender].name;
        let line = match self.forfeits[contender].fetch_add(1, Ordering::Relaxed) {
            ..FORFEITS_SHOWN => format!("game {}: {name:?} forfeits: it {fault}", game + 1),
            FORFEITS_SHOWN => format!("{name:?} has forfeited again; no more are shown"),
            _ => return,
        };
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    fn finished_game(&self) {
        self.bar.inc(1);
    }
}
