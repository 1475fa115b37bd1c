//! `tenhertz match`.

use std::{
    fs::File,
    io::{self, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    pin::pin,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use futures::future::select;
use tenhertz_sdk::bots;
use tenhertz_shared::{game::Plan, wire::Join};
use tokio_util::sync::CancellationToken;

use crate::{
    base::{flags, signals::Signals},
    bots::{
        ProcessOptions,
        sandbox::{self, Language, Program, Runtime, Source},
    },
    config::Config,
    games::{Games, worlds},
    matches::{
        self, BOTS_MAX, Contender, PLAYER_ROWS_MAX, Schedule, Terminal, TooFewBots, Tournament,
    },
    protocol::parse,
};

/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;
/// With --logs, how much of a bot's output is kept for each game.
const LOG_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The game to play, such as rogue, tictactoe or minesweeper
    game: String,

    /// A bundled bot's name, a command line in quotes, such as "python3 bot.py", or sandbox:PATH to play a submission as a server would; "advanced*20" is 20 copies
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,

    /// Test two versions, NEW and OLD: each plays the same games against these bots, until one is clearly better. In a solo game, name none
    #[arg(long, value_name = "BOT", num_args = 0.., conflicts_with = "seats")]
    field: Option<Vec<String>>,

    /// Games in all; in a solo game, boards for each bot; with --field, the most for each version [default: 20 of rogue, 100 of others, 1000 with --field]
    #[arg(long, value_name = "N", value_parser = flags::count(1, 100_000_000))]
    games: Option<usize>,

    /// Play rogue in groups of at most this many, drawn and scored as in a stage
    #[arg(long, value_name = "N", value_parser = flags::count(2, BOTS_MAX as _))]
    seats: Option<usize>,

    /// The same seed plays the same games [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// The game's options, as key=value pairs or JSON: "size=4,players=3" or '{"size":4}'
    #[arg(long, value_name = "OPTIONS")]
    options: Option<String>,

    /// Play every action this many ticks late, as a slow network would; a tick is 100 ms
    #[arg(long, value_name = "TICKS", default_value_t = 0, value_parser = flags::count(0, 100))]
    lag: usize,

    /// Also print what each bot did in a game: points by source, idle ticks, refusals and more
    #[arg(long)]
    stats: bool,

    /// Print the results as one JSON object, with a row for each game
    #[arg(long)]
    json: bool,

    /// Write each game's results to this file, a line for each player
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Save a replay of each game in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,

    /// Save what each sandbox: bot prints in this folder, a file for each game
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,

    /// Play sandbox: bots on this runtime instead of the newest; can be given for each language
    #[arg(long, value_name = "[LANGUAGE=]HASH", value_parser = runtime_choice)]
    runtime: Vec<RuntimeChoice>,

    /// The processor time that compiling a sandbox: bot's .wasm may take [default: 30s, as on a server]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    compile_time: Option<Duration>,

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

/// A value of --runtime.
#[derive(Clone)]
struct RuntimeChoice {
    language: Option<Language>,
    hash: String,
}

fn runtime_choice(text: &str) -> anyhow::Result<RuntimeChoice> {
    Ok(match text.split_once('=') {
        Some((name, hash)) => RuntimeChoice { language: Some(name.parse()?), hash: hash.into() },
        None => RuntimeChoice { language: None, hash: text.into() },
    })
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let tournament = arrange(&args)?;
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let jobs = if args.debug { 1 } else { args.jobs.unwrap_or(cores) };
    let jobs = tournament.jobs_within_file_limit(jobs)?;
    // A file that cannot be written is found before the games are played.
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    let create = |path| File::create(path).map(|it| (path, it)).with_context(|| cannot_write(path));
    let csv = args.csv.as_deref().map(create).transpose()?;
    let terminal = Terminal::new(&tournament, args.debug);
    let (results, outcome) = tournament.run(jobs, &terminal, &on_signal()?);
    terminal.finish();

    let written = csv
        .map_or(Ok(()), |(path, file)| results.write_csv(file).with_context(|| cannot_write(path)));
    if outcome.is_ok() || results.games > 0 {
        let text = match args.json {
            true => serde_json::to_string(&results)?,
            false => results.text(args.stats).to_string(),
        };
        writeln!(io::stdout(), "{}", text.trim_end())?;
    }
    outcome.and(written)?;
    ensure!(
        results.interrupted || !results.no_bot_started(),
        "no bot started, so nothing was played"
    );
    if results.interrupted {
        std::process::exit(INTERRUPTED);
    }
    Ok(())
}

fn arrange(args: &Args) -> anyhow::Result<Tournament> {
    if args.field.is_some() && args.bots.len() != 2 {
        bail!("before --field, name two versions: tenhertz match GAME NEW OLD --field BOT...");
    }
    let loaded = args.world.load();
    super::check::print_warnings(&loaded);
    let games = Games::in_world(loaded.world?, Config::from_flags([])?.round);
    let mut join = Join::new(&args.game);
    join.options =
        args.options.as_deref().map(flags::game_options).transpose()?.unwrap_or_default();
    let request = parse::join(join, &games)?;

    let limit = |limit: Duration| Some(limit).filter(|limit| !limit.is_zero() && !args.debug);
    let options = ProcessOptions {
        start_timeout: limit(args.start_timeout),
        deadline: limit(args.deadline),
        on_terminal: args.debug,
    };
    let mut runtimes = Vec::new();
    let load = |path: &Path| load_program(path, &args.runtime, &mut runtimes);
    let names = Vec::from_iter(args.bots.iter().chain(args.field.iter().flatten()).cloned());
    let contenders = matches::resolve(&args.game, &names, options, load)?;
    if let Some(Contender { name, .. }) = contenders.iter().find(|it| it.has_unclear_count()) {
        note(format!(
            "in {name:?}, the `*` is part of an argument; for copies, put a space before it"
        ));
    }
    let schedule = schedule(args, &request.plan, &contenders)?;
    if schedule.is_round_robin() && !schedule.games.is_multiple_of(schedule.cycle()) {
        note(format!("all meet equally only in a multiple of {} games", schedule.cycle()));
    }
    let wants_rows = args.json || args.csv.is_some();
    let rows = if wants_rows { PLAYER_ROWS_MAX / schedule.seats_per_game() } else { 0 };
    if wants_rows && rows < schedule.games {
        note(format!("only the first {rows} games get rows; the totals count every game"));
    }
    for folder in args.replays.iter().chain(&args.logs) {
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
        logs: args.logs.clone(),
        sandbox: sandbox_settings(args),
        rows,
    })
}

fn schedule(args: &Args, plan: &Plan, contenders: &[Contender]) -> anyhow::Result<Schedule> {
    // A short seed is easy to type again.
    let seed = args.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?;
    let schedule = if args.field.is_some() {
        let copies = [0, 1].map(|bot| contenders.iter().filter(|it| it.bot == bot).count());
        Schedule::paired(plan, copies, contenders.len(), args.games, seed)
    } else {
        Schedule::new(plan, contenders.len(), args.seats, args.games, seed)
    };
    schedule.map_err(|error| {
        let suits = |bot: &&bots::Entry| bot.game == args.game && bot.house;
        match (error.downcast_ref(), bots::catalog().iter().rfind(suits).map(|bot| bot.name)) {
            (Some(TooFewBots { missing: 1, .. }), Some(bot)) => anyhow!("{error}: add {bot}"),
            (Some(TooFewBots { missing, .. }), Some(bot)) => {
                anyhow!("{error}: add \"{bot}*{missing}\" for {missing} copies of a bundled bot")
            }
            _ => error,
        }
    })
}

fn note(text: String) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

fn sandbox_settings(args: &Args) -> sandbox::Settings {
    let server = sandbox::Settings::default();
    sandbox::Settings {
        // Someone is waiting for these games, and there is no live one to make way for.
        is_background: false,
        compile_time: args.compile_time.unwrap_or(server.compile_time),
        output_bytes: if args.logs.is_some() { LOG_BYTES } else { server.output_bytes },
    }
}

/// The submission at `path`. `chosen` are the values of --runtime, and `found` the runtimes so far.
fn load_program(
    path: &Path,
    chosen: &[RuntimeChoice],
    found: &mut Vec<(Language, Arc<Runtime>)>,
) -> anyhow::Result<Program> {
    sandbox::ensure_built_in()?;
    let source = Source::from_path(path)?;
    let language = source.language;
    let mut runtime = found.iter().find(|(its, _)| *its == language).map(|(_, it)| it.clone());
    if runtime.is_none() && language != Language::Wasm {
        let choice = chosen.iter().rfind(|it| it.language.is_none_or(|its| its == language));
        let hash = choice.map(|choice| choice.hash.as_str());
        let database = super::runtimes::local_database()?;
        let new = sandbox::runtimes::for_home(language, hash, path, &database)?;
        found.push((language, new.clone()));
        runtime = Some(new);
    }
    Ok(Program { source, runtime })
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
