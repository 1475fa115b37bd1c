//! The rules: laying mines, opening cells and flagging them.

use rand::{
    SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cell, FirstClick, Layout};
use crate::game::Refusal;

/// There is no such cell.
pub const OFF_BOARD: Refusal = Refusal::new("off_board", "that cell is off the board");
/// An open cell can be neither opened nor flagged.
pub const ALREADY_OPEN: Refusal = Refusal::new("already_open", "that cell is open already");
/// A flagged cell can be neither opened nor flagged again.
pub const FLAGGED: Refusal = Refusal::new("flagged", "that cell is flagged; unflag it to open it");
/// There is no flag to take off.
pub const NOT_FLAGGED: Refusal = Refusal::new("not_flagged", "that cell has no flag");
/// The game has been won or lost.
pub const GAME_OVER: Refusal = Refusal::new("game_over", "the game is over");

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// No mine, and none beside it.
    Empty,
    /// No mine, but from 1 to 8 beside it.
    Count(u8),
    /// A mine.
    Mine,
}

impl Content {
    /// `0` to `8`, or `*`.
    pub fn symbol(self) -> char {
        match self {
            Self::Empty => '0',
            Self::Count(mines) => char::from(b'0' + mines.min(8)),
            Self::Mine => '*',
        }
    }
}

/// What lies over a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    /// Its lid.
    Closed,
    /// Its lid, and a flag.
    Flagged,
    /// Nothing.
    Open,
}

/// All there is to know of a cell, including what a player must not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Square {
    /// What it holds.
    pub content: Content,
    /// What lies over it.
    pub cover: Cover,
}

/// How a game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MinesweeperState")]
pub enum State {
    /// Safe cells remain.
    Playing,
    /// Every safe cell is open.
    Won,
    /// A mine was opened, or the player gave up.
    Lost,
}

/// Something for a front end to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The grid has this cell, closed.
    CellAdded(Cell),
    /// A mine was laid. Never show this to the player.
    MineAdded(Cell),
    /// A mine made way for the first click. Never show this to the player.
    MineMoved {
        /// Where it was.
        from: Cell,
        /// Where it is.
        to: Cell,
    },
    /// The grid is ready to play.
    LoadingCompleted,
    /// A cell was opened.
    CellOpened(Cell, Content),
    /// A flag was put on (`true`) or taken off.
    CellFlagged(Cell, bool),
    /// The game has ended, and every cell is open.
    GameOver {
        /// Whether the player cleared the grid.
        won: bool,
    },
}

/// A game. A refused move changes nothing and reports no event.
#[derive(Clone, Debug)]
pub struct Grid {
    layout: Layout,
    seed: u64,
    squares: Vec<Square>,
    opened: usize,
    exploded: Option<Cell>,
    state: State,
}

impl Grid {
    /// A closed grid, with mines laid uniformly from `seed`.
    pub fn new(layout: Layout, seed: u64, report: &mut impl FnMut(Event)) -> Self {
        let mut cells: Vec<Cell> = layout.cells().collect();
        cells.iter().for_each(|&cell| report(Event::CellAdded(cell)));
        let squares = vec![Square { content: Content::Empty, cover: Cover::Closed }; cells.len()];
        let mut grid =
            Self { layout, seed, squares, opened: 0, exploded: None, state: State::Playing };
        for &mut cell in cells.partial_shuffle(&mut grid.chance(0), layout.mines()).0 {
            grid.at(cell).content = Content::Mine;
            report(Event::MineAdded(cell));
        }
        grid.count_neighbours();
        report(Event::LoadingCompleted);
        grid
    }

    /// Its size and number of mines.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// How the game stands.
    pub fn state(&self) -> State {
        self.state
    }

    /// How many safe cells the player has opened.
    pub fn opened(&self) -> usize {
        self.opened
    }

    /// The mine that the player opened.
    pub fn exploded(&self) -> Option<Cell> {
        self.exploded
    }

    /// The square at `cell`, if it is on the grid.
    pub fn get(&self, cell: Cell) -> Option<Square> {
        self.layout.index(cell).map(|index| self.squares[index])
    }

