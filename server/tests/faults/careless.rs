//! One careless client for each thing that all share. A good bot plays beside it, and a newcomer
//! arrives after it, and neither notices anything.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::{Value, json};

use super::GoodBot;
use crate::{
    harness::{Client, Server, eventually, request},
    storage::duel,
};

fn against(count: usize) -> Value {
    json!({ "game": "rogue", "opponents": vec!["random"; count] })
}

/// Joins as a new guest, and drops the connection once it has a seat.
fn crash(server: &Server, join: Value) {
    let mut guest = server.guest("crasher");
    guest.join(join);
    guest.until("start");
    drop(guest);
    await_connections(server, 1);
}

fn await_connections(server: &Server, count: u32) {
    let has_count = || server.metric("tenhertz_connections") == f64::from(count);
    eventually("sockets to close", || has_count().then_some(()));
}

fn newcomer_plays(server: &Server, join: Value) -> Value {
    let mut newcomer = server.guest("newcomer");
    newcomer.join(join);
    let start = newcomer.until("start");
    let tick = newcomer.until("tick");
    newcomer.act(&tick, json!({ "do": "wait" }));
    newcomer.until_that(|message| message["results"][0]["ok"].is_boolean());
    start
}

/// Two new accounts play a rated match. Returns its id, once it is stored.
fn newcomers_are_rated(server: &Server) -> String {
    let end = duel(&mut server.account("ada"), &mut server.account("bo"), json!({}));
    let id = end["match"].as_str().unwrap();
    let result = || Some(server.get(&format!("/api/matches/{id}"))).filter(|r| r.status == 200);
    assert_eq!(eventually("the result", result).json()["rated"], true);
    id.into()
}

#[test]
fn players_taken_by_guests_who_say_hello_and_close() {
    // That leaves places for 1,024 players.
    let server = Server::start(&["--max-connections", "512", "--grace", "1h"]);
    let good = GoodBot::start(server.guest("good"));
    let mut away = server.guest("away");
    away.join(json!({ "game": "minesweeper" }));
    let (start, token) = (away.until("start"), away.welcome["token"].take());
    drop(away);

    (0..1500).for_each(|n| drop(server.guest(&format!("guest{}", n % 2 * n))));
    newcomer_plays(&server, json!({ "game": "rogue" }));
    let mut back = server.connect().hello(json!({ "token": token }));
    assert_eq!(back.until("start")["match"], start["match"]);
    good.was_unharmed();
}

#[test]
fn rooms_and_seats_taken_by_a_guest_that_crashes_in_a_loop() {
    let server = Server::start(&["--max-rooms", "6", "--world-seats", "3", "--grace", "1h"]);
    let good = GoodBot::start(server.guest("good"));
    for n in 0..8 {
        crash(&server, json!({ "game": "rogue" }));
        crash(&server, json!({ "game": "rogue", "room": format!("test {n}") }));
        crash(&server, json!({ "game": "minesweeper" }));
    }
    assert_eq!(newcomer_plays(&server, json!({ "game": "rogue" }))["room"], "r1");
    newcomer_plays(&server, json!({ "game": "rogue", "room": "mine" }));
    newcomers_are_rated(&server);
    good.was_unharmed();
}

#[test]
fn bundled_bots_hired_by_a_guest_that_crashes_in_a_loop() {
    let server = Server::start(&["--grace", "1h"]);
    let good = GoodBot::start(server.guest("good"));
    (0..20).for_each(|_| crash(&server, against(16)));
    // The good bot, the guests, and the bots of the seven worlds that are kept.
    let players = f64::from(1 + 20 + 7 * 16);
    eventually("bots to go", || (server.metric("tenhertz_players") == players).then_some(()));
    newcomer_plays(&server, against(16));
    good.was_unharmed();
}

#[test]
fn bundled_bots_hired_on_connections_that_stay_open() {
    let server = Server::start(&["--max-opponents", "16"]);
    let good = GoodBot::start(server.guest("good"));
    let hire = |_| {
        let mut guest = server.guest("greedy");
        guest.join(against(4));
        (guest.recv()["code"].take(), guest)
    };
    let (codes, _open): (Vec<_>, Vec<Client>) = (0..5).map(hire).unzip();
    assert_eq!(json!(codes), json!([null, null, null, "server_full", "server_full"]));
    newcomer_plays(&server, against(3));
    good.was_unharmed();
}

#[test]
fn replay_space_taken_by_one_accounts_private_rounds() {
    let flags = ["--max-replay-megabytes", "1", "--pace", "lockstep", "--round", "30s"];
    let server = Server::start(&[&flags[..], &["--pause", "0s"]].concat());
    let mut good = server.account("good");
    let replay =
        |id: &str| request("HEAD", &server.url(&format!("/api/matches/{id}/replay")), &[], &[]);
    let earlier = newcomers_are_rated(&server);

    let mut careless = server.account("careless");
    careless.join(against(8));
    let (mut rounds, mut bytes) = (Vec::new(), 0);
    while bytes < 1 << 20 {
        let message = careless.until_that(|m| m["type"] == "tick" || m["type"] == "end");
        if message["type"] == "tick" {
            careless.act(&message, json!({ "do": "wait" }));
        } else {
            rounds.push(message["match"].as_str().unwrap().to_owned());
            let stored = || Some(replay(rounds.last()?)).filter(|reply| reply.status == 200);
            let length = &eventually("its replay", stored).headers["content-length"];
            bytes += length.to_str().unwrap().parse::<usize>().unwrap();
        }
    }
    careless.send(json!({ "type": "leave" }));
    let later = duel(&mut good, &mut server.account("newcomer"), json!({}));
    eventually("replays to be deleted", || (replay(&rounds[0]).status != 200).then_some(()));
    assert_eq!([&earlier, later["match"].as_str().unwrap()].map(|id| replay(id).status), [200; 2]);
}

#[test]
fn the_database_read_and_written_in_tight_loops() {
    let server = Server::start(&[]);
    let good = GoodBot::start(server.account("good"));
    let stop = AtomicBool::new(false);
    let going = || !stop.load(Ordering::Relaxed);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while going() {
                    server.get("/database");
                }
            });
        }
        scope.spawn(|| {
            while going() {
                let mut careless = server.account("careless");
                careless.join(json!({ "game": "minesweeper" }));
                careless.until("start");
                careless.send(json!({ "type": "leave" }));
                careless.until("end");
            }
        });
        let others = scope.spawn(|| {
            let stored = || server.metric("tenhertz_results_stored_total");
            eventually("the loop to be under way", || (stored() >= 5.0).then_some(()));
            newcomers_are_rated(&server);
            assert_eq!(server.get("/ready").status, 200);
        });
        let outcome = others.join();
        stop.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    good.was_unharmed();
}
