//! Feeds libFuzzer's inputs to the parser that `PARSER` names. `./run` starts it.
//!
//! Bad input must be an error and never a panic. Whatever a parser accepts is then put to use, since
//! that is where a missing check would show.

#![no_main]

mod files;
mod messages;

use std::sync::LazyLock;

use tenhertz::internals::{Config, Games};

type Target = fn(&[u8]);

const TARGETS: &[(&str, Target)] = &[
    ("native", messages::native),
    ("legacy", messages::legacy),
    ("map", files::map),
    ("world", files::world),
    ("config", files::config),
    ("settings", files::settings),
    ("starter", files::starter),
    ("replay", files::replay),
    ("roster", files::roster),
    ("submission", files::submission),
    ("wasm", files::wasm),
    ("stage", messages::stage),
    ("argument", messages::argument),
    ("database", messages::database),
    ("tictactoe", messages::tictactoe),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("PARSER names a target").1
});

static GAMES: LazyLock<Games> = LazyLock::new(|| Config::from_flags([]).unwrap().games().unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
