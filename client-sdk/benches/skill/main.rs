//! How much skill pays in rogue, under each rule set. `docs/skill.md` gives the method and figures.
//!
//! `cargo bench -p tenhertz-sdk --bench skill -- [classic|shrines] [ROUNDS [FIRST_SEED]]`. Without
//! a seed it plays rounds that have not been played before, and prints the seed.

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
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (chosen, numbers): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| ["classic", "shrines"].contains(&word.as_str()));
    let mut numbers = numbers.into_iter().map(|word| {
        word.parse::<u64>()
            .unwrap_or_else(|_| panic!("expected a number or a rule set, not {word}"))
    });
    let rounds = numbers.next().unwrap_or(100).max(2);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let first_seed = numbers.next().unwrap_or(now.as_millis() as u64);
    println!("{rounds} rounds for each line-up, from seed {first_seed}");

    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| *word == name);
    let experiment = |rules| Experiment::new(rules, first_seed..first_seed + rounds);
    if is_chosen("classic") {
        classic(&experiment(RuleSet::Classic));
    }
    if is_chosen("shrines") {
        shrines(&experiment(RuleSet::Shrines));
    }
}

fn classic(experiment: &Experiment) {
    println!("\nclassic");
    measures::rungs(experiment, &["random", "simple", "advanced", "expert"]);
    measures::duel(experiment, "expert", "advanced", 1);
    measures::losses(experiment, &PEACEFUL_FIELD, &[UNAWARE, GREEDY]);
    measures::best_start(experiment, "advanced", 8);
}

fn shrines(experiment: &Experiment) {
    println!("\nshrines");
    measures::rungs(experiment, &["random", "simple", "advanced", "farmer", "expert"]);
    for (one, other) in [("raider", "farmer"), ("guard", "raider"), ("farmer", "guard")] {
        measures::duel(experiment, one, other, 2);
    }
    for field in [MIXED_FIELD, PEACEFUL_FIELD] {
        measures::losses(experiment, &field, &[UNAWARE, GREEDY]);
    }
    for players in 4..=8 {
        measures::best_start(experiment, "advanced", players);
    }
}
