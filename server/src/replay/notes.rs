//! Chooses the debug notes that an offline replay keeps. A server's replays never have any.

use tenhertz_shared::{
    game::Seat,
    wire::{DebugNote, WatchMessage},
};

use super::format::NOTES_BYTES_MAX;
use crate::protocol::encode;

/// So that one bot with long notes leaves room for those of the others.
const SEAT_BYTES_MAX: u64 = NOTES_BYTES_MAX / 4;
const LAST_NOTE: &str = "[This replay had no room for this bot's later notes.]";
/// What is set aside for each seat's [`LAST_NOTE`].
const LAST_NOTE_BYTES: u64 = 1 << 10;

/// The notes of one match.
pub(super) struct Notes {
    seats: Vec<SeatNotes>,
    bytes_left: u64,
}

struct SeatNotes {
    name: String,
    /// The note that was kept last, or `None` once there is no room for more.
    newest: Option<DebugNote>,
    bytes_left: u64,
}

impl Notes {
    pub fn new(names: Vec<String>) -> Self {
        let bytes_left = NOTES_BYTES_MAX.saturating_sub(LAST_NOTE_BYTES * names.len() as u64);
        let seat = |name| SeatNotes {
            name,
            newest: Some(DebugNote::default()),
            bytes_left: SEAT_BYTES_MAX - LAST_NOTE_BYTES,
        };
        Self { seats: names.into_iter().map(seat).collect(), bytes_left }
    }

    /// The line to add for `note`, with its line end. There is none if the note has not changed.
    pub fn line(&mut self, seat: Seat, note: DebugNote) -> Option<Vec<u8>> {
        let own = self.seats.get_mut(seat.index())?;
        if *own.newest.as_ref()? == note {
            return None;
        }
        let line_of = |note| {
            let mut line =
                encode::json(&WatchMessage::Debug { seat, name: own.name.clone(), note });
            line.push(b'\n');
            line
        };
        let line = line_of(note.clone());
        let bytes = line.len() as u64;
        if bytes > own.bytes_left.min(self.bytes_left) {
            // Otherwise the viewer would show an old note for the rest of the match.
            let mut last = DebugNote::default();
            (last.text, own.newest) = (LAST_NOTE.into(), None);
            return Some(line_of(last));
        }
        own.newest = Some(note);
        own.bytes_left -= bytes;
        self.bytes_left -= bytes;
        Some(line)
    }
}
