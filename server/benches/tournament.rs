//! How fast `tenhertz match` plays, start-up included.
//!
//! `cargo bench --bench tournament [-- REPEATS]` runs the binary REPEATS times (5 by default) for
//! each case, and gives the median. It needs `python3`, and fails if a target is missed.

use std::{
    path::Path,
    process::{Command, ExitCode},
    time::{Duration, Instant},
};

use serde_json::Value;
use tenhertz_shared::game::TICK_MS;

const ROUND_TICKS: u64 = 3000;
const SPEED_UP_MIN: u32 = 300;
const PYTHON_GAMES_MAX: Duration = Duration::from_secs(10);

/// A whole bot on the Python SDK, which takes any free cell.
const PYTHON_BOT: &str = r#"
import random, tenhertz
from tenhertz import tictactoe

class Anywhere(tictactoe.Bot):
    def act(self, view, context):
        return random.choice(view.free_cells())

tenhertz.run(Anywhere())
"#;

/// Times one `tenhertz match`, in which every game must be played to its end.
fn time(words: &[&str], games: u64, seed: u64) -> Duration {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tenhertz"));
    command.arg("match").args(words).arg("--json");
    command.args(["--games", &games.to_string(), "--seed", &seed.to_string()]);
    command.env("PYTHONPATH", Path::new(env!("CARGO_MANIFEST_DIR")).join("client-sdk/python"));
    let began = Instant::now();
    let output = command.output().expect("the binary runs");
    let elapsed = began.elapsed();

    let results: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let played = results["games"] == games && (0..2).all(|i| results["bots"][i]["forfeits"] == 0);
    assert!(played, "{}", String::from_utf8_lossy(&output.stderr));
    elapsed
}

/// Prints the median and the range of `repeats` runs, and returns whether it is under `limit`.
fn measure(what: &str, limit: Duration, repeats: u64, run: impl Fn(u64) -> Duration) -> bool {
    let mut times: Vec<_> = (1..=repeats).map(run).collect();
    times.sort();
    let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|index| times[index]);
    let (share, met) = (median.div_duration_f64(limit), median < limit);
    let verdict = if met { "met" } else { "MISSED" };
    println!(
        "{what}: {median:.2?} ({least:.2?} to {most:.2?}), {share:.2} of {limit:?}: {verdict}"
    );
    met
}

fn main() -> ExitCode {
    let repeats = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(5).max(1);
    let real_time = Duration::from_millis(ROUND_TICKS * TICK_MS);
    let options = format!(r#"{{"round_ticks":{ROUND_TICKS}}}"#);
    let round = |seed| time(&["rogue", "simple", "advanced", "--options", &options], 1, seed);
    let python = shell_words::join(["python3", "-c", PYTHON_BOT]);
    let games = |seed| time(&["tictactoe", &python, &python], 1000, seed);

    let met = [
        measure("a rogue round, simple against advanced", real_time / SPEED_UP_MIN, repeats, round),
        measure("1,000 games of tic-tac-toe in Python", PYTHON_GAMES_MAX, repeats, games),
    ];
    if met.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
