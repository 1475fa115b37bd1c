//! The mistakes that a game's stats count and its summary tells of.

use super::{Board, Cell};
use crate::game::Seat;

/// A line with one cell to go, which a move overlooked.
pub(super) enum Miss {
    /// The mover could have won at this cell.
    Win(Cell),
    /// It blocked nothing, though this seat moves next and can win at this cell.
    Block(Seat, Cell),
}

impl Miss {
    /// Judges the move of `seat` that marked `cell` on the board `before`, and left `next` to move.
    pub(super) fn of(before: &Board, seat: Seat, cell: Cell, next: Seat) -> Option<Self> {
        let win_of = |who| before.free_cells().find(|&free| before.would_win(who, free));
        let open = || win_of(next).filter(|_| !before.would_win(next, cell));
        win_of(seat).map(Self::Win).or_else(|| Some(Self::Block(next, open()?)))
    }
}
