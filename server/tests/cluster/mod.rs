//! Several pods as one server. `.ci/suites/cluster` runs these, with PostgreSQL and nginx.

mod failover;
mod faults;
mod meeting;
mod site;
mod stages;
mod watching;

use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually};

/// Long enough that neither a busy machine nor an outage forfeits anyone.
fn tictactoe() -> Value {
    json!({ "game": "tictactoe", "options": { "turn_ticks": 6000 } })
}

fn rogue() -> Value {
    json!({ "game": "rogue" })
}

fn in_room(mut join: Value, room: &str) -> Value {
    join["room"] = room.into();
    join
}

/// Joins, and returns `start`.
fn enter(player: &mut Client, join: Value) -> Value {
    player.join(join);
    player.until("start")
}

/// Starts a match in a named room on `host`'s pod. Returns `start` as `host` got it.
fn meet(host: &mut Client, visitor: &mut Client, room: &str) -> Value {
    host.join(in_room(tictactoe(), room));
    host.until("waiting");
    enter(visitor, in_room(tictactoe(), room));
    host.until("start")
}

/// Signs in again as `player`, on `pod`.
fn resume(player: &Client, pod: &Server) -> Client {
    pod.connect().hello(json!({ "token": player.welcome["token"] }))
}

/// Plays out a match of tic-tac-toe in which neither has read its first tick, and returns `end`.
fn finish(players: [&mut Client; 2]) -> Value {
    let play = |player: &mut Client| loop {
        let message = player.until_that(|m| m["your_turn"] == true || m["type"] == "end");
        let Some(rows) = message["view"]["board"].as_array() else { return message };
        let cell = rows.iter().flat_map(|row| row.as_str().unwrap().chars()).position(|c| c == '.');
        let cell = cell.unwrap();
        player.act(&message, json!({ "do": "mark", "row": cell / 3, "col": cell % 3 }));
    };
    let [one, other] = std::thread::scope(|scope| {
        players.map(|player| scope.spawn(move || play(player))).map(|end| end.join().unwrap())
    });
    assert_eq!(one, other);
    assert!(one["standings"].as_array().unwrap().iter().all(|s| s["forfeit"] != true), "{one}");
    one
}

/// Acts in rogue, and waits for the result.
fn take_a_turn(player: &mut Client) {
    player.send(json!({ "type": "act", "action": { "do": "wait" } }));
    player.until_that(|message| {
        assert_ne!(message["type"], "start", "it has lost its place");
        message["results"][0].is_object()
    });
}

fn await_metric(pod: &Server, series: &str, value: f64) {
    eventually(&format!("{series} to be {value}"), || (pod.metric(series) == value).then_some(()));
}
