//! Colyseus, running `room.js`, and a client that speaks just enough of its protocol to play.

use std::{process::Command, time::Duration};

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use tenhertz::internals::load::{BotProtocol, MessageKind, Swarm};
use tenhertz_sdk::Socket;
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};

use crate::support::Process;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/server/benches/cost/colyseus");

// The first byte of a message, from `Protocol` in @colyseus/shared-types.
const JOIN_ROOM: u8 = 10;
const ERROR: u8 = 11;
const ROOM_DATA: u8 = 13;
const ROOM_STATE_PATCH: u8 = 15;

/// The message type that `room.js` takes a step from.
const STEP: u8 = 0;

/// Installs Colyseus, and the version of Node.js that it asks for.
pub fn install() -> Result<()> {
    let mut npm = Command::new("npm");
    npm.args(["install", "--no-audit", "--no-fund", "--no-package-lock"]).current_dir(FOLDER);
    let installed = npm.output().context("Colyseus needs npm")?;
    anyhow::ensure!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));
    Ok(())
}

/// Players start in `town`, or `anywhere`.
pub fn start(players_start: &str) -> Result<Process> {
    let (node, room) = (format!("{FOLDER}/node_modules/.bin/node"), format!("{FOLDER}/room.js"));
    Process::start("0", ["env", "NODE_ENV=production", &node, &room, players_start])
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    process_id: String,
    room_id: String,
    session_id: String,
}

/// It walks straight for a while, and then turns.
struct Walker {
    address: String,
    rng: ChaCha8Rng,
    heading: u8,
}

impl BotProtocol for Walker {
    async fn connect(&mut self) -> Result<Socket> {
        let url = format!("http://{}/matchmake/joinOrCreate/world", self.address);
        let reserve = move || {
            let patience = Some(Duration::from_secs(30));
            let config = ureq::Agent::config_builder().proxy(None).timeout_global(patience);
            let request = config.build().new_agent().post(url);
            request.send_json(serde_json::json!({}))?.body_mut().read_json::<Reservation>()
        };
        let Reservation { process_id, room_id, session_id } =
            tokio::task::spawn_blocking(reserve).await??;
        let url = format!("ws://{}/{process_id}/{room_id}?sessionId={session_id}", self.address);
        let config = WebSocketConfig::default().read_buffer_size(4096);
        Ok(tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?.0)
    }

    fn on_message(&mut self, message: &Message, replies: &mut Vec<Message>) -> MessageKind {
        let Message::Binary(bytes) = message else { return MessageKind::Other };
        match bytes.first().copied() {
            Some(JOIN_ROOM) => replies.push(vec![JOIN_ROOM].into()),
            Some(ERROR) => return MessageKind::Refused(String::from_utf8_lossy(bytes).into()),
            Some(ROOM_STATE_PATCH) => {
                if self.rng.random_ratio(1, 30) {
                    self.heading = self.rng.random_range(0..4);
                }
                replies.push(vec![ROOM_DATA, STEP, self.heading].into());
                return MessageKind::Tick { moved: true, fought: false };
            }
            _ => {}
        }
        MessageKind::Other
    }
}

pub async fn swarm(server: &Process, bots: usize) -> Result<Swarm> {
    let walker = |n: usize| Walker {
        address: server.address.clone(),
        rng: ChaCha8Rng::seed_from_u64(n as u64),
        heading: (n % 4) as u8,
    };
    Swarm::gather((0..bots).map(walker).collect()).await
}
