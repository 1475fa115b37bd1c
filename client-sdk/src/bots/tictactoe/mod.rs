//! The tic-tac-toe bots. Nothing in that game is hidden, so they can be asked about any [`Board`].

mod exact;
mod search;
#[cfg(test)]
mod tests;

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::{
    tictactoe::{Action, Board, Cell, Setup, View},
    wire::Start,
};

use crate::{Bot, Context, Player, Typed};

/// A way to choose moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Any free cell.
    Random,
    /// Wins or blocks when it can, and opens in a corner or the centre.
    Heuristic,
    /// Never loses a 3×3 game for two. On other boards it searches a bounded number of positions.
    Perfect,
}

impl Strategy {
    /// Every strategy, by the name of its bot.
    pub const ALL: &[(&str, Self)] =
        &[("random", Self::Random), ("heuristic", Self::Heuristic), ("perfect", Self::Perfect)];

    /// A move for the seat whose turn it is, or `None` if the game is over.
    pub fn choose(self, board: &Board, chance: &mut impl Rng) -> Option<Cell> {
        board.to_move()?;
        let equals = match self {
            Self::Random => board.free_cells().collect(),
            Self::Heuristic => rules_of_thumb(board),
            Self::Perfect => match exact::best_moves(board) {
                Some(moves) => moves,
                None => return search::best_move(board, chance),
            },
        };
        equals.choose(chance).copied()
    }

    pub(super) fn bot(self, seed: u64) -> Box<dyn Bot> {
        let chance = ChaCha8Rng::seed_from_u64(seed);
        Box::new(Typed::new(Seated { strategy: self, chance, setup: Setup::default() }))
    }
}

/// The cells picked by the first rule that picks any.
fn rules_of_thumb(board: &Board) -> Vec<Cell> {
    let free: Vec<Cell> = board.free_cells().collect();
    // In order of play, the mover's own win comes first and then the most urgent block.
    let mut seats: Vec<_> = board.seats().filter(|&seat| board.is_playing(seat)).collect();
    seats.sort_by_key(|&seat| Some(seat) < board.to_move());
    for seat in seats {
        let wins: Vec<Cell> =
            free.iter().copied().filter(|&at| board.would_win(seat, at)).collect();
        if !wins.is_empty() {
            return wins;
        }
    }
    let (edge, middle) = (board.size() - 1, board.size() / 2);
    match board.size() * board.size() - free.len() {
        0 => vec![(0, 0), (0, edge), (edge, 0), (edge, edge)],
        1 if free.contains(&(middle, middle)) => vec![(middle, middle)],
        _ => free,
    }
}

/// Each legal move, and the board that it leads to.
fn successors(board: Board) -> impl Iterator<Item = (Cell, Board)> {
    board.free_cells().filter_map(move |cell| {
        let mut next = board;
        next.play(cell).is_ok().then_some((cell, next))
    })
}

/// A strategy with a seat in a room.
struct Seated {
    strategy: Strategy,
    chance: ChaCha8Rng,
    setup: Setup,
}

impl Player for Seated {
    const GAME: &'static str = "tictactoe";

    type Setup = Setup;
    type View = View;
    type Action = Action;

    fn start(&mut self, setup: Setup, _start: &Start) {
        self.setup = setup;
    }

    fn act(&mut self, view: &View, _context: &mut Context) -> Option<Action> {
        let (row, col) = self.strategy.choose(&view.to_board(&self.setup)?, &mut self.chance)?;
        Some(Action::Mark { row, col })
    }
}
