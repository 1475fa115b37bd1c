//! A room: who is in it, and when its match steps and ends.

mod gathering;

use std::{marker::PhantomData, sync::Arc, time::Duration};

use tenhertz_shared::{
    game::{AnyRules, Plan, Refusal, Seating, Tick},
    wire::{ActResult, ErrorMessage},
};

use super::{
    Act, Event, JoinRequest, Member, Notice, Pace, PlayerId, RoomName, Settings, TICK,
    play::{Match, MatchStart},
    quota::Claim,
    seeds::SeedSource,
};
use crate::base::{Admission, Terms};

/// A round gives out at most this many times `world_seats` seats, however often players change.
const TURNOVER: usize = 10;

/// What a room needs from the engine to move on.
pub(super) struct Context<'a> {
    pub now: Duration,
    pub settings: &'a Settings,
    pub seeds: &'a mut SeedSource,
    pub events: &'a mut Vec<Event>,
}

pub(super) struct Room {
    pub name: RoomName,
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub terms: Terms,
    /// What it counts for against the limits, until it is given up.
    pub claim: Option<Claim>,
    /// Seats kept for opponents that have been sent for.
    pub reserved: usize,
    /// It closes when its match ends, even if it is a world.
    last_round: bool,
    tick: Tick,
    /// The seed of its newest match, for the log if that fails.
    seed: Option<u64>,
    phase: Phase,
    /// Members without a seat.
    queue: Vec<Queued>,
    _game_thread: PhantomData<*const ()>,
}

enum Phase {
    /// Before the first match. House bots are called at this time, if ever.
    Waiting {
        call_bots: Option<Duration>,
        /// When it starts, if it has a range of seats and enough players.
        starts: Option<Duration>,
    },
    Playing {
        current: Box<Match>,
        stepped: Duration,
    },
    /// Between a world's rounds.
    Paused {
        until: Duration,
    },
    /// A stage's lobby, in which no match is ever played.
    Lobby {
        entrants: usize,
        /// The members that were last reported.
        reported: Vec<PlayerId>,
    },
}

/// A member without a seat.
#[derive(Clone)]
pub(super) struct Queued {
    pub member: Member,
    pub connected: bool,
}

impl Room {
    pub fn new(
        name: RoomName,
        rules: Arc<dyn AnyRules>,
        plan: Plan,
        terms: Terms,
        call_bots: Option<Duration>,
    ) -> Self {
        Self {
            name,
            rules,
            plan,
            last_round: terms.admission == Admission::Arranged,
            terms,
            claim: None,
            reserved: 0,
            tick: 0,
            seed: None,
            phase: Phase::Waiting { call_bots, starts: None },
            queue: Vec::new(),
            _game_thread: PhantomData,
        }
    }

    /// Makes a new room the lobby of its stage.
    pub fn become_lobby(&mut self, entrants: usize) {
        self.phase = Phase::Lobby { entrants, reported: Vec::new() };
        self.last_round = false;
    }

    /// Whether its matches last a set time, so that the scores of one that is cut short can stand.
    pub fn is_timed(&self) -> bool {
        self.is_world() || self.plan.length.is_some()
    }

    pub fn game(&self) -> &'static str {
        self.rules.info().name
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub fn is_world(&self) -> bool {
        matches!(self.plan.seating, Seating::Open { .. })
    }

    pub fn current(&self) -> Option<&Match> {
        match &self.phase {
            Phase::Playing { current, .. } => Some(current),
            _ => None,
        }
    }

