//! Minesweeper on the wire. This file decides who learns where the mines are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cell, Content, FirstClick, Grid, Layout, State};
use crate::game::{Audience, BadOptions, Frame, Tick, write_json};

/// What a player may ask for in `join`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MinesweeperOptions")]
#[non_exhaustive]
pub struct Options {
    /// The height; by default the width, or 9.
    #[schemars(range(min = 1, max = 100))]
    pub rows: Option<i64>,
    /// The width; by default the height, or 9.
    #[schemars(range(min = 1, max = 100))]
    pub cols: Option<i64>,
    /// By default 10 or, if a size is given, one fewer than the rows.
    #[schemars(range(min = 0))]
    pub mines: Option<i64>,
    /// By default `safe`.
    pub first_click: Option<FirstClick>,
    /// The ticks that the player has for a move; by default 50.
    #[schemars(range(min = 1, max = 6000))]
    pub turn_ticks: Option<i64>,
}

impl Options {
    /// The grid that these options ask for.
    pub fn layout(&self) -> Result<Layout, BadOptions> {
        let first_click = self.first_click.unwrap_or_default();
        let Some(rows) = self.rows.or(self.cols) else {
            return Layout::new(9, 9, self.mines.unwrap_or(10), first_click);
        };
        let mines = self.mines.unwrap_or(rows.saturating_sub(1));
        Layout::new(rows, self.cols.unwrap_or(rows), mines, first_click)
    }
}

/// What stays fixed in a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "MinesweeperSetup")]
#[non_exhaustive]
pub struct Setup {
    /// The height.
    pub rows: usize,
    /// The width.
    pub cols: usize,
    /// How many mines there are.
    pub mines: usize,
    /// What the first cell opened is sure to be.
    pub first_click: FirstClick,
    /// The ticks that the player has for a move.
    pub turn_ticks: Tick,
}

impl Setup {
    pub(super) fn new(layout: Layout, turn_ticks: Tick) -> Self {
        let (rows, cols, mines) = (layout.rows(), layout.cols(), layout.mines());
        Self { rows, cols, mines, first_click: layout.first_click(), turn_ticks }
    }

    /// The grid's shape.
    pub fn layout(&self) -> Result<Layout, BadOptions> {
        Layout::new(self.rows as i64, self.cols as i64, self.mines as i64, self.first_click)
    }
}

/// A move. Its cells are `[row, col]`, from 0, and apply in order until the game ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
#[schemars(rename = "MinesweeperAction")]
#[non_exhaustive]
pub enum Action {
    /// Opens closed cells.
    Open {
        /// Those that are open or flagged are passed over.
        cells: Vec<Cell>,
    },
    /// Puts flags on.
    Flag {
        /// Those that are open or flagged are passed over.
        cells: Vec<Cell>,
    },
    /// Takes flags off.
    Unflag {
        /// Those without a flag are passed over.
        cells: Vec<Cell>,
    },
}

/// What the player sees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "MinesweeperView")]
#[non_exhaustive]
pub struct View {
    /// A string per row: `#` closed, `F` flagged, `0`-`8` open, `*` a mine once the game is over.
    pub board: Vec<String>,
    /// How the game stands.
    pub state: State,
    /// The score: how many safe cells the player has opened.
    pub opened: usize,
    /// The row and column of the mine that the player opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exploded: Option<Cell>,
}

/// What a watcher sees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "MinesweeperWatchView")]
#[non_exhaustive]
pub struct WatchView {
    /// What the player sees.
    #[serde(flatten)]
    pub view: View,
    /// Where the mines are. Only the admin and replays have this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mines: Vec<Cell>,
}

/// A match after one step.
#[derive(Clone, Debug)]
pub struct Picture(pub(super) Grid);

impl Frame for Picture {
    fn write_view(&self, audience: Audience, out: &mut Vec<u8>) {
        let grid = &self.0;
        let view = View {
            board: grid.rows(),
            state: grid.state(),
            opened: grid.opened(),
            exploded: grid.exploded(),
        };
        match audience {
            Audience::Player(_) | Audience::Public => write_json(&view, out),
            Audience::Admin => {
                let mines = grid.iter().filter(|(_, square)| square.content == Content::Mine);
                write_json(&WatchView { view, mines: mines.map(|(cell, _)| cell).collect() }, out);
            }
        }
    }
}
