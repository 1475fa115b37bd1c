//! Matchmaking, and matches between socket clients.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually};

/// Long enough that a busy machine forfeits no one.
fn patient() -> Value {
    json!({ "game": "tictactoe", "options": { "turn_ticks": 6000 } })
}

/// Two players in one match, the one to move first, each with its first tick.
fn paired(server: &Server, join: &Value) -> [(Client, Value); 2] {
    let mut players = ["ada", "bob"].map(|name| server.guest(name));
    players.iter_mut().for_each(|player| player.join(join.clone()));
    let mut players = players.map(|mut player| (player.until("tick"), player)).map(|(t, p)| (p, t));
    players.sort_by_key(|(_, tick)| tick["your_turn"] != true);
    players
}

fn mark(row: u8, col: u8) -> Value {
    json!({ "do": "mark", "row": row, "col": col })
}

#[test]
fn two_clients_finish_a_match_though_one_reconnects() {
    let server = Server::start(&[]);
    let [(mut first, tick), (mut second, _)] = paired(&server, &patient());
    first.act(&tick, mark(0, 0));
    let tick = second.expect("tick");
    second.act(&tick, mark(1, 0));
    first.until_that(|message| message["your_turn"] == true);

    let welcome = first.welcome.clone();
    drop(first);
    let mut first = server.connect().hello(json!({ "token": welcome["token"] }));
    assert_eq!(first.welcome["name"], welcome["name"]);
    first.join(patient());
    let seat = first.expect("start")["seat"].clone();

    for col in 1..3 {
        let tick = first.until_that(|message| message["your_turn"] == true);
        first.act(&tick, mark(0, col));
        if col == 1 {
            let tick = second.until_that(|message| message["your_turn"] == true);
            second.act(&tick, mark(1, 1));
        }
    }
    let end = first.until("end");
    assert_eq!(end["standings"], second.until("end")["standings"]);
    assert_eq!((&end["standings"][0]["seat"], &end["standings"][1]["rank"]), (&seat, &json!(2)));
    eventually("the room to close", || (server.metric("tenhertz_rooms") == 0.0).then_some(()));
    assert_eq!(server.get("/api/rooms").json(), json!({ "rooms": [] }));
}

#[test]
fn three_hundred_joining_at_once_make_exactly_150_matches() {
    let server = Server::start(&[]);
    let mut players: Vec<_> = (0..300).map(|n| server.guest(&format!("p{n}"))).collect();
    for player in &mut players {
        player.join(patient());
        player.join(patient());
    }
    let mut rooms = BTreeMap::<String, BTreeSet<u64>>::new();
    for player in &mut players {
        let start = player.until("start");
        let seat = start["seat"].as_u64().unwrap();
        assert_eq!(start["players"][seat as usize], player.welcome["name"]);
        assert!(rooms.entry(start["room"].to_string()).or_default().insert(seat));
    }
    assert_eq!(rooms.len(), 150);
    assert!(rooms.values().all(|seats| seats.iter().eq(&[0, 1])));
    assert_eq!(server.get("/api/rooms").json()["rooms"].as_array().unwrap().len(), 150);
}

#[test]
fn a_refused_move_leaves_the_turn_open_and_a_resent_one_is_not_played_twice() {
    let server = Server::start(&[]);
    let [(mut first, opening), (mut second, _)] = paired(&server, &patient());
    first.act(&opening, mark(7, 7));
    let tick = first.expect("tick");
    assert_eq!((&tick["results"][0]["ok"], &tick["your_turn"]), (&json!(false), &json!(true)));

    first.act(&opening, mark(1, 1));
    assert_eq!(first.expect("tick")["results"][0]["ok"], true);
    assert_eq!(second.expect("tick")["your_turn"], true, "the refusal was no news to it");
    first.act(&opening, mark(1, 1));
    assert_eq!(first.expect("tick")["results"][0]["reason"], "duplicate");
}

#[test]
fn a_player_who_leaves_or_runs_out_of_time_ranks_last() {
    let server = Server::start(&[]);
    let [(mut leaver, _), (mut stayer, _)] = paired(&server, &patient());
    leaver.send(json!({ "type": "leave" }));
    for player in [&mut stayer, &mut leaver] {
        assert_eq!(player.until("end")["standings"][1]["forfeit"], true);
    }

    let hasty = json!({ "game": "tictactoe", "options": { "turn_ticks": 2 } });
    let [(sleeper, _), (mut winner, _)] = paired(&server, &hasty);
    assert_eq!(winner.until("end")["standings"][1]["name"], sleeper.welcome["name"]);
}

#[test]
fn a_named_room_gathers_friends_and_no_one_else() {
    let server = Server::start(&[]);
    let [mut ada, mut bob, mut eve] = ["ada", "bob", "eve"].map(|name| server.guest(name));
    ada.join(
        json!({ "game": "tictactoe", "room": "Den", "options": { "size": 4, "turn_ticks": 6000 } }),
    );
    assert_eq!(
        ada.expect("waiting"),
        json!({"type":"waiting","game":"tictactoe","have":1,"need":2})
    );
    eve.join(json!({ "game": "minesweeper", "room": "den" }));
    assert!(eve.refused("bad_options").contains("tictactoe"));

    bob.join(json!({ "game": "tictactoe", "room": "den" }));
    let start = bob.until("start");
    assert_eq!((&start["room"], &start["setup"]["size"]), (&json!("Den"), &json!(4)));
    assert_eq!(start["rated"], false);
    eve.join(json!({ "game": "tictactoe", "room": "den" }));
    eve.refused("room_full");
    bob.join(json!({ "game": "minesweeper" }));
    bob.refused("already_playing");
}

#[test]
fn a_player_who_has_gone_is_not_matched() {
    let server = Server::start(&[]);
    let mut gone = server.guest("gone");
    gone.join(patient());
    gone.expect("waiting");
    drop(gone);
    eventually("its room to close", || (server.metric("tenhertz_rooms") == 0.0).then_some(()));
    let mut ada = server.guest("ada");
    ada.join(patient());
    assert_eq!(ada.expect("waiting")["have"], 1);
}
