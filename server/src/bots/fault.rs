//! Why a bot forfeits.

use std::fmt;

pub(crate) struct Fault {
    /// What it did, to follow its name in a sentence.
    pub(super) what: String,
    /// The last error that it was sent.
    pub(super) refusal: Option<String>,
    pub(super) output: Vec<String>,
}

impl From<String> for Fault {
    fn from(what: String) -> Self {
        Self { what, refusal: None, output: Vec::new() }
    }
}

/// What the bot wrote stays text: it cannot steer the terminal.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |text: &str| text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
        write!(f, "{}", plain(&self.what))?;
        if let Some(refusal) = &self.refusal {
            write!(f, "\n  it was told: {}", plain(refusal))?;
        }
        self.output.iter().try_for_each(|line| write!(f, "\n  | {}", plain(line)))
    }
}
