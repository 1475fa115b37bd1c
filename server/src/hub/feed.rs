//! The newest frame of each room, for watchers and lists. A watcher that lags just misses frames.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use dashmap::{DashMap, DashSet};
use tenhertz_shared::{
    game::{Audience, Seat},
    wire::{DebugNote, RoomSummary},
};
use tokio::sync::watch;

use super::Players;
use crate::{
    engine::{Occupant, RoomName, Snapshot},
    protocol::Ending,
};

/// A frame, with the messages that watchers have made of it. Each is encoded once.
pub(crate) struct SharedFrame {
    pub snapshot: Arc<Snapshot>,
    encoded: [[OnceLock<Bytes>; 2]; 2],
    notes: OnceLock<Vec<(Seat, Arc<DebugNote>)>>,
}

impl SharedFrame {
    pub fn encoded(
        &self,
        audience: Audience,
        delta: bool,
        encode: impl FnOnce() -> Bytes,
    ) -> Bytes {
        let shared = match audience {
            Audience::Public => &self.encoded[0],
            Audience::Admin => &self.encoded[1],
            // One player's view is for no one else.
            _ => return encode(),
        };
        shared[usize::from(delta)].get_or_init(encode).clone()
    }

    /// Each player's newest debug note, as it was when a watcher first asked.
    pub fn notes(&self, players: &Players) -> &[(Seat, Arc<DebugNote>)] {
        self.notes.get_or_init(|| {
            let note = |(index, occupant): (usize, &Occupant)| {
                Some((Seat::at(index), players.get(occupant.player?)?.note.lock().clone()?))
            };
            self.snapshot.roster.iter().enumerate().filter_map(note).collect()
        })
    }
}

/// What watchers of a room see now.
#[derive(Clone)]
pub(crate) struct FeedState {
    pub frame: Arc<SharedFrame>,
    /// The last frame and the ending of its newest finished match, which no watcher may miss.
    pub ended: Option<(Arc<SharedFrame>, Arc<Ending>)>,
}

/// A view of one room. It closes with the room.
pub(crate) type Feed = watch::Receiver<FeedState>;

#[derive(Default)]
pub(crate) struct Feeds {
    by_room: DashMap<RoomName, watch::Sender<FeedState>>,
    /// The numbers of the matches that have begun and not ended.
    in_play: DashSet<u64>,
}

impl Feeds {
    pub fn subscribe(&self, room: &str) -> Option<Feed> {
        self.by_room.get(&RoomName::new(room)).map(|feed| feed.subscribe())
    }

    /// The names of the rooms in which a match has begun.
    pub fn rooms(&self) -> Vec<RoomName> {
        self.by_room.iter().map(|feed| feed.key().clone()).collect()
    }

    /// The newest frame of each room. Between rounds, that is the last frame of the last round.
    pub fn newest(&self) -> Vec<Arc<Snapshot>> {
        self.by_room.iter().map(|feed| feed.borrow().frame.snapshot.clone()).collect()
    }

    /// Whether the match with this number has begun here, and has not ended.
    pub fn is_in_play(&self, number: u64) -> bool {
        self.in_play.contains(&number)
    }

    /// Up to `limit` of the rooms in which a match has begun, the fullest and then the oldest
    /// first, and how many there are in all.
    pub fn fullest(&self, limit: usize) -> (Vec<RoomSummary>, usize) {
        let mut rooms = self.newest();
        let players = |room: &Snapshot| room.roster.iter().filter(|o| o.player.is_some()).count();
        rooms.sort_by_cached_key(|room| (Reverse(players(room)), room.info.number));
        (rooms.iter().take(limit).map(|room| summary(room)).collect(), rooms.len())
    }

    pub(super) fn show(&self, snapshot: Arc<Snapshot>) {
        if snapshot.base.is_none() {
            self.in_play.insert(snapshot.info.number);
        }
        let room = snapshot.info.room.clone();
        let frame =
            Arc::new(SharedFrame { snapshot, encoded: Default::default(), notes: OnceLock::new() });
        self.by_room
            .entry(room)
            .and_modify(|feed| feed.send_modify(|state| state.frame = frame.clone()))
            .or_insert_with(|| watch::Sender::new(FeedState { frame, ended: None }));
    }

    pub(super) fn end(&self, room: &RoomName, ending: Arc<Ending>) {
        self.in_play.remove(&ending.number);
        if let Some(feed) = self.by_room.get(room) {
            feed.send_modify(|state| state.ended = Some((state.frame.clone(), ending)));
        }
    }

    pub(super) fn close(&self, room: &RoomName) {
        if let Some((_, feed)) = self.by_room.remove(room) {
            self.in_play.remove(&feed.borrow().frame.snapshot.info.number);
        }
    }
}

fn summary(snapshot: &Snapshot) -> RoomSummary {
    let present = snapshot.roster.iter().filter(|occupant| occupant.player.is_some());
    let mut summary = RoomSummary::default();
    summary.room = snapshot.info.room.to_string();
    summary.game = snapshot.info.game().into();
    summary.players = present.map(|occupant| occupant.who.name.clone()).collect();
    summary.tick = snapshot.tick;
    summary.stage = snapshot.info.terms.stage.as_ref().map(|stage| stage.name.to_string());
    summary
}
