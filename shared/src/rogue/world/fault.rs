//! What is wrong with a world's text, and where.

use std::fmt;

/// The most faults that are reported at once. A file of another kind has one in every character.
const MAX_FAULTS: usize = 50;

/// One of the three texts that make a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The map.
    Map,
    /// The monster table.
    Monsters,
    /// The item table.
    Items,
}

/// One thing to mend. It is shown as `LINE:COLUMN: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
#[non_exhaustive]
pub struct Fault {
    /// The text that it is in.
    pub part: Part,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What is wrong, and what to change.
    pub message: String,
}

/// The faults found in a world: at least one, and at most 50. It is shown as the first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// Each fault, in the order found.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Fault> {
        self.0.iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = match self.0[0].part {
            Part::Map => "map",
            Part::Monsters => "monsters",
            Part::Items => "items",
        };
        write!(f, "{part}:{}", self.0[0])?;
        match self.0.len() - 1 {
            0 => Ok(()),
            more => write!(f, " (and {more} more)"),
        }
    }
}

/// Gathers the faults of one part.
pub(super) struct Report {
    part: Part,
    faults: Vec<Fault>,
}

impl Report {
    pub(super) fn new(part: Part) -> Self {
        Self { part, faults: Vec::new() }
    }

    pub(super) fn add(&mut self, (line, column): (usize, usize), message: impl fmt::Display) {
        if self.room() > 0 {
            self.faults.push(Fault { part: self.part, line, column, message: message.to_string() });
        }
    }

    /// How many more faults it will keep.
    pub(super) fn room(&self) -> usize {
        MAX_FAULTS - self.faults.len()
    }

    /// Ends a report of faults that do not stop the world from being played.
    pub(super) fn into_warnings(self) -> Vec<Fault> {
        self.faults
    }

    /// Ends with a fault after which nothing more can be checked.
    pub(super) fn fatal(mut self, at: (usize, usize), message: impl fmt::Display) -> Faults {
        self.add(at, message);
        Faults(self.faults)
    }

    pub(super) fn finish<T>(self, value: T) -> Result<T, Faults> {
        if self.faults.is_empty() { Ok(value) } else { Err(Faults(self.faults)) }
    }
}

/// The line and column of `piece`, which must be a slice of `text`.
pub(super) fn place_of(piece: &str, text: &str) -> (usize, usize) {
    let before = &text[..piece.as_ptr().addr() - text.as_ptr().addr()];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}
