//! One of a world's files, as text, with the name that its faults are reported under.

use std::{cell::RefCell, fmt, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{Problems, WARNINGS_MAX};
use crate::base::text_file::{self, Decoded};

/// Twice the largest map, saved as UTF-16.
const BYTES_MAX: u64 = 4 << 20;

pub(super) struct TextFile {
    pub(super) name: String,
    pub(super) text: String,
    /// The encoding that it was read in, if that was a guess.
    guess: Option<&'static Encoding>,
    /// What its readers have ignored.
    warnings: RefCell<Vec<String>>,
}

impl TextFile {
    pub(super) fn new(name: String, text: String) -> Self {
        Self { name, text, guess: None, warnings: RefCell::default() }
    }

    pub(super) fn read(path: &Path) -> Result<Self, Problems> {
        let name = path.display().to_string();
        let Decoded { text, encoding, had_nul } = text_file::read(path, BYTES_MAX)
            .map_err(|error| Problems::one(format_args!("{name}: {error}")))?;
        let guess = Some(encoding).filter(|it| ![UTF_8, UTF_16LE, UTF_16BE].contains(it));
        let file = Self { guess, ..Self::new(name, text) };
        if had_nul {
            let cause = "this seems to be UTF-16 without a byte order mark, so letters beyond \
                         ASCII may be misread; save it as UTF-8";
            file.warn(1, cause);
        } else if guess.is_some() {
            let line = file.lines().find(|(_, line)| !line.is_ascii());
            let encoding = encoding.name();
            let cause = format!("this is not UTF-8, and was read as {encoding}; save it as UTF-8");
            file.warn(line.map_or(1, |(number, _)| number), cause);
        }
        Ok(file)
    }

    /// Refuses a name that is likely to be garbled. A name or two is too little to tell one
    /// Eastern encoding from another.
    pub(super) fn check_names<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<(), Problems> {
        let is_doubtful = self.guess.is_some_and(|guess| guess != WINDOWS_1252);
        // One that is spelt with escapes is on no line, and is sound.
        let line_of = |name| self.lines().find(|(_, line)| line.contains(name));
        match names.filter(|name| is_doubtful && !name.is_ascii()).find_map(line_of) {
            Some((line, _)) => {
                Err(self.fault(line, "this name cannot be read; save the file as UTF-8"))
            }
            None => Ok(()),
        }
    }

    /// The lines that are not blank, each with its number and without the space at its end.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines().map(str::trim_end)).filter(|(_, line)| !line.is_empty())
    }

    pub(super) fn fault(&self, line: usize, cause: impl fmt::Display) -> Problems {
        Problems::one(format_args!("{}:{line}: {cause}", self.name))
    }

    pub(super) fn warn(&self, line: usize, cause: impl fmt::Display) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < WARNINGS_MAX {
            warnings.push(format!("{}:{line}: {cause}", self.name));
        }
    }

    pub(super) fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}
