//! SIGTERM and Ctrl-C.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually};

/// A rogue player, and a Minesweeper player with its first tick, whose match will not end itself.
fn in_play(server: &Server) -> (Client, Client, Value) {
    let (mut rogue, mut sweeper) = (server.account("ada"), server.account("bob"));
    rogue.join(json!({ "game": "rogue" }));
    rogue.until("tick");
    let options = json!({ "rows": 3, "cols": 3, "mines": 8, "turn_ticks": 6000 });
    sweeper.join(json!({ "game": "minesweeper", "options": options }));
    let tick = sweeper.until("tick");
    (rogue, sweeper, tick)
}

fn assert_stored(server: &Server, end: &Value) {
    let path = format!("/api/matches/{}", end["match"].as_str().unwrap());
    assert_eq!(server.get(&path).status, 200);
}

#[test]
fn sigterm_ends_rounds_lets_matches_finish_and_stores_both() {
    let mut server = Server::start(&["--drain", "10m"]);
    let (mut rogue, sweeper, tick) = in_play(&server);
    let mut idle = server.guest("idle");
    let mut watcher = server.watch("");
    server.signal(Signal::TERM);

    let round = rogue.until("end");
    rogue.closed_with("shutting_down");
    eventually("503", || (server.get("/ready").status == 503).then_some(()));
    assert_eq!(server.get("/RogueCloudServerHealth").status, 200);
    let mut late = server.connect();
    late.send_hello(json!({ "name": "late" }));
    late.closed_with("shutting_down");

    // A player who is in a match may still reconnect to it.
    let mut sweeper = server.connect().hello(json!({ "token": sweeper.welcome["token"] }));
    sweeper.until("tick");
    sweeper.act(&tick, json!({ "do": "open", "cells": [[1, 1]] }));
    let board = sweeper.until("end");
    for client in [&mut sweeper, &mut idle, &mut watcher] {
        client.closed_with("shutting_down");
    }
    assert!(server.wait_for_exit().success());

    server.restart();
    assert_stored(&server, &round);
    assert_stored(&server, &board);
}

#[test]
fn the_drain_has_an_end_and_ctrl_c_skips_it() {
    for (signal, drain) in [(Signal::TERM, "200ms"), (Signal::INT, "10m")] {
        let mut server = Server::start(&["--drain", drain]);
        let (mut rogue, mut sweeper, _) = in_play(&server);
        server.signal(signal);
        let round = rogue.until("end");
        rogue.closed_with("shutting_down");
        sweeper.closed_with("shutting_down");
        assert!(server.wait_for_exit().success());
        server.restart();
        assert_stored(&server, &round);
    }
}
