//! The async side of the game thread: who is connected, and what each room is showing.
//!
//! Sessions reach the loop only through the [`Hub`]. Its [router](router) takes each batch of events
//! from the loop and sorts it into players' mailboxes, rooms' feeds and the recorder's queue, so
//! that the game thread itself takes no lock and wakes one task a tick.

mod ending;
mod feed;
mod link;
mod mailbox;
mod players;
mod pulse;
mod recorder;
mod router;
#[cfg(test)]
mod simulation;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use sha2::{Digest, Sha256};
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::sync::mpsc;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub(crate) use ending::Ending;
pub(crate) use feed::{Feed, Feeds, Scene};
pub(crate) use link::Link;
pub(crate) use mailbox::Mail;
pub(crate) use players::{Player, replaced};

use crate::{
    base::{Identity, random_bytes},
    config::Config,
    engine::{self, Command, Inbox, JoinRequest, Settings},
    replay::Archive,
    storage::Store,
};
use players::Players;
use pulse::Pulse;
use recorder::Recorder;

/// How long a player is kept waiting before a house bot takes the other seat.
const HOUSE_WAIT: Duration = Duration::from_secs(5);

/// Match numbers that each start of a server may use, so that no two ever deal the same one.
const MATCHES_PER_INSTANCE: u64 = 1_000_000_000;

/// A room's call for bundled bots: the request that leads to it, and how many.
pub(crate) type BotCall = (Box<JoinRequest>, usize);

pub(crate) struct Hub {
    pub players: Players,
    pub feeds: Feeds,
    pub pulse: Pulse,
    pub recorder: Recorder,
    /// Every socket's task, so that shutdown can wait for its last words.
    pub sessions: TaskTracker,
    /// The task that stores replays, so that shutdown can wait for the last of them.
    pub replays: TaskTracker,
    /// Cancelled when the server has finished draining.
    pub stopped: CancellationToken,
    inbox: Inbox,
    draining: AtomicBool,
}

impl Hub {
    /// Starts the game thread and the tasks that serve it.
    pub fn start(
        config: &Config,
        store: &Store,
        room_prefix: String,
    ) -> io::Result<(Arc<Self>, mpsc::UnboundedReceiver<BotCall>)> {
        let (inbox, batches) = engine::spawn(settings(config, store, room_prefix))?;
        let hub = Arc::new(Self {
            players: Players::new(&config.limits),
            feeds: Feeds::default(),
            pulse: Pulse::new(config),
            recorder: Recorder::start(store.clone(), config.limits.max_queued_results),
            sessions: TaskTracker::new(),
            replays: TaskTracker::new(),
            stopped: CancellationToken::new(),
            inbox,
            draining: AtomicBool::new(false),
        });
        let max_bytes = u64::from(config.max_replay_megabytes) << 20;
        let replays = Archive::start(store, max_bytes, config.pace, &hub.replays)?;
        // A room calls at most once, so the limit on rooms bounds this queue.
        let (bot_calls, calls) = mpsc::unbounded_channel();
        tokio::spawn(router::Router::new(hub.clone(), replays, bot_calls).run(batches));
        Ok((hub, calls))
    }

    /// Connects a player who has signed in, taking over from its older connection if it has one.
    pub async fn connect(self: &Arc<Self>, who: Identity) -> Result<Link, ErrorMessage> {
        let slot = self.inbox.reserve().await;
        let (player, line) = self.players.connect(who, slot, || self.check_room_for_more())?;
        Ok(Link::new(self.clone(), player, line))
    }

    /// Connects a bundled bot for one room. Many may play under one name at once.
    pub fn hire(self: &Arc<Self>, who: Identity) -> Link {
        let (player, line) = self.players.hire(who);
        Link::new(self.clone(), player, line)
    }

    /// Hands the loop a command that is no one player's, such as the end of a round.
    pub async fn command(&self, command: Command) {
        self.inbox.send(command).await;
    }

    /// Takes a player out of its room and closes its connection with `reason`.
    pub async fn remove(&self, player: &Player, reason: ErrorMessage) {
        if self.players.remove(player, reason) {
            self.inbox.send(Command::Leave(player.id)).await;
        }
    }

    /// Refuses newcomers, ends every world's round, and lets other matches play on.
    pub async fn drain(&self) {
        self.draining.store(true, Ordering::Relaxed);
        self.inbox.send(Command::Drain).await;
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    /// Says why a new player cannot be taken now. Those who are in may always reconnect.
    pub fn check_room_for_more(&self) -> Result<(), ErrorMessage> {
        if self.is_draining() {
            Err(engine::shutting_down())
        } else if self.pulse.is_overloaded() {
            Err(ErrorCode::ServerFull.because("the server is at full load; try again later"))
        } else {
            self.recorder.check_room()
        }
    }
}

fn settings(config: &Config, store: &Store, room_prefix: String) -> Settings {
    let key = match config.seed {
        Some(seed) => Sha256::digest(seed.to_le_bytes()).into(),
        None => random_bytes(),
    };

    Settings {
        pace: config.pace,
        lockstep_deadline: Some(config.lockstep_deadline).filter(|wait| !wait.is_zero()),
        pause: config.pause,
        world_seats: config.world_seats,
        house_wait: (config.house_bots > 0).then_some(HOUSE_WAIT),
        max_rooms: config.limits.max_rooms,
        max_rooms_per_player: config.limits.max_rooms_per_player,
        key,
        last_match: store.instance() * MATCHES_PER_INSTANCE,
        room_prefix,
        season: config.season.as_str().into(),
    }
}
