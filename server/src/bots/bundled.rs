//! A bundled bot inside this process.

use tenhertz_sdk::{Client, bots};

use crate::games::Games;

/// The SDK's client for the bundled bot `name` of `game`, if there is such a bot.
pub(super) fn client(games: &Games, game: &str, name: &str, seed: u64) -> Option<Client> {
    let games = games.clone();
    let maps = move |path: &str| {
        path.rsplit('/').next().and_then(|id| games.map(id)).ok_or_else(|| "no such map".into())
    };
    Some(Client::new(bots::make(game, name, seed)?, maps))
}
