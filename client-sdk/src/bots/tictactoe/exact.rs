//! The 3×3 game for two, solved by minimax once and then looked up.

use std::{collections::HashMap, sync::LazyLock};

use tenhertz_shared::{
    game::Seat,
    tictactoe::{Board, Cell, Status},
};

use super::successors;

/// What each position is worth to the player who has just moved, if both play their best: 0 for a
/// draw, and for a win or a loss, plus or minus one more than the cells that it leaves free.
/// So a quicker win is worth more, and so is a slower loss.
static WORTH: LazyLock<HashMap<Board, i8>> = LazyLock::new(|| {
    let mut table = HashMap::new();
    for empty in (0..2).filter_map(|first| Board::from_rows(&["..."; 3], 2, Seat(first))) {
        solve(empty, &mut table);
    }
    table
});

fn solve(board: Board, table: &mut HashMap<Board, i8>) -> i8 {
    if let Some(&known) = table.get(&board) {
        return known;
    }
    let worth = match board.status() {
        Status::Won(_) => 1 + board.free_cells().count() as i8,
        _ => -successors(board).map(|(_, next)| solve(next, table)).max().unwrap_or(0),
    };
    table.insert(board, worth);
    worth
}

/// The moves that are worth most and, of those, leave the opponent most ways to go wrong.
/// `None` if `board` is not from the 3×3 game for two.
pub(super) fn best_moves(board: &Board) -> Option<Vec<Cell>> {
    WORTH.get(board)?;
    let rated: Vec<_> =
        successors(*board).map(|(cell, next)| (cell, (WORTH[&next], blunders(next)))).collect();
    let best = rated.iter().map(|&(_, rating)| rating).max()?;
    Some(rated.into_iter().filter(|&(_, rating)| rating == best).map(|(cell, _)| cell).collect())
}

/// How many moves throw away a win or a draw.
fn blunders(board: Board) -> usize {
    let due = -WORTH[&board].signum();
    successors(board).filter(|(_, next)| WORTH[next].signum() < due).count()
}
