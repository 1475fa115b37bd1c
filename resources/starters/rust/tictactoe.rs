//! A tic-tac-toe bot. Run it with `cargo run`, then make it better.
//!
//! On each of its turns it gets a view of the board, and answers with a cell to mark.
//! `cargo doc --open -p tenhertz-shared` lists what a `Board` can tell you.

use std::process::ExitCode;

use tenhertz_sdk::{
    Context, Player, Typed,
    shared::{
        tictactoe::{Action, Setup, View},
        wire::Start,
    },
};

#[derive(Default)]
struct MyBot {
    setup: Setup,
}

impl Player for MyBot {
    const GAME: &'static str = "tictactoe";
    type Setup = Setup;
    type View = View;
    type Action = Action;

    /// A match begins.
    fn start(&mut self, setup: Setup, _start: &Start) {
        self.setup = setup;
    }

    /// Wins if it can, blocks if it must, and otherwise marks the first free cell.
    fn act(&mut self, view: &View, _context: &mut Context) -> Option<Action> {
        let board = view.to_board(&self.setup)?;
        let winning_cell = |seat| board.free_cells().find(|&cell| board.would_win(seat, cell));
        let (row, col) = winning_cell(board.to_move()?)
            .or_else(|| board.seats().find_map(winning_cell))
            .or_else(|| board.free_cells().next())?;
        Some(Action::Mark { row, col })
    }
}

fn main() -> ExitCode {
    tenhertz_sdk::run(Typed::new(MyBot::default()))
}
