//! A game that panics or hangs. It is registered like any other, in a server inside this process.

use std::{
    fs::{self, File},
    net::SocketAddr,
    path::Path,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenhertz::internals::{Config, Games, Server};
use tenhertz_shared::game::*;

use super::GoodBot;
use crate::harness::{Client, eventually, request};

/// The game hangs for as long as a test holds this.
static HANG: Mutex<()> = Mutex::new(());

struct Faulty {
    seed: u64,
    fault: Option<Fault>,
}

impl Faulty {
    fn new(seed: u64) -> Self {
        Self { seed, fault: None }
    }
}

impl Drop for Faulty {
    fn drop(&mut self) {
        if matches!(self.fault, Some(Fault::KillTheLoop)) {
            panic!("a fault that no room can contain, on purpose");
        }
    }
}

struct FaultyFrame {
    panics: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct NoOptions {}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
enum Fault {
    Panic,
    Hang,
    /// In the admin's view, which a replay holds.
    PanicInEncoder,
    /// Panics, and then panics again as its room is closed.
    KillTheLoop,
}

impl Rules for Faulty {
    const INFO: Info = Info::new("faulty", "Faulty", 1, &["only"], true, &[]);
    type Options = NoOptions;
    type World = ();
    type Game = Self;

    fn plan(&self, options: NoOptions) -> Result<Plan<NoOptions>, BadOptions> {
        Ok(Plan::new(options, "only", false, Seating::Fixed(1)))
    }

    fn start(&self, _: &NoOptions, opening: &Opening) -> Result<Self, BadOptions> {
        Ok(Self::new(opening.seed))
    }

    fn world(&self) {}

    fn from_world((): ()) -> Result<Self, BadOptions> {
        Ok(Self::new(0))
    }

    fn schemas(_: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        Vec::new()
    }
}

impl Game for Faulty {
    type Action = Fault;
    type Frame = FaultyFrame;

    fn setup(&self) -> Value {
        json!({ "seed": self.seed })
    }

    fn step(&mut self, _: Tick, inputs: &[Input<Fault>], outcomes: &mut Vec<Outcome>) {
        match inputs.first() {
            Some(Input::Act(_, Fault::Panic)) => panic!("a fault in the rules, on purpose"),
            Some(Input::Act(seat, Fault::Hang)) => {
                drop(HANG.lock());
                outcomes.push((*seat, Ok(())));
            }
            Some(Input::Act(seat, fault)) => {
                self.fault = Some(fault.clone());
                assert!(!matches!(fault, Fault::KillTheLoop), "a fault in the rules, on purpose");
                outcomes.push((*seat, Ok(())));
            }
            _ => {}
        }
    }

    fn turn(&self) -> Option<Turn> {
        None
    }

    fn is_over(&self) -> bool {
        self.fault.is_some()
    }

    fn placings(&self) -> Vec<Placing> {
        Vec::new()
    }

    fn frame(&mut self) -> FaultyFrame {
        FaultyFrame { panics: matches!(self.fault, Some(Fault::PanicInEncoder)) }
    }
}

impl Frame for FaultyFrame {
    fn write_view(&self, audience: Audience, out: &mut Vec<u8>) {
        assert!(!self.panics || audience != Audience::Admin, "a fault in a frame, on purpose");
        out.extend(b"{}");
    }
}

/// Serves until the test process ends, logging to `log`.
fn serve(log: &Path) -> SocketAddr {
    serve_on(":memory:", log).0
}

/// The same on `database`. The thread ends if the server stops by itself.
fn serve_on(database: &str, log: &Path) -> (SocketAddr, thread::JoinHandle<anyhow::Result<()>>) {
    let flags = "--listen 127.0.0.1:0 --house-bots 0 --max-load 100";
    let config = Config::from_flags(flags.split(' ').chain(["--database", database])).unwrap();
    let bundled = config.games().unwrap();
    let games = Games::new(bundled.iter().cloned().chain([Arc::new(Faulty::new(0)) as _]));
    let log = tracing_subscriber::fmt().with_ansi(false).with_writer(File::create(log).unwrap());
    let (started, address) = mpsc::channel();
    let thread = thread::spawn(move || {
        let _log = tracing::subscriber::set_default(log.finish());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let server = Server::start(config, games).await.unwrap();
            started.send(server.address()).unwrap();
            server.run(std::future::pending::<std::future::Ready<()>>()).await
        })
    });
    (address.recv().unwrap(), thread)
}

