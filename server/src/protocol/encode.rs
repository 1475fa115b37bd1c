//! Writes the messages that carry a match: `start` and `tick`, for players and for watchers.

use serde::Serialize;
use tenhertz_shared::{
    encode::TickSource,
    game::{Audience, Tick, write_json},
    wire::{ActResult, ServerMessage, Start, WatchMessage, WatchStart},
};

use crate::{
    base::Unrated,
    engine::{Seated, Snapshot},
};

pub fn json(message: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::with_capacity(128);
    write_json(message, &mut out);
    out
}

/// A player's `start`.
pub fn start(Seated { seat, snapshot }: &Seated) -> Vec<u8> {
    let mut start = Start::default();
    start.room = snapshot.info.room.to_string();
    start.game = snapshot.info.game().into();
    start.match_id = snapshot.info.id();
    start.seat = *seat;
    start.players = snapshot.names();
    start.unrated_reason = snapshot.roster[seat.index()].unrated.map(Unrated::code);
    start.rated = start.unrated_reason.is_none();
    start.setup = snapshot.info.setup.clone();
    json(&ServerMessage::Start(start))
}

/// A watcher's `start`.
pub fn watch_start(snapshot: &Snapshot) -> Vec<u8> {
    json(&WatchMessage::Start(watch_start_of(snapshot)))
}

pub fn watch_start_of(snapshot: &Snapshot) -> WatchStart {
    let mut start = WatchStart::default();
    start.room = snapshot.info.room.to_string();
    start.game = snapshot.info.game().into();
    start.match_id = snapshot.info.id();
    start.players = snapshot.names();
    start.setup = snapshot.info.setup.clone();
    start
}

/// Appends a `tick`, as [`TickSource::write`] does.
pub fn tick(
    snapshot: &Snapshot,
    audience: Audience,
    held: Option<Tick>,
    results: &[ActResult],
    out: &mut Vec<u8>,
) {
    tick_source(snapshot).write(audience, held, results, out);
}

pub fn tick_source(snapshot: &Snapshot) -> TickSource<'_> {
    let &Snapshot { tick, base, ref frame, turn, turn_based, .. } = snapshot;
    TickSource { tick, base, frame: &**frame, turn, turn_based }
}
