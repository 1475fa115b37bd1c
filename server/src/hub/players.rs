//! The players on this server: one object each, however often its socket is replaced.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    task::Waker,
    time::Duration,
};

use dashmap::DashMap;
use parking_lot::Mutex;
use tenhertz_shared::wire::{DebugNote, ErrorCode, ErrorMessage};
use tokio::time::Instant;

use super::mailbox::Mailbox;
use crate::{
    base::{Identity, Lateness, Limits, RoundTrip},
    engine::{Command, MatchInfo, Member, PlayerId, Slot},
};

/// Up to this suffix, a guest gets the lowest that is free. Counting further would take time in
/// proportion to the guests of that name.
const LOWEST_FREE_SUFFIXES: u64 = 32;

pub(crate) struct Player {
    pub id: PlayerId,
    pub who: Arc<Identity>,
    pub hired: bool,
    /// Its newest `debug` message.
    pub note: Mutex<Option<Arc<DebugNote>>>,
    /// Of its newest connection.
    pub round_trip: Arc<RoundTrip>,
    pub(super) state: Mutex<PlayerState>,
    protocol_state: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// What the router and the player's session share. It is locked only to add or take one item.
pub(super) struct PlayerState {
    pub mailbox: Mailbox,
    pub presence: Presence,
    /// Of the session, while it waits for mail or for the hub to close its connection.
    pub waker: Option<Waker>,
}

pub(super) enum Presence {
    Connected(Arc<ConnectionState>),
    Away { since: Instant },
}

/// What the hub shares with one connection.
#[derive(Default)]
pub(super) struct ConnectionState {
    pub close_reason: OnceLock<ErrorMessage>,
}

impl Player {
    pub fn is_connected(&self) -> bool {
        !self.state.lock().is_away()
    }

    /// The match that it is playing.
    pub fn playing(&self) -> Option<Arc<MatchInfo>> {
        self.state.lock().mailbox.reading().map(|seated| seated.snapshot.info.clone())
    }

    pub fn lateness(&self) -> Lateness {
        self.state.lock().mailbox.lateness
    }

    /// Whether it has a place in a world, in a round or between two.
    pub fn is_in_a_world(&self) -> bool {
        self.state.lock().mailbox.in_a_world
    }

    /// What a protocol keeps from one of this player's connections to the next.
    pub fn protocol_state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let state = self.protocol_state.get_or_init(|| Arc::new(T::default()));
        state.clone().downcast().expect("only one protocol keeps state")
    }

    pub fn member(&self) -> Member {
        let (hired, round_trip) = (self.hired, self.round_trip.clone());
        Member { id: self.id, who: self.who.clone(), hired, round_trip, named_its_room: false }
    }

    /// Adds to the mailbox and wakes the session. Returns `false` if it now holds too much.
    pub(super) fn deliver(&self, post: impl FnOnce(&mut Mailbox)) -> bool {
        let mut state = self.state.lock();
        post(&mut state.mailbox);
        state.wake();
        !state.mailbox.is_overfull()
    }
}

impl PlayerState {
    pub fn is_away(&self) -> bool {
        matches!(self.presence, Presence::Away { .. })
    }

    pub fn close_connection(&mut self, reason: ErrorMessage) {
        if let Presence::Connected(connection) = &self.presence {
            let _ = connection.close_reason.set(reason);
            self.wake();
        }
    }

    fn wake(&mut self) {
        self.waker.take().into_iter().for_each(Waker::wake);
    }
}

pub(crate) struct Players {
    by_id: DashMap<PlayerId, Arc<Player>, foldhash::fast::RandomState>,
    /// Locked while a player is added, taken over or removed, so that those happen one at a time.
    registry: Mutex<Registry>,
    last_id: AtomicU64,
    grace: Duration,
    /// Players who are away hold no connection, so they need a bound of their own.
    capacity: usize,
}

#[derive(Default)]
struct Registry {
    by_key: HashMap<String, Arc<Player>>,
    /// In lower case.
    guest_names: HashSet<String>,
    /// How many suffixes above [`LOWEST_FREE_SUFFIXES`] have been tried.
    high_suffixes: u64,
}

