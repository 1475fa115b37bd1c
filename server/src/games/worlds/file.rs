//! One of a world's files, as text, with the name that its faults are reported under.

use std::{fmt, path::Path};

use super::Problems;

/// Twice the largest map, saved as UTF-16.
const BYTES_MAX: u64 = 4 << 20;

pub(super) struct TextFile {
    pub(super) name: String,
    pub(super) text: String,
}

impl TextFile {
    pub(super) fn read(path: &Path) -> Result<Self, Problems> {
        let name = path.display().to_string();
        match crate::base::text_file::read(path, BYTES_MAX) {
            Ok(text) => Ok(Self { name, text }),
            Err(error) => Err(Problems::one(format_args!("{name}: {error}"))),
        }
    }

    pub(super) fn built_in(name: &str, text: &str) -> Self {
        Self { name: format!("built-in {name}"), text: text.into() }
    }

    /// The lines that are not blank, each with its number and without the space at its end.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines().map(str::trim_end)).filter(|(_, line)| !line.is_empty())
    }

    pub(super) fn fault(&self, line: usize, cause: impl fmt::Display) -> Problems {
        Problems::one(format_args!("{}:{line}: {cause}", self.name))
    }
}
