//! An old client's socket, from the moment it has a seat to the start of the next round.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use tenhertz_shared::{
    game::{AnyAction, Refusal, Seat, TICK_MS},
    rogue::Window,
    wire::ActResult,
};
use tokio::time::{Instant, MissedTickBehavior};

use super::{
    Legacy,
    actions::{self, Move},
    connect::{Admitted, is_in_unplayable_stage, other_rules, stage_is_elsewhere},
    framing,
    memory::{ClientState, InFlight, Memory},
    round::Round,
    scene::Scene,
    sight::Sight,
    ui::{self, ClientStats},
    wire::{ClientMessage, ServerMessage},
};
use crate::{
    engine::{Act, Pace, Snapshot},
    hub::PlayerConnection,
    net::{CloseReason, Incoming, Socket},
    protocol::{Mail, SeatCommand},
};

/// How many queued actions are looked at in one tick, in search of one that can be played.
const TRIES_PER_TICK: u8 = 3;

/// Each client's health is checked once in this many ticks.
const HEALTH_PERIOD: i64 = 100;

/// Serves a client until its connection ends.
pub(super) async fn play(legacy: &Legacy, socket: &mut Socket, admitted: Admitted) -> CloseReason {
    let Admitted { connection, seated, afresh, last_reply } = admitted;
    let state = connection.player().protocol_state::<ClientState>();
    let mut memory = state.memory.lock().await;
    let round = legacy.rounds.get(&seated.snapshot.info);
    memory.enter(round.clone(), afresh, last_reply);
    let mut session = Session {
        repeats: last_reply.map(|last| memory.backlog.sent_after(last)).unwrap_or_default(),
        round,
        seat: seated.seat,
        memory: &mut memory,
        shown: None,
        tries: 0,
        client_stats: ClientStats::default(),
        legacy,
        socket,
        connection: &connection,
    };
    drop(seated);
    let Err(reason) = session.run().await;
    reason
}

struct Session<'a> {
    legacy: &'a Legacy,
    socket: &'a mut Socket,
    connection: &'a PlayerConnection,
    memory: &'a mut Memory,
    round: Arc<Round>,
    seat: Seat,
    /// The last scene sent on this socket, and the part of it that was in view.
    shown: Option<(Arc<Scene>, Window)>,
    /// Stored replies, which follow the first frame.
    repeats: Vec<ServerMessage>,
    /// Those left in this tick.
    tries: u8,
    client_stats: ClientStats,
}

