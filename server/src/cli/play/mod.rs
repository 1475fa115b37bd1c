//! `tenhertz play`: the small games in a console, on the same rules and bots as rooms.

mod config;
mod console;
mod minesweeper;
#[cfg(test)]
mod tests;
mod tictactoe;

use std::io;

use crate::base::random_bytes;
use console::Console;

/// Whether the file at `path` is a config that can be played. It is for fuzzing.
pub fn is_config(path: &std::path::Path) -> bool {
    config::Config::load(path).is_ok()
}

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    game: Game,
}

#[derive(clap::Subcommand)]
enum Game {
    /// Tic-tac-toe for two or three, against the computer or each other
    Tictactoe(tictactoe::Args),
    /// Minesweeper
    Minesweeper(minesweeper::Args),
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    args.game.play(&mut Console::new(&mut io::stdin().lock(), &mut io::stdout().lock()))
}

impl Game {
    fn play(self, console: &mut Console) -> anyhow::Result<()> {
        match self {
            Self::Tictactoe(args) => tictactoe::play(&args, console),
            Self::Minesweeper(args) => minesweeper::play(&args, console),
        }
    }
}

/// Short enough to type in again.
fn random_seed() -> u64 {
    u32::from_le_bytes(random_bytes()).into()
}
