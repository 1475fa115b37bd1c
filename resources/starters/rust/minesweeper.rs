//! A Minesweeper bot. Run it with `cargo run`, then make it better.
//!
//! It gets a view whose `board` has a string for each row: `#` is closed, `F` is flagged, and `0` to
//! `8` are open. It answers with cells to open or to flag. A cell is `(row, col)`, counted from 0.

use std::process::ExitCode;

use tenhertz_sdk::{
    Context, Player, Typed,
    shared::minesweeper::{Action, Cell, Setup, View},
};

struct MyBot;

impl Player for MyBot {
    const GAME: &'static str = "minesweeper";
    type Setup = Setup;
    type View = View;
    type Action = Action;

    /// Acts on the first number that proves something, and guesses if none does.
    fn act(&mut self, view: &View, context: &mut Context) -> Option<Action> {
        for (cell, shown) in cells(view) {
            let Some(mines @ 1..) = shown.to_digit(10) else { continue };
            let (closed, flags) = (around(view, cell, '#'), around(view, cell, 'F').len());
            if !closed.is_empty() && mines as usize == flags {
                return Some(Action::Open { cells: closed });
            }
            if !closed.is_empty() && mines as usize == flags + closed.len() {
                return Some(Action::Flag { cells: closed });
            }
        }
        context.say("guessing");
        let (guess, _) = cells(view).find(|&(_, shown)| shown == '#')?;
        Some(Action::Open { cells: vec![guess] })
    }
}

/// Every cell, with what it shows.
fn cells(view: &View) -> impl Iterator<Item = (Cell, char)> {
    let rows = view.board.iter().enumerate();
    rows.flat_map(|(row, line)| line.char_indices().map(move |(col, shown)| ((row, col), shown)))
}

/// The cells next to `(row, col)` that show `wanted`.
fn around(view: &View, (row, col): Cell, wanted: char) -> Vec<Cell> {
    let is_near = |(r, c): Cell| r.abs_diff(row) <= 1 && c.abs_diff(col) <= 1;
    let found = cells(view).filter(|&(cell, shown)| shown == wanted && is_near(cell));
    found.map(|(cell, _)| cell).collect()
}

fn main() -> ExitCode {
    tenhertz_sdk::run(Typed::new(MyBot))
}