impl Session<'_> {
    async fn run(&mut self) -> Result<Infallible, CloseReason> {
        // The last socket may have been cut before it could hand this over. A repeat does no harm.
        if let Some(flight) = self.memory.in_flight {
            self.submit(flight).await;
        }
        loop {
            tokio::select! {
                biased;
                mail = self.connection.next() => match mail? {
                    Mail::Tick(snapshot, results) => {
                        let messages = self.tick(&snapshot, &results).ok_or(CloseReason::Normal)?;
                        // The move goes first, so that a slow socket does not cost it the tick.
                        self.advance().await;
                        self.send(messages).await?;
                    }
                    Mail::End(_) => return Box::pin(self.pause()).await,
                    Mail::Error(error) => return Err(error.into()),
                    Mail::Start(_) | Mail::Left => return Err(CloseReason::Normal),
                    Mail::Waiting(_) | Mail::Announcement(_) => {}
                },
                incoming = self.socket.recv() => {
                    self.on_message(incoming?)?;
                    self.advance().await;
                }
            }
        }
    }

    /// One tick's messages, in the order that the client needs. `None` if the seat is gone.
    fn tick(&mut self, snapshot: &Snapshot, results: &[ActResult]) -> Option<Vec<ServerMessage>> {
        let (round, scene) = (self.round.clone(), self.round.scene(snapshot));
        let sight = Sight::new(&round, &scene, scene.player(self.seat)?);
        self.settle(results, sight);
        let mut messages = self.memory.backlog.take_replies();

        let (last_tick, last_window) =
            self.shown.as_ref().map(|(s, window)| (s.tick, *window)).unzip();
        let events = round.events_since(last_tick, &scene);
        let events = sight.witnessed(&events);
        if self.memory.frames > 0 {
            messages.push(ServerMessage::Ui(ui::in_play(sight, &events, &self.client_stats)));
        }
        self.memory.frames += 1;
        let mut frame = sight.frame(self.memory.frames, last_window, &events);
        if frame.full && !self.memory.has_definitions {
            round.definitions.add_to(&mut frame.world_state);
        }
        let game_ticks = frame.game_ticks;
        messages.push(ServerMessage::Frame(frame));
        messages.append(&mut self.repeats);

        if !sight.me.body.is_alive() {
            let interrupt_number = sight.me.standing.deaths as i32;
            messages.push(ServerMessage::Interrupt { round: round.id(), interrupt_number });
        }
        let user_id = self.connection.player().who.account.unwrap_or(0);
        if game_ticks % HEALTH_PERIOD == user_id % HEALTH_PERIOD {
            let id = *self.client_stats.unanswered.insert(game_ticks / HEALTH_PERIOD);
            messages.push(ServerMessage::HealthCheck { id });
        }

        self.shown = Some((scene.clone(), sight.window));
        self.tries = TRIES_PER_TICK;
        self.client_stats.frames += 1;
        self.socket.allow_answer();
        Some(messages)
    }

    /// Turns the result of the move in flight, if it has come, into a reply.
    fn settle(&mut self, results: &[ActResult], sight: Sight) {
        let Some(flight) = self.memory.in_flight else { return };
        // A move is superseded only by its own repeat, whose result is still to come.
        let is_final =
            |result: &&ActResult| result.reason.as_deref() != Some(Refusal::SUPERSEDED.reason);
        let Some(result) =
            results.iter().filter(is_final).find(|result| result.tick == flight.tick)
        else {
            return;
        };
        self.memory.in_flight = None;
        if let Some(id) = flight.message_id {
            let events = sight.round.events_since(Some(flight.tick), sight.scene);
            self.memory.backlog.answer(id, flight.made.reply(result.ok, sight.me.body.id, &events));
        }
    }

    fn on_message(&mut self, incoming: Incoming) -> Result<(), CloseReason> {
        match framing::read(&self.legacy.services.limits, incoming)? {
            Some(ClientMessage::Action { message_id, action }) => {
                self.memory.has_definitions |= self.shown.is_some();
                self.client_stats.actions +=
                    u32::from(self.memory.backlog.push(message_id, action));
            }
            Some(ClientMessage::Healthy { id }) => {
                self.client_stats.unanswered.take_if(|asked| *asked == id);
            }
            Some(ClientMessage::Connect(_)) | None => {}
        }
        Ok(())
    }

    /// Gives the loop the next move from the backlog, if it is ready for one.
    async fn advance(&mut self) {
        if self.memory.in_flight.is_none()
            && let Some(flight) = self.next_move()
        {
            self.memory.in_flight = Some(flight);
            self.submit(flight).await;
        }
    }

    fn next_move(&mut self) -> Option<InFlight> {
        let (scene, _) = self.shown.as_ref()?;
        let sight = Sight::new(&self.round, scene, scene.player(self.seat)?);
        while self.tries > 0
            && let Some((id, action)) = self.memory.backlog.pop()
        {
            self.tries -= 1;
            match actions::interpret(action, sight) {
                Ok(made) => return Some(InFlight { message_id: Some(id), tick: scene.tick, made }),
                Err(reply) => self.memory.backlog.answer(id, reply),
            }
        }
        // A lockstep room waits for every player, even one whose answer came to nothing.
        let has_passed = self.legacy.pace == Pace::Lockstep && self.tries < TRIES_PER_TICK;
        has_passed.then_some(InFlight { message_id: None, tick: scene.tick, made: Move::WAIT })
    }

    async fn submit(&self, InFlight { tick, made, .. }: InFlight) {
        let (player, match_number) = (self.connection.player().id, self.round.info.number);
        let act = Act { player, match_number, tick, action: Ok(AnyAction::new(made.action)) };
        self.connection.submit(SeatCommand::Act(act)).await;
    }

    /// Counts down the pause. The client then needs a new socket, so this one closes.
    async fn pause(&mut self) -> Result<Infallible, CloseReason> {
        let (round, next_round) = (self.round.clone(), Instant::now() + self.legacy.pause);
        *self.memory = Memory::default();
        let (scene, _) = self.shown.take().ok_or(CloseReason::Normal)?;
        let sight = Sight::new(&round, &scene, scene.player(self.seat).ok_or(CloseReason::Normal)?);
        let leaderboard = round.leaderboard(&self.legacy.store).await;
        let overall = leaderboard.iter().find(|entry| entry.name == sight.me.standing.name);

        let mut ticks = tokio::time::interval(Duration::from_millis(TICK_MS));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks.tick().await;
        let mut ticks_rested = 0;
        let (services, who) = (&self.legacy.services, &self.connection.player().who);
        let mut must_move = pin!(stage_is_elsewhere(services, who));
        loop {
            let next_round_in_seconds = (next_round - Instant::now()).as_secs() as i32;
            let mut update = ui::at_rest(sight, next_round_in_seconds, overall);
            if ticks_rested == 0 {
                ui::add_scores(sight, &mut update);
            }
            ticks_rested += 1;
            update.game_ticks += ticks_rested;
            let complete = ServerMessage::RoundComplete { next_round_in_seconds };
            self.send(vec![ServerMessage::Ui(update), complete]).await?;
            loop {
                tokio::select! {
                    _ = ticks.tick() => break,
                    () = &mut must_move => return Err(CloseReason::Normal),
                    incoming = self.socket.recv() => drop(incoming?),
                    mail = self.connection.next() => match mail? {
                        Mail::Waiting(_) if is_in_unplayable_stage(services, who) => {
                            return Err(other_rules());
                        }
                        Mail::Waiting(_) | Mail::Announcement(_) => {}
                        Mail::Error(error) => return Err(error.into()),
                        _ => return Err(CloseReason::Normal),
                    },
                }
            }
        }
    }

    /// Sends messages in one write.
    async fn send(&mut self, messages: Vec<ServerMessage>) -> Result<(), CloseReason> {
        for message in messages {
            self.socket.queue_binary(|out| framing::encode(&message, out));
        }
        self.connection.unless_closed(self.socket.flush()).await?
    }
}
