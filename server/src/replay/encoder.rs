//! Turns the loop's events into the chunks of replay files. It does no I/O.

use std::{
    collections::HashMap,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
};

use tenhertz_shared::{
    game::{AnyAction, Input, Seat},
    replay::LineWriter,
    wire::{DebugNote, End},
};

use super::{
    format::{LINE_BYTES_MAX, MATCH_BYTES_MAX},
    gzip::{Compressor, Gzip},
    notes::Notes,
};
use crate::{
    engine::{Event, Finished, MatchInfo, Occupant, RoomName, Snapshot},
    protocol::encode,
    storage::{Priority, ReplayChunk, Retention},
};

/// The text that a match may gather before it is compressed. Less would compress worse, since
/// each chunk starts afresh; more would be held for every room.
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct ReplayEncoder {
    by_room: HashMap<RoomName, Recording>,
    compressor: Compressor,
}

impl ReplayEncoder {
    /// Takes in the next event. Returns a chunk if that has filled one or finished a file.
    pub fn take(&mut self, event: &Event) -> Option<ReplayChunk> {
        match event {
            // Only this calls a game's own code, whose panic must not cost any other replay.
            Event::Stepped(snapshot, inputs) => {
                catch_unwind(AssertUnwindSafe(|| self.step(snapshot, inputs))).unwrap_or_else(
                    |_| {
                        count_lost(1, "panic");
                        self.by_room.remove(&snapshot.info.room).and(None)
                    },
                )
            }
            Event::Finished(finished) => {
                let mut recording = self.by_room.remove(&finished.last.info.room)?;
                recording.end(finished);
                recording.cut(Some(retention(finished)), &mut self.compressor)
            }
            Event::Closed(room) => self.by_room.remove(room).and(None),
            _ => None,
        }
    }

    /// Gives up every match in play, because events of theirs may have been missed.
    pub fn give_up_all(&mut self) {
        count_lost(self.by_room.len(), "behind");
        self.by_room.clear();
    }

    /// Gives up one match, because a chunk of it could not be kept.
    pub fn give_up(&mut self, number: u64) {
        self.by_room.retain(|_, recording| recording.number != number);
    }

    fn step(&mut self, snapshot: &Snapshot, inputs: &[Input<AnyAction>]) -> Option<ReplayChunk> {
        let room = &snapshot.info.room;
        if snapshot.base.is_none() {
            self.by_room.insert(room.clone(), Recording::begin(snapshot));
        }
        let recording = self.by_room.get_mut(room)?;
        recording.step(snapshot, inputs);
        if recording.text.len() < CHUNK_BYTES {
            return None;
        }
        recording.cut(None, &mut self.compressor).or_else(|| self.by_room.remove(room).and(None))
    }
}

pub(super) fn count_lost(replays: usize, cause: &'static str) {
    metrics::counter!("tenhertz_replays_lost_total", "cause" => cause).increment(replays as u64);
}

/// One match in play.
struct Recording {
    number: u64,
    /// Lines that are in no chunk yet.
    text: Vec<u8>,
    /// How much of `text` is debug notes, which count towards no limit here.
    note_bytes: usize,
    gzip: Gzip,
    chunks: u32,
    inflated: u64,
    lines: LineWriter,
}

impl Recording {
    fn begin(first: &Snapshot) -> Self {
        let MatchInfo { number, rules, plan, opening, .. } = &*first.info;
        let (mut text, gzip) = (Vec::new(), Gzip::default());
        let start = encode::watch_start_of(first);
        let lines = LineWriter::begin(&**rules, plan, opening, start, &mut text);
        Self { number: *number, text, note_bytes: 0, gzip, chunks: 0, inflated: 0, lines }
    }

    fn step(&mut self, snapshot: &Snapshot, inputs: &[Input<AnyAction>]) {
        self.lines.step(inputs, encode::tick_source(snapshot), &mut self.text);
    }

    fn end(&mut self, finished: &Finished) {
        let end = End::new(finished.last.info.id(), finished.standings(), true);
        self.lines.end(end, &mut self.text);
    }

    /// Makes a chunk of the text so far, unless the file would be too large to read back.
    fn cut(&mut self, last: Option<Retention>, compressor: &mut Compressor) -> Option<ReplayChunk> {
        let bytes = (self.text.len() - mem::take(&mut self.note_bytes)) as u64;
        self.inflated += bytes;
        if self.inflated > MATCH_BYTES_MAX || bytes > LINE_BYTES_MAX {
            count_lost(1, "too_large");
            return None;
        }
        let data = self.gzip.piece(&self.text, last.is_some(), compressor).into();
        self.text.clear();
        self.chunks += 1;
        Some(ReplayChunk { number: self.number, position: self.chunks - 1, data, last })
    }
}

fn retention(finished: &Finished) -> Retention {
    let roster = &finished.last.roster;
    let priority_of =
        |(index, occupant): (usize, &Occupant)| match finished.unrated(Seat::at(index)) {
            _ if finished.last.info.terms.stage.is_some() => Priority::Stage,
            _ if occupant.who.house => Priority::HouseOnly,
            Some(_) => Priority::Unrated,
            None => Priority::Rated,
        };
    let priority = roster.iter().enumerate().map(priority_of).max().unwrap_or(Priority::HouseOnly);
    Retention::new(priority, roster.iter().filter_map(|occupant| occupant.who.account))
}

/// Gathers whole files in memory, for a caller that runs an engine itself.
#[derive(Default)]
pub(crate) struct ReplayCollector {
    encoder: ReplayEncoder,
    files: HashMap<u64, Vec<u8>>,
    notes: Option<Notes>,
}

impl ReplayCollector {
    /// A collector for one match between players with these names, which keeps their debug notes.
    /// Notes are private, so its file must never go to a server.
    pub fn with_notes(names: impl Iterator<Item = String>) -> Self {
        Self { notes: Some(Notes::new(names.collect())), ..Self::default() }
    }

    /// Takes in the note with which `seat` answered the newest frame, if notes are kept.
    pub fn take_note(&mut self, seat: Seat, note: DebugNote) {
        if let Some(recording) = self.encoder.by_room.values_mut().next()
            && let Some(line) = self.notes.as_mut().and_then(|notes| notes.line(seat, note))
        {
            recording.note_bytes += line.len();
            recording.text.extend(line);
        }
    }

    /// Takes in the next event. If that finishes a match, returns its number and its replay.
    pub fn take(&mut self, event: &Event) -> Option<(u64, Vec<u8>)> {
        let chunk = self.encoder.take(event)?;
        self.files.entry(chunk.number).or_default().extend(&chunk.data);
        chunk.last.and_then(|_| self.files.remove_entry(&chunk.number))
    }
}
