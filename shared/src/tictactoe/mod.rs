//! Tic-tac-toe on boards from 3×3 to 10×10, for two or three players.
//!
//! [`Board`] is the whole of the rules, and all that a front end needs. [`TicTacToe`] adds what a
//! room needs: options, deadlines and views.
//!
//! ```
//! use tenhertz_shared::game::Seat;
//! use tenhertz_shared::tictactoe::{Board, Status, TAKEN};
//!
//! let mut board = Board::new(3, 2)?;
//! for cell in [(0, 0), (1, 0), (0, 1), (1, 1)] {
//!     board.play(cell)?;
//! }
//! assert_eq!(board.play((0, 0)), Err(TAKEN));
//! assert_eq!(board.play((0, 2))?, Status::Won(Seat(0)));
//! assert_eq!(board.rows(), ["XXX", "OO.", "..."]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod miss;
mod moments;
mod room;
#[cfg(test)]
mod tests;
mod view;

pub use board::{
    Board, Cell, GAME_OVER, MARKS, OFF_BOARD, Status, TAKEN, check_players, check_size,
};
pub use room::{Match, TicTacToe};
pub use view::{Action, Options, Picture, Setup, View, WatchView};
