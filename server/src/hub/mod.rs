//! The async side of the game thread: who is connected, and what each room is showing.
//!
//! Sessions reach the loop only through the [`Hub`]. Its [router](router) takes each batch of events
//! from the loop and sorts it into players' mailboxes, rooms' feeds and the queue of results, so
//! that the game thread itself takes no lock and wakes one task a tick.

mod connection;
mod feed;
mod health;
mod mailbox;
mod players;
mod record;
mod result_writer;
mod router;
mod stages;
#[cfg(test)]
pub(crate) mod tests;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tenhertz_shared::wire::{Announcement, ErrorCode, ErrorMessage};
use tokio::sync::mpsc;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub(crate) use connection::PlayerConnection;
pub(crate) use feed::{Feed, Feeds, SharedFrame};
pub(crate) use mailbox::Mailbox;
pub(crate) use players::{Player, Players, replaced};
pub(crate) use record::match_record;
pub(crate) use result_writer::{log_stored, report_stored};

use crate::{
    base::{Identity, Limits, telemetry},
    engine::{self, Command, Inbox, JoinRequest, Notice, Pace},
    replay::Archive,
    storage::Store,
};
use health::LoopHealth;
use result_writer::ResultWriter;
use router::Router;
use stages::Stages;

const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);

/// A room's call for bundled bots: the request that leads to it, and how many.
pub(crate) type BotCall = (Box<JoinRequest>, usize);

pub(crate) struct Settings {
    pub engine: engine::Settings,
    pub limits: Limits,
    /// With 0, no replay is recorded or deleted.
    pub max_replay_bytes: u64,
}

pub(crate) struct Hub {
    players: Players,
    making_space: tokio::sync::Mutex<()>,
    feeds: Feeds,
    stages: Stages,
    health: LoopHealth,
    results: ResultWriter,
    replay_writer: TaskTracker,
    inbox: Inbox,
    draining: AtomicBool,
    /// Tells the router to end.
    stopping: CancellationToken,
    /// Cancelled when the router has ended, for whatever reason. No room steps after that.
    loop_ended: CancellationToken,
}

impl Hub {
    /// Starts the game thread and the tasks that serve it.
    pub fn start(
        settings: Settings,
        store: &Store,
    ) -> io::Result<(Arc<Self>, mpsc::UnboundedReceiver<BotCall>)> {
        let Settings { engine, limits, max_replay_bytes } = settings;
        let pace = engine.pace;
        let (inbox, batches) = engine::spawn(engine)?;
        let (results, queued_results) = ResultWriter::new(limits.max_queued_results);
        results.store_all(store.clone(), queued_results);
        let hub = Self::new(inbox, results, pace, &limits);

        let archive = || Archive::start(store, max_replay_bytes, pace, &hub.replay_writer);
        let replays = (max_replay_bytes > 0).then(archive).transpose()?;
        hub.replay_writer.close();
        // A room calls at most once, so the limit on rooms bounds this queue.
        let (bot_calls, calls) = mpsc::unbounded_channel();
        let router = Router::new(hub.clone(), replays, bot_calls);
        let on_end = hub.loop_ended.clone().drop_guard();
        tokio::spawn(async move {
            let _on_end = on_end;
            router.run(batches).await;
        });
        tokio::spawn(hub.stopping.clone().run_until_cancelled_owned(hub.clone().housekeeping()));
        Ok((hub, calls))
    }

    fn new(inbox: Inbox, results: ResultWriter, pace: Pace, limits: &Limits) -> Arc<Self> {
        Arc::new(Self {
            players: Players::new(limits),
            making_space: Default::default(),
            feeds: Feeds::default(),
            stages: Stages::default(),
            health: LoopHealth::new(pace, limits.max_load),
            results,
            replay_writer: TaskTracker::new(),
            inbox,
            draining: AtomicBool::new(false),
            stopping: CancellationToken::new(),
            loop_ended: CancellationToken::new(),
        })
    }

    pub fn players(&self) -> &Players {
        &self.players
    }

    pub fn feeds(&self) -> &Feeds {
        &self.feeds
    }

