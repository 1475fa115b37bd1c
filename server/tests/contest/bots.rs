//! Bots that know nothing of stages, and that connect again whenever they lose the server.

use std::{
    io::{Cursor, Read},
    net::{SocketAddr, TcpStream},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread::{self, sleep},
    time::Duration,
};

use flate2::read::ZlibDecoder;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};
use zip::ZipArchive;

use super::Row;
use crate::{
    harness::{Server, eventually, tenhertz},
    legacy::client::{connect, list, pos, zlib},
};

/// It stops when it is dropped.
pub enum Bot {
    Process(Child),
    Thread { _alive: Arc<()> },
}

impl Drop for Bot {
    fn drop(&mut self) {
        if let Self::Process(child) = self {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// A rogue bot at `address` for each team of three in `logins`, of every kind that there is.
/// Returns once `server` lists them all. The folder holds the starters of the last release.
pub fn class(server: &Server, address: SocketAddr, logins: &[Row]) -> (Vec<Bot>, TempDir) {
    let folder = TempDir::new().unwrap();
    let starters = Cursor::new(include_bytes!("../samples/release-61a0d22/starters.zip"));
    ZipArchive::new(starters).unwrap().extract(&folder).unwrap();
    let starter = |program, script| {
        let mut command = Command::new(program);
        command.arg(folder.path().join(script));
        command
    };
    let start = |(team, row): (usize, &Row)| {
        let login = Login::new(address, &row["account"], &row["password"]);
        match team {
            0 => login.without_sdk(),
            1 => login.legacy(),
            _ if team % 3 == 0 => login.run(&mut starter("python3", "python/bot.py")),
            _ if team % 3 == 1 => login.run(&mut starter("node", "javascript/bot.js")),
            _ => login.bundled("rogue", "simple"),
        }
    };
    let bots: Vec<_> = logins.iter().step_by(3).enumerate().map(start).collect();
    eventually("every team's bot", || {
        let rooms = server.get("/api/rooms").json();
        let players = rooms["rooms"].as_array()?.iter().flat_map(|it| it["players"].as_array());
        let teams = players.flatten().filter(|name| name.as_str().unwrap().starts_with("team"));
        (teams.count() == bots.len()).then_some(())
    });
    (bots, folder)
}

/// Where a bot connects, and as whom.
#[derive(Clone)]
pub struct Login {
    pub address: SocketAddr,
    pub name: String,
    pub password: String,
}

impl Login {
    pub fn new(address: SocketAddr, name: &str, password: &str) -> Self {
        Self { address, name: name.into(), password: password.into() }
    }

    /// Runs a bot that takes its settings from the environment.
    pub fn run(&self, command: &mut Command) -> Bot {
        command.env("TENHERTZ_URL", format!("http://{}", self.address));
        command.env("TENHERTZ_NAME", &self.name).env("TENHERTZ_PASSWORD", &self.password);
        Bot::Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// A bundled bot, on the Rust SDK.
    pub fn bundled(&self, game: &str, bot: &str) -> Bot {
        self.run(tenhertz().args(["bot", bot, "--game", game]))
    }

    /// A rogue bot with no SDK, which joins once for each connection.
    pub fn without_sdk(&self) -> Bot {
        let hello =
            json!({ "type": "hello", "protocol": 1, "name": self.name, "password": self.password });
        self.keep_connected(move |socket| {
            socket.send(hello.to_string().into()).ok()?;
            socket.send(r#"{"type":"join","game":"rogue"}"#.into()).ok()?;
            loop {
                if socket.read().ok()?.to_text().ok()?.starts_with(r#"{"type":"tick""#) {
                    socket
                        .send(r#"{"type":"act","action":{"do":"step","dir":"east"}}"#.into())
                        .ok()?;
                }
            }
        })
    }

    /// A client of protocol 19.4, which waits as long as Rogue Cloud's does before each new socket.
    pub fn legacy(&self) -> Bot {
        let greeting = connect(&self.name, json!({ "password": self.password }));
        self.keep_connected(move |socket| {
            socket.send(Message::binary(zlib(greeting.to_string()))).ok()?;
            let mut wait = None;
            for id in 0.. {
                let Some(message) = read_legacy(socket) else { break };
                if message["type"] == "JsonFrameUpdate" {
                    let action = legacy_step(&message, id);
                    let act =
                        json!({ "type": "JsonActionMessage", "messageId": id, "action": action });
                    socket.send(Message::binary(zlib(act.to_string()))).ok()?;
                } else if message["connectResult"] == "FAIL_ROUND_NOT_STARTED" {
                    wait = Some(10);
                } else if let Some(seconds) = message["nextRoundInSeconds"].as_u64() {
                    wait = Some(seconds + 2);
                }
            }
            wait.map(Duration::from_secs)
        })
    }

    /// `serve` returns how long to wait before the next connection, if longer than a moment.
    fn keep_connected(
        &self,
        serve: impl Fn(&mut WebSocket<TcpStream>) -> Option<Duration> + Send + 'static,
    ) -> Bot {
        let (address, alive) = (self.address, Arc::new(()));
        let owner = Arc::downgrade(&alive);
        thread::spawn(move || {
            while owner.strong_count() > 0 {
                let url = format!("ws://{address}/api/client");
                let socket = TcpStream::connect(address)
                    .ok()
                    .and_then(|it| tungstenite::client(url, it).ok());
                let wait = socket.and_then(|(mut socket, _)| serve(&mut socket));
                sleep(wait.unwrap_or(Duration::from_millis(100)));
            }
        });
        Bot::Thread { _alive: alive }
    }
}

/// A step from where `frame` shows the player, in a direction that changes with `turn`.
fn legacy_step(frame: &Value, turn: usize) -> Value {
    let mut creatures = list(&frame["worldState"]["visibleCreatures"]).iter();
    let me = creatures.find(|it| it["creatureId"] == frame["selfState"]["playerId"]).unwrap();
    let (at, (east, south)) =
        (pos(&me["position"]), [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)][turn % 5]);
    json!({ "type": "JsonStepAction", "destination": { "x": at.x + east, "y": at.y + south } })
}

fn read_legacy(socket: &mut WebSocket<TcpStream>) -> Option<Value> {
    loop {
        if let Message::Binary(payload) = socket.read().ok()? {
            let mut json = String::new();
            ZlibDecoder::new(&payload[..]).read_to_string(&mut json).unwrap();
            return Some(serde_json::from_str(&json).unwrap());
        }
    }
}
