//! Alpha-beta search with iterative deepening, for boards too large to solve.
//!
//! It is bounded by positions visited, not by time, so that it plays alike on every machine.
//! With three players it assumes that the other two are both against it.

use rand::{Rng, seq::SliceRandom};
use tenhertz_shared::{
    game::Seat,
    tictactoe::{Board, Cell, Status},
};

use super::successors;

/// Enough to see every reply to every move on a 10×10 board, and a small part of a tick.
const POSITIONS_MAX: u32 = 20_000;
/// More than any sum of unfinished lines.
const WIN: i32 = 1 << 28;

pub(super) fn best_move(board: &Board, chance: &mut impl Rng) -> Option<Cell> {
    let mut search = Search { me: board.to_move()?, positions_left: POSITIONS_MAX };
    let mut moves: Vec<_> = successors(*board).collect();
    moves.shuffle(chance);
    for depth in 0..moves.len() {
        let Some(best) = search.best_of(&moves, depth) else { break };
        // Trying it first at the next depth prunes the most.
        moves[..=best].rotate_right(1);
    }
    moves.first().map(|&(cell, _)| cell)
}

/// Its methods give `None` once it has run out of positions.
struct Search {
    me: Seat,
    positions_left: u32,
}

impl Search {
    fn best_of(&mut self, moves: &[(Cell, Board)], depth: usize) -> Option<usize> {
        let (mut best, mut floor) = (0, i32::MIN);
        for (index, &(_, next)) in moves.iter().enumerate() {
            let worth = self.worth(next, depth, floor, i32::MAX)?;
            if worth > floor {
                (best, floor) = (index, worth);
            }
        }
        Some(best)
    }

    fn worth(&mut self, board: Board, depth: usize, mut floor: i32, mut cap: i32) -> Option<i32> {
        self.positions_left = self.positions_left.checked_sub(1)?;
        let mover = match board.status() {
            Status::Won(winner) => return Some(self.sign(winner) * (WIN + depth as i32)),
            Status::Drawn => return Some(0),
            Status::ToMove(_) if depth == 0 => return Some(self.estimate(&board)),
            Status::ToMove(mover) => mover,
        };
        for (_, next) in successors(board) {
            let worth = self.worth(next, depth - 1, floor, cap)?;
            if mover == self.me {
                floor = floor.max(worth);
            } else {
                cap = cap.min(worth);
            }
            if floor >= cap {
                break;
            }
        }
        Some(if mover == self.me { floor } else { cap })
    }

    /// A line counts for the one player who can still fill it, four times more with each mark.
    fn estimate(&self, board: &Board) -> i32 {
        let worth = |counts: [u32; 3]| {
            let marks: u32 = counts.iter().sum();
            let owner = board.seats().find(|seat| marks > 0 && counts[seat.index()] == marks)?;
            board.is_playing(owner).then(|| self.sign(owner) << (2 * marks))
        };
        board.line_counts().filter_map(worth).sum()
    }

    fn sign(&self, seat: Seat) -> i32 {
        if seat == self.me { 1 } else { -1 }
    }
}