    /// Every cell and its square, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, Square)> {
        self.layout.cells().zip(self.squares.iter().copied())
    }

    /// What the player sees, a string per row: `#` closed, `F` flagged, or [`Content::symbol`].
    pub fn rows(&self) -> Vec<String> {
        let shown = |square: &Square| match square.cover {
            Cover::Closed => '#',
            Cover::Flagged => 'F',
            Cover::Open => square.content.symbol(),
        };
        self.squares.chunks(self.layout.cols()).map(|row| row.iter().map(shown).collect()).collect()
    }

    /// Opens `cell`. An empty one opens its whole region and that region's border, but for flags.
    pub fn open(&mut self, cell: Cell, report: &mut impl FnMut(Event)) -> Result<State, Refusal> {
        self.expect(cell, Cover::Closed)?;
        if self.opened == 0 {
            self.make_way(cell, report);
        }
        if self.at(cell).content == Content::Mine {
            self.exploded = Some(cell);
            self.uncover(cell, report);
            self.finish(State::Lost, report);
        } else {
            self.flood(cell, report);
            if self.opened + self.layout.mines() == self.squares.len() {
                self.finish(State::Won, report);
            }
        }
        Ok(self.state)
    }

    /// Puts a flag on `cell` (`true`), or takes it off.
    pub fn set_flag(
        &mut self,
        cell: Cell,
        flag: bool,
        report: &mut impl FnMut(Event),
    ) -> Result<(), Refusal> {
        let cover = |flagged| if flagged { Cover::Flagged } else { Cover::Closed };
        self.expect(cell, cover(!flag))?;
        self.at(cell).cover = cover(flag);
        report(Event::CellFlagged(cell, flag));
        Ok(())
    }

    /// Ends the game as a loss, unless it is over.
    pub fn give_up(&mut self, report: &mut impl FnMut(Event)) {
        if self.state == State::Playing {
            self.finish(State::Lost, report);
        }
    }

    fn expect(&self, cell: Cell, cover: Cover) -> Result<(), Refusal> {
        if self.state != State::Playing {
            return Err(GAME_OVER);
        }
        match self.get(cell).ok_or(OFF_BOARD)?.cover {
            found if found == cover => Ok(()),
            Cover::Closed => Err(NOT_FLAGGED),
            Cover::Flagged => Err(FLAGGED),
            Cover::Open => Err(ALREADY_OPEN),
        }
    }

    /// Each use of chance has a stream of its own, so that the grid need keep only the seed.
    fn chance(&self, stream: u64) -> ChaCha8Rng {
        let mut chance = ChaCha8Rng::seed_from_u64(self.seed);
        chance.set_stream(stream);
        chance
    }

    fn at(&mut self, (row, col): Cell) -> &mut Square {
        &mut self.squares[row * self.layout.cols() + col]
    }

    fn is_mine(&self, cell: Cell) -> bool {
        self.get(cell).is_some_and(|square| square.content == Content::Mine)
    }

    fn count_neighbours(&mut self) {
        for cell in self.layout.cells() {
            if !self.is_mine(cell) {
                let mines = self.layout.neighbours(cell).filter(|&near| self.is_mine(near)).count();
                self.at(cell).content =
                    if mines == 0 { Content::Empty } else { Content::Count(mines as u8) };
            }
        }
    }

    /// Keeps the promise of `first_click`. Mines in the way move to free cells drawn uniformly,
    /// which leaves every arrangement that keeps the promise equally likely.
    fn make_way(&mut self, first: Cell, report: &mut impl FnMut(Event)) {
        let clear: Vec<Cell> = match self.layout.first_click() {
            FirstClick::Any => return,
            FirstClick::Safe => vec![first],
            FirstClick::Opening => self.layout.neighbours(first).chain([first]).collect(),
        };
        let in_the_way: Vec<Cell> = clear.iter().copied().filter(|&at| self.is_mine(at)).collect();
        let free: Vec<Cell> = self
            .layout
            .cells()
            .filter(|cell| !self.is_mine(*cell) && !clear.contains(cell))
            .collect();
        for (&from, &to) in
            in_the_way.iter().zip(free.sample(&mut self.chance(1), in_the_way.len()))
        {
            self.at(from).content = Content::Empty;
            self.at(to).content = Content::Mine;
            report(Event::MineMoved { from, to });
        }
        self.count_neighbours();
    }

    fn flood(&mut self, start: Cell, report: &mut impl FnMut(Event)) {
        let mut pending = vec![start];
        while let Some(cell) = pending.pop() {
            if self.at(cell).cover == Cover::Closed {
                self.uncover(cell, report);
                self.opened += 1;
                if self.at(cell).content == Content::Empty {
                    pending.extend(self.layout.neighbours(cell));
                }
            }
        }
    }

    fn uncover(&mut self, cell: Cell, report: &mut impl FnMut(Event)) {
        let square = self.at(cell);
        if square.cover != Cover::Open {
            square.cover = Cover::Open;
            report(Event::CellOpened(cell, square.content));
        }
    }

    fn finish(&mut self, state: State, report: &mut impl FnMut(Event)) {
        self.state = state;
        self.layout.cells().for_each(|cell| self.uncover(cell, report));
        report(Event::GameOver { won: state == State::Won });
    }
}
