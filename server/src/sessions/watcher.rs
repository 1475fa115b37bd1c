//! A watcher's session, at `/api/browser`.
//!
//! A bot's author is a watcher too. It goes where its bot goes, and is shown that bot's view.

use std::{collections::HashMap, convert::Infallible, future, sync::Arc, time::Duration};

use tenhertz_shared::{
    game::{Audience, Seat, Tick, write_json},
    wire::{DebugNote, ErrorMessage, Role, RoomSummary, WatchMessage, WatchRequest},
};
use tokio::time::MissedTickBehavior;
use tokio_tungstenite::tungstenite::Message;

use super::Services;
use crate::{
    cluster::Relay,
    engine::{self, Seated, Snapshot},
    hub::{Feed, SharedFrame},
    net::{CloseReason, Incoming, Socket},
    protocol::{WatchOptions, encode, parse::bad_message},
};

/// How many rooms a watcher is told of.
const LISTED: usize = 100;

const LIST_INTERVAL: Duration = Duration::from_secs(1);
/// How often an author's bot is looked for. A game of tic-tac-toe can be over within a second.
const SEARCH_INTERVAL: Duration = Duration::from_millis(200);

/// Serves a watcher until the connection ends, or until `expired` says why it may watch no longer.
pub(crate) async fn serve(
    services: &Services,
    mut socket: Socket,
    options: WatchOptions,
    expired: impl Future<Output = ErrorMessage>,
) {
    let mut watcher = Watcher::new(services, &mut socket, options);
    let reason = tokio::select! {
        Err(reason) = watcher.run() => reason,
        reason = expired => reason.into(),
    };
    socket.close(reason).await;
}

/// Shows one room to another pod's watcher, until it closes. That pod sends the lists.
pub(crate) async fn serve_relayed(
    services: &Services,
    socket: &mut Socket,
    options: WatchOptions,
) -> CloseReason {
    let Some(room) = options.room.clone() else { return CloseReason::Normal };
    let Some(feed) = services.hub.feeds().subscribe(&room) else { return CloseReason::Normal };
    let mut watcher =
        Watcher { watching: Some((room, feed)), ..Watcher::new(services, socket, options) };
    let _ = services.stopped.run_until_cancelled(watcher.follow()).await;
    CloseReason::Normal
}

struct Watcher<'a> {
    services: &'a Services,
    socket: &'a mut Socket,
    options: WatchOptions,
    /// The list last sent, without its ticks.
    listed: Option<(Vec<RoomSummary>, usize)>,
    watching: Option<(String, Feed)>,
    /// In place of `watching`, for a room on another pod.
    relayed: Option<(String, Relay)>,
    shown: Option<Shown>,
}

/// What the watcher has been sent of one match.
struct Shown {
    number: u64,
    tick: Option<Tick>,
    ended: bool,
    notes: HashMap<Seat, Arc<DebugNote>>,
}

impl<'a> Watcher<'a> {
    fn new(services: &'a Services, socket: &'a mut Socket, options: WatchOptions) -> Self {
        Self { services, socket, options, listed: None, watching: None, relayed: None, shown: None }
    }

    async fn run(&mut self) -> Result<Infallible, CloseReason> {
        let period = if self.options.bot.is_some() { SEARCH_INTERVAL } else { LIST_INTERVAL };
        let mut timer = tokio::time::interval(period);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        timer.tick().await;
        self.find_room().await?;
        if let Some(room) = self.options.room.clone().filter(|_| self.is_idle()) {
            self.send(&WatchMessage::Closed { room }).await?;
        }
        loop {
            let changed = async {
                match &mut self.watching {
                    Some((_, feed)) => feed.changed().await.is_ok(),
                    None => future::pending().await,
                }
            };
            let relayed = async {
                match &mut self.relayed {
                    Some((_, relay)) => relay.recv().await.ok().filter(Message::is_text),
                    None => future::pending().await,
                }
            };
            tokio::select! {
                open = changed => self.catch_up(open).await?,
                message = relayed => self.pass_on(message).await?,
                incoming = self.socket.recv() => self.on_message(incoming?).await?,
                _ = timer.tick() => self.find_room().await?,
                () = self.services.stopped.cancelled() => return Err(engine::shutting_down().into()),
            }
        }
    }

    async fn follow(&mut self) -> Result<(), CloseReason> {
        self.catch_up(true).await?;
        while let Some((_, feed)) = &mut self.watching {
            tokio::select! {
                open = feed.changed() => self.catch_up(open.is_ok()).await?,
                incoming = self.socket.recv() => drop(incoming?),
            }
        }
        Ok(())
    }

