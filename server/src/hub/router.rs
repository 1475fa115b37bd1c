//! Takes the game thread's events to whom they concern.

use std::{
    collections::HashMap,
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::{sync::mpsc, time::MissedTickBehavior};
use tracing::{debug, error};

use super::{BotCall, Ending, Hub, Player, mailbox::Mailbox};
use crate::{
    base::{now_ms, telemetry},
    engine::{self, Batch, Command, Event, Finished, Notice, PlayerId, RoomName},
    replay::Archive,
    storage::{MatchRecord, SeatRecord},
};

pub(super) struct Router {
    hub: Arc<Hub>,
    replays: Archive,
    bot_calls: mpsc::UnboundedSender<BotCall>,
    /// When the match in each room began. The loop has no clock to tell.
    began: HashMap<RoomName, u64>,
}

impl Router {
    pub fn new(hub: Arc<Hub>, replays: Archive, bot_calls: mpsc::UnboundedSender<BotCall>) -> Self {
        Self { hub, replays, bot_calls, began: HashMap::new() }
    }

    /// Routes until the server stops. Dropping `batches` then ends the game thread.
    pub async fn run(mut self, mut batches: mpsc::Receiver<Batch>) {
        let stopped = self.hub.stopped.clone();
        let mut seconds = tokio::time::interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(mut batch) = batches.recv() => {
                    let began = Instant::now();
                    mem::take(&mut batch.events).into_iter().for_each(|event| self.route(event));
                    self.replays.end_turn().await;
                    self.hub.pulse.beat(&batch, began.elapsed());
                }
                _ = seconds.tick() => self.tidy(),
                () = stopped.cancelled() => break,
            }
        }
        for player in self.hub.players.all() {
            player.deliver(|mailbox| mailbox.post(Notice::Error(engine::shutting_down())));
        }
    }

    fn route(&mut self, event: Event) {
        match event {
            Event::Player(id, Notice::Error(error)) => self.refuse(id, error),
            Event::Player(id, notice) => self.deliver(id, |mailbox| mailbox.post(notice)),
            Event::Stepped(snapshot, inputs) => {
                if snapshot.base.is_none() {
                    self.began.insert(snapshot.info.room.clone(), now_ms());
                }
                self.hub.feeds.show(snapshot.clone());
                self.replays.note(Event::Stepped(snapshot, inputs));
            }
            Event::Finished(finished) => {
                self.finish(&finished);
                self.replays.note(Event::Finished(finished));
            }
            Event::Closed(room) => {
                self.began.remove(&room);
                self.hub.feeds.close(&room);
                self.replays.note(Event::Closed(room));
            }
            Event::Failed { room, seed } => {
                metrics::counter!("tenhertz_room_panics_total").increment(1);
                error!(%room, seed, "a room panicked, and was closed");
            }
            Event::BotsWanted(request, count) => drop(self.bot_calls.send((request, count))),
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

    /// In a task of its own, because the router must never wait for the loop that waits for it.
    fn remove(&self, player: Arc<Player>, reason: ErrorMessage) {
        let hub = self.hub.clone();
        tokio::spawn(async move { hub.remove(&player, reason).await });
    }

    fn finish(&mut self, finished: &Finished) {
        let info = &finished.last.info;
        debug!(id = info.id(), room = %info.room, game = info.game(), "a match has ended");
        let ending = Arc::new(Ending::new(finished));
        for &id in &finished.players {
            self.deliver(id, |mailbox| mailbox.post_end(ending.clone()));
        }
        self.hub.feeds.end(&info.room, ending.clone());
        let record = self.record(finished);
        let receipt = self.hub.recorder.record(record);
        tokio::spawn(async move { ending.release_on(receipt).await });
    }

    fn record(&mut self, finished: &Finished) -> MatchRecord {
        let (info, roster) = (&finished.last.info, &finished.last.roster);
        let ended = now_ms();
        let seats = finished.placings.iter().map(|&placing| {
            let occupant = &roster[placing.seat.index()];
            SeatRecord { who: (*occupant.who).clone(), placing, rated: occupant.rated }
        });
        MatchRecord {
            number: info.number,
            game: info.game().into(),
            variant: info.plan.variant.clone(),
            terms: info.terms.clone(),
            rules_version: info.rules.info().rules_version,
            room: info.room.to_string(),
            options: info.plan.options.clone(),
            seed: info.opening.seed,
            solo: info.rules.info().solo,
            started_ms: self.began.remove(&info.room).unwrap_or(ended),
            ended_ms: ended,
            ticks: finished.last.tick - info.opening.tick,
            seats: seats.collect(),
        }
    }

    fn tidy(&self) {
        self.hub.pulse.weigh();
        metrics::gauge!("tenhertz_players").set(self.hub.players.count() as f64);
        telemetry::upkeep();
        for id in self.hub.players.remove_absent() {
            let hub = self.hub.clone();
            tokio::spawn(async move { hub.command(Command::Leave(id)).await });
        }
    }
}