    pub fn stages(&self) -> &Stages {
        &self.stages
    }

    /// Passes the organiser's words to every player who is connected.
    pub fn announce(&self, text: &str) {
        for player in self.players.all().iter().filter(|it| !it.who.house && it.is_connected()) {
            player.deliver(|mailbox| mailbox.post_announcement(Announcement::new(text)));
        }
    }

    /// Connects a player who has signed in, taking over from its older connection if it has one.
    pub async fn connect(
        self: &Arc<Self>,
        who: Identity,
    ) -> Result<PlayerConnection, ErrorMessage> {
        self.make_space().await;
        let slot = self.inbox.reserve().await;
        let (player, shared) = self.players.connect(who, slot, || self.check_capacity())?;
        Ok(PlayerConnection::new(self.clone(), player, shared))
    }

    /// Ends some players' grace early, if no place is free.
    async fn make_space(&self) {
        let _one_at_a_time = self.making_space.lock().await;
        for player in self.players.surplus() {
            self.players.remove_if(&player, self.inbox.reserve().await, |state| state.is_away());
        }
    }

    /// Connects a bundled bot for one room. Many may play under one name at once.
    pub fn hire(self: &Arc<Self>, who: Identity) -> PlayerConnection {
        let (player, shared) = self.players.hire(who);
        PlayerConnection::new(self.clone(), player, shared)
    }

    /// Hands the loop a command that is no one player's, such as the end of a round.
    pub async fn command(&self, command: Command) {
        self.inbox.send(command).await;
    }

    /// Takes a player out of its room and closes its connection with `reason`.
    pub async fn remove(&self, player: &Player, reason: ErrorMessage) {
        self.players.remove_if(player, self.inbox.reserve().await, |state| {
            state.close_connection(reason);
            true
        });
    }

    /// Says why a new player cannot be taken now. Those who are in may always reconnect.
    pub fn check_capacity(&self) -> Result<(), ErrorMessage> {
        if self.is_draining() {
            Err(engine::shutting_down())
        } else if self.health.is_overloaded() {
            Err(ErrorCode::ServerFull.because("the server is at full load; try again later"))
        } else {
            self.results.check_capacity()
        }
    }

    pub fn is_ticking(&self) -> bool {
        self.health.is_ticking() && !self.loop_ended.is_cancelled()
    }

    /// Whether the last attempt to store results worked.
    pub fn is_storing(&self) -> bool {
        !self.results.is_failing()
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    /// Waits until the loop has ended. Before [`Self::stop`], only a panic ends it.
    pub async fn loop_ended(&self) {
        self.loop_ended.cancelled().await;
    }

    /// Refuses newcomers, ends every world's round, and lets other matches play on.
    pub async fn drain(&self) {
        self.draining.store(true, Ordering::Relaxed);
        self.inbox.send(Command::Drain).await;
    }

    /// Waits until no room is open, or none can step any more.
    pub async fn rooms_closed(&self) {
        self.loop_ended.run_until_cancelled(self.health.rooms_closed()).await;
    }

    /// Ends the loop, tells every player, and waits until results and replays are stored.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.loop_ended().await;
        for player in self.players.all() {
            player.deliver(|mailbox| mailbox.post(Notice::Error(engine::shutting_down())));
        }
        futures::future::join(self.results.flushed(), self.replay_writer.wait()).await;
    }

    /// Results that are not stored yet.
    pub fn results_waiting(&self) -> usize {
        self.results.waiting()
    }

    async fn housekeeping(self: Arc<Self>) {
        loop {
            self.health.update_load();
            metrics::gauge!("tenhertz_players").set(self.players.count() as f64);
            telemetry::upkeep();
            self.remove_expired().await;
            tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
        }
    }

    /// Removes the players who have been away for longer than the grace.
    async fn remove_expired(&self) {
        let mut expired = self.players.all();
        expired.retain(|player| self.players.grace_has_ended(&player.state.lock()));
        for player in expired {
            // It may come back during this wait, so it is checked again under the lock.
            let slot = self.inbox.reserve().await;
            self.players.remove_if(&player, slot, |state| self.players.grace_has_ended(state));
        }
    }
}
