//! What a sandboxed bot's author is told of one match.

use std::fmt;

use serde::{Deserialize, Serialize};
use tenhertz_shared::game::Tick;

const CAUSE_CHARS_MAX: usize = 1000;
const FILE_CHARS_MAX: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    /// It is bounded, and says so where it is cut. The bot wrote it, so show it as text.
    pub output: String,
    /// For loading, before the first `receive`.
    pub start_fuel: u64,
    /// For each decision.
    pub fuel: Vec<(Tick, u64)>,
    /// The ticks that it spent overdrawn.
    pub late_ticks: u64,
    /// Why it forfeited, if it did.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub cause: String,
    /// `None` if it failed before the match began.
    pub tick: Option<Tick>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Failure {
    /// A failure at no known time or place.
    pub fn new(cause: &str) -> Self {
        Self::in_file(cause, None, None)
    }

    /// The bot may have written the texts, so they are made short and plain.
    pub(super) fn in_file(cause: &str, file: Option<&str>, line: Option<u32>) -> Self {
        let file = file.map(|file| one_line(file, FILE_CHARS_MAX));
        Self { cause: one_line(cause, CAUSE_CHARS_MAX), tick: None, file, line }
    }
}

fn one_line(text: &str, chars: usize) -> String {
    let plain = |symbol: char| if symbol.is_control() { ' ' } else { symbol };
    let mut rest = text.trim().chars().map(plain);
    let line: String = rest.by_ref().take(chars).collect();
    if rest.next().is_some() { line + "…" } else { line }
}

/// Such as `NameError: name 'x' is not defined (bot.py, line 3, tick 12)`.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let tick = self.tick.map(|tick| format!("tick {tick}"));
        let place: Vec<_> = [self.file.clone(), line, tick].into_iter().flatten().collect();
        match place.is_empty() {
            true => write!(f, "{}", self.cause),
            false => write!(f, "{} ({})", self.cause, place.join(", ")),
        }
    }
}
