//! The lines of a replay that are not a watcher's messages, and the limits on a file.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use tenhertz_shared::game::{AnyAction, Entrant, Input, Tick, write_json};

/// Rises only when an older reader would misread a file. Every earlier format must still open.
pub(super) const FORMAT: u64 = 1;

pub(crate) const EXTENSION: &str = "jsonl.gz";

/// Several times the whole view of the fullest world that a server allows.
pub(super) const LINE_BYTES_MAX: u64 = 32 << 20;
/// Inflated, and without debug notes. It is hours of a full world.
pub(super) const MATCH_BYTES_MAX: u64 = 1 << 30;
/// Inflated. Notes have room of their own, so that they never make a file too large.
pub(super) const NOTES_BYTES_MAX: u64 = 64 << 20;
pub(super) const FILE_BYTES_MAX: u64 = MATCH_BYTES_MAX + NOTES_BYTES_MAX;

/// The first line.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "replay")]
pub(crate) struct Header {
    pub format: u64,
    pub game: String,
    pub rules_version: u32,
    #[serde(rename = "match")]
    pub match_id: String,
    pub options: Value,
    /// In decimal, since JavaScript would round a number this large.
    pub seed: String,
    /// The tick of the first frame.
    pub tick: Tick,
    pub entrants: Vec<Entrant>,
    pub world: Value,
    /// The document at `setup.map`, which the server may since have stopped serving.
    pub map: Option<Box<RawValue>>,
}

/// What led to the `tick` line that follows.
#[derive(Deserialize)]
pub(super) struct Inputs {
    pub tick: Tick,
    pub inputs: Vec<Input<Box<RawValue>>>,
    /// Shows up an edit even if it makes no difference to play, as between two refused moves.
    pub crc: u32,
}

/// Appends an [`Inputs`] line, without its line end. Returns its `crc`.
pub(super) fn write_inputs(tick: Tick, inputs: &[Input<AnyAction>], out: &mut Vec<u8>) -> u32 {
    write_inputs_with(tick, inputs, out, |action, out| action.write(out))
}

/// The same, for actions in any form.
pub(super) fn write_inputs_with<Action>(
    tick: Tick,
    inputs: &[Input<Action>],
    out: &mut Vec<u8>,
    write_action: impl Fn(&Action, &mut Vec<u8>),
) -> u32 {
    out.extend_from_slice(br#"{"type":"inputs","tick":"#);
    write_json(&tick, out);
    out.extend_from_slice(br#","inputs":"#);
    let list = out.len();
    out.push(b'[');
    for (index, input) in inputs.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        if let Input::Act(seat, action) = input {
            out.extend_from_slice(br#"{"act":["#);
            write_json(seat, out);
            out.push(b',');
            write_action(action, out);
            out.extend_from_slice(b"]}");
        } else {
            write_json(&input.map(|_| ()), out);
        }
    }
    out.push(b']');
    let mut crc = flate2::Crc::new();
    crc.update(&out[list..]);
    out.extend_from_slice(br#","crc":"#);
    write_json(&crc.sum(), out);
    out.push(b'}');
    crc.sum()
}
