use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::game::{AnyRules, Audience, Frame, Game, Input, Opening, Rules, Seat, Tick};

fn new_grid(rows: i64, cols: i64, mines: i64, first_click: FirstClick, seed: u64) -> Grid {
    Grid::new(Layout::new(rows, cols, mines, first_click).unwrap(), seed, &mut |_| {})
}

fn mines(grid: &Grid) -> BTreeSet<Cell> {
    grid.iter().filter(|(_, square)| square.content == Content::Mine).map(|(at, _)| at).collect()
}

#[test]
fn mines_stay_uniform_when_they_make_way() {
    let mut seen = BTreeMap::new();
    for seed in 0..6_000 {
        let mut grid = new_grid(2, 4, 2, FirstClick::Opening, seed);
        grid.open((0, 0), &mut |_| {}).unwrap();
        *seen.entry(mines(&grid)).or_insert(0) += 1;
    }
    // Two mines in the four cells that are left; the standard deviation of a count is 29.
    assert_eq!(seen.len(), 6);
    assert!(seen.values().all(|count| (880..1_120).contains(count)), "{seen:?}");
}

#[test]
fn only_any_lets_the_first_click_lose() {
    let losses = |first_click| {
        let click = |seed| new_grid(3, 3, 8, first_click, seed).open((1, 1), &mut |_| {});
        (0..90).filter(|&seed| click(seed) == Ok(State::Lost)).count()
    };
    assert!(losses(FirstClick::Any) > 60);
    assert_eq!(losses(FirstClick::Safe), 0);
}

#[test]
fn the_largest_region_opens_on_a_small_stack() {
    let open = || new_grid(100, 100, 0, FirstClick::Safe, 1).open((0, 0), &mut |_| {});
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(open).unwrap();
    assert_eq!(thread.join().unwrap(), Ok(State::Won));
}

proptest! {
    /// A front end that keeps only what the events tell it agrees with the grid after every move.
    #[test]
    fn events_tell_the_whole_story(
        (rows, cols, seed) in (4..9_i64, 4..9_i64, any::<u64>()),
        count in 0..8_i64,
        first_click in prop::sample::select(&[FirstClick::Any, FirstClick::Safe, FirstClick::Opening][..]),
        moves in prop::collection::vec(((0..9_usize, 0..9_usize), 0..5_u8), 0..80),
    ) {
        let layout = Layout::new(rows, cols, count, first_click).unwrap();
        let mut events = Vec::new();
        let mut grid = Grid::new(layout, seed, &mut |event| events.push(event));
        prop_assert_eq!(events.last(), Some(&Event::LoadingCompleted));
        let (mut screen, mut laid, mut ended) = (BTreeMap::new(), BTreeSet::new(), None);
        for (cell, kind) in moves {
            let before = (events.len(), grid.rows());
            let mut report = |event| events.push(event);
            let refused = match kind {
                0 | 1 => grid.set_flag(cell, kind == 0, &mut report).is_err(),
                _ => grid.open(cell, &mut report).is_err(),
            };
            prop_assert_eq!(refused, before == (events.len(), grid.rows()));
            for event in events.drain(..) {
                match event {
                    Event::CellAdded(at) | Event::CellFlagged(at, false) => _ = screen.insert(at, '#'),
                    Event::CellFlagged(at, true) => _ = screen.insert(at, 'F'),
                    Event::CellOpened(at, content) => _ = screen.insert(at, content.symbol()),
                    Event::MineAdded(at) => prop_assert!(laid.insert(at)),
                    Event::MineMoved { from, to } => prop_assert!(laid.remove(&from) && laid.insert(to)),
                    Event::GameOver { won } => prop_assert_eq!(ended.replace(won), None),
                    Event::LoadingCompleted => {}
                }
            }
            prop_assert_eq!(screen.values().collect::<String>(), grid.rows().concat());
            prop_assert_eq!((laid.len(), &laid), (count as usize, &mines(&grid)));
            prop_assert_eq!(ended == Some(true), grid.opened() + laid.len() == screen.len());
            prop_assert_eq!(ended.is_some(), !screen.values().any(|shown| "#F".contains(*shown)));
            for (&(row, col), shown) in &screen {
                let Some(number) = shown.to_digit(10) else { continue };
                let beside = |at: &&Cell| at.0.abs_diff(row) <= 1 && at.1.abs_diff(col) <= 1;
                prop_assert_eq!(number as usize, laid.iter().filter(beside).count());
            }
        }
    }
}

#[test]
fn an_empty_cell_opens_its_region_and_border_and_no_more() {
    for seed in 0..50 {
        let mut grid = new_grid(16, 16, 40, FirstClick::Opening, seed);
        grid.open((8, 8), &mut |_| {}).unwrap();
        let is_open_and_empty = |cell| {
            grid.get(cell).is_some_and(|at| (at.cover, at.content) == (Cover::Open, Content::Empty))
        };
        assert!(is_open_and_empty((8, 8)));
        for (cell, square) in grid.iter().filter(|&(cell, _)| cell != (8, 8)) {
            let reached = grid.layout().neighbours(cell).any(is_open_and_empty);
            assert_eq!(square.cover == Cover::Open, reached, "seed {seed}, {cell:?}");
        }
    }
}