    /// Passes on a message about another pod's room. However its relay ends, the room is closed.
    async fn pass_on(&mut self, message: Option<Message>) -> Result<(), CloseReason> {
        let says_closed =
            |m: &Message| m.to_text().is_ok_and(|t| t.starts_with(r#"{"type":"closed""#));
        if let Some(message) = message.filter(|message| !says_closed(message)) {
            return self.socket.send(message).await;
        }
        let Some((room, _)) = self.relayed.take() else { return Ok(()) };
        self.send(&WatchMessage::Closed { room }).await
    }

    fn is_idle(&self) -> bool {
        self.watching.is_none() && self.relayed.is_none()
    }

    async fn send(&mut self, message: &WatchMessage) -> Result<(), CloseReason> {
        self.socket.send_json(encode::json(message)).await
    }

    async fn on_message(&mut self, incoming: Incoming) -> Result<(), CloseReason> {
        let request = match incoming {
            Incoming::Text(text) => serde_json::from_str(&text).ok(),
            Incoming::Binary(_) => None,
            Incoming::TooFast(warning) => return self.socket.refuse(warning).await,
        };
        if self.options.bot.is_some() {
            return self.socket.refuse(bad_message("a watcher of one bot sends nothing")).await;
        }
        if let Some(WatchRequest::Watch { room }) = request {
            self.options.room = Some(room.clone());
            if !self.switch_to(&room).await? {
                self.send(&WatchMessage::Closed { room }).await?;
            }
            return Ok(());
        }
        self.socket.refuse(bad_message(r#"a watcher sends only {"type":"watch","room":"…"}"#)).await
    }

    async fn find_room(&mut self) -> Result<(), CloseReason> {
        let Some(bot) = &self.options.bot else { return self.list_rooms().await };
        if self.is_idle()
            && let Some(room) = self.services.fanout().room_of(bot).await
        {
            self.switch_to(&room).await?;
        }
        Ok(())
    }

    /// Sends the list if it has changed, and finds a room for a watcher who has none.
    async fn list_rooms(&mut self) -> Result<(), CloseReason> {
        let (rooms, total) = self.services.fanout().rooms(LISTED).await;
        let mut listing = (rooms.clone(), total);
        listing.0.iter_mut().for_each(|room| room.tick = 0);
        let wanted = self.options.room.clone().or_else(|| Some(rooms.first()?.room.clone()));
        if self.listed.as_ref() != Some(&listing) {
            self.listed = Some(listing);
            self.send(&WatchMessage::Rooms { role: self.options.role, rooms, total }).await?;
        }
        if let Some(room) = wanted.filter(|_| self.is_idle()) {
            self.switch_to(&room).await?;
        }
        Ok(())
    }

    /// Returns whether there is such a room.
    async fn switch_to(&mut self, room: &str) -> Result<bool, CloseReason> {
        (self.shown, self.relayed) = (None, None);
        self.watching = self.services.hub.feeds().subscribe(room).map(|feed| (room.into(), feed));
        if self.watching.is_some() {
            return self.catch_up(true).await.map(|()| true);
        }
        let options = WatchOptions { room: Some(room.into()), ..self.options.clone() };
        self.relayed =
            self.services.fanout().watch(options).await.map(|relay| (room.into(), relay));
        Ok(self.relayed.is_some())
    }

    /// Sends what the room shows now. Frames in between are skipped, but no ending is.
    async fn catch_up(&mut self, open: bool) -> Result<(), CloseReason> {
        let Some((_, feed)) = &mut self.watching else { return Ok(()) };
        let state = feed.borrow_and_update().clone();
        if let Some((last, ending)) = &state.ended {
            let owed = match &self.shown {
                Some(shown) if shown.number == ending.number => !shown.ended,
                _ => {
                    state.frame.snapshot.info.number == ending.number
                        && self.audience(&last.snapshot).is_some()
                }
            };
            if owed {
                self.show(last).await?;
                ending.released().await;
                self.send(&WatchMessage::End(ending.message())).await?;
                self.shown.iter_mut().for_each(|shown| shown.ended = true);
            }
        }
        self.show(&state.frame).await?;
        let has_left = self.audience(&state.frame.snapshot).is_none();
        match self.watching.take_if(|_| !open || has_left) {
            Some((room, _)) if self.shown.is_some() => {
                self.send(&WatchMessage::Closed { room }).await
            }
            _ => Ok(()),
        }
    }

    /// Whose view this watcher gets. An author has none of a frame that its bot has no seat in.
    fn audience(&self, snapshot: &Snapshot) -> Option<Audience> {
        let Some(bot) = &self.options.bot else {
            let is_admin = self.options.role == Role::Admin;
            return Some(if is_admin { Audience::Admin } else { Audience::Public });
        };
        let seat = snapshot.roster.iter().position(|it| it.who.key == *bot && it.player.is_some());
        seat.map(|index| Audience::Player(Seat::at(index)))
    }

    async fn show(&mut self, frame: &SharedFrame) -> Result<(), CloseReason> {
        let snapshot = &frame.snapshot;
        let Some(audience) = self.audience(snapshot) else { return Ok(()) };
        let number = snapshot.info.number;
        if self.shown.as_ref().is_none_or(|shown| shown.number != number) {
            self.shown = Some(Shown { number, tick: None, ended: false, notes: HashMap::new() });
            let start = match audience {
                Audience::Player(seat) => {
                    encode::start(&Seated { seat, snapshot: snapshot.clone() })
                }
                _ => encode::watch_start(snapshot),
            };
            self.socket.send_json(start).await?;
        }
        let sent = self.shown.as_mut().and_then(|shown| shown.tick.replace(snapshot.tick));
        if sent == Some(snapshot.tick) {
            return Ok(());
        }
        let held = sent.filter(|_| self.options.delta && sent == snapshot.base);
        let json = frame.encoded(audience, held.is_some(), || {
            let mut out = Vec::new();
            encode::tick(snapshot, audience, held, &[], &mut out);
            out.into()
        });
        self.socket.queue_json(|out| out.extend_from_slice(&json));
        self.queue_new_notes(frame, audience);
        self.socket.flush().await
    }

    /// The admin reads every player's notes, and an author those of its own bot.
    fn queue_new_notes(&mut self, frame: &SharedFrame, audience: Audience) {
        let Some(Shown { notes: sent, .. }) = &mut self.shown else { return };
        for &(seat, ref note) in frame.notes(self.services.hub.players()) {
            if (audience == Audience::Admin || audience == Audience::Player(seat))
                && sent.insert(seat, note.clone()).is_none_or(|old| !Arc::ptr_eq(&old, note))
            {
                let name = frame.snapshot.roster[seat.index()].who.name.clone();
                let message = WatchMessage::Debug { seat, name, note: (**note).clone() };
                self.socket.queue_json(|out| write_json(&message, out));
            }
        }
    }
}
