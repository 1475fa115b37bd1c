//! What a board says about its closed cells.

use std::ops::Deref;

use tenhertz_shared::minesweeper::{Cell, Layout};

/// A cell, by its index. A grid has at most 10,000.
pub(super) type Spot = u16;

pub(super) fn cell(layout: Layout, spot: Spot) -> Cell {
    (usize::from(spot) / layout.cols(), usize::from(spot) % layout.cols())
}

/// Up to eight indices, since a cell has eight neighbours. It saves the solver most allocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Few {
    items: [u16; 8],
    len: u8,
}

impl Few {
    pub(super) fn push(&mut self, item: u16) {
        self.items[usize::from(self.len)] = item;
        self.len += 1;
    }
}

impl Deref for Few {
    type Target = [u16];

    fn deref(&self) -> &[u16] {
        &self.items[..self.len.into()]
    }
}

impl FromIterator<u16> for Few {
    fn from_iter<I: IntoIterator<Item = u16>>(items: I) -> Self {
        let mut few = Self::default();
        items.into_iter().for_each(|item| few.push(item));
        few
    }
}

/// Exactly `mines` of `spots` are mines.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clue {
    pub(super) spots: Few,
    pub(super) mines: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Puzzle {
    layout: Layout,
    /// For each spot, whether it is closed and not known to be a mine.
    is_unknown: Vec<bool>,
    /// How many such spots there are.
    pub(super) unknown: usize,
    /// How many of them are mines.
    pub(super) mines: usize,
    pub(super) clues: Vec<Clue>,
}

impl Puzzle {
    /// Reads a board, leaving out the mines that a single number gives away. Also returns the
    /// spots which that shows to be safe. `None` if the board does not add up.
    pub(super) fn read(layout: Layout, board: &[String]) -> Option<(Self, Vec<Spot>)> {
        if board.len() != layout.rows() || board.iter().any(|row| row.len() != layout.cols()) {
            return None;
        }
        let shown = board.concat().into_bytes();
        let is_unknown: Vec<bool> = shown.iter().map(|shown| !shown.is_ascii_digit()).collect();
        let unknown = is_unknown.iter().filter(|&&unknown| unknown).count();
        let mut puzzle = Self { layout, is_unknown, unknown, mines: layout.mines(), clues: vec![] };

        let numbers = (0..).zip(shown).filter(|(_, shown)| (b'1'..=b'8').contains(shown));
        let clue =
            |(spot, shown)| Clue { spots: puzzle.around(spot), mines: usize::from(shown - b'0') };
        let clues: Vec<Clue> = numbers.map(clue).collect();
        for &spot in
            clues.iter().filter(|clue| clue.spots.len() == clue.mines).flat_map(|clue| &*clue.spots)
        {
            if std::mem::take(&mut puzzle.is_unknown[usize::from(spot)]) {
                puzzle.unknown -= 1;
                puzzle.mines = puzzle.mines.checked_sub(1)?;
            }
        }

        let mut safe = Vec::new();
        for clue in clues {
            let spots: Few =
                clue.spots.iter().copied().filter(|&at| puzzle.is_unknown(at)).collect();
            match clue.mines.checked_sub(clue.spots.len() - spots.len())? {
                0 => safe.extend(spots.iter()),
                mines if mines > spots.len() => return None,
                mines => puzzle.clues.push(Clue { spots, mines }),
            }
        }
        safe.sort_unstable();
        safe.dedup();
        Some((puzzle, safe))
    }

    fn is_unknown(&self, spot: Spot) -> bool {
        self.is_unknown[usize::from(spot)]
    }

    pub(super) fn unknown_spots(&self) -> impl Iterator<Item = Spot> {
        (0..self.is_unknown.len() as Spot).filter(|&spot| self.is_unknown(spot))
    }

    /// The unknown spots that touch `spot`.
    pub(super) fn around(&self, spot: Spot) -> Few {
        let neighbours = self.layout.neighbours(cell(self.layout, spot));
        let spots = neighbours.map(|(row, col)| (row * self.layout.cols() + col) as Spot);
        spots.filter(|&near| self.is_unknown(near)).collect()
    }

    /// Takes it as known whether `spot` is a mine, which must agree with some arrangement.
    pub(super) fn settle(&mut self, spot: Spot, is_mine: bool) {
        self.is_unknown[usize::from(spot)] = false;
        self.unknown -= 1;
        self.mines -= usize::from(is_mine);
        for clue in self.clues.iter_mut().filter(|clue| clue.spots.contains(&spot)) {
            clue.spots = clue.spots.iter().copied().filter(|&other| other != spot).collect();
            clue.mines -= usize::from(is_mine);
        }
    }
}
