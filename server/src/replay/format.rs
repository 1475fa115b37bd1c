//! The limits on a file, and the form in which its inputs are read. `shared` writes the lines.

use serde::Deserialize;
use serde_json::value::RawValue;
use tenhertz_shared::game::{Input, Tick};
pub(super) use tenhertz_shared::replay::{
    FORMAT, Header, MATCH_BYTES_MAX, write_inputs, write_inputs_with,
};

pub(crate) const EXTENSION: &str = "jsonl.gz";

/// Several times the whole view of the fullest world that a server allows.
pub(super) const LINE_BYTES_MAX: u64 = 32 << 20;
/// Inflated. Notes have room of their own, so that they never make a file too large.
pub(super) const NOTES_BYTES_MAX: u64 = 64 << 20;
pub(super) const FILE_BYTES_MAX: u64 = MATCH_BYTES_MAX + NOTES_BYTES_MAX;

/// What led to the `tick` line that follows.
#[derive(Deserialize)]
pub(super) struct Inputs {
    pub tick: Tick,
    pub inputs: Vec<Input<Box<RawValue>>>,
    /// Shows up an edit even if it makes no difference to play, as between two refused moves.
    pub crc: u32,
}