#[test]
fn only_the_standard_boards_are_ranked() {
    for (options, variant, ranked) in [
        (Value::Null, "beginner", true),
        (json!({"rows": 16, "mines": 40, "first_click": "safe"}), "intermediate", true),
        (json!({"rows": 16, "cols": 30, "mines": 99}), "expert", true),
        (json!({"rows": 9, "cols": 9}), "9x9-8mines", false),
        (json!({"first_click": "opening"}), "beginner-opening", false),
        (json!({"turn_ticks": 600}), "beginner-turn600", false),
    ] {
        let plan = AnyRules::plan(&Minesweeper, &options).unwrap();
        assert_eq!((plan.variant.as_str(), plan.ranked), (variant, ranked));
        assert_eq!(AnyRules::plan(&Minesweeper, &plan.options).unwrap(), plan);
    }
}

#[test]
fn impossible_options_name_the_limit() {
    for (options, message) in [
        (json!({"rows": 101}), "Rows must be between 1 and 100. You set: 101"),
        (json!({"rows": i64::MIN}), "Rows must be between 1 and 100"),
        (json!({"rows": 5, "cols": 0}), "Cols must be between 1 and 100. You set: 0"),
        (json!({"mines": 81}), "Mines on a 9x9 board must be between 0 and 80. You set: 81"),
        (json!({"mines": 73, "first_click": "opening"}), "between 0 and 72"),
        (json!({"first_click": "lucky"}), "expected one of `any`, `safe`, `opening`"),
        (json!({"seed": 1}), "unknown field `seed`"),
    ] {
        let error = AnyRules::plan(&Minesweeper, &options).unwrap_err().0;
        assert!(error.contains(message), "{error}");
    }
}

fn start(seed: u64) -> Match {
    Rules::start(&Minesweeper, &Options::default(), &Opening::new(seed, 0, Vec::new())).unwrap()
}

fn act(game: &mut Match, tick: Tick, verb: &str, cells: &[Cell]) -> Result<(), &'static str> {
    let action = serde_json::from_value(json!({"do": verb, "cells": cells})).unwrap();
    let mut outcomes = Vec::new();
    game.step(tick, &[Input::Act(Seat(0), action)], &mut outcomes);
    outcomes[0].1.map_err(|refusal| refusal.reason)
}

fn seen_by(audience: Audience, game: &mut Match) -> WatchView {
    let mut json = Vec::new();
    game.frame().write_view(audience, &mut json);
    serde_json::from_slice(&json).unwrap()
}

#[test]
fn flags_and_idle_moves_cannot_hold_a_room() {
    let mut game = start(1);
    assert_eq!(act(&mut game, 10, "flag", &[(0, 0)]), Ok(()));
    assert_eq!(act(&mut game, 11, "open", &[(0, 0)]), Err("flagged"));
    assert_eq!(act(&mut game, 12, "open", &[]), Err("no_cells"));
    assert_eq!(act(&mut game, 13, "open", &[(1, 1), (9, 0)]), Err("off_board"));
    for tick in 14..=60 {
        assert_eq!(game.turn().unwrap().deadline, 60);
        let verb = if tick % 2 == 0 { "unflag" } else { "flag" };
        assert_eq!(act(&mut game, tick, verb, &[(0, 0)]), Ok(()));
    }
    let placing = game.placings()[0];
    assert!(game.is_over() && placing.forfeit && !placing.won && placing.score == 0);
}

#[test]
fn cells_open_in_order_up_to_a_mine_which_only_the_admin_saw() {
    let mut game = start(3);
    act(&mut game, 1, "open", &[(4, 4)]).unwrap();
    let WatchView { view, mines } = seen_by(Audience::Admin, &mut game);
    assert_eq!(mines.len(), 10);
    for audience in [Audience::Player(Seat(0)), Audience::Public] {
        assert_eq!(seen_by(audience, &mut game), WatchView { view: view.clone(), mines: vec![] });
    }
    assert!(mines.iter().all(|&(row, col)| view.board[row].as_bytes()[col] == b'#'));

    let safe = game.frame().0.layout().cells().filter(|cell| !mines.contains(cell));
    let cells: Vec<Cell> = [(4, 4), mines[0]].into_iter().chain(safe).collect();
    assert_eq!(act(&mut game, 2, "open", &cells), Ok(()));
    let end = seen_by(Audience::Public, &mut game).view;
    assert_eq!((end.state, end.exploded, end.opened), (State::Lost, Some(mines[0]), view.opened));
    assert_eq!(end.board.concat().matches('*').count(), 10);
    assert!(!game.placings()[0].forfeit);
}

#[test]
fn stats_split_the_score_and_judge_the_flags() {
    let mut game = start(3);
    act(&mut game, 1, "open", &[(4, 4)]).unwrap();
    let grid = game.frame().0;
    let mines = Vec::from_iter(mines(&grid));
    let is_hidden =
        |square: Square| square.cover == Cover::Closed && square.content != Content::Mine;
    let safe = Vec::from_iter(grid.iter().filter(|(_, it)| is_hidden(*it)).map(|(cell, _)| cell));
    act(&mut game, 2, "flag", &[mines[0], mines[1], safe[0]]).unwrap();
    act(&mut game, 3, "open", &[(4, 4), safe[1], mines[2]]).unwrap();
    let stats = Vec::from_iter(game.stats(Seat(0)).iter().map(|it| (it.name, it.value)));
    let expected = [
        ("points_from_clicks", 2),
        ("points_from_regions", game.placings()[0].score - 2),
        ("mines_hit", 1),
        ("mines_flagged", 2),
        ("safe_cells_flagged", 1),
    ];
    assert_eq!(stats, expected);
}
