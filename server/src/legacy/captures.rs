//! Checks the codec against traffic captured from Rogue Cloud, which is not part of this project.
//! `ROGUE_CLOUD_CAPTURES` names its folder.

use std::{env, fs, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{
    framing::{self, Unreadable},
    wire::ServerMessage,
};

/// More than any captured message inflates to.
const LIMIT: usize = 1 << 20;

#[derive(Deserialize)]
struct Line {
    dir: String,
    msg: Option<Value>,
    hex: Option<String>,
}

fn captured() -> Vec<Line> {
    let folder = PathBuf::from(env::var_os("ROGUE_CLOUD_CAPTURES").expect("ROGUE_CLOUD_CAPTURES"));
    let mut lines = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            let text = fs::read_to_string(path).unwrap();
            lines.extend(text.lines().map(|line| serde_json::from_str::<Line>(line).unwrap()));
        }
    }
    lines
}

fn messages(direction: &str) -> Vec<Value> {
    let lines = captured().into_iter().filter(|line| line.dir == direction);
    let messages: Vec<_> = lines.filter_map(|line| line.msg).collect();
    assert!(messages.len() > 100, "only {} messages were captured", messages.len());
    messages
}

fn inflated(payload: &[u8]) -> Value {
    framing::inflate(payload, LIMIT, |json| serde_json::from_slice(json).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the Rogue Cloud captures"]
fn client_messages_decode_and_the_bad_ones_are_refused() {
    let mut refused = 0;
    for mut message in messages("c2s") {
        let decoded = framing::parse(message.to_string().as_bytes());
        if message.get("extra").is_some() || message["action"]["type"] == "JsonDanceAction" {
            assert_eq!(decoded.err(), Some(Unreadable::Unknown), "{message}");
            refused += 1;
            continue;
        }
        if let Some(Value::Object(action)) = message.get_mut("action") {
            action.remove("extra");
        }
        assert_eq!(serde_json::to_value(decoded.unwrap()).unwrap(), message);
    }
    assert_eq!(refused, 3);
}

#[test]
#[ignore = "needs the Rogue Cloud captures"]
fn server_messages_round_trip_with_no_field_lost_or_added() {
    for message in messages("s2c") {
        let typed = ServerMessage::deserialize(&message).unwrap();
        let mut payload = Vec::new();
        framing::encode(&typed, &mut payload);
        assert_eq!(inflated(&payload), message);
    }
}

#[test]
#[ignore = "needs the Rogue Cloud captures"]
fn javas_own_payloads_inflate() {
    let payloads: Vec<_> =
        captured().into_iter().filter_map(|line| line.hex.zip(line.msg)).collect();
    assert_eq!(payloads.len(), 3);
    for (hex, message) in payloads {
        assert_eq!(inflated(&hex::decode(hex).unwrap()), message);
    }
}
