//! The bundled bots: the house bots, the opponents in `join`, and examples to read.

mod fresh;
pub mod minesweeper;
mod rogue;
pub mod tictactoe;

use crate::Bot;
use crate::rogue::Pilot;
use fresh::Fresh;

/// Every bundled bot, each game's from weakest to strongest.
const CATALOG: &[Entry] = &[
    Entry {
        game: "rogue",
        name: "random",
        summary: "takes any legal action",
        house: true,
        make: |seed| Box::new(Pilot::new(rogue::Random::new(seed)).quick()),
    },
    Entry {
        game: "rogue",
        name: "simple",
        summary: "strolls, loots, and attacks the nearest monster that looks weak",
        house: true,
        make: |seed| Box::new(Pilot::answering(rogue::Simple::new(seed)).quick()),
    },
    Entry {
        game: "rogue",
        name: "advanced",
        summary: "prices every fight and item, and goes for the most points per tick",
        house: true,
        make: |_| Box::new(Pilot::new(rogue::Advanced::default()).quick()),
    },
    Entry {
        game: "tictactoe",
        name: "random",
        summary: "marks any free cell",
        house: true,
        make: |seed| tictactoe::Strategy::Random.bot(seed),
    },
    Entry {
        game: "tictactoe",
        name: "heuristic",
        summary: "wins or blocks when it can, and opens in a corner or the centre",
        house: true,
        make: |seed| tictactoe::Strategy::Heuristic.bot(seed),
    },
    Entry {
        game: "tictactoe",
        name: "perfect",
        summary: "never loses on 3x3, and searches ahead on larger boards",
        house: true,
        make: |seed| tictactoe::Strategy::Perfect.bot(seed),
    },
    Entry {
        game: "minesweeper",
        name: "random",
        summary: "opens any closed cell",
        house: true,
        make: minesweeper::random,
    },
    Entry {
        game: "minesweeper",
        name: "solver",
        summary: "opens what is provably safe, and guesses by exact probability",
        house: true,
        make: minesweeper::solver,
    },
];

/// A bundled bot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The game that it plays.
    pub game: &'static str,
    /// Its name, which is unique within that game.
    pub name: &'static str,
    /// How it plays, in one line.
    pub summary: &'static str,
    /// Whether a server may seat it without being asked for it. Such a bot is cheap to run, plays
    /// every variant of its game, and in rogue attacks no player.
    pub house: bool,
    /// Makes it for one match, from a seed.
    make: fn(u64) -> Box<dyn Bot>,
}

/// Every bundled bot, each game's from weakest to strongest.
pub fn catalog() -> &'static [Entry] {
    CATALOG
}

/// The bundled bot of `game` called `name`.
///
/// It is made anew for each match, so its play depends only on `seed`, on how many matches it has
/// played, and on what it sees.
pub fn make(game: &str, name: &str, seed: u64) -> Option<Box<dyn Bot>> {
    let entry = CATALOG.iter().find(|entry| entry.game == game && entry.name == name)?;
    Some(Box::new(Fresh::new(entry.make, seed)))
}
