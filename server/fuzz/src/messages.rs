//! What comes over the network, or from the command line.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use serde_json::{Map, Value};
use tenhertz::internals::parsers::{self, Request};

use crate::GAMES;

const MAX_NESTING: usize = 32;
const MAX_MESSAGE_BYTES: usize = 2048;

pub fn native(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    match parsers::request(text, MAX_NESTING) {
        Ok(Request::Join(join)) => drop(parsers::join(*join, &GAMES)),
        Ok(Request::Act { action, .. }) => {
            for rules in GAMES.iter() {
                // A replay keeps an action as we write it, and must be able to read it again.
                let Ok(action) = rules.parse_action(action) else { continue };
                let mut written = Vec::new();
                action.write(&mut written);
                rules.parse_action(str::from_utf8(&written).unwrap()).unwrap();
            }
        }
        Ok(_) => {}
        Err(error) => assert!(error.message.len() < 2000, "an error repeats its input"),
    }
}

/// The body of the route that sets up a stage.
pub fn stage(data: &[u8]) {
    parsers::stage(data, &GAMES);
}

/// A bot or the options, as `tenhertz match` takes them.
pub fn argument(data: &[u8]) {
    parsers::argument(&String::from_utf8_lossy(data));
}

/// A `--database`. The input is also tried around a password, which must never be shown.
pub fn database(data: &[u8]) {
    const SECRET: &str = "hunterxyzzy";
    let text = String::from_utf8_lossy(data);
    parsers::database(&text);
    if !text.contains(SECRET) {
        let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let url = format!("postgres://ada:{before}{SECRET}{after}@localhost/games");
        let shown = parsers::database(&url);
        assert!(!shown.contains(SECRET), "{url} is shown as {shown}");
    }
}

/// Random bytes seldom pass zlib's checksum, so each input is also tried as the JSON inside.
pub fn legacy(data: &[u8]) {
    parsers::legacy_message(data, MAX_MESSAGE_BYTES);
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(data).unwrap();
    let accepted = parsers::legacy_message(&encoder.finish().unwrap(), MAX_MESSAGE_BYTES);
    assert!(!accepted || data.len() <= MAX_MESSAGE_BYTES);
}

/// No random id is well signed, so the input is also tried as a match: each part between `|`s gives
/// the fields to change in the last state before it is sent back.
pub fn tictactoe(data: &[u8]) {
    // The secret decides who starts.
    let secret = [data.len() as u8 % 4];
    parsers::tictactoe_body(data, &secret);
    let mut state = parsers::tictactoe_body(b"", &secret).unwrap();
    for part in data.split(|byte| *byte == b'|') {
        let Ok(changes) = serde_json::from_slice::<Map<String, Value>>(part) else { continue };
        let mut body = state.as_object().unwrap().clone();
        body.extend(changes);
        if let Some(next) = parsers::tictactoe_body(&serde_json::to_vec(&body).unwrap(), &secret) {
            assert_eq!(next["boardState"].as_array().unwrap().len(), 9);
            state = next;
        }
    }
}
