//! How much skill pays in rogue, under each rule set. `docs/skill.md` gives the method and figures.
//!
//! `cargo bench -p tenhertz-sdk --bench skill -- [ROUNDS [FIRST_SEED]]`. Without a seed it plays
//! rounds that have not been played before, and prints the seed.

mod experiment;
mod measures;
#[path = "../../tests/sdk/rounds.rs"]
mod rounds;

use std::time::{SystemTime, UNIX_EPOCH};

use experiment::{Experiment, GREEDY, UNAWARE};
use tenhertz_sdk::rogue::RuleSet;

const PEACEFUL_FIELD: [&str; 5] = ["advanced", "advanced", "advanced", "simple", "simple"];
const MIXED_FIELD: [&str; 5] = ["farmer", "raider", "guard", "advanced", "simple"];

fn main() {
    let mut numbers = std::env::args().skip(1).filter(|word| word != "--bench").map(|word| {
        word.parse::<u64>().unwrap_or_else(|_| panic!("expected ROUNDS or FIRST_SEED, not {word}"))
    });
    let rounds = numbers.next().unwrap_or(100).max(2);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let first_seed = numbers.next().unwrap_or(now.as_millis() as u64);
    println!("{rounds} rounds for each line-up, from seed {first_seed}");
    let experiment = |rules| Experiment::new(rules, first_seed..first_seed + rounds);

    println!("\nclassic");
    let classic = experiment(RuleSet::Classic);
    measures::rungs(&classic, &["random", "simple", "advanced", "expert"]);
    measures::duel(&classic, "expert", "advanced", 1);
    measures::losses(&classic, &PEACEFUL_FIELD, &[UNAWARE, GREEDY]);
    measures::best_start(&classic, "advanced", 8);

    println!("\nshrines");
    let shrines = experiment(RuleSet::Shrines);
    measures::rungs(&shrines, &["random", "simple", "advanced", "farmer", "expert"]);
    for field in [MIXED_FIELD, PEACEFUL_FIELD] {
        measures::losses(&shrines, &field, &[UNAWARE, GREEDY]);
    }
    for (one, other) in [("raider", "farmer"), ("guard", "raider"), ("farmer", "guard")] {
        measures::duel(&shrines, one, other, 2);
    }
    for players in 4..=8 {
        measures::best_start(&shrines, "advanced", players);
    }
}
