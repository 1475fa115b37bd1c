//! What `tenhertz match GAME NEW OLD --field` gains by pairing, and whether it keeps its error rate.
//!
//! `cargo bench --bench paired [-- SCALE]` plays SCALE times the usual number of games (1 by
//! default), from a fresh seed. It fails if a target is missed.
//!
//! In each case three versions of one bundled bot play the same games against the same field: the
//! bot itself, and two equal copies that blunder as often as each other, but at different moments.
//! All those games give the size of the gain. Runs of the test are then drawn from them, with
//! replacement: a paired run takes both versions' results from one game, and an unpaired run from
//! two. Where games are cheap, equal copies also play whole runs of `--field`.

use std::process::{Command, ExitCode};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};
use tenhertz::internals::PairedTest;
use tenhertz_sdk::{Bot, Context, Error, Update, bots};
use tenhertz_shared::{rogue::Action, wire::Start};

/// The most games that pairing may need, as a share of those needed without it.
const GAMES_SHARE_MAX: f64 = 0.5;
const RUNS: usize = 2000;
/// A run that looks for the gain gives up here.
const SEARCH_GAMES_MAX: usize = 100_000;
/// A run between equal bots ends here, as `--field` does by default.
const EQUAL_GAMES: usize = 1000;
/// A run that is played, and not drawn, ends here.
const PLAYED_RUN_GAMES: usize = 100;
/// In such a run the bots blunder this often, so that they differ in enough games to be judged.
const PLAYED_RUN_BLUNDERS: f64 = 0.3;

struct Case {
    title: &'static str,
    game: &'static str,
    options: &'static str,
    bot: &'static str,
    field: &'static [&'static str],
    /// The share of decisions that are blunders, chosen so that the gain is about 5 %.
    blunders: f64,
    games: usize,
    /// Runs of `--field` between equal copies.
    played_runs: usize,
}

const CASES: [Case; 4] = [
    Case {
        title: "Minesweeper",
        game: "minesweeper",
        options: "{}",
        bot: "solver",
        field: &[],
        blunders: 0.02,
        games: 4000,
        played_runs: 100,
    },
    Case {
        title: "tic-tac-toe",
        game: "tictactoe",
        options: "{}",
        bot: "heuristic",
        field: &["random"],
        blunders: 0.15,
        games: 4000,
        played_runs: 100,
    },
    Case {
        title: "classic rogue, 600 ticks",
        game: "rogue",
        options: "round_ticks=600",
        bot: "advanced",
        field: &["advanced*3"],
        blunders: 0.04,
        games: 250,
        played_runs: 0,
    },
    Case {
        title: "shrines, 600 ticks",
        game: "rogue",
        options: "rules=shrines,round_ticks=600",
        bot: "advanced",
        field: &["advanced*3"],
        blunders: 0.04,
        games: 250,
        played_runs: 0,
    },
];

/// A bundled bot that blunders in a share of its decisions: in rogue it waits, and elsewhere it
/// plays as `random` does. Its chance follows from the match's id, so that it plays a game alike in
/// every run.
struct Blundering {
    game: String,
    name: String,
    share: f64,
    /// Chooses the moments of the blunders.
    stream: u64,
    rng: ChaCha8Rng,
    /// The bot itself, and `random`.
    bots: Vec<Box<dyn Bot>>,
}

impl Bot for Blundering {
    fn game(&self) -> &str {
        &self.game
    }

    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error> {
        let seed = start.match_id[1..].parse().expect("an id is like m12");
        self.rng = ChaCha8Rng::seed_from_u64(seed);
        self.rng.set_stream(self.stream);
        let make = |name, seed| bots::make(&self.game, name, seed).expect("it is bundled");
        self.bots = vec![make(&self.name, seed), make("random", self.rng.random())];
        self.bots.iter_mut().try_for_each(|bot| bot.start(start, map))
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        self.bots.iter_mut().try_for_each(|bot| bot.see(update))
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        match self.rng.random_bool(self.share) {
            false => self.bots[0].think(context),
            true if self.game == "rogue" => to_raw_value(&Action::Wait).ok(),
            true => self.bots[1].think(context),
        }
    }

    fn is_quick(&self) -> bool {
        true
    }
}

/// The command for a [`Blundering`] bot.
fn version(case: &Case, blunders: f64, stream: usize) -> String {
    let program = std::env::current_exe().expect("the benchmark is a file").display().to_string();
    let (share, stream) = (blunders.to_string(), stream.to_string());
    shell_words::join([&program, "--bot", case.game, case.bot, &share, &stream])
}

/// The results of `tenhertz match`, with these `words` before the field.
fn play(case: &Case, words: &[&str], games: usize, seed: u64) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tenhertz"));
    command.args(["match", case.game]).args(words).args(case.field);
    command.args(["--options", case.options, "--json"]);
    command.args(["--games", &games.to_string(), "--seed", &seed.to_string()]);
    let output = command.output().expect("the binary runs");
    let results: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let played = output.status.success() && results["bots"][0]["forfeits"] == 0;
    assert!(played, "{}", String::from_utf8_lossy(&output.stderr));
    results
}

