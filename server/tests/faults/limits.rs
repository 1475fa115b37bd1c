//! Each limit refuses with its code, and is counted.

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
};

use serde_json::json;

use super::GoodBot;
use crate::harness::{Client, Server, WAIT_TIMEOUT, eventually};

fn with_a_good_bot(flags: &[&str]) -> (Server, GoodBot) {
    let server = Server::start(flags);
    let good = GoodBot::start(server.guest("good"));
    (server, good)
}

fn assert_counted(server: &Server, code: &str, count: u32) {
    let series = format!(r#"tenhertz_refusals_total{{code="{code}"}}"#);
    eventually(&series, || (server.metric(&series) >= count.into()).then_some(()));
}

/// Sends `bytes`, and returns all that comes back before the server closes.
pub(super) fn raw(server: &Server, bytes: &[u8]) -> String {
    let mut stream = TcpStream::connect(server.address).unwrap();
    stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    stream.write_all(bytes).unwrap();
    let mut answer = Vec::new();
    if let Err(error) = stream.read_to_end(&mut answer) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&answer).into()
}

#[test]
fn sizes() {
    let (server, good) = with_a_good_bot(&["--max-header-bytes", "8192", "--max-nesting", "5"]);
    let mut bad = server.guest("bad");
    bad.send(json!({ "type": "debug", "text": "x".repeat(5000) }));
    assert!(bad.refused("too_large").contains("4096"));
    bad.send(json!({ "type": "leave", "padding": [[[[["{{{{"]]]]] }));
    assert!(bad.refused("too_large").contains("5 levels"));
    bad.send_text(&"x".repeat(4 << 20));
    assert!(bad.closed_with("too_large").contains("131072"));

    let body = server.post("/api/rooms", vec![b' '; (64 << 10) + 1]);
    assert_eq!((body.status, &body.json()["code"]), (413, &json!("too_large")));
    let padding = "x".repeat(8192 - 25);
    let headers = raw(&server, format!("GET /ready HTTP/1.1\r\nx-pad: {padding}").as_bytes());
    assert!(headers.starts_with("HTTP/1.1 431"), "{headers}");
    assert_counted(&server, "too_large", 5);
    good.was_unharmed();
}

#[test]
fn time_to_send_headers_a_body_and_hello() {
    let (server, good) = with_a_good_bot(&["--header-timeout", "3s", "--hello-timeout", "3s"]);
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(raw(&server, b"GET /ready HTTP/1.1\r\nhost: x"), ""));
        scope.spawn(|| {
            let answer = raw(&server, b"POST /ready HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf");
            assert!(answer.starts_with("HTTP/1.1 408"), "{answer}");
        });
        assert!(server.connect().closed_with("timeout").contains("hello"));
    });
    assert_counted(&server, "timeout", 3);
    good.was_unharmed();
}

#[test]
fn an_idle_http_connection_outlives_the_time_for_headers() {
    let server = Server::start(&["--header-timeout", "2s"]);
    let mut proxy = TcpStream::connect(server.address).unwrap();
    proxy.write_all(b"GET /RogueCloudServerHealth HTTP/1.1\r\n\r\n").unwrap();
    proxy.peek(&mut [0]).unwrap();
    assert_eq!(raw(&server, b""), "", "a later connection that sends nothing times out");

    proxy.write_all(b"GET /RogueCloudServerHealth HTTP/1.1\r\nconnection: close\r\n\r\n").unwrap();
    let answers = std::io::read_to_string(proxy).unwrap();
    assert_eq!(answers.matches("HTTP/1.1 ").count(), 2, "{answers}");
}

#[test]
fn a_bot_in_a_tight_loop_is_slowed_and_told_but_loses_no_result() {
    let (server, good) = with_a_good_bot(&["--max-messages-per-second", "50"]);
    let mut bad = server.guest("bad");
    bad.join(json!({ "game": "rogue" }));
    bad.until("tick");
    (0..300).for_each(|_| bad.send(json!({ "type": "act", "action": { "do": "wait" } })));
    let (mut results, mut warned) = (0, false);
    while results < 300 {
        let message = bad.recv();
        warned |= message["code"] == "rate_limited";
        results += message["results"].as_array().map_or(0, Vec::len);
    }
    assert!(warned && results == 300);
    assert_counted(&server, "rate_limited", 1);
    good.was_unharmed();
}

#[test]
fn connections_in_all() {
    let (server, good) = with_a_good_bot(&["--max-connections", "2"]);
    let second = server.guest("second");
    server.connect().closed_with("server_full");
    assert_counted(&server, "server_full", 1);
    assert_eq!(server.get("/RogueCloudServerHealth").status, 200);

    drop(second);
    eventually("its place", || (server.metric("tenhertz_connections") == 1.0).then_some(()));
    server.guest("third");
    good.was_unharmed();
}

