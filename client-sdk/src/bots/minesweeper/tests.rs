use tenhertz_shared::minesweeper::{Grid, State};

use super::*;

/// Plays a board, showing `inspect` each position and the advice for it.
fn play(layout: Layout, seed: u64, mut inspect: impl FnMut(&[String], &Advice)) -> State {
    let mut grid = Grid::new(layout, seed, &mut |_| {});
    while grid.state() == State::Playing {
        let board = grid.rows();
        let advice = advise(layout, &board).unwrap();
        inspect(&board, &advice);
        let opened = advice.cells.iter().filter(|&&cell| grid.open(cell, &mut |_| {}).is_ok());
        assert!(opened.count() > 0);
        assert!(grid.state() != State::Lost || advice.risk > 0.0, "seed {seed}: {board:#?}");
    }
    grid.state()
}

/// Each arrangement that fits `board`, as a bit per cell, found by trying them all.
fn arrangements(layout: Layout, board: &[String]) -> Vec<u32> {
    let shown = board.concat().into_bytes();
    let bit = |cell| 1 << layout.index(cell).unwrap();
    let fits = |mines: &u32| {
        layout.cells().zip(&shown).filter(|(_, shown)| **shown != b'#').all(|(cell, shown)| {
            let around = layout.neighbours(cell).filter(|&near| mines & bit(near) != 0).count();
            mines & bit(cell) == 0 && around == usize::from(shown - b'0')
        })
    };
    let all = 0..1_u32 << shown.len();
    all.filter(|mines| mines.count_ones() as usize == layout.mines()).filter(fits).collect()
}

#[test]
fn odds_equal_those_of_trying_every_arrangement() {
    let layout = Layout::new(4, 4, 4, FirstClick::Safe).unwrap();
    let mut guesses = 0;
    for seed in 0..60 {
        play(layout, seed, |board, advice| {
            let (puzzle, safe) = Puzzle::read(layout, board).unwrap();
            if !safe.is_empty() {
                return;
            }
            let (odds, all) = (Odds::of(&puzzle).unwrap(), arrangements(layout, board));
            assert!((odds.ln_arrangements.exp() - all.len() as f64).abs() < 1e-6, "{board:#?}");
            for known in odds.by_spot(&puzzle) {
                let mined = all.iter().filter(|&mines| mines >> known.spot & 1 == 1).count();
                assert!((known.risk - mined as f64 / all.len() as f64).abs() < 1e-9, "{board:#?}");
                assert!(mined > 0 || advice.risk == 0.0, "guessed needlessly: {board:#?}");
            }
            guesses += u32::from(advice.risk > 0.0);
        });
    }
    assert!(guesses > 50);
}

#[test]
fn solver_clears_most_beginner_boards() {
    let layout = Layout::new(9, 9, 10, FirstClick::Safe).unwrap();
    let wins = (0..300).filter(|&seed| play(layout, seed, |_, _| {}) == State::Won).count();
    assert!(wins >= 260, "{wins} of 300");
}

#[test]
fn solver_finishes_boards_of_every_shape() {
    for (rows, cols, mines) in [(1, 1, 0), (1, 30, 5), (3, 3, 8), (30, 30, 400), (100, 100, 1_500)]
    {
        for first_click in [FirstClick::Any, FirstClick::Safe] {
            let layout = Layout::new(rows, cols, mines, first_click).unwrap();
            assert_ne!(play(layout, 1, |_, _| {}), State::Playing);
        }
    }
}

#[test]
fn a_board_too_tangled_to_count_still_gets_a_move() {
    let layout = Layout::new(100, 100, 2_800, FirstClick::Safe).unwrap();
    let row = |row| if row % 2 == 0 { "#".repeat(100) } else { "#2".repeat(50) };
    let board: Vec<String> = (0..100).map(row).collect();
    assert!(Odds::of(&Puzzle::read(layout, &board).unwrap().0).is_none());
    let (row, col) = advise(layout, &board).unwrap().cells[0];
    assert_eq!(board[row].as_bytes()[col], b'#');
}

#[test]
fn a_board_that_does_not_add_up_gets_no_advice() {
    let layout = Layout::new(2, 2, 1, FirstClick::Safe).unwrap();
    for board in [&["##"][..], &["3#", "##"], &["8#", "##"], &["11", "1*"]] {
        let board: Vec<String> = board.iter().map(|&row| row.into()).collect();
        assert_eq!(advise(layout, &board), None, "{board:?}");
    }
}
