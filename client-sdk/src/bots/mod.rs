//! The bundled bots: the house bots, the opponents in `join`, and examples to read.

mod fresh;
pub mod minesweeper;
mod rogue;
pub mod tictactoe;

use crate::Bot;
use crate::rogue::Pilot;
use fresh::Fresh;
use rogue::Style;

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
        game: "rogue",
        name: "guard",
        summary: "for shrines: stays healthy near a shrine, banks often, and fights whoever comes",
        house: false,
        make: |_| expert(Style::GUARD),
    },
    Entry {
        game: "rogue",
        name: "raider",
        summary: "for shrines: hunts players who carry a load",
        house: false,
        make: |_| expert(Style::RAIDER),
    },
    Entry {
        game: "rogue",
        name: "farmer",
        summary: "for shrines: kills monsters, carries large loads, and starts no fight",
        house: false,
        make: |_| expert(Style::FARMER),
    },
    Entry {
        game: "rogue",
        name: "expert",
        summary: "plans several stops ahead and allows for other players; in shrines it raids too",
        house: false,
        make: |_| expert(Style::EXPERT),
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

fn expert(style: Style) -> Box<dyn Bot> {
    Box::new(Pilot::new(rogue::Expert::new(style)))
}

/// Rogue's `expert` with or without two of its skills, for the benchmark of what each is worth.
#[doc(hidden)]
pub fn rogue_expert(plans: bool, watches_players: bool) -> Box<dyn Bot> {
    let stops = if plans { Style::EXPERT.stops } else { 1 };
    expert(Style { stops, watches_players, ..Style::EXPERT })
}