#[test]
fn connections_by_address_which_is_forwarded_only_when_we_say_so() {
    let via = |server: &Server, address| {
        Client::connect_with(server.address, "/api/client", &[("x-forwarded-for", address)])
    };
    let (server, good) = with_a_good_bot(&["--max-connections-per-address", "1"]);
    via(&server, "127.0.0.2").closed_with("rate_limited");
    good.was_unharmed();

    let flags = ["--max-connections-per-address", "1", "--trusted-proxies", "1"];
    let (server, good) = with_a_good_bot(&flags);
    let _first = via(&server, "127.0.0.2").hello(json!({ "name": "first" }));
    via(&server, "127.0.0.3, 127.0.0.2").closed_with("rate_limited");
    assert_counted(&server, "rate_limited", 1);
    good.was_unharmed();
}

#[test]
fn connections_that_never_send_a_request_are_limited_too() {
    let flags = ["--max-connections-per-address", "2", "--header-timeout", "10m"];
    let (server, good) = with_a_good_bot(&flags);
    let silent: Vec<_> = (0..66).map(|_| TcpStream::connect(server.address).unwrap()).collect();
    let answer = raw(&server, b"");
    assert!(answer.starts_with("HTTP/1.1 503") && answer.contains("rate_limited"), "{answer}");
    drop(silent);
    good.was_unharmed();
}

#[test]
fn rooms_in_all_and_by_account() {
    let (server, good) = with_a_good_bot(&["--max-rooms", "3", "--max-rooms-per-player", "1"]);
    let open = |account: &str, bot: &str| {
        let hello = json!({ "name": account, "password": "correct horse", "bot": bot });
        let mut client = server.connect().hello(hello);
        client.join(json!({ "game": "tictactoe", "room": format!("{account}-{bot}") }));
        (client.recv(), client)
    };
    let answers = [("ada", "a"), ("ada", "b"), ("bob", "a"), ("eve", "a")].map(|(a, b)| open(a, b));
    let codes = answers.each_ref().map(|(answer, _)| answer["code"].as_str());
    assert_eq!(codes, [None, Some("rate_limited"), None, Some("server_full")]);
    good.was_unharmed();
}

#[test]
fn an_overloaded_server_refuses_newcomers_and_lets_its_players_reconnect() {
    // Any work at all is over this limit, from the first time that the load is weighed.
    let (server, mut ada) = eventually("a player to get in before that", || {
        let server = Server::start(&["--max-load", "0"]);
        let mut ada = server.connect();
        ada.send_hello(json!({ "name": "ada" }));
        ada.welcome = ada.recv();
        (ada.welcome["type"] == "welcome").then_some((server, ada))
    });
    eventually("overload", || (server.get("/ready").status == 503).then_some(()));
    let mut bob = server.connect();
    bob.send_hello(json!({ "name": "bob" }));
    bob.closed_with("server_full");

    let back = server.connect().hello(json!({ "token": ada.welcome["token"] }));
    ada.closed_with("replaced");
    GoodBot::start(back).was_unharmed();
}

#[cfg(unix)]
fn with_open_files(ulimit: &str) -> Server {
    let mut shell = std::process::Command::new("sh");
    let script = format!(r#"ulimit {ulimit} && exec "$0" "$@""#);
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_tenhertz")]);
    Server::start_with(shell, &["--header-timeout", "10m"])
}

#[cfg(unix)]
#[test]
fn the_limit_on_open_files_is_raised() {
    let server = with_open_files("-S -n 40");
    let guests: Vec<_> = (0..80).map(|n| server.guest(&format!("p{n}"))).collect();
    assert_eq!(server.metric("tenhertz_connections"), guests.len() as f64);
}

#[cfg(unix)]
#[test]
fn running_out_of_descriptors_neither_ends_nor_spins_the_accept_loop() {
    let server = with_open_files("-n 64");
    let good = GoodBot::start(server.guest("good"));
    let began = std::time::Instant::now();
    let hogs: Vec<_> = (0..80).map(|_| TcpStream::connect(server.address).unwrap()).collect();
    eventually("the fault", || server.log().contains("cannot accept").then_some(()));
    good.was_unharmed();
    drop(hogs);

    server.guest("later");
    let tries = server.metric("tenhertz_accept_errors_total");
    assert!((1.0..=began.elapsed().as_secs_f64() * 10.0 + 1.0).contains(&tries), "{tries}");
}