    fn current_mut(&mut self) -> Option<&mut Match> {
        match &mut self.phase {
            Phase::Playing { current, .. } => Some(current),
            _ => None,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        let seated = self.current().into_iter().flat_map(Match::held).map(|seat| &seat.member);
        self.queue.iter().map(|queued| &queued.member).chain(seated)
    }

    /// Its members, each with whether it is connected.
    pub fn presences(&self) -> impl Iterator<Item = Queued> {
        let seats = self.current().into_iter().flat_map(Match::held);
        let seated = seats.map(|s| Queued { member: s.member.clone(), connected: s.connected });
        self.queue.iter().cloned().chain(seated)
    }

    pub fn is_abandoned(&self) -> bool {
        self.members().all(|member| member.hired)
    }

    /// Whether its match goes on when all its players have left. A cut match counts for no one, so
    /// leaving would otherwise be a way out of a stage's round or of a rated loss.
    fn must_be_played_out(&self) -> bool {
        let mut seated =
            self.current().into_iter().flat_map(|current| current.last().roster.iter());
        self.terms.stage.is_some()
            || (self.is_drawn() && seated.any(|it| !it.who.house && it.unrated.is_none()))
    }

    /// Whether all its players are away. Hired bots do not count.
    pub fn is_unattended(&self) -> bool {
        let seats = self.current().into_iter().flat_map(Match::held);
        let seated = seats.map(|seat| (&seat.member, seat.connected));
        let queued = self.queue.iter().map(|queued| (&queued.member, queued.connected));
        queued.chain(seated).all(|(member, connected)| member.hired || !connected)
    }

    /// Whether this is a named or private world that stands still until a player comes back.
    pub fn is_suspended(&self) -> bool {
        self.is_world()
            && matches!(self.terms.admission, Admission::Named | Admission::Private)
            && !self.last_round
            && self.is_unattended()
    }

    /// Whether this round can seat no more newcomers, whoever leaves.
    pub fn has_given_all_seats(&self, settings: &Settings) -> bool {
        self.current().is_some_and(|round| round.seats_given() >= settings.world_seats * TURNOVER)
    }

    /// Seats that a newcomer could still take.
    pub fn vacancies(&self, settings: &Settings) -> usize {
        let seats = match (self.plan.seating, self.current()) {
            (Seating::Fixed(_), Some(_)) => return 0,
            _ if self.is_queue() => usize::MAX,
            (Seating::Fixed(seats), None) => seats,
            _ if self.has_given_all_seats(settings) => return 0,
            (Seating::Open { .. }, _) => settings.world_seats,
        };
        seats.saturating_sub(self.member_count() + self.reserved)
    }

    /// Whether this is a world whose break is over.
    pub fn is_due_a_round(&self, now: Duration) -> bool {
        matches!(self.phase, Phase::Paused { until } if until <= now) && !self.last_round
    }

    /// Takes out those who wait for the next round, and whom matchmaking may put in any world.
    pub fn take_movable(&mut self) -> Vec<Member> {
        let is_paused = matches!(self.phase, Phase::Paused { .. });
        let is_movable =
            |queued: &mut Queued| is_paused && queued.connected && !queued.member.named_its_room;
        self.queue.extract_if(.., is_movable).map(|queued| queued.member).collect()
    }

    pub fn member_count(&self) -> usize {
        self.queue.len() + self.current().map_or(0, Match::seats_held)
    }

    /// A request that leads a bundled bot to this room.
    pub fn invitation(&self, opponents: Vec<String>) -> Box<JoinRequest> {
        let (rules, plan, room) = (self.rules.clone(), self.plan.clone(), self.name.clone());
        Box::new(JoinRequest { rules, plan, has_options: false, room: Some(room), opponents })
    }

    pub fn admit(&mut self, member: Member) {
        // Friends start their bots by hand, so each arrival begins the wait for more again.
        if let Phase::Waiting { starts, .. } = &mut self.phase
            && self.terms.admission == Admission::Named
        {
            *starts = None;
        }
        match self.current_mut() {
            Some(round) => round.admit(member),
            None => self.queue.push(Queued { member, connected: true }),
        }
    }

    pub fn leave(&mut self, player: PlayerId) {
        self.queue.retain(|queued| queued.member.id != player);
        if let Some(current) = self.current_mut() {
            current.leave(player);
        }
    }

    /// See [`Match::withdraw`].
    pub fn withdraw(&mut self, player: PlayerId) {
        self.current_mut().into_iter().for_each(|round| round.withdraw(player));
    }

    pub fn set_connected(&mut self, player: PlayerId, connected: bool) {
        match self.queue.iter().position(|queued| queued.member.id == player) {
            Some(index) if connected && self.current().is_some() => {
                let member = self.queue.remove(index).member;
                self.admit(member);
            }
            Some(index) => self.queue[index].connected = connected,
            None => self.current_mut().into_iter().for_each(|m| m.set_connected(player, connected)),
        }
    }

    /// Queues an action. Returns the result of whichever action will not be played.
    pub fn act(&mut self, act: Act) -> Option<ActResult> {
        match self.current_mut() {
            Some(current) => current.act(act),
            None => Some(ActResult::new(act.tick, Err(Refusal::ROUND_OVER), 0)),
        }
    }

    /// Ends the match after one more step.
    pub fn end_round(&mut self) {
        self.current_mut().into_iter().for_each(Match::cut_short);
    }

    /// Starts nothing more. A timed match ends now, and another plays on.
    pub fn stop_after_this_match(&mut self) {
        self.last_round = true;
        if self.is_timed() {
            self.end_round();
        }
    }

    /// Tells every member that the room has closed under it.
    pub fn notify_closed(&self, error: &ErrorMessage, events: &mut Vec<Event>) {
        for member in self.members() {
            let left = self.current().map(|current| Notice::Left(current.last().info.number));
            let notices = left.into_iter().chain([Notice::Error(error.clone())]);
            events.extend(notices.map(|notice| Event::Player(member.id, notice)));
        }
    }

    /// Does whatever is due. Returns whether the room stays open.
    pub fn advance(&mut self, cx: &mut Context) -> bool {
        if let (Phase::Lobby { reported, .. }, Some(stage)) = (&mut self.phase, &self.terms.stage) {
            let members = || self.queue.iter().map(|queued| &queued.member);
            if !members().map(|member| &member.id).eq(&*reported) {
                *reported = members().map(|member| member.id).collect();
                cx.events.push(Event::Lobby(stage.id, members().cloned().collect()));
            }
            return !self.last_round;
        }
        if self.is_timed() && self.is_abandoned() && !self.must_be_played_out() {
            self.stop_after_this_match();
        }
        if self.is_suspended() && !self.current().is_some_and(Match::must_step) {
            return true;
        }
        let Phase::Playing { current, stepped } = &mut self.phase else {
            return self.start_if_ready(cx);
        };
        let tick = if cx.settings.pace == Pace::Realtime {
            self.tick += 1;
            due_on_the_clock(current, self.tick)
        } else {
            due_in_lockstep(current, cx.now - *stepped, cx.settings)
        };
        let Some(tick) = tick else { return true };
        (self.tick, *stepped) = (tick, cx.now);
        if current.step(tick, cx.events) {
            return true;
        }
        let stayers =
            current.held().map(|s| Queued { member: s.member.clone(), connected: s.connected });
        self.queue.extend(stayers);
        self.phase = Phase::Paused { until: cx.now + cx.settings.pause };
        self.tick += 1;
        self.is_world() && !self.last_round
    }

    /// Starts a match between the members who are waiting.
    pub fn start(&mut self, seed: u64, cx: &mut Context) {
        self.seed = Some(seed);
        let start = MatchStart {
            number: cx.seeds.next_number(),
            seed,
            tick: self.tick,
            room: &self.name,
            rules: &self.rules,
            plan: &self.plan,
            terms: &self.terms,
        };
        // A player who is away is not entered for a round that it may never see.
        let present = self.queue.iter().filter(|queued| queued.connected);
        let current = Match::start(start, present.map(|q| q.member.clone()).collect(), cx.events);
        self.queue.retain(|queued| !queued.connected);
        self.phase = Phase::Playing { current: Box::new(current), stepped: cx.now };
    }
}

/// A turn-based game steps only when something happens. Any other steps on every tick.
fn due_on_the_clock(current: &Match, tick: Tick) -> Option<Tick> {
    let is_idle = current.last().turn.is_some_and(|turn| tick < turn.deadline)
        && !current.has_pending_work()
        && !current.is_cut_short();
    (!is_idle).then_some(tick)
}

/// The tick to play now, if any, when the last was played `waited` ago.
fn due_in_lockstep(current: &Match, waited: Duration, settings: &Settings) -> Option<Tick> {
    let next = current.last().tick + 1;
    let out_of_time = settings.lockstep_deadline.is_some_and(|deadline| waited >= deadline);
    if current.is_cut_short() {
        return Some(next);
    }
    if let Some(turn) = current.last().turn {
        return if current.has_pending_work() {
            Some(next)
        } else {
            out_of_time.then_some(turn.deadline.max(next))
        };
    }
    let connected = || current.held().filter(|seat| seat.connected);
    let all_answered = connected().all(|seat| seat.has_answered() || seat.is_arriving());
    // A world with only house bots in it keeps to the clock, or it would run at full speed for ever.
    let has_players = connected().any(|seat| !seat.member.who.house && !seat.is_arriving());
    (out_of_time || all_answered && (has_players || waited >= TICK)).then_some(next)
}
