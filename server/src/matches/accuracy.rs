//! How many rounds a stage needs to order a class of bots of known strength. `docs/event.md` has
//! the figures.

use std::time::Duration;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::{
    draw::{GroupSize, History},
    standings::{self, Finish, Totals},
};
use crate::{
    hub::tests::ladder::{Behaviour, Ladder},
    storage::{MatchRecord, RankBy},
};

/// Copies of `advanced`, best first. Each is named by its number.
const ENTRANTS: usize = 20;
/// Each entrant wastes this share of its ticks more than the one before.
const HANDICAP_STEP: f64 = 0.03;
const ROUNDS_PLAYED: usize = 60;
/// How many stages of each length are made from the rounds played.
const STAGES: usize = 1000;
const LENGTHS: [usize; 5] = [3, 6, 10, 20, 40];

/// The matches of each round, in groups as a stage draws them.
async fn play_rounds() -> Vec<Vec<MatchRecord>> {
    let mut ladder = Ladder::new(Duration::from_secs(300)).await;
    let (mut history, all) = (History::new(ENTRANTS), Vec::from_iter(0..ENTRANTS));
    let mut rounds = Vec::new();
    for round in 0..ROUNDS_PLAYED {
        let (draw, mut players) = (history.draw(&all, GroupSize::AtMost(8), 1), Vec::new());
        history.add(&draw);
        for (index, group) in draw.groups.iter().enumerate() {
            let join = json!({ "game": "rogue", "room": format!("{round}-{index}") });
            for &entrant in group {
                let bot = Behaviour::Handicapped("advanced", entrant as f64 * HANDICAP_STEP);
                players.push(ladder.add(&entrant.to_string(), bot, join.clone()).await);
            }
        }
        ladder.run_until("0", 1);
        ladder.remove(players);
        assert_eq!(ladder.records.len(), draw.groups.len());
        rounds.push(std::mem::take(&mut ladder.records));
    }
    rounds
}

fn summaries<'a>(rounds: impl Iterator<Item = &'a Vec<MatchRecord>>) -> Vec<standings::Summary> {
    let mut totals = [Totals::default(); ENTRANTS];
    for record in rounds.flatten() {
        let placings = record.seats.iter().map(|seat| &seat.placing);
        let finishes =
            placings.map(|it| Finish { rank: Some(it.rank), score: it.score, won: it.won });
        let finishes = Vec::from_iter(finishes);
        for (own, seat) in record.seats.iter().enumerate() {
            totals[seat.who.name.parse::<usize>().unwrap()].add(own, &finishes);
        }
    }
    totals.iter().map(Totals::summary).collect()
}

#[tokio::test]
#[ignore = "a measurement that takes minutes; run it with --ignored --nocapture"]
async fn a_stage_orders_bots_of_known_strength() {
    let (rounds, mut rng) = (play_rounds().await, ChaCha8Rng::seed_from_u64(1));
    for (entrant, summary) in summaries(rounds.iter()).iter().enumerate() {
        println!("{entrant}: points {:.2}, mean score {:.0}", summary.points, summary.mean_score);
    }
    println!("| rank by | rounds | mean error in places | worst error | interval of points |");
    for by in [RankBy::Points, RankBy::Score] {
        let mean_errors = LENGTHS.map(|length| {
            let (mut errors, mut worst_errors, mut widths) = (0, 0, 0.0);
            for _ in 0..STAGES {
                let summaries = summaries(rounds.sample(&mut rng, length));
                let places = standings::rank(&summaries, by);
                let error = places.iter().map(|it| (it.rank as usize).abs_diff(it.entrant + 1));
                errors += error.clone().sum::<usize>();
                worst_errors += error.max().unwrap();
                widths += summaries.iter().map(|it| it.interval[1] - it.interval[0]).sum::<f64>();
            }
            let lines = (STAGES * ENTRANTS) as f64;
            let (error, worst) = (errors as f64 / lines, worst_errors as f64 / STAGES as f64);
            println!("| {by:?} | {length} | {error:.2} | {worst:.1} | {:.2} |", widths / lines);
            error
        });
        assert!(mean_errors.is_sorted_by(|fewer, more| fewer > more), "{mean_errors:?}");
    }
}
