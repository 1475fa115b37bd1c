//! Rewrites a replay with other names for some of its players, so that it still plays and verifies.
//!
//! It knows no game. It relies on a frame holding a player's name only in fields called `name`.

use std::{io::Read, mem};

use serde::Serialize;
use serde_json::json;
use tenhertz_shared::{
    game::{Entrant, Input},
    wire::WatchMessage,
};

use super::{
    ReadError, Reader,
    format::{self, Inputs},
    gzip::{Compressor, Gzip},
    reader::Line,
};
use crate::protocol::encode;

/// The text in one chunk of the new file.
const CHUNK_BYTES: usize = 1 << 20;

/// The chunks of `file` with each account's players called what `new_name` says of its id, and with
/// `room` as the room's name. It is `None` if that changes nothing.
pub(crate) fn rename(
    file: impl Read,
    new_name: impl Fn(i64) -> Option<String>,
    room: Option<&str>,
) -> Result<Option<Vec<Vec<u8>>>, ReadError> {
    let (header, mut reader) = Reader::open(file)?;
    let (mut names, mut output) = (Names::default(), Output::default());
    // The header also holds the world, which may have names of its own.
    let mut text = text_of(&reader);
    for old in &header.entrants {
        let new = names.learn(old, &new_name);
        text = text.replace(&to_json(old), &to_json(&new));
    }
    output.push(text, &reader);

    while let Some(line) = reader.next()? {
        let text = match line {
            Line::Start(mut start) => {
                let old = start.clone();
                start.players.iter_mut().for_each(|name| *name = names.get(name).into());
                start.room = room.unwrap_or(&old.room).into();
                if start == old { text_of(&reader) } else { to_json(&WatchMessage::Start(start)) }
            }
            Line::Inputs(Inputs { tick, mut inputs, .. }) => {
                for input in &mut inputs {
                    if let Input::Join(_, entrant) = input {
                        *entrant = names.learn(entrant, &new_name);
                    }
                }
                let mut line = Vec::new();
                format::write_inputs_with(tick, &inputs, &mut line, |action, out| {
                    out.extend_from_slice(action.get().as_bytes());
                });
                String::from_utf8_lossy(&line).into()
            }
            Line::Tick(_) | Line::End(_) | Line::Unknown => names.in_fields(text_of(&reader)),
        };
        output.push(text, &reader);
    }
    output.cut(true);
    Ok(output.has_changed.then_some(output.chunks))
}

fn text_of(reader: &Reader) -> String {
    String::from_utf8_lossy(reader.json()).into()
}

fn to_json(value: &impl Serialize) -> String {
    String::from_utf8_lossy(&encode::json(value)).into()
}

/// Old names with their new ones. A player enters a match before any frame shows it.
#[derive(Default)]
struct Names(Vec<(String, String)>);

impl Names {
    /// Returns the entrant as it is to be written.
    fn learn(&mut self, entrant: &Entrant, new_name: impl Fn(i64) -> Option<String>) -> Entrant {
        if let Some(new) = entrant.account.and_then(new_name) {
            self.0.push((entrant.name.clone(), new));
        }
        Entrant::new(self.get(&entrant.name), entrant.account)
    }

    fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new)
    }

    /// A quote inside a JSON string is escaped, so this matches only whole fields.
    fn in_fields(&self, line: String) -> String {
        let field = |name: &str| format!(r#""name":{}"#, json!(name));
        self.0.iter().fold(line, |line, (old, new)| line.replace(&field(old), &field(new)))
    }
}

#[derive(Default)]
struct Output {
    /// Lines that are in no chunk yet.
    text: String,
    chunks: Vec<Vec<u8>>,
    gzip: Gzip,
    compressor: Compressor,
    has_changed: bool,
}

impl Output {
    /// Adds `line` in the place of the one that `reader` is at.
    fn push(&mut self, line: String, reader: &Reader) {
        self.has_changed |= line.as_bytes() != reader.json();
        self.text.extend([&line, "\n"]);
        if self.text.len() >= CHUNK_BYTES {
            self.cut(false);
        }
    }

    fn cut(&mut self, last: bool) {
        let text = mem::take(&mut self.text);
        self.chunks.push(self.gzip.piece(text.as_bytes(), last, &mut self.compressor));
    }
}
