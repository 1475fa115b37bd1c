//! What is read from files. Where a parser takes several, the input is cut at each form feed.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use tenhertz::internals::parsers;
use tenhertz_sandbox::Engine;
use tenhertz_sdk::{ServerUrl, Session};
use tenhertz_shared::{
    game::{Audience, Entrant, Frame, Game, Input, Opening, Rules, Seat},
    rogue::{Action, Dir, Id, Options, Rogue, World},
};

use crate::GAMES;

const TICKS: u32 = 40;

/// A map, a monster table and an item table.
pub fn map(data: &[u8]) {
    if let Some([map, monsters, items]) = parts(&String::from_utf8_lossy(data)) {
        match World::parse(map, monsters, items) {
            Ok(world) => play(world),
            Err(faults) => assert!(!faults.to_string().is_empty()),
        }
    }
}

/// Rogue Cloud's six files.
pub fn world(data: &[u8]) {
    if let Some(Ok(world)) = parts(&String::from_utf8_lossy(data)).map(parsers::rogue_cloud_world) {
        play(world);
    }
}

/// The console game's `config.json`.
pub fn config(data: &[u8]) {
    parsers::console_config(saved(data));
}

/// The server's `tenhertz.toml`.
pub fn settings(data: &[u8]) {
    parsers::settings(saved(data));
}

/// A starter's `tenhertz.env`, with the address and the options in it.
pub fn starter(data: &[u8]) {
    if let Ok(session) = Session::from_env_file(saved(data)) {
        let _ = session.game_options();
    }
    let _ = String::from_utf8_lossy(data).parse::<ServerUrl>();
}

/// Packed or not.
pub fn replay(data: &[u8]) {
    parsers::replay(data, &GAMES);
}

/// As it was saved, in any encoding.
pub fn roster(data: &[u8]) {
    parsers::roster(data);
}

/// A zip or one file.
pub fn submission(data: &[u8]) {
    parsers::submission(data);
}

/// A submitted `bot.wasm`: a core module or a component.
pub fn wasm(data: &[u8]) {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        // libFuzzer's hook would abort on a panic that the engine catches. Others still abort.
        drop(std::panic::take_hook());
        Engine::new(None).unwrap()
    });
    let _ = ENGINE.compile(data);
}

/// A real file, so that the input also goes through the decoding of every text file that we read.
fn saved(data: &[u8]) -> &'static Path {
    static FILE: LazyLock<PathBuf> =
        LazyLock::new(|| PathBuf::from(std::env::var_os("SCRATCH").unwrap()).join("input"));
    fs::write(&*FILE, data).unwrap();
    &FILE
}

fn parts<const N: usize>(text: &str) -> Option<[&str; N]> {
    text.splitn(N, '\x0c').collect::<Vec<_>>().try_into().ok()
}

/// Plays long enough for protection to end, and tries every kind of action on the first few ids.
fn play(world: World) {
    let opening = Opening::new(1, 0, vec![Entrant::new("ada", None), Entrant::new("bob", None)]);
    let mut round = Rogue::new(world, TICKS.into()).start(&Options::default(), &opening).unwrap();
    for tick in 1..=TICKS {
        let id = Id(tick / 5);
        let action = match tick % 5 {
            0 => Action::PickUp { item: id },
            1 => Action::Equip { item: id },
            2 => Action::Drink { item: id },
            3 => Action::Attack { target: id },
            _ => Action::Step { dir: Dir::ALL[tick as usize % 4] },
        };
        round.step(tick.into(), &[Input::Act(Seat(0), action)], &mut Vec::new());
    }
    round.frame().write_view(Audience::Admin, &mut Vec::new());
}
