//! The native protocol, as a bot without an SDK meets it.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::{Client, Server};

fn playing_rogue(mut client: Client) -> (Client, Value) {
    client.join(json!({ "game": "rogue" }));
    let start = client.until("start");
    (client, start)
}

#[test]
fn hello_and_join_may_come_back_to_back_and_an_action_gets_its_result() {
    let server = Server::start(&[]);
    let mut ada = server.connect();
    ada.send_hello(json!({ "name": "ada", "unknown": true }));
    ada.join(json!({ "game": "rogue" }));
    let welcome = ada.expect("welcome");
    assert_eq!(welcome["name"], "~ada");
    assert_eq!(welcome["games"], json!(["rogue", "tictactoe", "minesweeper"]));

    let start = ada.expect("start");
    assert_eq!((&start["players"], &start["rated"]), (&json!(["~ada"]), &json!(false)));
    assert_eq!(start["setup"]["tick_ms"], 100);
    let map = server.get(start["setup"]["map"].as_str().unwrap());
    assert_eq!(map.json()["rows"].as_array().unwrap().len(), start["setup"]["height"]);
    assert!(map.headers["cache-control"].to_str().unwrap().contains("immutable"));

    let text = ada.socket.read().unwrap().into_text().unwrap();
    assert!(text.starts_with(r#"{"type":"tick","tick":0,"view":{"#), "{text}");
    ada.send(json!({ "type": "act", "action": { "do": "wait" } }));
    let tick = ada.until_that(|tick| tick["results"] != json!([]));
    assert_eq!(tick["results"][0]["ok"], true);
    assert!(tick.get("delta").is_none(), "views are whole unless deltas were asked for");
}

#[test]
fn a_bad_message_says_what_to_change_and_leaves_the_connection_open() {
    let server = Server::start(&[]);
    let mut ada = server.guest("ada");
    let deep = format!(r#"{{"type":"join","options":{}{}}}"#, "[".repeat(40), "]".repeat(40));
    for (text, code, hint) in [
        ("{oops", "bad_message", "column 2"),
        ("[1]", "bad_message", "JSON object"),
        (r#"{"type":"dance"}"#, "bad_message", "dance"),
        (r#"{"type":"act"}"#, "bad_message", "action"),
        (r#"{"type":"join"}"#, "bad_message", "game"),
        (r#"{"type":"hello","protocol":1,"name":"x"}"#, "bad_message", "already"),
        (r#"{"type":"act","action":{"do":"wait"}}"#, "not_playing", "join"),
        (r#"{"type":"leave"}"#, "not_playing", "join"),
        (r#"{"type":"join","game":"chess"}"#, "unknown_game", "minesweeper"),
        (r#"{"type":"join","game":"tictactoe","options":{"size":11}}"#, "bad_options", "10"),
        (r#"{"type":"join","game":"tictactoe","options":7}"#, "bad_options", "object"),
        (r#"{"type":"join","game":"tictactoe","opponents":["x"]}"#, "bad_options", "perfect"),
        (r#"{"type":"join","game":"minesweeper","opponents":["random"]}"#, "bad_options", "most 0"),
        (r#"{"type":"join","game":"rogue","room":"<b>"}"#, "bad_name", "letters"),
        (&deep, "too_large", "32"),
    ] {
        ada.send_text(text);
        let message = ada.refused(code);
        assert!(message.contains(hint), "{text}: {message}");
    }
    ada.socket.send(Message::binary(vec![1, 2, 3])).unwrap();
    ada.refused("bad_message");

    let (mut ada, _) = playing_rogue(ada);
    let tick = ada.expect("tick");
    ada.act(&tick, json!({ "do": "fly" }));
    assert!(ada.refused("bad_message").contains("step"));
    let result = ada.until_that(|t| t["results"] != json!([]))["results"][0].clone();
    assert_eq!(result["reason"], "bad_action");
    assert!(result["message"].as_str().unwrap().contains(r#"`do` is "fly""#), "{result}");
    ada.act(&json!({ "tick": 1_000_000 }), json!({ "do": "wait" }));
    assert_eq!(
        ada.until_that(|t| t["results"] != json!([]))["results"][0]["reason"],
        "future_tick"
    );
}

#[test]
fn a_bad_hello_is_refused_without_repeating_its_password() {
    let server = Server::start(&[]);
    server.account("ada");
    for (text, code) in [
        (r#"{"type":"hello","protocol":2,"name":"ada"}"#, "bad_protocol"),
        (r#"{"type":"hello","name":"ada"}"#, "bad_protocol"),
        (r#"{"type":"hello","protocol":1,"name":"ada","password":31337}"#, "bad_message"),
        (
            r#"{"type":"hello","protocol":1,"name":"ada","password":"wrong 31337"}"#,
            "bad_credentials",
        ),
        (r#"{"type":"hello","protocol":1,"token":"31337"}"#, "bad_credentials"),
        (r#"{"type":"hello","protocol":1,"name":"a b<"}"#, "bad_name"),
        (r#"{"type":"join","game":"rogue"}"#, "bad_message"),
    ] {
        let mut client = server.connect();
        client.send_text(text);
        assert!(!client.closed_with(code).contains("31337"));
    }
}

#[test]
fn a_newer_connection_takes_over_the_seat_and_gets_a_whole_view() {
    let server = Server::start(&[]);
    let (mut older, start) = playing_rogue(server.account("ada"));
    let token = older.welcome["token"].clone();
    let mut newer = server.connect().hello(json!({ "token": token, "delta": true }));
    older.closed_with("replaced");

    let resumed = newer.expect("start");
    assert_eq!((&resumed["match"], &resumed["seat"]), (&start["match"], &start["seat"]));
    assert!(newer.expect("tick")["view"]["you"]["hp"].is_i64());
    let delta = newer.until_that(|tick| tick.get("delta").is_some());
    assert_eq!(delta["base"].as_u64().unwrap() + 1, delta["tick"]);
}

#[test]
fn a_second_guest_of_one_name_gets_a_suffix() {
    let server = Server::start(&[]);
    let guests = ["ada", "ADA", "ada"].map(|name| server.guest(name));
    assert_eq!(guests.map(|guest| guest.welcome["name"].clone()), ["~ada", "~ADA-2", "~ada-3"]);
}

#[test]
fn a_round_ends_with_its_last_tick_then_end_then_the_next_start() {
    let server = Server::start(&["--round", "300ms", "--pause", "0s"]);
    let (mut ada, start) = playing_rogue(server.guest("ada"));
    ada.until_that(|tick| tick["view"]["ticks_left"] == 0);
    assert_eq!(ada.expect("end")["match"], start["match"]);
    assert_ne!(ada.expect("start")["match"], start["match"]);
    assert!(ada.expect("tick")["tick"].as_u64().unwrap() > 3);
}

#[test]
fn a_lockstep_bot_may_outrun_the_rate_limit() {
    let flags = ["--pace", "lockstep", "--round", "60s", "--max-messages-per-second", "1"];
    let server = Server::start(&[&flags[..], &["--lockstep-deadline", "0"]].concat());
    let (mut ada, _) = playing_rogue(server.guest("ada"));
    for expected in 0..600 {
        let tick = ada.expect("tick");
        assert_eq!(tick["tick"], expected);
        ada.act(&tick, json!({ "do": "wait" }));
    }
    ada.until("end");
}

#[test]
fn house_bots_are_playing_from_the_start_and_sit_down_with_a_player_who_waits() {
    let server = Server::start(&["--house-bots", "4"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "tictactoe" }));
    let start = ada.until("start");
    assert_eq!(start["rated"], true);
    assert!(start["players"][1].as_str().unwrap().starts_with("house/"), "{start}");
    let rooms = server.get("/api/rooms").json();
    assert_eq!(rooms["rooms"][0]["game"], "rogue");
    assert_eq!(rooms["rooms"][0]["players"].as_array().unwrap().len(), 4);
}

#[test]
fn chosen_opponents_play_unrated_and_go_when_the_match_ends() {
    let server = Server::start(&[]);
    let mut ada = server.account("ada");
    let options = json!({ "players": 3, "size": 4, "turn_ticks": 6000 });
    ada.join(json!({ "game": "tictactoe", "options": options, "opponents": ["random"] }));
    let start = ada.until("start");
    assert_eq!(start["players"], json!(["ada", "house/random", "house/random-2"]));
    assert_eq!(start["rated"], false);
    ada.send(json!({ "type": "leave" }));
    crate::harness::eventually("the bots to finish and go", || {
        (server.metric("tenhertz_players") == 1.0 && server.metric("tenhertz_rooms") == 0.0)
            .then_some(())
    });
}

#[test]
fn the_schema_lists_every_games_parts_and_reasons() {
    let server = Server::start(&[]);
    let schema = server.get("/RogueCloudServer/api/schema").json();
    for game in ["rogue", "tictactoe", "minesweeper"] {
        for part in ["options", "action", "view"] {
            let name = schema["games"][game][part]["$ref"].as_str().unwrap();
            assert!(schema.pointer(&name[1..]).is_some(), "{name}");
        }
    }
    let reasons = schema["$defs"]["ActResult"]["properties"]["reason"]["enum"].as_array().unwrap();
    assert!(reasons.contains(&json!("superseded")) && reasons.contains(&json!("blocked")));
}
