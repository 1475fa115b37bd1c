use std::collections::BTreeSet;

use tenhertz_shared::{game::Seat, tictactoe::Status};

use super::*;

/// Every cell that `strategy` chooses for X, over many seeds.
fn choices(strategy: Strategy, players: usize, rows: &[&str]) -> Vec<Cell> {
    let board = Board::from_rows(rows, players, Seat(0)).unwrap();
    let choose = |seed| strategy.choose(&board, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap();
    (0..24).map(choose).collect::<BTreeSet<_>>().into_iter().collect()
}

const CORNERS: [Cell; 4] = [(0, 0), (0, 2), (2, 0), (2, 2)];

#[test]
fn heuristic_follows_its_rules_in_order() {
    let choices = |players, rows: &[&str]| choices(Strategy::Heuristic, players, rows);
    assert_eq!(choices(2, &["OO.", "XX.", "..."]), [(1, 2)]);
    assert_eq!(choices(2, &["OO.", "X..", "..X"]), [(0, 2)]);
    assert_eq!(choices(3, &["WW..", "OOO.", "XW..", "XWX."]), [(1, 3)]);
    assert_eq!(choices(2, &["...", "...", "..."]), CORNERS);
    assert_eq!(choices(2, &["O..", "...", "..."]), [(1, 1)]);
    assert!(choices(2, &["...", ".O.", "..."]).len() > 4);
}

#[test]
fn perfect_takes_the_quickest_win_and_sets_the_most_traps() {
    // (1, 0) would win too, by a fork, but two moves later.
    assert_eq!(choices(Strategy::Perfect, 2, &["XO.", ".X.", ".O."]), [(2, 2)]);
    // Every first move draws, but only one of the eight answers to a corner does.
    assert_eq!(choices(Strategy::Perfect, 2, &["...", "...", "..."]), CORNERS);
}

#[test]
fn perfect_never_loses_three_by_three_whichever_equal_move_it_draws() {
    fn visit(board: Board) {
        assert_ne!(board.status(), Status::Won(Seat(1)), "{:?}", board.rows());
        let best = exact::best_moves(&board).filter(|_| board.to_move() == Some(Seat(0)));
        let played = |cell: &Cell| best.as_ref().is_none_or(|best| best.contains(cell));
        successors(board).filter(|(cell, _)| played(cell)).for_each(|(_, next)| visit(next));
    }
    (0..2).for_each(|first| visit(Board::from_rows(&["..."; 3], 2, Seat(first)).unwrap()));
}

#[test]
fn perfect_wins_blocks_and_forks_on_larger_boards() {
    let mut rows = [".........."; 10];
    (rows[0], rows[5]) = ("OOOO.OOOOO", "XXXXXXXX..");
    assert_eq!(choices(Strategy::Perfect, 2, &rows), [(0, 4)]);
    rows[5] = "XXXXXXXXX.";
    assert_eq!(choices(Strategy::Perfect, 2, &rows), [(5, 9)]);
    assert_eq!(choices(Strategy::Perfect, 2, &[".XX.", "XO.O", "X..O", ".O.."]), [(0, 0)]);
}

#[test]
fn perfect_never_loses_to_the_others_on_larger_boards() {
    let mut chance = ChaCha8Rng::seed_from_u64(1);
    let mut wins = 0;
    for (size, other) in
        (4..=6).flat_map(|size| Strategy::ALL[..2].iter().map(move |s| (size, s.1)))
    {
        let mut board = Board::new(size, 2).unwrap().with_random_starter(&mut chance);
        while let Some(seat) = board.to_move() {
            let strategy = [Strategy::Perfect, other][seat.index()];
            board.play(strategy.choose(&board, &mut chance).unwrap()).unwrap();
        }
        assert_ne!(board.status(), Status::Won(Seat(1)), "{:?}", board.rows());
        wins += u32::from(board.status() == Status::Won(Seat(0)));
    }
    assert!(wins > 0);
}
