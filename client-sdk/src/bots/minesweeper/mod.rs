//! The Minesweeper bots.
//!
//! `solver` turns the board into a puzzle of clues, and opens what a single clue shows to be safe.
//! Failing that it counts every arrangement of the mines, which finds all else that is safe. Only
//! then does it guess. Every search is bounded by steps, not by time, so it plays alike everywhere.

mod endgame;
mod guess;
mod odds;
mod puzzle;
mod sweep;
#[cfg(test)]
mod tests;

use rand::{SeedableRng, seq::IteratorRandom};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::{
    minesweeper::{Action, Cell, FirstClick, Layout, Setup, View},
    wire::Start,
};

use crate::{Bot, Context, Player, Typed};
use odds::Odds;
use puzzle::Puzzle;

/// Keeps an action to a few kilobytes, well within what a server accepts.
const CELLS_PER_MOVE: usize = 400;

/// Cells to open.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// All that were found to be safe, or else one guess.
    pub cells: Vec<Cell>,
    /// The chance of a mine: 0 unless this is a guess.
    pub risk: f64,
}

/// What `solver` would open on `board`, a player's view of a grid. Flags count for nothing.
/// `None` if nothing is left to open, or the board cannot be of that `layout`.
pub fn advise(layout: Layout, board: &[String]) -> Option<Advice> {
    let (mut puzzle, mut safe) = Puzzle::read(layout, board)?;
    let advice = |spots: &[puzzle::Spot], risk| {
        Some(Advice { cells: spots.iter().map(|&spot| puzzle::cell(layout, spot)).collect(), risk })
    };
    if !safe.is_empty() {
        return advice(&safe, 0.0);
    }
    if board.iter().all(|row| row.bytes().all(|shown| shown == b'#')) {
        return Some(first_move(layout));
    }
    let odds = Odds::within_reach(&mut puzzle)?;
    let mut risks = odds.by_spot(&puzzle);
    safe.extend(risks.iter().filter(|spot| spot.risk == 0.0).map(|spot| spot.spot));
    if !safe.is_empty() {
        return advice(&safe, 0.0);
    }
    risks.extract_if(.., |spot| spot.risk == 1.0).for_each(|mine| puzzle.settle(mine.spot, true));
    let spot = guess::choose(&puzzle, &odds, &risks)?;
    advice(&[spot], risks.iter().find(|known| known.spot == spot)?.risk)
}

/// A corner is the likeliest cell to be empty. Where the first cell is sure to be empty, one a
/// little way in opens more.
fn first_move(layout: Layout) -> Advice {
    let inset = |side: usize| match layout.first_click() {
        FirstClick::Opening if layout.cols() > 16 => 3.min(side / 2),
        FirstClick::Opening => 2.min(side / 2),
        _ => 0,
    };
    let density = layout.mines() as f64 / (layout.rows() * layout.cols()) as f64;
    let risk = if layout.first_click() == FirstClick::Any { density } else { 0.0 };
    Advice { cells: vec![(inset(layout.rows()), inset(layout.cols()))], risk }
}

fn cells_showing(view: &View, shown: char) -> impl Iterator<Item = Cell> {
    let rows = view.board.iter().enumerate();
    rows.flat_map(move |(row, text)| text.match_indices(shown).map(move |(col, _)| (row, col)))
}

pub(super) fn solver(_seed: u64) -> Box<dyn Bot> {
    Box::new(Typed::new(Solver(None)))
}

struct Solver(Option<Layout>);

impl Player for Solver {
    const GAME: &'static str = "minesweeper";

    type Setup = Setup;
    type View = View;
    type Action = Action;

    fn start(&mut self, setup: Setup, _start: &Start) {
        self.0 = setup.layout().ok();
    }

    fn act(&mut self, view: &View, context: &mut Context) -> Option<Action> {
        // It sets no flags, but may have taken over the seat from a player who did.
        let flags: Vec<Cell> = cells_showing(view, 'F').take(CELLS_PER_MOVE).collect();
        if !flags.is_empty() {
            return Some(Action::Unflag { cells: flags });
        }
        let Advice { mut cells, risk } = advise(self.0?, &view.board)?;
        if risk > 0.0 {
            context.say(format!("guessing, with a {:.1} % chance of a mine", risk * 100.0));
            context.mark(cells[0].1 as i32, cells[0].0 as i32);
        }
        cells.truncate(CELLS_PER_MOVE);
        Some(Action::Open { cells })
    }
}

pub(super) fn random(seed: u64) -> Box<dyn Bot> {
    Box::new(Typed::new(Random(ChaCha8Rng::seed_from_u64(seed))))
}

struct Random(ChaCha8Rng);

impl Player for Random {
    const GAME: &'static str = "minesweeper";

    type Setup = serde::de::IgnoredAny;
    type View = View;
    type Action = Action;

    fn act(&mut self, view: &View, _context: &mut Context) -> Option<Action> {
        Some(Action::Open { cells: vec![cells_showing(view, '#').choose(&mut self.0)?] })
    }
}
