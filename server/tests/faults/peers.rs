//! Peers that stop reading, fall silent, or come twice.

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use super::GoodBot;
use crate::harness::{Server, eventually};

#[test]
fn a_peer_that_stops_reading_is_skipped_and_then_catches_up_without_losing_a_result() {
    // In lockstep the good bot drives the room flat out, which fills the other's socket quickly.
    let flags = ["--pace", "lockstep", "--lockstep-deadline", "1ms", "--round", "24h"];
    let server = Server::start(&flags);
    let mut stalled = server.guest("stalled");
    stalled.join(json!({ "game": "rogue" }));
    let first = stalled.until("tick");
    let _stalled_watcher = server.watch("");
    let good = GoodBot::start(server.guest("good"));
    stalled.act(&first, json!({ "do": "wait" }));
    eventually("views to be skipped", || {
        (server.metric("tenhertz_skipped_views_total") > 500.0).then_some(())
    });
    good.was_unharmed();

    let (mut last, mut results) = (first["tick"].as_u64().unwrap(), 0);
    stalled.until_that(|tick| {
        results += tick["results"].as_array().unwrap().len();
        let now = tick["tick"].as_u64().unwrap();
        now - std::mem::replace(&mut last, now) > 100
    });
    assert_eq!(results, 1);
}

#[test]
fn an_idle_socket_is_pinged_and_stays_open_while_it_answers() {
    let server = Server::start(&["--ping-interval", "100ms", "--idle-timeout", "2s"]);
    let mut idle = server.guest("idle");
    for _ in 0..30 {
        assert!(matches!(idle.socket.read().unwrap(), Message::Ping(_)));
    }
    GoodBot::start(idle).was_unharmed();
}

#[test]
fn a_bot_paused_until_it_has_lost_its_connection_and_its_seat_comes_back_to_its_score() {
    let flags = ["--ping-interval", "100ms", "--idle-timeout", "2s", "--grace", "100ms"];
    let server = Server::start(&flags);
    let good = GoodBot::start(server.guest("good"));
    let mut paused = server.guest("paused");
    paused.join(json!({ "game": "rogue" }));
    let start = paused.until("start");

    let seated = || server.get("/api/rooms").text().contains("~paused");
    eventually("the silent peer to lose its seat", || (!seated()).then_some(()));
    assert_eq!(server.metric(r#"tenhertz_refusals_total{code="timeout"}"#), 1.0);

    let mut back = server.connect().hello(json!({ "token": paused.welcome["token"] }));
    back.join(json!({ "game": "rogue" }));
    assert_eq!(back.expect("start")["seat"], start["seat"]);
    assert!(back.expect("tick")["view"]["you"]["score"].as_i64().unwrap() > 0);
    good.was_unharmed();
}

#[test]
fn an_ending_waits_for_a_player_who_was_away() {
    let server = Server::start(&[]);
    let [mut away, mut other] = ["away", "other"].map(|name| server.guest(name));
    for player in [&mut away, &mut other] {
        player.join(json!({ "game": "tictactoe", "options": { "turn_ticks": 6000 } }));
    }
    away.until("tick");
    let token = away.welcome["token"].clone();
    drop(away);
    eventually("it to be missed", || (server.metric("tenhertz_connections") == 1.0).then_some(()));
    other.send(json!({ "type": "leave" }));
    let end = other.until("end");

    let mut back = server.connect().hello(json!({ "token": token }));
    back.expect("start");
    back.expect("tick");
    assert_eq!(back.expect("end"), end);
}

#[test]
fn two_copies_with_one_login_share_one_seat() {
    let server = Server::start(&[]);
    let good = GoodBot::start(server.guest("good"));
    let mut older = server.account("twin");
    let token = older.welcome["token"].clone();
    for _ in 0..20 {
        let mut newer = server.connect().hello(json!({ "token": token }));
        newer.join(json!({ "game": "rogue" }));
        older.closed_with("replaced");
        older = newer;
    }
    assert_eq!(older.until("start")["players"], json!(["~good", "twin"]));
    good.was_unharmed();
}
