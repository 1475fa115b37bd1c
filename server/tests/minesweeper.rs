//! Neither the player nor the public learns of a closed cell, or of a live room's seed.

use serde_json::{Value, json};

use crate::{
    harness::{Client, Server},
    replays::{download, lines},
};

/// An expert board in play, and all that its player and a public watcher have been told.
struct Table {
    server: Server,
    player: Client,
    watcher: Client,
    id: String,
    heard: Vec<Value>,
}

impl Table {
    fn new(seed: &str) -> Self {
        let server = Server::start(&[
            "--seed",
            seed,
            "--watch",
            "public",
            "--pace",
            "lockstep",
            "--lockstep-deadline",
            "0s",
        ]);
        let mut player = server.connect().hello(json!({ "name": "ada", "delta": true }));
        let options = json!({ "rows": 16, "cols": 30, "mines": 99, "first_click": "opening" });
        player.join(json!({ "game": "minesweeper", "options": options }));
        let (start, tick) = (player.until("start"), player.expect("tick"));
        let room = start["room"].as_str().unwrap();
        let mut watcher = Client::connect(server.address, &format!("/api/browser?room={room}"));
        let id = start["match"].as_str().unwrap().into();
        let heard = vec![start, tick, watcher.until("start"), watcher.until("tick")];
        Self { server, player, watcher, id, heard }
    }

    /// Returns the view that follows.
    fn act(&mut self, verb: &str, cells: Value) -> Value {
        self.player.send(json!({ "type": "act", "action": { "do": verb, "cells": cells } }));
        let tick = self.player.expect("tick");
        let seen = self.watcher.until("tick");
        assert_eq!(tick["view"], seen["view"]);
        self.heard.extend([tick.clone(), seen]);
        tick["view"].clone()
    }

    fn read(&self, paths: &[&str]) -> Vec<String> {
        paths.iter().map(|path| self.server.get(&path.replace("ID", &self.id)).text()).collect()
    }
}

const API: [&str; 5] = [
    "/api/rooms",
    "/api/schema",
    "/api/matches/ID",
    "/api/matches/ID/replay",
    "/api/leaderboard?game=minesweeper",
];
const PAGES: [&str; 5] = ["/", "/database", "/watch", "/metrics", "/RogueCloudServerHealth"];

#[test]
fn until_a_cell_is_opened_two_seeds_look_exactly_alike() {
    let [one, other] = ["1", "2"].map(|seed| {
        let mut table = Table::new(seed);
        let every_cell: Vec<_> = (0..480).map(|index| [index / 30, index % 30]).collect();
        for verb in ["flag", "open", "unflag"] {
            table.act(verb, json!(every_cell));
        }
        (table.read(&API), table.heard)
    });
    assert_eq!(one, other);
}

#[test]
fn mines_and_seed_stay_secret_until_the_match_is_over() {
    let mut table = Table::new("1");
    let view = table.act("open", json!([[8, 15]]));
    assert!(view.as_object().unwrap().keys().eq(["board", "opened", "state"]), "{view}");
    let board: Vec<String> = serde_json::from_value(view["board"].clone()).unwrap();
    assert_eq!(board.concat().matches(|shown| shown != '#').count(), view["opened"]);

    let admins = table.server.watch("").until("tick")["view"]["mines"].clone();
    let mines: Vec<(usize, usize)> = serde_json::from_value(admins).unwrap();
    assert_eq!(mines.len(), 99);
    assert!(mines.iter().all(|&(row, col)| board[row].as_bytes()[col] == b'#'));
    assert_eq!(table.server.get(&format!("/api/matches/{}/replay", table.id)).status, 404);
    let told = [table.read(&API), table.read(&PAGES), vec![json!(table.heard).to_string()]];
    let told = told.concat().concat() + &table.player.welcome.to_string();

    let last = table.act("open", json!([mines[0]]));
    assert_eq!(last["board"].to_string().matches('*').count(), 99);
    let replay = download(&table.server, &table.player.expect("end"));
    let seed: u64 = lines(&replay)[0]["seed"].as_str().unwrap().parse().unwrap();
    for spelling in [seed.to_string(), seed.cast_signed().to_string(), format!("{seed:x}")] {
        assert!(!told.contains(&spelling));
    }
}
