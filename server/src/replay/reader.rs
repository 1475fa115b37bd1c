//! Reads a replay line by line, in bounded memory, and says what is wrong with one that is broken.
//!
//! It also takes a file that has been unpacked, as some browsers do and as anyone editing one must.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tenhertz_shared::wire::{End, TickMessage, WatchStart};

use super::{
    format::{FILE_BYTES_MAX, FORMAT, Header, Inputs, LINE_BYTES_MAX},
    gzip::MAGIC,
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("this is not a tenhertz replay, or its start is corrupt")]
    NotAReplay,
    #[error("the replay is truncated: it stops before the end of its match")]
    Truncated,
    #[error("the replay is corrupt: {0}")]
    Corrupt(String),
    #[error(
        "the replay is from a newer tenhertz: its format is {0}, and this one reads up to {FORMAT}"
    )]
    Newer(u64),
    #[error(
        "the replay is too large: it may unpack to {} MiB, and one line to {} MiB",
        FILE_BYTES_MAX >> 20,
        LINE_BYTES_MAX >> 20
    )]
    TooLarge,
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::Truncated,
            ErrorKind::InvalidInput | ErrorKind::InvalidData => Self::Corrupt(error.to_string()),
            _ => Self::Io(error),
        }
    }
}

pub(super) type TickLine = TickMessage<Box<RawValue>, Box<RawValue>>;

/// A line after the header.
pub(super) enum Line {
    Start(WatchStart),
    Inputs(Inputs),
    Tick(TickLine),
    End(End),
    /// A debug note, or a line that a later release has added without a new format.
    Unknown,
}

/// What is read of a line to find out what it is.
#[derive(Deserialize)]
struct Label {
    #[serde(rename = "type")]
    kind: String,
    format: Option<u64>,
}

pub(crate) struct Reader<'a> {
    text: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    line_number: u64,
    bytes_left: u64,
    ended: bool,
}

impl<'a> Reader<'a> {
    pub fn open(file: impl Read + 'a) -> Result<(Header, Self), ReadError> {
        let mut file = BufReader::new(file);
        let text: Box<dyn BufRead> = match file.fill_buf()? {
            [] => return Err(ReadError::Truncated),
            start if start[0] == MAGIC[0] => Box::new(BufReader::new(MultiGzDecoder::new(file))),
            _ => Box::new(file),
        };
        let bytes_left = FILE_BYTES_MAX;
        let mut reader = Self { text, line: Vec::new(), line_number: 0, bytes_left, ended: false };
        Ok((reader.header()?, reader))
    }

    /// Checks the rest of the file, and hands `each` its lines from the last one read, unpacked.
    pub fn copy_lines(mut self, mut each: impl FnMut(&[u8])) -> Result<(), ReadError> {
        each(self.json());
        while self.next()?.is_some() {
            each(self.json());
        }
        Ok(())
    }

    /// The next line, or `None` after `end` if the file is sound to its last byte.
    pub(super) fn next(&mut self) -> Result<Option<Line>, ReadError> {
        if !self.advance()? {
            return if self.ended { Ok(None) } else { Err(ReadError::Truncated) };
        }
        if self.ended {
            return Err(ReadError::Corrupt(format!("line {} follows `end`", self.line_number)));
        }
        let line = match self.parse::<Label>()?.kind.as_str() {
            "start" => Line::Start(self.parse()?),
            "inputs" => Line::Inputs(self.parse()?),
            "tick" => Line::Tick(self.parse()?),
            "end" => Line::End(self.parse()?),
            _ => Line::Unknown,
        };
        self.ended = matches!(line, Line::End(_));
        Ok(Some(line))
    }

    fn header(&mut self) -> Result<Header, ReadError> {
        self.advance()?;
        match self.parse::<Label>() {
            Ok(Label { kind, format: Some(format) }) if kind == "replay" => {
                if format > FORMAT {
                    Err(ReadError::Newer(format))
                } else {
                    self.parse()
                }
            }
            Err(ReadError::Truncated) => Err(ReadError::Truncated),
            _ => Err(ReadError::NotAReplay),
        }
    }

    /// Moves to the next line that is not blank. Returns whether there is one.
    fn advance(&mut self) -> Result<bool, ReadError> {
        loop {
            self.line.clear();
            self.line_number += 1;
            let limit = self.bytes_left.min(LINE_BYTES_MAX);
            let read = (&mut self.text).take(limit + 1).read_until(b'\n', &mut self.line)? as u64;
            if read > limit {
                return Err(ReadError::TooLarge);
            }
            // Even a blank line costs something, so that millions of them are refused quickly.
            self.bytes_left = self.bytes_left.saturating_sub(read.max(32));
            if read == 0 || !self.json().is_empty() {
                return Ok(read > 0);
            }
        }
    }

    /// The line that was read last.
    pub(super) fn json(&self) -> &[u8] {
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii()
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, ReadError> {
        serde_json::from_slice(self.json()).map_err(|error| {
            if error.is_eof() && !self.line.ends_with(b"\n") {
                return ReadError::Truncated;
            }
            let place = format!(" at line {} column {}", error.line(), error.column());
            let cause = error.to_string().replace(&place, "");
            let cause: String = cause.chars().filter(|c| !c.is_control()).take(200).collect();
            ReadError::Corrupt(format!("line {}: {cause}", self.line_number))
        })
    }
}
