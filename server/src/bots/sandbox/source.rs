//! The files of a hosted bot, read from a folder, a zip or one file.
//!
//! A folder and a zip are both listed first. [`layout`] picks the bot's files from that list, and only
//! those are read.

mod archive;
mod error;
mod folder;
mod language;
mod layout;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::Path,
};

pub(crate) use error::BadSource;
pub(crate) use language::Language;

const MIB: usize = 1024 * 1024;
const FILES_MAX: usize = 500;
const PATH_BYTES_MAX: usize = 200;
/// A guest holds all its files in its own memory.
const UNPACKED_BYTES_MAX: usize = 8 * MIB;

/// It holds `bot.py` or `bot.js` with the files beside it, or just `bot.wasm`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub language: Language,
    /// By their paths, with `/` between folders.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Source {
    /// It leaves room in a zip for files that are not kept, such as a virtual environment.
    pub const UPLOAD_BYTES_MAX: usize = 16 * MIB;

    /// Reads a folder, a zip or one file.
    pub fn from_path(path: &Path) -> Result<Self, BadSource> {
        if path.is_dir() {
            return folder::read(path);
        }
        let bytes = File::open(path)
            .and_then(|file| read_just_past(file, Self::UPLOAD_BYTES_MAX))
            .map_err(|error| BadSource::Unreadable(path.display().to_string(), error))?;
        Self::from_upload(path.file_name().map(|name| name.to_string_lossy()).as_deref(), &bytes)
    }

    /// Reads a zip or one file. This blocks, so an async task must not call it directly.
    pub fn from_upload(file_name: Option<&str>, bytes: &[u8]) -> Result<Self, BadSource> {
        if bytes.len() > Self::UPLOAD_BYTES_MAX {
            return Err(BadSource::UploadTooLarge);
        }
        if bytes.is_empty() {
            return Err(BadSource::Empty(file_name.unwrap_or("the upload").into()));
        }
        if archive::is_zip(file_name, bytes) {
            return archive::read(bytes);
        }
        let mut builder = Builder::new(Language::of_file(file_name, bytes)?);
        builder.add(builder.source.language.main_file().into(), bytes)?;
        builder.finish()
    }

    /// The text of `bot.py` or `bot.js`.
    pub fn code(&self) -> Option<&str> {
        let main = self.files.get(self.language.main_file());
        str::from_utf8(main.filter(|_| self.language != Language::Wasm)?).ok()
    }

    /// The same files always give the same bytes, and [`Self::from_upload`] reads them.
    pub fn to_zip(&self) -> Vec<u8> {
        archive::write(&self.files).expect("distinct paths can be zipped in memory")
    }
}

/// For the fuzzer: whether `bytes` are a bot. One that is must be the same once it has been stored.
pub fn is_submission(bytes: &[u8]) -> bool {
    let Ok(source) = Source::from_upload(None, bytes) else { return false };
    assert_eq!(Source::from_upload(None, &source.to_zip()).ok(), Some(source));
    true
}

/// Reads a bot's files one at a time, and stops as soon as they are too large.
struct Builder {
    source: Source,
    bytes_left: usize,
}

impl Builder {
    fn new(language: Language) -> Self {
        Self { source: Source { language, files: BTreeMap::new() }, bytes_left: UNPACKED_BYTES_MAX }
    }

    /// It counts the bytes that it reads, since the size that a zip declares may be false.
    fn add(&mut self, path: String, reader: impl Read) -> Result<(), BadSource> {
        let mut bytes = read_just_past(reader, self.bytes_left)
            .map_err(|error| BadSource::Unreadable(path.clone(), error))?;
        if bytes.len() <= self.bytes_left && Language::is_code(&path) {
            bytes = plain_utf8(bytes);
        }
        let Some(bytes_left) = self.bytes_left.checked_sub(bytes.len()) else {
            return Err(BadSource::UnpackedTooLarge(path));
        };
        self.bytes_left = bytes_left;
        match self.source.files.insert(path.clone(), bytes) {
            Some(_) => Err(BadSource::Duplicate(path)),
            None => Ok(()),
        }
    }

    fn finish(self) -> Result<Source, BadSource> {
        let main = self.source.language.main_file();
        match self.source.files.get(main) {
            Some(bytes) if !bytes.is_empty() => Ok(self.source),
            _ => Err(BadSource::Empty(main.into())),
        }
    }
}

/// Reads at most one byte more than `limit`, which is enough to tell that there are too many.
fn read_just_past(reader: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Code in UTF-8 or UTF-16, as UTF-8 with `\n` line ends and no byte order mark. Code in another
/// encoding is left for the interpreter to judge, since a Python file may name its own.
fn plain_utf8(code: Vec<u8>) -> Vec<u8> {
    match encoding_rs::UTF_8.decode(&code) {
        (text, _, false) => {
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into()
        }
        _ => code,
    }
}
