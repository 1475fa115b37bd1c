//! Start-up, accounts and refusals.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, protocol::frame::coding::CloseCode};

use super::client::{Wire, connect, register, zlib};
use crate::harness::{Server, request};

/// A server that knows `ada`.
fn server(flags: &[&str]) -> Server {
    let server = Server::start(flags);
    assert_eq!(register(&server, "ada", "secret").status, 200);
    server
}

/// A socket on which `name` has had its first frame, and the round that it is in.
fn playing(server: &Server, name: &str) -> (Wire, Value) {
    let (mut wire, answer) = Wire::greet(server, &connect(name, json!({})));
    assert_eq!(answer["connectResult"], "SUCCESS");
    assert_eq!(wire.recv().unwrap()["type"], "JsonFrameUpdate");
    (wire, answer["roundEntered"].clone())
}

fn is_answered(wire: &mut Wire, id: i64) {
    wire.send(&json!({ "type": "JsonActionMessage", "messageId": id, "action": { "type": "JsonNullAction" } }));
    assert_eq!(wire.until("JsonActionMessageResponse")["messageId"], id);
}

#[test]
fn the_start_up_calls_answer_as_the_java_client_expects() {
    let server = Server::start(&[]);
    for prefix in ["", "/RogueCloudServer"] {
        for (version, status) in [("19.4", 200), ("19.3", 405)] {
            let reply = server.get(&format!("{prefix}/services/apiVersion/{version}/supported"));
            assert_eq!((reply.status, reply.text()), (status, String::new()));
        }
        assert_eq!(server.get(&format!("{prefix}/WorldView")).headers["location"], "watch");
    }

    let first = register(&server, "Ada", " Secret ");
    assert_eq!((first.status, first.text()), (200, r#"{"userId":1}"#.into()));
    assert_eq!(first.headers["content-type"], "application/json");
    assert_eq!(register(&server, "ada", "secret").json(), first.json());
    assert_eq!(register(&server, "bob", "secret").json(), json!({ "userId": 2 }));

    for (name, password, status) in
        [("ada", "other", 403), ("eve", " ", 500), ("a*b", "x", 500), (&"a".repeat(19), "x", 500)]
    {
        let reply = register(&server, name, password);
        assert_eq!(reply.status, status, "{name}");
        assert!(reply.headers["content-type"].to_str().unwrap().starts_with("text/plain"));
    }
    assert_eq!(request("PUT", &server.url("/database/user/name/x"), &[], b"{").status, 400);
}

#[test]
fn refusals_come_in_the_originals_order_and_leave_the_live_socket_alone() {
    let server = server(&[]);
    let (mut live, round) = playing(&server, "ada");
    let refusals = [
        (json!({ "clientVersion": "19.3", "uuid": null }), "FAIL_INVALID_CLIENT_API_VERSION"),
        (json!({ "uuid": null, "password": "wrong" }), "FAIL_OTHER"),
        (json!({ "password": "wrong", "roundToEnter": 999 }), "FAIL_INVALID_CREDENTIALS"),
        (json!({ "username": "nobody" }), "FAIL_INVALID_CREDENTIALS"),
        (json!({ "username": null, "password": null }), "FAIL_INVALID_CREDENTIALS"),
        (json!({ "roundToEnter": 999, "uuid": "desktop" }), "FAIL_ROUND_OVER"),
    ];
    for (changes, result) in refusals {
        let (mut wire, answer) = Wire::greet(&server, &connect("ada", changes));
        assert_eq!(
            (&answer["connectResult"], &answer["roundEntered"]),
            (&json!(result), &Value::Null)
        );
        assert_eq!(wire.recv(), Err(CloseCode::Normal));
    }
    let (_, answer) = Wire::greet(&server, &connect("ada", json!({ "uuid": "desktop" })));
    assert_eq!((&answer["connectResult"], &answer["roundEntered"]), (&json!("FAIL_OTHER"), &round));

    // The same uuid under another name is another player.
    assert_eq!(register(&server, "bob", "secret").status, 200);
    playing(&server, "bob");
    is_answered(&mut live, 0);
}

#[test]
fn a_client_is_told_to_wait_out_the_pause() {
    let server = server(&["--round", "1s", "--pause", "10m"]);
    let (mut wire, _) = playing(&server, "ada");
    let seconds = wire.until("JsonRoundComplete")["nextRoundInSeconds"].as_i64().unwrap();
    assert!((400..600).contains(&seconds), "{seconds}");
    let (_, answer) = Wire::greet(&server, &connect("ada", json!({})));
    assert_eq!(answer["connectResult"], "FAIL_ROUND_NOT_STARTED");
}

#[test]
fn both_protocols_share_an_account_and_its_seat() {
    let server = Server::start(&[]);
    let hello = || server.connect().hello(json!({ "name": "Ada", "password": "SECRET" }));
    let mut native = hello();
    native.join(json!({ "game": "rogue" }));
    let id = native.until("tick")["view"]["you"]["id"].clone();

    let (mut old, _) = playing(&server, "ada");
    assert_eq!(old.until("JsonFrameUpdate")["selfState"]["playerId"], id);
    native.closed_with("replaced");
    assert_eq!(hello().until("tick")["view"]["you"]["id"], id);
    assert_eq!(old.close_code(), CloseCode::Policy);
}

#[test]
fn plain_text_is_read_and_answered_in_binary() {
    let server = server(&[]);
    let mut wire = Wire::open(&server);
    wire.0.send(connect("ada", json!({})));
    assert_eq!(wire.recv().unwrap()["connectResult"], "SUCCESS");
    wire.0.send(json!({ "type": "JsonActionMessage", "messageId": 7, "action": { "type": "JsonNullAction" } }));
    assert_eq!(wire.until("JsonActionMessageResponse")["messageId"], 7);
}

#[test]
fn a_bomb_or_a_broken_stream_closes_only_its_own_socket() {
    let server = server(&[]);
    let (mut live, _) = playing(&server, "ada");
    for (payload, code) in
        [(zlib(vec![b' '; 4 << 20]), CloseCode::Size), (vec![0x78, 1, 2], CloseCode::Policy)]
    {
        let mut wire = Wire::open(&server);
        wire.0.socket.send(Message::binary(payload)).unwrap();
        assert_eq!(wire.recv(), Err(code));
    }
    assert_eq!(server.metric(r#"tenhertz_refusals_total{code="too_large"}"#), 1.0);
    is_answered(&mut live, 0);
}