fn guest(address: SocketAddr, name: &str) -> Client {
    Client::connect(address, "/api/client").hello(json!({ "name": name }))
}

#[test]
fn a_panic_ends_its_own_room_tells_its_players_and_is_logged_with_the_seed() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let address = serve(log.path());
    let good = GoodBot::start(guest(address, "good"));
    let mut unlucky = guest(address, "unlucky");
    unlucky.join(json!({ "game": "faulty" }));
    let seed = unlucky.expect("start")["setup"]["seed"].clone();
    let tick = unlucky.expect("tick");
    unlucky.act(&tick, json!("Panic"));
    unlucky.refused("room_failed");
    assert!(fs::read_to_string(&log).unwrap().contains(&format!("seed={seed}")));

    unlucky.join(json!({ "game": "faulty" }));
    unlucky.expect("start");
    good.was_unharmed();
}

#[test]
fn a_stalled_loop_fails_the_health_check_until_it_ticks_again() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let address = serve(log.path());
    let health = || request("GET", &format!("http://{address}/RogueCloudServerHealth"), &[], &[]);
    let good = GoodBot::start(guest(address, "good"));
    let mut unlucky = guest(address, "unlucky");
    unlucky.join(json!({ "game": "faulty" }));
    let tick = unlucky.until("tick");

    let hang = HANG.lock().unwrap();
    unlucky.act(&tick, json!("Hang"));
    eventually("503", || (health().status == 503).then_some(()));
    assert_eq!(request("GET", &format!("http://{address}/ready"), &[], &[]).status, 503);
    drop(hang);
    eventually("200", || (health().status == 200).then_some(()));
    good.was_unharmed();
}

#[test]
fn a_panic_in_one_frames_encoder_loses_only_that_replay() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let address = serve(log.path());
    let mut unlucky = guest(address, "unlucky");
    unlucky.join(json!({ "game": "faulty" }));
    let tick = unlucky.until("tick");
    unlucky.act(&tick, json!("PanicInEncoder"));
    unlucky.until("end");

    unlucky.join(json!({ "game": "minesweeper", "options": { "turn_ticks": 1 } }));
    let result =
        format!("http://{address}/api/matches/{}", unlucky.until("end")["match"].as_str().unwrap());
    eventually("the result", || (request("GET", &result, &[], &[]).status == 200).then_some(()));
    assert_eq!(request("GET", &format!("{result}/replay"), &[], &[]).status, 200);
}

#[test]
fn if_the_game_thread_dies_clients_are_told_results_are_stored_and_the_server_fails() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("kept.db").display().to_string();
    let (address, server) = serve_on(&database, &folder.path().join("log"));
    let (mut bystander, mut unlucky) = (guest(address, "bystander"), guest(address, "unlucky"));
    bystander.join(json!({ "game": "minesweeper", "options": { "turn_ticks": 1 } }));
    let end = bystander.until("end");
    bystander.join(json!({ "game": "rogue" }));
    unlucky.join(json!({ "game": "faulty" }));
    let tick = unlucky.until("tick");
    unlucky.act(&tick, json!("KillTheLoop"));

    for client in [&mut bystander, &mut unlucky] {
        client.closed_with("shutting_down");
    }
    assert_eq!(server.join().unwrap().unwrap_err().to_string(), "the game thread died");
    let restarted = crate::harness::Server::start(&["--database", &database]);
    assert_eq!(
        restarted.get(&format!("/api/matches/{}", end["match"].as_str().unwrap())).status,
        200
    );
}
