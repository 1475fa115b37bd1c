//! How soon the hosted ladder rates a new version, and whether it finds the true order of ten.
//!
//! `cargo bench --features hosting --bench ladder` needs what the benchmark `hosted` does.

mod support;

use std::{
    fs,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use serde_json::Value;
use support::{Process, authors::Authors, verdict};

/// The share of its ticks that each version wastes, in percent, in the order of handing in.
const WASTED: [u32; 10] = [54, 9, 72, 27, 0, 63, 18, 81, 36, 45];
const FIRST_RATING_MAX: Duration = Duration::from_secs(60);
/// The ladder rests once no rating has changed for this long, and no match is waiting.
const QUIET: Duration = Duration::from_secs(30);

#[derive(clap::Parser)]
struct Flags {
    /// A SQLite file that has the Python runtime. It is copied
    #[arg(long)]
    database: Option<PathBuf>,
    /// The length of a round
    #[arg(long, default_value = "300s")]
    round: String,
    /// Stop after this long, even if the ladder has not come to rest
    #[arg(long, default_value_t = 120)]
    minutes: u64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let flags: Flags = support::flags();
    let authors = Authors::new(flags.database.as_deref())?;
    let server = authors.server(&["--round", &flags.round])?;
    let starter = fs::read_to_string(authors.path("starter/bot.py"))?;

    // Each is handed in while the ladder is busy with those before it.
    let (began, mut waits) = (Instant::now(), Vec::new());
    for percent in WASTED {
        fs::write(authors.path("starter/bot.py"), wasteful(&starter, percent)?)?;
        let (name, handed_in) = (format!("wastes{percent}"), Instant::now());
        authors.submit(&server, &name)?;
        while !entries(&server).await?.iter().any(|it| it["name"] == name) {
            thread::sleep(Duration::from_millis(100));
        }
        waits.push(handed_in.elapsed());
    }
    let longest = waits.iter().max().context("nothing was handed in")?;
    println!(
        "from an upload to its first rated result: {waits:.0?}: {}",
        verdict(*longest < FIRST_RATING_MAX)
    );

    let (mut last, mut changed, mut in_order_since) = (Vec::new(), Instant::now(), None);
    let waiting = r#"tenhertz_hosted_matches_waiting{game="rogue"}"#;
    while changed.elapsed() < QUIET || server.metric(waiting).await? > 0.0 {
        if began.elapsed().as_secs() / 60 >= flags.minutes {
            println!("the ladder is still playing");
            break;
        }
        thread::sleep(Duration::from_secs(1));
        let now = entries(&server).await?;
        if now != last {
            in_order_since = is_in_order(&now).then(|| in_order_since.unwrap_or(began.elapsed()));
            (last, changed) = (now, Instant::now());
        }
    }
    for entry in &last {
        let number = |field: &str| entry[field].as_f64().unwrap_or_default();
        let name = entry["name"].as_str().unwrap_or_default();
        let [rating, deviation, games] = ["rating", "deviation", "rated_games"].map(number);
        println!("{name:16} {rating:6.1}, deviation {deviation:.2}, {games} matches");
    }
    println!(
        "its last result came after {:.0?}, with the ten in their true order since {in_order_since:.0?}: {}",
        changed - began,
        verdict(in_order_since.is_some())
    );
    Ok(())
}

fn is_in_order(entries: &[Value]) -> bool {
    let wasted =
        |entry: &Value| entry["name"].as_str()?.strip_prefix("wastes")?.parse::<u32>().ok();
    let order = Vec::from_iter(entries.iter().filter_map(wasted));
    order.len() == WASTED.len() && order.is_sorted()
}

/// The `starter`, which now does nothing on `percent` of its ticks, chosen at random.
fn wasteful(starter: &str, percent: u32) -> Result<String> {
    let (code, _) = starter.split_once("if __name__").context("the starter has changed")?;
    Ok(format!(
        "{code}import random
class Wasteful(MyBot):
    def act(self, *given):
        return None if random.randrange(100) < {percent} else super().act(*given)
tenhertz.run(Wasteful())
"
    ))
}

/// Those of the hosted ladder that have a rating, best first.
async fn entries(server: &Process) -> Result<Vec<Value>> {
    let board: Value = serde_json::from_str(&server.get("/api/leaderboard?ladder=hosted").await?)?;
    let entries = board["entries"].as_array().context("there is no leaderboard")?.iter();
    Ok(entries.filter(|entry| entry["rating"].is_number()).cloned().collect())
}
