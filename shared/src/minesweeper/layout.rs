//! The shape of a grid, checked, and its geometry.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{game::BadOptions, options::within};

/// A row and a column, from 0.
pub type Cell = (usize, usize);

const SIDE_MAX: usize = 100;

/// What the first cell opened is sure to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FirstClick {
    /// Anything, even a mine.
    Any,
    /// Not a mine.
    #[default]
    Safe,
    /// An empty cell, which opens a region.
    Opening,
}

/// A size and a number of mines that can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    rows: usize,
    cols: usize,
    mines: usize,
    first_click: FirstClick,
}

impl Layout {
    /// Checks the numbers, as a user gave them. An error names the limit.
    pub fn new(
        rows: i64,
        cols: i64,
        mines: i64,
        first_click: FirstClick,
    ) -> Result<Self, BadOptions> {
        let rows = within("Rows", rows, 1..=SIDE_MAX)?;
        let cols = within("Cols", cols, 1..=SIDE_MAX)?;
        let kept_clear = match first_click {
            FirstClick::Any | FirstClick::Safe => 1,
            FirstClick::Opening => rows.min(3) * cols.min(3),
        };
        let name = format!("Mines on a {rows}x{cols} board");
        let mines = within(&name, mines, 0..=rows * cols - kept_clear)?;
        Ok(Self { rows, cols, mines, first_click })
    }

    /// The height.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The width.
    pub fn cols(self) -> usize {
        self.cols
    }

    /// How many mines there are.
    pub fn mines(self) -> usize {
        self.mines
    }

    /// What the first cell opened is sure to be.
    pub fn first_click(self) -> FirstClick {
        self.first_click
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.rows).flat_map(move |row| (0..self.cols).map(move |col| (row, col)))
    }

    /// The position of `cell` in [`Layout::cells`], if it is on the grid.
    pub fn index(self, (row, col): Cell) -> Option<usize> {
        (row < self.rows && col < self.cols).then(|| row * self.cols + col)
    }

    /// The up to eight cells that touch `cell`.
    pub fn neighbours(self, cell: Cell) -> impl Iterator<Item = Cell> {
        let around = |at: usize, end: usize| at.saturating_sub(1)..at.saturating_add(2).min(end);
        around(cell.0, self.rows)
            .flat_map(move |row| around(cell.1, self.cols).map(move |col| (row, col)))
            .filter(move |&near| near != cell)
    }
}
