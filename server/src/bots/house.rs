//! House bots. Each is an SDK bot on the far end of a pipe, with a session like any player's.

use std::{sync::Arc, time::Duration};

use sha2::{Digest, Sha256};
use tenhertz_sdk::bots;
use tenhertz_shared::{game::Seating, wire::Join};
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::protocol::{Role, WebSocketConfig},
};
use tracing::warn;

use super::bundled;
use crate::{
    base::{Identity, random_bytes},
    engine::{JoinRequest, Member},
    hub::{BotCall, PlayerConnection},
    net::Socket,
    protocol::parse,
    sessions::{Services, native},
};

const PIPE_BYTES: usize = 64 << 10;

/// How long a resident bot stays out after it was refused, kicked or lost its room.
const REJOIN_DELAY: Duration = Duration::from_secs(1);

/// The bundled bots that play on a server.
pub(crate) struct House {
    pub services: Arc<Services>,
    /// How many are kept playing in each game that has worlds.
    pub residents: usize,
    /// Makes their play reproducible.
    pub seed: Option<u64>,
}

impl House {
    /// Starts the resident bots, and answers rooms' calls for more.
    pub async fn run(self: Arc<Self>, mut calls: mpsc::UnboundedReceiver<BotCall>) {
        let Services { games, hub, .. } = &*self.services;
        for game in games.names() {
            let Ok(request) = parse::join(Join::new(&game), games) else { continue };
            if matches!(request.plan.seating, Seating::Open { .. }) {
                let bots = weakest_first(&game).into_iter().rev().cycle().take(self.residents);
                for (bot, name) in numbered(bots) {
                    tokio::spawn(self.clone().keep_playing(request.clone(), bot, name));
                }
            }
        }
        // Each call that names no opponent gets the next of the game's bots.
        let mut next = 0;
        while let Some((request, count)) = calls.recv().await {
            let game = request.rules.info().name;
            let bots: Vec<_> = if request.opponents.is_empty() {
                next += 1;
                let all = weakest_first(game);
                all.iter().cycle().skip(next % all.len().max(1)).take(count).cloned().collect()
            } else {
                request.opponents.clone()
            };
            for (bot, name) in numbered(bots) {
                let connection = hub.hire(Identity::of_house(&bot, &name));
                connection.join((*request).clone()).await;
                let seed = self.seed_of(&connection.player().who.name);
                tokio::spawn(self.clone().play(connection, game, bot, seed));
            }
        }
    }

    /// Starts `count` copies of `bot` for the caller to seat. The same `seed` makes them play alike.
    pub fn hire(
        self: &Arc<Self>,
        game: &'static str,
        bot: &str,
        count: usize,
        seed: u64,
    ) -> Vec<Member> {
        let start = |((bot, name), copy): ((String, String), u64)| {
            let connection = self.services.hub.hire(Identity::of_house(&bot, &name));
            let member = connection.player().member();
            tokio::spawn(self.clone().play(connection, game, bot, seed.wrapping_add(copy)));
            member
        };
        numbered(vec![bot.into(); count]).into_iter().zip(0..).map(start).collect()
    }

    async fn keep_playing(self: Arc<Self>, request: JoinRequest, bot: String, name: String) {
        let hub = &self.services.hub;
        while !hub.is_draining() {
            if let Ok(connection) = hub.connect(Identity::of_house(&bot, &name)).await {
                connection.join(request.clone()).await;
                let (game, seed) =
                    (request.rules.info().name, self.seed_of(&connection.player().who.name));
                self.clone().play(connection, game, bot.clone(), seed).await;
            }
            tokio::time::sleep(REJOIN_DELAY).await;
        }
    }

    /// Plays `bot` as the player of `connection`, until the hub or the bot closes it.
    async fn play(
        self: Arc<Self>,
        connection: PlayerConnection,
        game: &str,
        bot: String,
        seed: u64,
    ) {
        let Some(client) = bundled::client(&self.services.games, game, &bot, seed) else {
            return warn!(game, bot, "no such bundled bot");
        };
        let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let pipe = WebSocketStream::from_raw_socket(theirs, Role::Client, Some(config)).await;
        let thinking = tokio::spawn(tenhertz_sdk::play_seated(pipe, client));

        let mut socket = Socket::new(Box::new(ours), Vec::new(), &self.services.limits, None).await;
        native::play(&self.services, &mut socket, connection, true).await;
        thinking.abort();
    }

    /// A random seed or, with `--seed`, one that depends only on that and on `name`.
    pub fn seed_of(&self, name: &str) -> u64 {
        let digest = |seed: u64| Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name);
        let bytes =
            self.seed.map_or_else(random_bytes::<32>, |seed| digest(seed).finalize().into());
        u64::from_le_bytes(*bytes.first_chunk().expect("a digest is longer than a seed"))
    }
}

/// The bundled bots of a game that may take a seat without being asked for.
fn weakest_first(game: &str) -> Vec<String> {
    let house = bots::catalog().iter().filter(|bot| bot.game == game && bot.house);
    house.map(|bot| bot.name.into()).collect()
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