/// How many whole runs of `--field` between equal copies call one of them better.
fn errors_in_played_runs(case: &Case, runs: usize, seed: u64) -> usize {
    let is_wrong = |run: &usize| {
        let [new, old] = [0, 1].map(|copy| version(case, PLAYED_RUN_BLUNDERS, 2 * run + copy));
        let results = play(case, &[&new, &old, "--field"], PLAYED_RUN_GAMES, seed + *run as u64);
        results["paired"]["better"].is_u64()
    };
    (0..runs).filter(is_wrong).count()
}

/// What `--field` compares, for each game of one version. `--field` itself would stop early, so the
/// version plays a plain tournament, in which one seed gives every version the same games and seats.
fn outcomes(case: &Case, version: &str, games: usize, seed: u64) -> Vec<f64> {
    let results = play(case, &[version], games, seed);
    let measure = |row: &Value| {
        let own = row["players"].as_array()?.iter().find(|player| player["bot"] == 0)?;
        if case.field.is_empty() {
            own["won"].as_bool().map(f64::from)
        } else {
            own["score"].as_f64()
        }
    };
    results["rows"].as_array().into_iter().flatten().filter_map(measure).collect()
}

/// The games after which the test was sure, and the mean that it had then.
fn run(limit: usize, mut difference: impl FnMut() -> f64) -> Option<(usize, f64)> {
    let mut test = PairedTest::default();
    (1..=limit).find_map(|games| {
        test.add(difference());
        test.is_sure().then(|| (games, test.mean()))
    })
}

/// The median of the games that it takes to find a gain.
fn games_needed(mut difference: impl FnMut() -> f64) -> usize {
    let search = |_| {
        let found = run(SEARCH_GAMES_MAX, &mut difference).filter(|(_, mean)| *mean > 0.0);
        found.map_or(SEARCH_GAMES_MAX, |(games, _)| games)
    };
    let mut needed = Vec::from_iter((0..RUNS).map(search));
    needed.sort_unstable();
    needed[RUNS / 2]
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn differences(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(first, second)| first - second).collect()
}

/// Prints a line of the table, and returns whether both targets are met.
fn measure(case: &Case, scale: f64, seed: u64) -> bool {
    let games = (case.games as f64 * scale) as usize;
    let [new, old, other] = [(0.0, 0), (case.blunders, 1), (case.blunders, 2)]
        .map(|(blunders, stream)| outcomes(case, &version(case, blunders, stream), games, seed));
    let olds = [&old[..], &other].concat();
    let gains = [differences(&new, &old), differences(&new, &other)].concat();
    let by_game = Vec::from_iter((0..games).map(|game| (gains[game] + gains[games + game]) / 2.0));
    let squares = Vec::from_iter(by_game.iter().map(|gain| (gain - mean(&gains)).powi(2)));
    let margin = 1.96 * (mean(&squares) / games as f64).sqrt();
    let [gain, margin] = [mean(&gains), margin].map(|points| 100.0 * points / mean(&olds));

    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut any = |values: &[f64]| *values.choose(&mut rng).expect("games were played");
    let (paired, unpaired) =
        (games_needed(|| any(&gains)), games_needed(|| any(&new) - any(&olds)));
    let share = paired as f64 / unpaired as f64;

    // Either equal copy could have been named first. Without that, the luck of this one sample
    // would be a real difference in the runs that are drawn from it.
    let equal = [differences(&old, &other), differences(&other, &old)].concat();
    let errors = (0..RUNS).filter(|_| run(EQUAL_GAMES, || any(&equal)).is_some()).count();
    let error_rate = errors as f64 / RUNS as f64;

    let played_runs = (case.played_runs as f64 * scale) as usize;
    let played_errors = errors_in_played_runs(case, played_runs, seed);
    let played = match played_runs {
        0 => "none played".into(),
        _ => format!("{played_errors} of {played_runs} played"),
    };
    let worst_rate = error_rate.max(played_errors as f64 / played_runs.max(1) as f64);

    let met = [share <= GAMES_SHARE_MAX, worst_rate <= PairedTest::ERROR_RATE];
    let [faster, sound] = met.map(|met| if met { "met" } else { "MISSED" });
    print!("| {} | {games} | {gain:.1} ± {margin:.1} % | {paired} | {unpaired} ", case.title);
    println!("| {share:.2}: {faster} | {errors} of {RUNS} drawn, {played}: {sound} |");
    met == [true; 2]
}

fn main() -> ExitCode {
    let words = Vec::from_iter(std::env::args().skip(1));
    if let [flag, game, name, share, stream] = &words[..]
        && flag == "--bot"
    {
        return tenhertz_sdk::run(Blundering {
            game: game.clone(),
            name: name.clone(),
            share: share.parse().expect("a share"),
            stream: stream.parse().expect("a number"),
            rng: ChaCha8Rng::seed_from_u64(0),
            bots: Vec::new(),
        });
    }
    let scale = words.iter().find_map(|word| word.parse().ok()).unwrap_or(1.0);
    let seed = getrandom::u32().expect("the system has a random number generator");
    println!("Seed {seed}. The games needed are medians of {RUNS} runs, for each version.\n");
    println!(
        "| game | games played | gain | paired | unpaired | share | equal bots called different |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let met = CASES.each_ref().map(|case| measure(case, scale, seed.into()));
    if met.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
