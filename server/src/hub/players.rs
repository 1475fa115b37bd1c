//! The players on this server: one object each, however often its socket is replaced.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use dashmap::DashMap;
use parking_lot::Mutex;
use tenhertz_shared::wire::{DebugNote, ErrorCode, ErrorMessage};
use tokio::{sync::Notify, time::Instant};

use super::mailbox::Mailbox;
use crate::{
    base::{Identity, Limits},
    engine::{Command, MatchInfo, Member, PlayerId, Slot},
};

pub(crate) struct Player {
    pub id: PlayerId,
    pub who: Arc<Identity>,
    pub hired: bool,
    /// Its newest `debug` message.
    pub note: Mutex<Option<Arc<DebugNote>>>,
    pub(super) desk: Mutex<Desk>,
    codec_state: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// What the router and the player's session share. It is locked only to add or take one item.
pub(super) struct Desk {
    pub mailbox: Mailbox,
    pub presence: Presence,
}

pub(super) enum Presence {
    Connected(Arc<Line>),
    Away { since: Instant },
}

/// The hub's hold on one connection.
#[derive(Default)]
pub(super) struct Line {
    /// Rung for new mail, and when the line is cut.
    pub bell: Notify,
    pub cut: OnceLock<ErrorMessage>,
}

impl Player {
    pub fn is_connected(&self) -> bool {
        matches!(self.desk.lock().presence, Presence::Connected(_))
    }

    /// The match that it is playing.
    pub fn playing(&self) -> Option<Arc<MatchInfo>> {
        self.desk.lock().mailbox.reading().map(|seated| seated.snapshot.info.clone())
    }

    /// Whether it has a place in a world, in a round or between two.
    pub fn is_in_a_world(&self) -> bool {
        self.desk.lock().mailbox.in_a_world
    }

    /// What a protocol keeps from one of this player's connections to the next.
    pub fn codec_state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let state = self.codec_state.get_or_init(|| Arc::new(T::default()));
        state.clone().downcast().expect("only one protocol keeps state")
    }

    pub(super) fn member(&self) -> Member {
        Member { id: self.id, who: self.who.clone(), hired: self.hired }
    }

    /// Adds to the mailbox and wakes the session. Returns `false` if it now holds too much.
    pub(super) fn deliver(&self, post: impl FnOnce(&mut Mailbox)) -> bool {
        let mut desk = self.desk.lock();
        post(&mut desk.mailbox);
        if let Presence::Connected(line) = &desk.presence {
            line.bell.notify_one();
        }
        !desk.mailbox.is_overfull()
    }
}

impl Desk {
    fn cut_line(&self, reason: ErrorMessage) {
        if let Presence::Connected(line) = &self.presence {
            let _ = line.cut.set(reason);
            line.bell.notify_one();
        }
    }
}

pub(crate) struct Players {
    by_id: DashMap<PlayerId, Arc<Player>>,
    /// Locked while a player is added, taken over or removed, so that those happen one at a time.
    register: Mutex<Register>,
    last_id: AtomicU64,
    grace: Duration,
    /// Players who are away hold no connection, so they need a bound of their own.
    capacity: usize,
}

#[derive(Default)]
struct Register {
    by_key: HashMap<String, Arc<Player>>,
    /// In lower case.
    guest_names: HashSet<String>,
}

impl Players {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            by_id: DashMap::new(),
            register: Mutex::default(),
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
        self.register.lock().by_key.get(key).cloned()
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
    ) -> Result<(Arc<Player>, Arc<Line>), ErrorMessage> {
        let mut register = self.register.lock();
        if let Some(player) = register.by_key.get(&who.key) {
            let line = Arc::new(Line::default());
            let mut desk = player.desk.lock();
            desk.cut_line(replaced());
            desk.presence = Presence::Connected(line.clone());
            desk.mailbox.start_over();
            // Sent under the lock, so that it cannot overtake the old connection's farewell.
            slot.send(Command::Connected(player.id, true));
            return Ok((player.clone(), line));
        }
        admit()?;
        if register.by_key.len() >= self.capacity {
            return Err(ErrorCode::ServerFull.because("too many players; try again later"));
        }
        if who.is_guest() {
            who.name = register.free_guest_name(&who.name);
        }
        let (player, line) = self.add(who, false);
        register.by_key.insert(player.who.key.clone(), player.clone());
        Ok((player, line))
    }

    pub(super) fn hire(&self, who: Identity) -> (Arc<Player>, Arc<Line>) {
        self.add(who, true)
    }

    fn add(&self, who: Identity, hired: bool) -> (Arc<Player>, Arc<Line>) {
        let line = Arc::new(Line::default());
        let desk =
            Desk { mailbox: Mailbox::default(), presence: Presence::Connected(line.clone()) };
        let player = Arc::new(Player {
            id: PlayerId(self.last_id.fetch_add(1, Ordering::Relaxed)),
            who: Arc::new(who),
            hired,
            note: Mutex::default(),
            desk: Mutex::new(desk),
            codec_state: OnceLock::new(),
        });
        self.by_id.insert(player.id, player.clone());
        (player, line)
    }

    /// Returns whether the player was still here.
    pub(super) fn remove(&self, player: &Player, reason: ErrorMessage) -> bool {
        let was_here = self.forget(&mut self.register.lock(), player);
        player.desk.lock().cut_line(reason);
        was_here
    }

    /// Removes a player, unless `line` has been replaced or a match has a claim on it.
    pub(super) fn remove_if_free(&self, player: &Player, line: &Line) -> bool {
        let mut register = self.register.lock();
        let is_free = line.cut.get().is_none() && player.desk.lock().mailbox.can_be_left();
        is_free && self.forget(&mut register, player)
    }

    /// Removes the players who have been away for longer than the grace.
    pub(super) fn remove_absent(&self) -> Vec<PlayerId> {
        let mut register = self.register.lock();
        let now = Instant::now();
        let is_absent = |player: &Player| matches!(player.desk.lock().presence, Presence::Away { since } if now - since > self.grace);
        let absent: Vec<_> =
            self.by_id.iter().filter(|p| is_absent(p)).map(|p| p.clone()).collect();
        absent.iter().filter(|p| self.forget(&mut register, p)).map(|player| player.id).collect()
    }

    fn forget(&self, register: &mut Register, player: &Player) -> bool {
        let was_here = self.by_id.remove(&player.id).is_some();
        if was_here && !player.hired {
            register.by_key.remove(&player.who.key);
            register.guest_names.remove(&player.who.name.to_lowercase());
        }
        was_here
    }
}

/// What the older of a player's two connections is told.
pub(crate) fn replaced() -> ErrorMessage {
    ErrorCode::Replaced.because(
        "a newer connection has signed in as this player; give each copy its own `bot` name",
    )
}

impl Register {
    fn free_guest_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        for suffix in 2.. {
            if self.guest_names.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{wanted}-{suffix}");
        }
        name
    }
}
