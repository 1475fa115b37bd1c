//! `POST /api/tic-tac-toe/play`.

use std::{
    io::{self, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::harness::{Server, WAIT_TIMEOUT, request};

const PATH: &str = "/api/tic-tac-toe/play";
const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// The reply, or the message of the error. These tests make thousands of requests, and in a debug
/// build an HTTP client takes several times longer over one than the server does.
fn post(server: &Server, body: impl ToString) -> Result<Value, String> {
    let body = body.to_string();
    let head = format!("POST {PATH} HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len());
    let mut stream = TcpStream::connect(server.address).unwrap();
    stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    stream.write_all((head + &body).as_bytes()).unwrap();
    let reply = io::read_to_string(stream).unwrap();
    let status = reply.split(' ').nth(1).unwrap();
    let json: Value = reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap();
    if status == "200" {
        return Ok(json);
    }
    assert_eq!((status, &json["error"]), ("400", &json!(true)));
    Err(json["message"].as_str().unwrap().into())
}

/// A request with only the four documented fields.
fn body(state: &Value, next: Value) -> Value {
    json!({
        "matchId": state["matchId"],
        "boardState": state["boardState"],
        "history": state["history"],
        "nextMove": next,
    })
}

fn at(mark: &str, position: impl Into<Value>) -> Value {
    json!({ "char": mark, "position": position.into() })
}

fn undo() -> Value {
    json!({ "undo": true })
}

/// A new match in which the server has begun with `mark`, or has not begun.
fn new_match(server: &Server, mark: Option<&str>) -> Value {
    let mut matches = (0..200).map(|_| post(server, "").unwrap());
    matches.find(|state| state["history"][0]["char"].as_str() == mark).expect("every start occurs")
}

fn free(state: &Value) -> Vec<usize> {
    (0..9).filter(|&position| state["boardState"][position] == "-").collect()
}

fn has_line(state: &Value, mark: &str) -> bool {
    LINES.iter().any(|line| line.iter().all(|&position| state["boardState"][position] == mark))
}

/// Plays every line of the user's moves from `state`. Returns how many games that makes.
fn explore(server: &Server, state: &Value, user: &str, opponent: &str) -> usize {
    assert!(!has_line(state, user), "the server lost: {state}");
    if has_line(state, opponent) || free(state).is_empty() {
        assert_eq!(state["status"], if has_line(state, opponent) { "lost" } else { "draw" });
        assert_eq!(post(server, body(state, at(user, 0))).unwrap_err(), "Match has finished");
        return 1;
    }
    let before = state["history"].as_array().unwrap();
    let games = free(state).into_iter().map(|position| {
        let next = post(server, body(state, at(user, position))).unwrap();
        let added = next["history"].as_array().unwrap().strip_prefix(&before[..]).unwrap();
        assert_eq!((&added[0], added.len()), (&at(user, position), free(state).len().min(2)));
        assert_eq!((&next["matchId"], &next["nextMove"]), (&state["matchId"], &Value::Null));
        if position == free(state)[0] {
            assert_eq!(&post(server, body(&next, undo())).unwrap(), state);
        }
        explore(server, &next, user, opponent)
    });
    games.sum()
}

#[test]
fn the_server_loses_no_line_of_play_whoever_starts_with_either_mark() {
    let server = Server::start(&[]);
    for (user, opponent) in [("x", "o"), ("o", "x")] {
        for starter in [None, Some(opponent)] {
            let state = new_match(&server, starter);
            assert_eq!(post(&server, body(&state, undo())).unwrap_err(), "Not valid move");
            assert!(explore(&server, &state, user, opponent) >= 40);
        }
    }
}

/// A request for a match with this history, and a board that agrees with it.
fn forged(id: &Value, history: &[Value]) -> Value {
    let mut board = json!(["-", "-", "-", "-", "-", "-", "-", "-", "-"]);
    for played in history {
        board[played["position"].as_u64().unwrap() as usize] = played["char"].clone();
    }
    json!({ "matchId": id, "boardState": board, "history": history, "nextMove": undo() })
}

#[test]
fn each_kind_of_cheating_is_refused() {
    let server = Server::start(&[]);
    let state = post(&server, body(&new_match(&server, None), at("x", 0))).unwrap();
    let (id, history) = (&state["matchId"], [at("x", 0), at("o", 4)]);
    assert_eq!(forged(id, &history), body(&state, undo()));

    let text = id.as_str().unwrap();
    let foreign = new_match(&Server::start(&[]), None)["matchId"].clone();
    let changed = (0..text.len()).map(|index| {
        let digit = if &text[index..=index] == "0" { "1" } else { "0" };
        json!([&text[..index], digit, &text[index + 1..]].concat())
    });
    let malformed = ["", &text[1..], &text.to_uppercase(), &"€".repeat(16)].map(Value::from);
    for id in changed.chain(malformed).chain([foreign]) {
        assert_eq!(post(&server, forged(&id, &history)).unwrap_err(), "Not valid matchId");
    }

    let begun = new_match(&server, Some("o"));
    let mut stray_mark = forged(id, &history);
    stray_mark["boardState"][8] = "x".into();
    let mut swapped_mark = begun["history"][0].clone();
    swapped_mark["char"] = "x".into();
    for request in [
        stray_mark,
        forged(id, &[at("x", 0), at("o", 1)]),
        forged(id, &[at("x", 0)]),
        forged(id, &[at("x", 0), at("x", 4)]),
        forged(id, &[at("x", 0), at("o", 4), at("x", 4)]),
        forged(&begun["matchId"], &[]),
        forged(&begun["matchId"], &history),
        forged(&begun["matchId"], &[swapped_mark]),
    ] {
        assert_eq!(post(&server, &request).unwrap_err(), "Not valid board state", "{request}");
    }
}

#[test]
fn bad_requests_get_the_literal_messages() {
    let server = Server::start(&[]);
    let state = post(&server, body(&new_match(&server, None), at("x", 0))).unwrap();
    let with = |field: &str, value: Value| {
        let mut request = body(&state, at("x", 8));
        request[field] = value;
        request.to_string()
    };
    let without = |field: &str| {
        let mut request = body(&state, at("x", 8));
        request.as_object_mut().unwrap().remove(field);
        request.to_string()
    };
    let malformed = [
        with("matchId", json!(7)),
        with("boardState", json!(["x", "-"])),
        with("boardState", json!(vec!["z"; 9])),
        with("history", json!([["x", 0]])),
        with("nextMove", Value::Null),
        with("nextMove", json!({ "undo": false })),
        with("nextMove", at("x", "8")),
        with("nextMove", at("x", 1.5)),
        "[".repeat(10_000),
    ];
    let missing = ["matchId", "boardState", "history", "nextMove"].map(without);
    let strange = ["{", "[]", "null", r#"{"matchID":"a"}"#].map(String::from);
    for request in malformed.into_iter().chain(missing).chain(strange) {
        assert_eq!(post(&server, &request).unwrap_err(), "Not valid payload format", "{request}");
    }
    for next in [at("x", 4), at("x", 9), at("x", -1), at("x", 1e30), at("o", 8), at("z", 8)] {
        assert_eq!(post(&server, with("nextMove", next)).unwrap_err(), "Not valid move");
    }
}

#[test]
fn a_match_starts_from_nothing_and_outlives_the_server() {
    let mut server = Server::start(&[]);
    let json = [("content-type", "application/json")];
    for (headers, text) in [(&json[..], ""), (&json, "{}"), (&[], "\u{feff} { }\r\n")] {
        assert_eq!(request("POST", &server.url(PATH), headers, text.as_bytes()).status, 200);
    }
    let mut state = new_match(&server, None);
    assert_eq!(state.as_object().unwrap().len(), 4 + 3);
    state.as_object_mut().unwrap().remove("history");
    state["nextMove"] = at("o", 4);
    let reply = post(&server, &state).unwrap();
    server.restart();
    assert_eq!(post(&server, &state).unwrap(), reply);
}
