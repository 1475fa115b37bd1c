//! Replays: recording every match, and reading, verifying and summarising the files.
//!
//! A replay holds a match twice over. Its seed and inputs let the rules play it again, and the
//! messages that an admin watcher got let the viewer show it after the rules have changed.
//! `docs/replays.md` describes the format.

mod archive;
mod encoder;
mod format;
mod gzip;
mod notes;
mod reader;
mod rename;
mod summary;
#[cfg(test)]
mod tests;
mod verify;

pub(crate) use archive::{Archive, fetch};
pub(crate) use encoder::ReplayCollector;
pub(crate) use format::EXTENSION;
pub(crate) use reader::{ReadError, Reader};
pub(crate) use rename::rename;
pub(crate) use summary::{Lead, Summary, summarise};
pub(crate) use verify::verify;

/// Whether `file` is a replay that its seed and inputs reproduce. It is for fuzzing, and so
/// also gives the file to the other two readers.
pub fn verifies(file: &[u8], games: &crate::games::Games) -> bool {
    let _ = rename(file, |id| Some(format!("player-{id}")), Some("room"));
    let _ = summarise(file, games, None);
    verify(file, games).is_ok()
}
