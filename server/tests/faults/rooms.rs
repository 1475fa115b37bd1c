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
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct NoOptions {}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
enum Fault {
    Panic,
    Hang,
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
        Ok(Self { seed: opening.seed })
    }

    fn world(&self) {}

    fn from_world((): ()) -> Result<Self, BadOptions> {
        Ok(Self { seed: 0 })
    }

    fn schemas(_: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        Vec::new()
    }
}

impl Game for Faulty {
    type Action = Fault;
    type Frame = Self;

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
            _ => {}
        }
    }

    fn turn(&self) -> Option<Turn> {
        None
    }

    fn is_over(&self) -> bool {
        false
    }

    fn placings(&self) -> Vec<Placing> {
        Vec::new()
    }

    fn frame(&mut self) -> Self {
        Self { seed: self.seed }
    }
}

impl Frame for Faulty {
    fn write_view(&self, _: Audience, out: &mut Vec<u8>) {
        out.extend(b"{}");
    }
}

/// Serves until the test process ends, logging to `log`.
fn serve(log: &Path) -> SocketAddr {
    let flags = "--listen 127.0.0.1:0 --database :memory: --house-bots 0 --max-load 100";
    let config = Config::from_flags(flags.split(' ')).unwrap();
    let bundled = config.games().unwrap();
    let games = Games::new(bundled.iter().cloned().chain([Arc::new(Faulty { seed: 0 }) as _]));
    let log = tracing_subscriber::fmt().with_ansi(false).with_writer(File::create(log).unwrap());
    let (started, address) = mpsc::channel();
    thread::spawn(move || {
        let _log = tracing::subscriber::set_default(log.finish());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let server = Server::start(config, games).await.unwrap();
            started.send(server.address()).unwrap();
            std::future::pending::<()>().await;
        });
    });
    address.recv().unwrap()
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
    drop(hang);
    eventually("200", || (health().status == 200).then_some(()));
    good.was_unharmed();
}
