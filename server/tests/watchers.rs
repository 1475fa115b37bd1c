//! `/api/browser`.

use serde_json::{Value, json};

use crate::harness::{ADMIN_TOKEN, Client, Server, request};

fn with_a_player(flags: &[&str]) -> (Server, Client) {
    let server = Server::start(flags);
    let mut ada = server.guest("ada");
    ada.join(json!({ "game": "rogue" }));
    ada.until("tick");
    (server, ada)
}

#[test]
fn no_one_watches_without_a_token() {
    let server = Server::start(&[]);
    for query in ["", "?token=", "?token=wrong"] {
        assert_eq!(server.get(&format!("/api/browser{query}")).status, 401);
    }
}

#[test]
fn the_admin_sees_the_whole_world_its_notes_and_its_ending() {
    let (server, mut ada) = with_a_player(&[]);
    ada.send(json!({ "type": "debug", "text": "north!", "marks": [{ "x": 1, "y": 2 }] }));
    let mut admin = server.watch("&delta=true");
    assert_eq!(admin.expect("rooms")["role"], "admin");
    let start = admin.expect("start");
    let view = admin.expect("tick")["view"].clone();
    let ys = view["creatures"].as_array().unwrap().iter().map(|c| c["y"].as_i64().unwrap());
    assert!(ys.clone().max().unwrap() - ys.min().unwrap() > 100, "more than a player's window");
    assert!(view.to_string().contains(r#""inventory":["#));

    let note = admin.until("debug");
    assert_eq!((&note["name"], &note["text"]), (&json!("~ada"), &json!("north!")));
    admin.until_that(|tick| tick.get("delta").is_some());
    ada.send(json!({ "type": "leave" }));
    assert_eq!(admin.until("end")["match"], start["match"]);
    assert_eq!(admin.until("closed")["room"], start["room"]);
}

#[test]
fn the_public_sees_no_inventory_and_no_note() {
    let (server, mut ada) = with_a_player(&["--watch", "public"]);
    ada.send(json!({ "type": "debug", "text": "my secret plan" }));
    server.watch("").until("debug");

    let mut anyone = Client::connect(server.address, "/api/browser");
    assert_eq!(anyone.expect("rooms")["role"], "watcher");
    let seen: Value = (0..6).map(|_| anyone.recv()).collect();
    let seen = seen.to_string();
    assert!(
        seen.contains("~ada")
            && !seen.contains(r#""inventory":["#)
            && !seen.contains("secret plan")
    );
}

#[test]
fn a_watcher_turns_from_room_to_room() {
    let (server, _ada) = with_a_player(&[]);
    let mut admin = server.watch("&room=cellar");
    assert_eq!(admin.until("closed")["room"], "cellar");

    let mut bob = server.guest("bob");
    bob.join(json!({ "game": "minesweeper", "room": "cellar", "options": { "turn_ticks": 6000 } }));
    assert_eq!(admin.until("start")["game"], "minesweeper", "the room it asked for has opened");
    admin.send(json!({ "type": "watch", "room": "r1" }));
    assert_eq!(admin.until("start")["game"], "rogue");
    admin.send_text("nonsense");
    admin.refused("bad_message");
}

#[test]
fn a_room_is_watched_and_ended_by_its_name_in_any_letter_case() {
    let server = Server::start(&[]);
    let mut ada = server.guest("ada");
    ada.join(json!({ "game": "rogue", "room": "Étude" }));
    ada.until("tick");
    let mut admin = server.watch("&room=%C3%A9TUDE");
    admin.expect("rooms");
    assert_eq!(admin.expect("start")["room"], "Étude");
    assert_eq!(server.as_admin("POST", "end-round", r#"{"room":"étudE"}"#).status, 200);
    ada.until("end");
}

#[test]
fn a_token_may_come_as_a_subprotocol() {
    let server = Server::start(&["--watch", "public"]);
    for (token, role) in [(hex::encode(ADMIN_TOKEN), "admin"), ("not-hex".into(), "watcher")] {
        let offer = format!("tenhertz.token.{token}, tenhertz.watch");
        let headers = [("sec-websocket-protocol", &*offer)];
        let mut watcher = Client::connect_with(server.address, "/api/browser", &headers);
        assert_eq!(watcher.expect("rooms")["role"], role);
    }
    let private = Server::start(&[]);
    let wrong = [("sec-websocket-protocol", "tenhertz.watch, tenhertz.token.00")];
    assert_eq!(request("GET", &private.url("/api/browser"), &wrong, &[]).status, 401);
}
