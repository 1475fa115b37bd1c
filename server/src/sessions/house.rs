//! House bots. Each is an SDK bot on the far end of a pipe, with a session like any player's.

use std::{sync::Arc, time::Duration};

use sha2::{Digest, Sha256};
use tenhertz_sdk::{Bot, Client, bots};
use tenhertz_shared::{game::Seating, wire::Join};
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::protocol::{Role, WebSocketConfig},
};
use tracing::warn;

use super::native;
use crate::{
    app::App,
    base::{Identity, random_bytes},
    engine::JoinRequest,
    hub::{BotCall, Link},
    net::Socket,
    protocol::parse,
};

const PIPE_BYTES: usize = 64 << 10;

/// How long a resident bot stays out after it was refused, kicked or lost its room.
const REST: Duration = Duration::from_secs(1);

/// Keeps `--house-bots` bots playing in each game that has worlds, and answers rooms' calls.
pub(crate) async fn keep(app: Arc<App>, mut calls: mpsc::UnboundedReceiver<BotCall>) {
    for game in app.games.names() {
        let Ok(request) = parse::join(Join::new(&game), &app.games) else { continue };
        if matches!(request.plan.seating, Seating::Open { .. }) {
            let bots = rungs(&game).into_iter().rev().cycle().take(app.config.house_bots);
            for (bot, name) in numbered(bots) {
                tokio::spawn(reside(app.clone(), request.clone(), bot, name));
            }
        }
    }
    // Waiting players meet each of a game's bots in turn.
    let mut turn = 0;
    while let Some((request, count)) = calls.recv().await {
        let game = request.rules.info().name;
        let bots: Vec<_> = if request.opponents.is_empty() {
            turn += 1;
            let rungs = rungs(game);
            rungs.iter().cycle().skip(turn % rungs.len().max(1)).take(count).cloned().collect()
        } else {
            request.opponents.clone()
        };
        for (bot, name) in numbered(bots) {
            let link = app.hub.hire(Identity::of_house(&bot, &name));
            link.join((*request).clone()).await;
            let app = app.clone();
            tokio::spawn(async move { play_bundled(&app, link, game, &bot).await });
        }
    }
}

/// The bundled bots of a game, weakest first.
fn rungs(game: &str) -> Vec<String> {
    bots::catalog().iter().filter(|bot| bot.game == game).map(|bot| bot.name.into()).collect()
}

/// Gives each bot a name of its own: `simple`, then `simple-2`.
fn numbered(bots: impl IntoIterator<Item = String>) -> Vec<(String, String)> {
    let mut named: Vec<(String, String)> = Vec::new();
    for bot in bots {
        let name = match named.iter().filter(|(earlier, _)| *earlier == bot).count() {
            0 => bot.clone(),
            earlier => format!("{bot}-{}", earlier + 1),
        };
        named.push((bot, name));
    }
    named
}

async fn reside(app: Arc<App>, request: JoinRequest, bot: String, name: String) {
    let game = request.rules.info().name;
    while !app.hub.is_draining() {
        if let Ok(link) = app.hub.connect(Identity::of_house(&bot, &name)).await {
            link.join(request.clone()).await;
            play_bundled(&app, link, game, &bot).await;
        }
        tokio::time::sleep(REST).await;
    }
}

async fn play_bundled(app: &App, link: Link, game: &str, bot: &str) {
    let seed = match app.config.seed {
        Some(seed) => {
            let name = &link.player().who.name;
            Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name).finalize().into()
        }
        None => random_bytes::<32>(),
    };
    let seed = u64::from_le_bytes(*seed.first_chunk().expect("a digest is longer than a seed"));
    match bots::make(game, bot, seed) {
        Some(bot) => play(app, link, bot).await,
        None => warn!(game, bot, "no such bundled bot"),
    }
}

/// Plays `bot` as the player that `link` holds, until the hub or the bot ends the connection.
async fn play(app: &App, link: Link, bot: Box<dyn Bot>) {
    let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
    let games = app.games.clone();
    let client = Client::new(bot, move |path| {
        let map = path.rsplit('/').next().and_then(|id| games.map(id));
        Ok(map.expect("a game serves the map that its setup names").json.as_str().into())
    });
    let config = WebSocketConfig::default().read_buffer_size(4096);
    let pipe = WebSocketStream::from_raw_socket(theirs, Role::Client, Some(config)).await;
    let thinking = tokio::spawn(tenhertz_sdk::play_seated(pipe, client));

    let mut socket = Socket::new(Box::new(ours), Vec::new(), &app.config.limits, None).await;
    native::play(app, &mut socket, link, true).await;
    thinking.abort();
}
