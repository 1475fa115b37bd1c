//! The list of rooms, and the choice of one for a player who asks.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use tenhertz_shared::{
    game::{AnyRules, Plan},
    wire::{ErrorCode, ErrorMessage},
};

use super::{
    JoinRequest, Member, RoomName, Settings,
    quota::{Claim, Quota, Shortage},
    room::Room,
};
use crate::base::{Admission, Terms};

/// Rooms are stepped and filled in the order of these, which is the order they opened in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RoomKey(u64);

#[derive(Default)]
pub(super) struct Rooms {
    all: BTreeMap<RoomKey, Room>,
    names: HashMap<RoomName, RoomKey>,
    /// Public rooms that may have a vacancy, so that a join does not search every match in play.
    joinable: BTreeSet<RoomKey>,
    quota: Quota,
    last_key: u64,
    /// The room that was last handed out to be changed. A panic in a command closes it.
    pub last_used: Option<RoomKey>,
}

impl Rooms {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&mut self, key: RoomKey) -> &mut Room {
        self.last_used = Some(key);
        self.all.get_mut(&key).expect("a key is dropped with its room")
    }

    /// The same, for a room that will not be changed.
    pub fn peek(&self, key: RoomKey) -> &Room {
        &self.all[&key]
    }

    pub fn named(&self, name: &RoomName) -> Option<RoomKey> {
        self.names.get(name).copied()
    }

    pub fn iter(&mut self) -> impl Iterator<Item = (RoomKey, &mut Room)> {
        self.all.iter_mut().map(|(key, room)| (*key, room))
    }

    /// Keeps the list of joinable rooms in step with a room whose members have changed.
    pub fn relist(&mut self, key: RoomKey, settings: &Settings) {
        let room = &self.all[&key];
        if room.terms.admission == Admission::Public
            && (room.is_world() || room.vacancies(settings) > 0)
        {
            self.joinable.insert(key);
        } else {
            self.joinable.remove(&key);
        }
    }

    /// The room that `request` leads to, if it is open already.
    pub fn find(
        &self,
        member: &Member,
        request: &JoinRequest,
        settings: &Settings,
    ) -> Result<Option<RoomKey>, ErrorMessage> {
        let Some(name) = &request.room else {
            return Ok(self.find_public(member, request, settings));
        };
        match self.named(name) {
            Some(key) => {
                check_entry(&self.all[&key], member, request, settings).map(|()| Some(key))
            }
            None if member.hired => Err(ErrorCode::RoomFull.because("the room has closed")),
            None => Ok(None),
        }
    }

    fn find_public(
        &self,
        member: &Member,
        request: &JoinRequest,
        settings: &Settings,
    ) -> Option<RoomKey> {
        if !request.opponents.is_empty() {
            return None;
        }
        let fitting = || {
            self.joinable.iter().copied().filter(|key| {
                let room = &self.all[key];
                room.vacancies(settings) > 0
                    && room.game() == request.game()
                    && room.plan == request.plan
            })
        };
        // A player goes back to its seat, unless that would let an earlier name choose its world.
        let was_in = |key: &RoomKey| {
            self.all[key].current().is_some_and(|round| round.matched_earlier(member))
        };
        fitting().find(was_in).or_else(|| fitting().next())
    }

    /// The public worlds, oldest first.
    pub fn public_worlds(&self) -> impl Iterator<Item = (RoomKey, &Room)> {
        self.joinable.iter().map(|key| (*key, &self.all[key])).filter(|(_, room)| room.is_world())
    }

    /// The rooms from which matches are drawn.
    pub fn queues(&self) -> impl Iterator<Item = (RoomKey, &Room)> {
        self.joinable.iter().map(|key| (*key, &self.all[key])).filter(|(_, room)| room.is_queue())
    }

    /// The limit that stands in the way of a new room for `request`, if one does.
    pub fn shortage(
        &self,
        member: &Member,
        request: &JoinRequest,
        settings: &Settings,
    ) -> Option<Shortage> {
        self.quota.shortage(Claim::of(member, request), settings)
    }

    /// Opens an empty room for `request`.
    pub fn open(
        &mut self,
        member: &Member,
        request: &JoinRequest,
        settings: &Settings,
        now: Duration,
    ) -> RoomKey {
        let terms = Terms::new(request.admission(), request.plan.ranked, settings.season.clone());
        let is_public = terms.admission == Admission::Public;
        let (key, automatic) = self.next_key(settings);
        let name = request.room.clone().unwrap_or(automatic);
        let call_bots = settings.house_wait.filter(|_| is_public).map(|wait| now + wait);
        let mut room =
            Room::new(name, request.rules.clone(), request.plan.clone(), terms, call_bots);
        room.reserved = request.opponents.len();
        self.insert(key, room, Claim::of(member, request))
    }

    /// Opens an empty room that no request leads to.
    pub fn open_arranged(
        &mut self,
        rules: Arc<dyn AnyRules>,
        plan: Plan,
        terms: Terms,
        settings: &Settings,
    ) -> RoomKey {
        let (key, name) = self.next_key(settings);
        let room = Room::new(name, rules, plan, terms, None);
        self.insert(key, room, Claim::default())
    }

    /// Stops counting a room against the limits, since it is about to close.
    pub fn release(&mut self, key: RoomKey) {
        if let Some(claim) = self.all.get_mut(&key).and_then(|room| room.claim.take()) {
            self.quota.remove(claim);
        }
    }

    pub fn close(&mut self, key: RoomKey) -> Room {
        self.release(key);
        let room = self.all.remove(&key).expect("a room closes once");
        self.names.remove(&room.name);
        self.joinable.remove(&key);
        room
    }

    /// A fresh key, and a name for it that no player has taken.
    fn next_key(&mut self, settings: &Settings) -> (RoomKey, RoomName) {
        loop {
            self.last_key += 1;
            let name = RoomName::new(&format!("{}{}", settings.room_prefix, self.last_key));
            if !self.names.contains_key(&name) {
                return (RoomKey(self.last_key), name);
            }
        }
    }

    fn insert(&mut self, key: RoomKey, mut room: Room, claim: Claim) -> RoomKey {
        self.names.insert(room.name.clone(), key);
        self.quota.add(claim);
        room.claim = Some(claim);
        self.all.insert(key, room);
        key
    }
}

/// Whether `member` may enter the room that it asked for by name.
fn check_entry(
    room: &Room,
    member: &Member,
    request: &JoinRequest,
    settings: &Settings,
) -> Result<(), ErrorMessage> {
    let (name, game) = (&room.name, room.game());
    if game != request.game() || (request.has_options && room.plan != request.plan) {
        return Err(ErrorCode::BadOptions.because(format!(
            "room {name} plays {game} with the options {}; ask for that, or name another room",
            room.plan.options
        )));
    }
    // To name a public match would be to choose a rated opponent. A public world may be named,
    // but that seat is unrated.
    let welcome = member.hired
        || room.terms.admission == Admission::Named
        || (room.terms.admission == Admission::Public && room.is_world());
    let expected = member.hired && room.reserved > 0;
    if expected || (welcome && room.vacancies(settings) > 0) {
        return Ok(());
    }
    Err(ErrorCode::RoomFull.because(format!("room {name} has no free seat; name another")))
}
