//! The engine: every room, and where each player is.

use std::{
    collections::{BTreeMap, HashMap},
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use tenhertz_shared::{
    game::{Plan, Seating, Tick},
    wire::{ErrorCode, ErrorMessage, Waiting},
};

use super::{
    Act, Arrangement, Command, Event, JoinRequest, Member, Notice, PlayerId, Settings, Snapshot,
    TICK,
    absent::Absent,
    balance,
    draw::{LeadingMatch, QueueName},
    matchmaking::{RoomKey, Rooms},
    quits::Quits,
    room::{Context, Room},
    seeds::SeedSource,
    stages::Stage,
};
use crate::base::Admission;

/// All rooms, stepped by whoever hands it the time.
pub struct Engine {
    pub(super) settings: Settings,
    pub(super) rooms: Rooms,
    pub(super) places: foldhash::HashMap<PlayerId, Place>,
    pub(super) stages: Vec<Stage>,
    absent: Absent,
    pub(super) seeds: SeedSource,
    quits: Quits,
    pub(super) leading: HashMap<QueueName, LeadingMatch>,
    /// Joins that wait because of earlier quits or for a leading match, and when each may go ahead.
    pub(super) delayed: BTreeMap<PlayerId, (Duration, Member, Box<JoinRequest>)>,
    pub(super) events: Vec<Event>,
    pub(super) now: Duration,
    pub(super) draining: bool,
}

pub(super) struct Place {
    pub room: RoomKey,
    is_guest: bool,
    /// What the player asked for, unless it never sent a `join`.
    pub request: Option<Box<JoinRequest>>,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        Self {
            seeds: SeedSource::new(settings.key, settings.last_match),
            settings,
            rooms: Rooms::default(),
            places: Default::default(),
            stages: Vec::new(),
            absent: Absent::default(),
            quits: Quits::default(),
            leading: HashMap::new(),
            delayed: BTreeMap::new(),
            events: Vec::new(),
            now: Duration::ZERO,
            draining: false,
        }
    }

    pub fn room_count(&self) -> usize {
        self.rooms.len()
    }

    /// Takes in a command.
    pub fn handle(&mut self, command: Command) {
        self.contain(|engine| engine.apply(command));
    }

    /// If `change` panics, the room that it was changing is closed.
    fn contain(&mut self, change: impl FnOnce(&mut Self)) {
        self.rooms.last_used = None;
        if catch_unwind(AssertUnwindSafe(|| change(self))).is_err()
            && let Some(key) = self.rooms.last_used
        {
            self.close(key, true);
        }
    }

    pub(super) fn apply(&mut self, command: Command) {
        match command {
            Command::Join(member, request) => {
                let player = member.id;
                if let Err(error) = self.join(member, request) {
                    self.notify(player, Notice::Error(error));
                }
            }
            Command::Arrange(arrangement) => _ = self.arrange(*arrangement),
            Command::SetLobbies(lobbies) => self.set_lobbies(&lobbies),
            Command::StartRound(stage, groups) => self.start_round(stage, groups),
            Command::Act(act) => self.act(act),
            Command::Connected(player, connected) => self.set_connected(player, connected),
            Command::Leave(player) => {
                if !self.leave(player) {
                    self.notify(player, Notice::Error(not_playing()));
                }
            }
            Command::EndRound(Some(name)) => {
                let named = self.rooms.named(&name);
                for key in named.map(|key| self.rooms_in_step_with(key)).unwrap_or_default() {
                    self.rooms.get(key).end_round();
                }
            }
            Command::EndRound(None) => {
                let timed = self.rooms.iter().map(|(_, room)| room).filter(|room| room.is_timed());
                timed.filter(|room| room.terms.stage.is_none()).for_each(Room::end_round);
            }
            Command::Drain => {
                self.draining = true;
                self.rooms.iter().for_each(|(_, room)| room.stop_after_this_match());
            }
        }
    }

    /// Starts, steps and closes whatever is due at `now`. In real time each call is one tick.
    pub fn advance(&mut self, now: Duration) {
        self.now = now;
        let due: Vec<_> = self.delayed.extract_if(.., |_, (until, ..)| *until <= now).collect();
        for (_, (_, member, request)) in due {
            self.handle(Command::Join(member, request));
        }
        self.contain(Self::even_out_worlds);

        let first_event = self.events.len();
        let Self { settings, seeds, events, .. } = self;
        let mut cx = Context { now, settings, seeds, events };
        let mut closing = Vec::new();
        for (key, room) in self.rooms.iter() {
            // A room that panics is dropped whole, so nothing sees the state it was left in.
            match catch_unwind(AssertUnwindSafe(|| room.advance(&mut cx))) {
                Ok(true) => {}
                Ok(false) => closing.push((key, false)),
                Err(_) => closing.push((key, true)),
            }
        }
        self.record_timeouts(first_event);
        for (key, failed) in closing {
            self.close(key, failed);
        }
        self.contain(Self::draw_matches);
        self.report_rounds_over();
        self.open_lobbies();
    }

    /// All that has happened since the last call, in order.
    pub fn take_events(&mut self) -> Vec<Event> {
        let next = Vec::with_capacity(self.events.len());
        mem::replace(&mut self.events, next)
    }

    fn notify(&mut self, player: PlayerId, notice: Notice) {
        self.events.push(Event::Player(player, notice));
    }

    fn room_of(&mut self, player: PlayerId) -> Option<&mut Room> {
        self.places.get(&player).map(|place| self.rooms.get(place.room))
    }

    fn join(&mut self, member: Member, request: Box<JoinRequest>) -> Result<(), ErrorMessage> {
        if self.has_place_for(member.id, &request)? {
            self.notify_waiting(self.places[&member.id].room, Some(member.id));
            return Ok(());
        }
        if self.draining {
            return Err(shutting_down());
        }
        if let Some(key) = self.stage_room_for(&member, request.game()) {
            if self.places.get(&member.id).is_none_or(|place| place.room != key) {
                self.enter(key, member, request);
            }
            return Ok(());
        }
        let after_quits = self.quits.wait_until(&member.who, self.now);
        if let Some(seats) = matched_seats(request.admission(), &request.plan)
            && let Some(until) = after_quits.max(self.follows_until(member.id, &request))
        {
            self.leave(member.id);
            let mut waiting = Waiting::new(request.game(), 1, seats);
            waiting.starts_in = Some((until - self.now).div_duration_f64(TICK).ceil() as Tick);
            self.notify(member.id, Notice::Waiting(waiting));
            self.delayed.insert(member.id, (until, member, request));
            return Ok(());
        }
        let key = match self.rooms.find(&member, &request, &self.settings)? {
            Some(key) => key,
            None => self.make_space(&member, &request)?,
        };
        self.enter(key, member, request);
        Ok(())
    }

    /// A room for a request that no open one can take. Players who are away give way, if need be.
    fn make_space(
        &mut self,
        member: &Member,
        request: &JoinRequest,
    ) -> Result<RoomKey, ErrorMessage> {
        if request.admission() == Admission::Public
            && matches!(request.plan.seating, Seating::Open { .. })
            && let Some((guest, world)) =
                self.absent.guest_to_unseat(&self.rooms, request, &self.settings)
        {
            self.leave(guest);
            return Ok(world);
        }
        while let Some(shortage) = self.rooms.shortage(member, request, &self.settings) {
            let room = self.absent.room_to_close(&self.rooms, shortage);
            self.give_up(room.ok_or_else(|| shortage.refusal(&self.settings))?);
        }
        let key = self.rooms.open(member, request, &self.settings, self.now);
        if !request.opponents.is_empty() {
            let invitation = self.rooms.get(key).invitation(request.opponents.clone());
            self.events.push(Event::BotsWanted(invitation, request.opponents.len()));
        }
        Ok(key)
    }

    /// Ends the grace of a room's players, who are all away. It then closes as any empty room does.
    fn give_up(&mut self, key: RoomKey) {
        let players = self.rooms.peek(key).members().filter(|member| !member.hired);
        for player in Vec::from_iter(players.map(|member| member.id)) {
            self.leave(player);
        }
        self.rooms.release(key);
    }

    /// Whether the player is already where `request` leads, as it is after a reconnect.
    fn has_place_for(&mut self, id: PlayerId, request: &JoinRequest) -> Result<bool, ErrorMessage> {
        let Some(place) = self.places.get(&id) else { return Ok(false) };
        let room = self.rooms.get(place.room);
        if place.request.as_ref().is_none_or(|earlier| earlier.repeats(request)) {
            return Ok(true);
        }
        if room.is_world() || room.current().is_none() {
            return Ok(false);
        }
        if room.game() == request.game() && request.room.as_ref().is_none_or(|n| *n == room.name) {
            return Ok(true);
        }
        let (game, name) = (room.game(), &room.name);
        let why = format!("you are playing {game} in room {name}; finish it, or send `leave`");
        Err(ErrorCode::AlreadyPlaying.because(why))
    }

    pub(super) fn arrange(&mut self, arrangement: Arrangement) -> RoomKey {
        let Arrangement { rules, plan, terms, seed, members } = arrangement;
        let key = self.rooms.open_arranged(rules, plan, terms, &self.settings);
        for member in members {
            let request = self.places.get_mut(&member.id).and_then(|place| place.request.take());
            self.leave(member.id);
            let is_guest = member.who.is_guest();
            self.places.insert(member.id, Place { room: key, is_guest, request });
            self.rooms.get(key).admit(member);
        }
        let Self { settings, rooms, seeds, events, now, .. } = self;
        rooms.get(key).start(seed, &mut Context { now: *now, settings, seeds, events });
        key
    }

    fn enter(&mut self, key: RoomKey, mut member: Member, request: Box<JoinRequest>) {
        let player = member.id;
        member.named_its_room = request.room.is_some() && !member.hired;
        self.leave(player);
        // Seats are kept by identity, so an earlier id of the same player must give up its own.
        let earlier = self.rooms.get(key).members().find(|other| other.who.key == member.who.key);
        if let Some(earlier) = earlier.map(|other| other.id) {
            self.leave(earlier);
        }
        let is_guest = member.who.is_guest();
        self.places.insert(player, Place { room: key, is_guest, request: Some(request) });
        let room = self.rooms.get(key);
        room.reserved = room.reserved.saturating_sub(member.hired.into());
        room.admit(member);
        let alone = (!room.is_gathering()).then_some(player);
        self.rooms.relist(key, &self.settings);
        self.notify_waiting(key, alone);
    }

    /// Returns whether the player had a place to leave.
    pub(super) fn leave(&mut self, player: PlayerId) -> bool {
        self.absent.remove(player);
        let Some(Place { room: key, .. }) = self.places.remove(&player) else {
            return self.delayed.remove(&player).is_some();
        };
        let room = self.rooms.get(key);
        if room.current().is_some() && matched_seats(room.terms.admission, &room.plan).is_some() {
            let quitter = room.members().filter(|member| member.id == player);
            quitter.for_each(|member| self.quits.record(&member.who, self.now));
        }
        room.leave(player);
        self.rooms.relist(key, &self.settings);
        if self.rooms.get(key).is_gathering() {
            self.notify_waiting(key, None);
        }
        true
    }

    /// Counts as quits the forfeits, from `first_event` on, of players who did not leave.
    fn record_timeouts(&mut self, first_event: usize) {
        for event in &self.events[first_event..] {
            let Event::Finished(finished) = event else { continue };
            let Snapshot { info, roster, .. } = &*finished.last;
            if matched_seats(info.terms.admission, &info.plan).is_some() {
                let forfeits = finished.placings.iter().filter(|placing| placing.forfeit);
                let stayed =
                    forfeits.map(|p| &roster[p.seat.index()]).filter(|o| o.player.is_some());
                stayed.for_each(|occupant| self.quits.record(&occupant.who, self.now));
            }
        }
    }

    fn even_out_worlds(&mut self) {
        let rng = self.seeds.for_placing();
        for (player, key) in balance::even_out(&mut self.rooms, self.now, &self.settings, rng) {
            self.places.entry(player).and_modify(|place| place.room = key);
        }
    }

    /// Says what a room is waiting for, to `only` or else to all its members.
    fn notify_waiting(&mut self, key: RoomKey, only: Option<PlayerId>) {
        let room = self.rooms.get(key);
        let Some(waiting) = room.waiting(self.now) else { return };
        let told =
            room.members().map(|member| member.id).filter(|id| only.is_none_or(|o| o == *id));
        self.events.extend(told.map(|id| Event::Player(id, Notice::Waiting(waiting.clone()))));
    }

    fn act(&mut self, act: Act) {
        let player = act.player;
        let notice = match self.room_of(player) {
            Some(room) => room.act(act).map(Notice::Refused),
            None => Some(Notice::Error(not_playing())),
        };
        self.events.extend(notice.map(|notice| Event::Player(player, notice)));
    }

    pub(super) fn set_connected(&mut self, player: PlayerId, connected: bool) {
        if !connected {
            self.delayed.remove(&player);
        }
        let Some(&Place { room: key, is_guest, .. }) = self.places.get(&player) else { return };
        let room = self.rooms.get(key);
        if connected {
            room.set_connected(player, true);
            self.absent.remove(player);
        } else if room.is_world() || room.current().is_some() {
            room.set_connected(player, false);
            self.absent.insert(player, is_guest, key);
            if room.is_suspended() {
                self.absent.worlds_to_close(&self.rooms).into_iter().for_each(|w| self.give_up(w));
            }
        } else {
            // No one is matched against a player who has gone.
            self.leave(player);
        }
    }

    pub(super) fn close(&mut self, key: RoomKey, failed: bool) {
        let stayers = self.close_in_stage(key);
        self.close_in_queue(key);
        let room = self.rooms.close(key);
        for member in room.members() {
            self.places.remove(&member.id);
            self.absent.remove(member.id);
        }
        self.events.push(Event::Closed(room.name.clone()));
        if failed {
            // After a panic its list of members cannot be trusted.
            for (player, _) in self.places.extract_if(|_, place| place.room == key) {
                self.absent.remove(player);
            }
            self.events.push(Event::Failed { room: room.name.clone(), seed: room.seed() });
            let why = "the room ended through a fault in the server; join again";
            room.notify_closed(&ErrorCode::RoomFailed.because(why), &mut self.events);
        } else if self.draining {
            room.notify_closed(&shutting_down(), &mut self.events);
        } else {
            let hired = room.members().filter(|member| member.hired);
            self.events
                .extend(hired.map(|bot| Event::Player(bot.id, Notice::Error(not_playing()))));
            stayers.into_iter().for_each(|(queued, request)| self.join_again(queued, request));
        }
    }
}

/// The fewest seats of a match that matchmaking fills with a player and its opponents. Only there
/// does quitting cost a wait.
fn matched_seats(admission: Admission, plan: &Plan) -> Option<usize> {
    let seats = plan.seats().filter(|seats| admission == Admission::Public && *seats.end() > 1);
    seats.map(|seats| *seats.start())
}

/// The answer to `act` or `leave` from a player who has no place.
pub fn not_playing() -> ErrorMessage {
    ErrorCode::NotPlaying.because("you are not in a match; send `join`, then wait for `start`")
}

/// What players are told when the server stops.
pub fn shutting_down() -> ErrorMessage {
    ErrorCode::ShuttingDown.because("the server is stopping; connect again in a moment")
}
