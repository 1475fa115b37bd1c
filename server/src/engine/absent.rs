//! The players who are away but keep their places, and which of them give way to those who are here.
//!
//! A guest that crashes never comes back: its next run is a new guest. So a crash loop would
//! otherwise fill the server with places that are kept for no one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    JoinRequest, PlayerId, Settings,
    matchmaking::{RoomKey, Rooms},
    quota::Shortage,
    room::Room,
};

/// The most suspended worlds that are kept, each of their bundled bots counting as one more.
pub(super) const SUSPENDED_MAX: usize = 128;

#[derive(Default)]
pub(super) struct Absent {
    /// In the order that they went away.
    places: BTreeMap<u64, Absence>,
    keys: HashMap<PlayerId, u64>,
    last_key: u64,
}

struct Absence {
    player: PlayerId,
    is_guest: bool,
    room: RoomKey,
}

impl Absent {
    pub fn insert(&mut self, player: PlayerId, is_guest: bool, room: RoomKey) {
        self.remove(player);
        self.last_key += 1;
        self.keys.insert(player, self.last_key);
        self.places.insert(self.last_key, Absence { player, is_guest, room });
    }

    pub fn remove(&mut self, player: PlayerId) {
        if let Some(key) = self.keys.remove(&player) {
            self.places.remove(&key);
        }
    }

    /// The room to give up for a `shortage`: of those where everyone is away and no one's rating is
    /// at stake, the one that was left first.
    pub fn room_to_close(&self, rooms: &Rooms, shortage: Shortage) -> Option<RoomKey> {
        let can_close = |room: &Room| {
            room.claim.is_some_and(|claim| shortage.is_eased_by(claim))
                && room.terms.stage.is_none()
                && room.is_unattended()
                && (room.terms.unrated.is_some() || room.members().all(|m| m.who.account.is_none()))
        };
        self.places.values().map(|absence| absence.room).find(|key| can_close(rooms.peek(*key)))
    }

    /// The suspended worlds that are past [`SUSPENDED_MAX`], which are those that were left first.
    pub fn worlds_to_close(&self, rooms: &Rooms) -> Vec<RoomKey> {
        let (mut seen, mut total) = (HashSet::new(), 0);
        let newest_first = self.places.values().rev().map(|absence| absence.room);
        let is_too_many = |key: &RoomKey| {
            let room = rooms.peek(*key);
            seen.insert(*key) && room.is_suspended() && {
                total += 1 + room.claim.map_or(0, |claim| claim.opponents);
                total > SUSPENDED_MAX
            }
        };
        newest_first.filter(is_too_many).collect()
    }

    /// The guest whose seat in a full public world would spare `request` a new world.
    pub fn guest_to_unseat(
        &self,
        rooms: &Rooms,
        request: &JoinRequest,
        settings: &Settings,
    ) -> Option<(PlayerId, RoomKey)> {
        let guests = self.places.values().filter(|absence| absence.is_guest);
        guests.map(|absence| (absence.player, absence.room)).find(|(_, key)| {
            let world = rooms.peek(*key);
            world.terms.admission == request.admission()
                && (world.game(), &world.plan) == (request.game(), &request.plan)
                && !world.has_given_all_seats(settings)
        })
    }
}
