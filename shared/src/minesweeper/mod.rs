//! Minesweeper on grids of up to 100×100.
//!
//! [`Grid`] is the whole of the rules. It tells a front end what to draw through [`Event`]s.
//! [`Minesweeper`] adds what a room needs: options, deadlines, and views that hide the mines.
//!
//! ```
//! use tenhertz_shared::minesweeper::{Content, Event, FirstClick, Grid, Layout};
//!
//! let mut screen = [['?'; 9]; 9];
//! let mut draw = |event| match event {
//!     Event::CellAdded((row, col)) => screen[row][col] = '#',
//!     Event::CellOpened((row, col), content) => screen[row][col] = content.symbol(),
//!     Event::GameOver { won } => println!("{}", if won { "Cleared!" } else { "Boom!" }),
//!     _ => {}
//! };
//!
//! let mut grid = Grid::new(Layout::new(9, 9, 10, FirstClick::Opening)?, 7, &mut draw);
//! grid.open((4, 4), &mut draw)?;
//!
//! assert_eq!(screen[4][4], '0');
//! assert_eq!(grid.iter().filter(|(_, square)| square.content == Content::Mine).count(), 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod grid;
mod layout;
mod moments;
mod room;
#[cfg(test)]
mod tests;
mod view;

pub use grid::{
    ALREADY_OPEN, Content, Cover, Event, FLAGGED, GAME_OVER, Grid, NOT_FLAGGED, OFF_BOARD, Square,
    State,
};
pub use layout::{Cell, FirstClick, Layout};
pub use room::{Match, Minesweeper};
pub use view::{Action, Options, Picture, Setup, View, WatchView};
