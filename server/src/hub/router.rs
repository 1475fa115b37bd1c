//! Passes the game thread's events to mailboxes, feeds, the result writer and replays.

use std::{
    collections::HashMap,
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::{sync::mpsc, time::timeout};
use tracing::{debug, error};

use super::{BotCall, Hub, Mailbox, Player, match_record};
use crate::{
    base::now_ms,
    engine::{Batch, Event, Finished, Notice, PlayerId, RoomName},
    protocol::Ending,
    replay::Archive,
};

/// How long `end` waits for the database before it goes out with `stored` false.
const STORE_ACK_TIMEOUT: Duration = Duration::from_secs(2);

/// After this many events the router lets their sessions run, while what it has just written is
/// still in the processor's cache.
const EVENTS_PER_TURN: usize = 32;

pub(super) struct Router {
    hub: Arc<Hub>,
    /// `None` if no replays are kept.
    replays: Option<Archive>,
    bot_calls: mpsc::UnboundedSender<BotCall>,
    /// When the match in each room began.
    began: HashMap<RoomName, u64>,
}

impl Router {
    pub fn new(
        hub: Arc<Hub>,
        replays: Option<Archive>,
        bot_calls: mpsc::UnboundedSender<BotCall>,
    ) -> Self {
        Self { hub, replays, bot_calls, began: HashMap::new() }
    }

    /// Routes until the hub stops or the game thread dies. Dropping `batches` ends that thread.
    pub async fn run(mut self, mut batches: mpsc::Receiver<Batch>) {
        let stopping = self.hub.stopping.clone();
        while let Some(Some(mut batch)) = stopping.run_until_cancelled(batches.recv()).await {
            let (mut events, mut routing) =
                (mem::take(&mut batch.events).into_iter(), Duration::ZERO);
            while events.len() > 0 {
                let began = Instant::now();
                events.by_ref().take(EVENTS_PER_TURN).for_each(|event| self.route(event));
                routing += began.elapsed();
                // With a newer tick waiting, it is better that slow sessions skip this one.
                if batches.is_empty() {
                    tokio::task::yield_now().await;
                }
            }
            if let Some(replays) = &mut self.replays {
                replays.end_batch().await;
            }
            self.hub.health.record_batch(&batch, routing);
        }
    }

    pub fn route(&mut self, event: Event) {
        match event {
            Event::Player(id, Notice::Error(error)) => return self.refuse(id, error),
            Event::Player(id, notice) => return self.deliver(id, |mailbox| mailbox.post(notice)),
            Event::BotsWanted(request, count) => {
                return drop(self.bot_calls.send((request, count)));
            }
            Event::Withdrawn(finished) => return self.post_end(&finished).release(false),
            Event::Lobby(stage, members) => return self.hub.stages.set_waiting(stage, members),
            Event::RoundOver(stage) => return self.hub.stages.end_round(stage),
            Event::Stepped(ref snapshot, _) => {
                if snapshot.base.is_none() {
                    self.began.insert(snapshot.info.room.clone(), now_ms());
                }
                self.hub.feeds.show(snapshot.clone());
            }
            Event::Finished(ref finished) => self.finish(finished),
            Event::Closed(ref room) => {
                self.began.remove(room);
                self.hub.feeds.close(room);
            }
            Event::Failed { ref room, seed } => {
                metrics::counter!("tenhertz_room_panics_total").increment(1);
                error!(%room, seed, "a room panicked, and was closed");
            }
        }
        if let Some(replays) = &mut self.replays {
            replays.note(event);
        }
    }

    fn deliver(&self, id: PlayerId, post: impl FnOnce(&mut Mailbox)) {
        let Some(player) = self.hub.players.get(id) else { return };
        if !player.deliver(post) {
            let why = "too many results are waiting; read your messages, and act once a tick";
            self.remove(player, ErrorCode::Timeout.because(why));
        }
    }

    /// A house bot that is refused anything has no more to do here.
    fn refuse(&self, id: PlayerId, error: ErrorMessage) {
        match self.hub.players.get(id) {
            Some(player) if player.who.house => self.remove(player, error),
            _ => self.deliver(id, |mailbox| mailbox.post(Notice::Error(error))),
        }
    }

    /// In a task of its own, since the router must not wait for the loop, which may wait for it.
    fn remove(&self, player: Arc<Player>, reason: ErrorMessage) {
        let hub = self.hub.clone();
        tokio::spawn(async move { hub.remove(&player, reason).await });
    }

    fn post_end(&self, finished: &Finished) -> Arc<Ending> {
        let ending = Arc::new(Ending::new(finished));
        for &id in &finished.players {
            self.deliver(id, |mailbox| mailbox.post_end(ending.clone()));
        }
        ending
    }

    fn finish(&mut self, finished: &Finished) {
        let info = &finished.last.info;
        debug!(id = info.id(), room = %info.room, game = info.game(), "a match has ended");
        let ending = self.post_end(finished);
        self.hub.feeds.end(&info.room, ending.clone());
        let started_ms = self.began.remove(&info.room).unwrap_or_else(now_ms);
        let record = match_record(finished, started_ms);
        let receipt = match &info.terms.stage {
            None => self.hub.results.record(record),
            Some(_) if finished.cut_short => return ending.release(false),
            Some(stage) => self.hub.stages.record(stage.id, record),
        };
        tokio::spawn(async move {
            ending.release(matches!(timeout(STORE_ACK_TIMEOUT, receipt).await, Ok(Ok(()))));
        });
    }
}
