//! Why a bot cannot play on.

use std::fmt;

/// The last lines of a bot's output that a fault shows.
pub(super) const OUTPUT_LINES_KEPT: usize = 20;

pub(crate) struct Fault {
    /// What it did, to follow its name in a sentence.
    pub(super) what: String,
    /// The last error that it was sent.
    pub(super) refusal: Option<String>,
    pub(super) output: Vec<String>,
    /// The cause lies with the runner or its machine, so this is no forfeit.
    pub is_runners: bool,
}

impl From<String> for Fault {
    fn from(what: String) -> Self {
        Self { what, refusal: None, output: Vec::new(), is_runners: false }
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
