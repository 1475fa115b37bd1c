//! Writes the messages that carry a match: `start` and `tick`, for players and for watchers.
//!
//! A tick is put together by hand around the bytes of its frame, which are never parsed again.

use serde::Serialize;
use tenhertz_shared::{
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
    let mut start = WatchStart::default();
    start.room = snapshot.info.room.to_string();
    start.game = snapshot.info.game().into();
    start.match_id = snapshot.info.id();
    start.players = snapshot.names();
    start.setup = snapshot.info.setup.clone();
    json(&WatchMessage::Start(start))
}

/// Appends a `tick`. It is a delta if the reader holds the frame before as `held` and the game has
/// one, and otherwise whole: that is how joining, reconnecting and lagging all recover.
pub fn tick(
    snapshot: &Snapshot,
    audience: Audience,
    held: Option<Tick>,
    results: &[ActResult],
    out: &mut Vec<u8>,
) {
    out.extend_from_slice(br#"{"type":"tick""#);
    number(br#","tick":"#, snapshot.tick, out);
    if !delta(snapshot, audience, held, out) {
        out.extend_from_slice(br#","view":"#);
        snapshot.frame.write_view(audience, out);
    }
    if let Audience::Player(seat) = audience {
        out.extend_from_slice(br#","results":"#);
        write_json(results, out);
        if snapshot.turn_based {
            out.extend_from_slice(br#","your_turn":"#);
            write_json(&snapshot.wants_answer_from(seat), out);
        }
    }
    if let Some(turn) = snapshot.turn {
        number(br#","to_move":"#, turn.seat.0.into(), out);
        number(br#","deadline":"#, turn.deadline, out);
    }
    out.push(b'}');
}

fn delta(snapshot: &Snapshot, audience: Audience, held: Option<Tick>, out: &mut Vec<u8>) -> bool {
    let Some(base) = snapshot.base.filter(|base| Some(*base) == held) else { return false };
    let before = out.len();
    number(br#","base":"#, base, out);
    out.extend_from_slice(br#","delta":"#);
    let written = snapshot.frame.write_delta(audience, out);
    if !written {
        out.truncate(before);
    }
    written
}

fn number(key: &[u8], value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(key);
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
