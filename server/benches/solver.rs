//! The Minesweeper solver's win rates beside the published ones, and its slowest move.
//!
//! `cargo bench --bench solver [-- BOARDS]` plays seeds 0 to BOARDS - 1 (10,000 by default) of
//! each standard board, on every core. It fails if a target is missed.

use std::{
    num::NonZero,
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use tenhertz_sdk::bots::minesweeper::advise;
use tenhertz_shared::minesweeper::{FirstClick, Grid, Layout, State};

/// Rows, columns, mines, and the published percentages for `safe` and `opening`.
const BOARDS: [(i64, i64, i64, [f64; 2]); 3] =
    [(9, 9, 10, [91.7, 97.2]), (16, 16, 40, [78.2, 89.1]), (16, 30, 99, [40.1, 53.5])];
const POINTS_BEHIND_MAX: f64 = 1.0;
const MOVE_MAX: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default)]
struct Tally {
    wins: u32,
    slowest_move: Duration,
}

impl Tally {
    fn and(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            slowest_move: self.slowest_move.max(other.slowest_move),
        }
    }
}

fn play(layout: Layout, seed: u64) -> Tally {
    let mut grid = Grid::new(layout, seed, &mut |_| {});
    let mut slowest_move = Duration::ZERO;
    while grid.state() == State::Playing {
        let board = grid.rows();
        let began = Instant::now();
        let advice = advise(layout, &board).expect("a game in play has a move");
        slowest_move = slowest_move.max(began.elapsed());
        for cell in advice.cells {
            // An earlier cell's region may have opened this one.
            let _ = grid.open(cell, &mut |_| {});
        }
    }
    Tally { wins: (grid.state() == State::Won).into(), slowest_move }
}

fn play_all(layout: Layout, boards: u32) -> Tally {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let share = move |core: usize| {
        let seeds = (core as u64..boards.into()).step_by(cores);
        seeds.map(|seed| play(layout, seed)).fold(Tally::default(), Tally::and)
    };
    let workers: Vec<_> = (0..cores).map(|core| thread::spawn(move || share(core))).collect();
    let tallies = workers.into_iter().map(|worker| worker.join().expect("the solver panicked"));
    tallies.fold(Tally::default(), Tally::and)
}

fn main() -> ExitCode {
    let boards = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(10_000);
    let mut all_met = true;
    println!("| board | first click | won, with 95 % margin | published | slowest move | target |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (rows, cols, mines, published) in BOARDS {
        let rules = [("safe", FirstClick::Safe), ("opening", FirstClick::Opening)];
        for ((name, first_click), published) in rules.into_iter().zip(published) {
            let layout = Layout::new(rows, cols, mines, first_click).expect("a standard board");
            let Tally { wins, slowest_move } = play_all(layout, boards);
            let won = 100.0 * f64::from(wins) / f64::from(boards);
            let margin = 1.96 * (won * (100.0 - won) / f64::from(boards)).sqrt();
            let met = won >= published - POINTS_BEHIND_MAX && slowest_move < MOVE_MAX;
            all_met &= met;
            println!(
                "| {rows}×{cols}, {mines} mines | {name} | {won:.1} ± {margin:.1} % | {published} % \
                 | {slowest_move:.1?} | {} |",
                if met { "met" } else { "MISSED" },
            );
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
