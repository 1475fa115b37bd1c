//! Writes the lines of a replay, for the server and for training. Not a public interface.
//!
//! `docs/replays.md` describes the format. Compressing and reading it are left to the caller.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{
    encode::TickSource,
    game::{AnyAction, AnyRules, Audience, Entrant, Input, Opening, Plan, Tick, write_json},
    wire::{End, WatchMessage, WatchStart},
};

/// Rises only when an older reader would misread a file. Every earlier format must still open.
pub const FORMAT: u64 = 1;

/// Inflated, and without debug notes. It is hours of a full world.
pub const MATCH_BYTES_MAX: u64 = 1 << 30;

/// How often there is a whole view, for the viewer to seek to.
const KEYFRAME_TICKS: Tick = 100;

/// The first line.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "replay")]
pub struct Header {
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

/// Appends the lines of one match to a buffer, which the caller may empty between calls.
pub struct LineWriter {
    next_keyframe: Tick,
}

impl LineWriter {
    /// Appends the header and `start`. The first frame is to follow, as a step without inputs.
    pub fn begin(
        rules: &dyn AnyRules,
        plan: &Plan,
        opening: &Opening,
        start: WatchStart,
        out: &mut Vec<u8>,
    ) -> Self {
        let header = Header {
            format: FORMAT,
            game: rules.info().name.into(),
            rules_version: rules.info().rules_version,
            match_id: start.match_id.clone(),
            options: plan.options.clone(),
            seed: opening.seed.to_string(),
            tick: opening.tick,
            entrants: opening.entrants.clone(),
            world: rules.world(),
            map: map(rules, &start.setup),
        };
        write_line(&header, out);
        write_line(&WatchMessage::Start(start), out);
        Self { next_keyframe: opening.tick }
    }

    /// Appends `inputs`, and the frame that they led to.
    pub fn step(&mut self, inputs: &[Input<AnyAction>], source: TickSource, out: &mut Vec<u8>) {
        if !inputs.is_empty() {
            write_inputs(source.tick, inputs, out);
            out.push(b'\n');
        }
        let held = source.base.filter(|_| source.tick < self.next_keyframe);
        if held.is_none() {
            self.next_keyframe = source.tick + KEYFRAME_TICKS;
        }
        source.write(Audience::Admin, held, &[], out);
        out.push(b'\n');
    }

    /// Appends the last line.
    pub fn end(&self, end: End, out: &mut Vec<u8>) {
        write_line(&WatchMessage::End(end), out);
    }
}

fn write_line(line: &impl Serialize, out: &mut Vec<u8>) {
    write_json(line, out);
    out.push(b'\n');
}

/// The document at `setup.map`, on one line.
fn map(rules: &dyn AnyRules, setup: &Value) -> Option<Box<RawValue>> {
    let id = setup["map"].as_str()?.rsplit('/').next()?;
    // In JSON a line break can only be white space.
    RawValue::from_string(rules.find_map(id)?.json.replace('\n', " ")).ok()
}

/// Appends an `inputs` line, without its line end. Returns its `crc`.
pub fn write_inputs(tick: Tick, inputs: &[Input<AnyAction>], out: &mut Vec<u8>) -> u32 {
    write_inputs_with(tick, inputs, out, |action, out| action.write(out))
}

/// The same, for actions in any form.
pub fn write_inputs_with<Action>(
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
    let crc = crc32fast::hash(&out[list..]);
    out.extend_from_slice(br#","crc":"#);
    write_json(&crc, out);
    out.push(b'}');
    crc
}
