//! How many rounds the ladder needs to order bots of known strength. `docs/ratings.md` has the
//! figures.

use std::time::Duration;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::ladder::{Behaviour, Ladder, game};
use crate::storage::{Board, Window};

/// The share of its ticks that each copy of `advanced` wastes.
const HANDICAPS: [f64; 6] = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5];
const ROUNDS_PLAYED: usize = 120;
const LADDERS: usize = 200;
const CHECKPOINTS: [usize; 6] = [1, 3, 5, 10, 20, 40];

/// All play in every round, whatever their ratings. So one set of real rounds can be drawn from
/// for many ladders.
#[tokio::test]
#[ignore = "a measurement that takes minutes; run it with --ignored --nocapture"]
async fn the_ladder_orders_bots_of_known_strength() {
    let mut ladder = Ladder::new(Duration::from_secs(300)).await;
    let names = HANDICAPS.map(|share| format!("wastes-{share}"));
    for (name, share) in names.iter().zip(HANDICAPS) {
        ladder.add(name, Behaviour::Handicapped("advanced", share), game("rogue")).await;
    }
    ladder.run_until(&names[0], ROUNDS_PLAYED);
    for name in &names {
        let seats = ladder.records.iter().flat_map(|record| &record.seats);
        let total: i64 = seats.filter(|s| s.who.name == *name).map(|s| s.placing.score).sum();
        println!("{name}: mean score {}", total / ROUNDS_PLAYED as i64);
    }

    // At each checkpoint: ladders with the best bot first, and with all in order.
    let (mut rng, mut right) = (ChaCha8Rng::seed_from_u64(1), CHECKPOINTS.map(|_| [0, 0]));
    for index in 0..LADDERS {
        let (season, mut round) = (index.to_string(), 0);
        for (checkpoint, [best_first, in_order]) in CHECKPOINTS.into_iter().zip(&mut right) {
            let draw = |round| {
                let mut record = ladder.records.choose(&mut rng).unwrap().clone();
                (record.number, record.ended_ms) =
                    ((index * 1000 + round) as u64, round as u64 * 320_000);
                record.terms.season = season.as_str().into();
                record
            };
            ladder.store.record_all(&Vec::from_iter((round..checkpoint).map(draw))).await.unwrap();
            round = checkpoint;
            let board =
                Board { game: "rogue", season: &season, variant: "standard", all_variants: true };
            let entries = ladder.store.leaderboard(board, Window::first(10)).await.unwrap();
            *best_first += usize::from(entries[0].name == names[0]);
            *in_order += usize::from(entries.iter().map(|entry| &entry.name).eq(&names));
        }
    }
    println!("| rounds | the best is first | all six are in order |");
    for (rounds, counts) in CHECKPOINTS.iter().zip(right) {
        let [best_first, in_order] = counts.map(|count| count * 100 / LADDERS);
        println!("| {rounds} | {best_first} % | {in_order} % |");
    }
    assert!(right[5][1] > right[0][1] && right[5][0] * 10 >= LADDERS * 9, "{right:?}");
}
