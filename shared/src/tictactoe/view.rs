//! Tic-tac-toe on the wire.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Board, Cell, MARKS};
use crate::game::{Audience, Frame, Seat, Tick, write_json};

/// What a player may ask for in `join`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TicTacToeOptions")]
#[non_exhaustive]
pub struct Options {
    /// The length of a side; by default 3.
    #[schemars(range(min = 3, max = 10))]
    pub size: Option<i64>,
    /// By default 2.
    #[schemars(range(min = 2, max = 3))]
    pub players: Option<i64>,
    /// The ticks that a player has for a move; by default 50.
    #[schemars(range(min = 1, max = 6000))]
    pub turn_ticks: Option<i64>,
}

/// What stays fixed in a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TicTacToeSetup")]
#[non_exhaustive]
pub struct Setup {
    /// The length of a side.
    pub size: usize,
    /// The number of seats.
    pub players: usize,
    /// The ticks that a player has for a move.
    pub turn_ticks: Tick,
    /// Each seat's mark. Play passes from each seat to the next.
    pub marks: Vec<char>,
}

/// A move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
#[schemars(rename = "TicTacToeAction")]
#[non_exhaustive]
pub enum Action {
    /// Puts your mark on a free cell.
    Mark {
        /// From 0, at the top.
        row: usize,
        /// From 0, at the left.
        col: usize,
    },
}

/// What anyone sees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TicTacToeWatchView")]
#[non_exhaustive]
pub struct WatchView {
    /// A string per row: `.` for a free cell, or a mark.
    pub board: Vec<String>,
    /// The row and column of the newest mark.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last: Option<Cell>,
    /// The cells of the winning line, once there is one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line: Vec<Cell>,
    /// The seats that have forfeited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub out: Vec<Seat>,
}

/// What a player sees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TicTacToeView")]
#[non_exhaustive]
pub struct View {
    /// What everyone sees.
    #[serde(flatten)]
    pub table: WatchView,
    /// Your mark.
    pub mark: char,
}

impl View {
    /// The game in this view, as it stands when it is your turn. `None` if the view is malformed.
    pub fn to_board(&self, setup: &Setup) -> Option<Board> {
        let you = Seat::at(MARKS.iter().position(|&mark| mark == self.mark)?);
        let mut board = Board::from_rows(&self.table.board, setup.players, you)?;
        for &seat in &self.table.out {
            board.forfeit(seat);
        }
        Some(board)
    }
}

/// A match after one step.
#[derive(Clone, Copy, Debug)]
pub struct Picture {
    pub(super) board: Board,
    pub(super) last: Option<Cell>,
}

impl Frame for Picture {
    fn write_view(&self, audience: Audience, out: &mut Vec<u8>) {
        let table = WatchView {
            board: self.board.rows(),
            last: self.last,
            line: self.board.winning_line(),
            out: self.board.seats().filter(|&seat| !self.board.is_playing(seat)).collect(),
        };
        match audience {
            Audience::Player(seat) => write_json(&View { table, mark: MARKS[seat.index()] }, out),
            Audience::Public | Audience::Admin => write_json(&table, out),
        }
    }
}