impl Players {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            by_id: DashMap::default(),
            registry: Mutex::default(),
            last_id: AtomicU64::new(0),
            grace: limits.grace,
            capacity: limits.max_connections.saturating_mul(2).max(1024),
        }
    }

    pub fn get(&self, id: PlayerId) -> Option<Arc<Player>> {
        self.by_id.get(&id).map(|player| player.clone())
    }

    /// The player with this [`Identity::key`].
    pub fn find(&self, key: &str) -> Option<Arc<Player>> {
        self.registry.lock().by_key.get(key).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Player>> {
        self.by_id.iter().map(|player| player.clone()).collect()
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    /// Takes over the player `who`, or adds it if `admit` allows.
    pub(super) fn connect(
        &self,
        mut who: Identity,
        slot: Slot,
        admit: impl FnOnce() -> Result<(), ErrorMessage>,
    ) -> Result<(Arc<Player>, Arc<ConnectionState>), ErrorMessage> {
        let mut registry = self.registry.lock();
        if let Some(player) = registry.by_key.get(&who.key) {
            let connection = Arc::new(ConnectionState::default());
            let mut state = player.state.lock();
            state.close_connection(replaced());
            state.presence = Presence::Connected(connection.clone());
            state.mailbox.start_over();
            player.round_trip.reset();
            // Sent under the lock, so that it cannot overtake the old connection's `Connected(false)`.
            slot.send(Command::Connected(player.id, true));
            return Ok((player.clone(), connection));
        }
        admit()?;
        if registry.by_key.len() >= self.capacity {
            return Err(ErrorCode::ServerFull.because("too many players; try again later"));
        }
        if who.is_guest() {
            who.name = registry.free_guest_name(&who.name);
        }
        let (player, connection) = self.add(who, false);
        registry.by_key.insert(player.who.key.clone(), player.clone());
        Ok((player, connection))
    }

    pub(super) fn hire(&self, who: Identity) -> (Arc<Player>, Arc<ConnectionState>) {
        self.add(who, true)
    }

    fn add(&self, who: Identity, hired: bool) -> (Arc<Player>, Arc<ConnectionState>) {
        let connection = Arc::new(ConnectionState::default());
        let state = PlayerState {
            mailbox: Mailbox::default(),
            presence: Presence::Connected(connection.clone()),
            waker: None,
        };
        let player = Arc::new(Player {
            id: PlayerId(self.last_id.fetch_add(1, Ordering::Relaxed)),
            who: Arc::new(who),
            hired,
            note: Mutex::default(),
            round_trip: Arc::default(),
            state: Mutex::new(state),
            protocol_state: OnceLock::new(),
        });
        self.by_id.insert(player.id, player.clone());
        (player, connection)
    }

    /// Whether the player has been away for longer than the grace.
    pub(super) fn grace_has_ended(&self, state: &PlayerState) -> bool {
        matches!(state.presence, Presence::Away { since } if since.elapsed() > self.grace)
    }

    /// If there is no place for a newcomer, the players who are away and should give up theirs.
    ///
    /// Those with no match go first, then guests, and among equals those who left first. An eighth
    /// of the places are freed at once, so that this sort is seldom run.
    pub(super) fn surplus(&self) -> Vec<Arc<Player>> {
        if self.registry.lock().by_key.len() < self.capacity {
            return Vec::new();
        }
        let order = |player: Arc<Player>| {
            let state = player.state.lock();
            let Presence::Away { since } = state.presence else { return None };
            Some(((state.mailbox.has_a_match(), !player.who.is_guest(), since), player.clone()))
        };
        let mut away: Vec<_> = self.all().into_iter().filter_map(order).collect();
        away.sort_unstable_by_key(|(order, _)| *order);
        away.into_iter().take(self.capacity / 8).map(|(_, player)| player).collect()
    }

    /// Removes a player if it is still here and `allow` agrees, and returns whether it did.
    ///
    /// Its `Leave` is sent under the registry's lock. So it reaches the engine before anything
    /// from the same identity's next connection, which will have a new id.
    pub(super) fn remove_if(
        &self,
        player: &Player,
        slot: Slot,
        allow: impl FnOnce(&mut PlayerState) -> bool,
    ) -> bool {
        let mut registry = self.registry.lock();
        if !allow(&mut player.state.lock()) || self.by_id.remove(&player.id).is_none() {
            return false;
        }
        if !player.hired {
            registry.by_key.remove(&player.who.key);
            registry.guest_names.remove(&player.who.name.to_lowercase());
        }
        slot.send(Command::Leave(player.id));
        true
    }
}

/// What the older of a player's two connections is told.
pub(crate) fn replaced() -> ErrorMessage {
    ErrorCode::Replaced.because(
        "a newer connection has signed in as this player; give each copy its own `bot` name",
    )
}

impl Registry {
    fn free_guest_name(&mut self, wanted: &str) -> String {
        let high = std::iter::repeat_with(|| {
            self.high_suffixes += 1;
            LOWEST_FREE_SUFFIXES + self.high_suffixes
        });
        let suffixed = (2..=LOWEST_FREE_SUFFIXES).chain(high).map(|n| format!("{wanted}-{n}"));
        let mut names = [wanted.to_owned()].into_iter().chain(suffixed);
        names.find(|name| self.guest_names.insert(name.to_lowercase())).expect("they never run out")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guests_name_takes_few_tries_however_many_share_it() {
        let mut registry = Registry::default();
        let names: Vec<_> = (0..1000).map(|_| registry.free_guest_name("~Bot")).collect();
        assert_eq!([&names[0], &names[1], &names[999]], ["~Bot", "~Bot-2", "~Bot-1000"]);
        assert_eq!(registry.high_suffixes, 1000 - LOWEST_FREE_SUFFIXES);
        registry.guest_names.retain(|name| !["~bot-3", "~bot-500"].contains(&name.as_str()));
        assert_eq!([(); 2].map(|()| registry.free_guest_name("~bot")), ["~bot-3", "~bot-1001"]);
    }
}
