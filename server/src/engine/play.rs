//! One match in play: a game, its seats, and the inputs for its next step.

use std::{mem, sync::Arc};

use tenhertz_shared::{
    encode,
    game::{
        AnyAction, AnyGame, AnyRules, Entrant, Input, Opening, Outcome, Plan, Refusal, Seat,
        Seating, Tick,
    },
    wire::ActResult,
};

use super::{
    Act, Event, Finished, MatchInfo, Member, Notice, Occupant, PlayerId, RoomName, Seated,
    Snapshot,
    seat::{Presence, SeatState},
};
use crate::base::{Terms, Unrated};

/// What a match is started from.
pub(super) struct MatchStart<'a> {
    pub number: u64,
    pub seed: u64,
    pub tick: Tick,
    pub room: &'a RoomName,
    pub rules: &'a Arc<dyn AnyRules>,
    pub plan: &'a Plan,
    pub terms: &'a Terms,
}

pub(super) struct Match {
    game: Box<dyn AnyGame>,
    last: Arc<Snapshot>,
    seats: Vec<SeatState>,
    roster: Arc<Vec<Occupant>>,
    by_player: foldhash::HashMap<PlayerId, Seat>,
    /// Joins, leaves and connections since the last step.
    presence_changes: Vec<Input<AnyAction>>,
    outcomes: Vec<Outcome>,
    /// It ends after the next step, whatever the rules say.
    cut_short: bool,
}

impl Match {
    /// Starts a match between `members`, and publishes its first frame.
    pub fn start(start: MatchStart, members: Vec<Member>, events: &mut Vec<Event>) -> Self {
        let MatchStart { number, seed, tick, room, rules, plan, terms } = start;
        let opening = Opening::new(seed, tick, members.iter().map(entrant).collect());
        let mut game = rules.start(&plan.options, &opening).expect("the options were checked");
        let setup = encode::setup(&**rules, plan, game.setup());
        let (room, rules, plan, terms) = (room.clone(), rules.clone(), plan.clone(), terms.clone());

        // Where there are many seats, one guest must not make the match unrated for all the others.
        let is_pairing = plan.seats().is_some_and(|seats| seats.start() == seats.end());
        let unrated = terms.unrated.or_else(|| unrated_pairing(&members).filter(|_| is_pairing));
        let roster: Arc<Vec<_>> = Arc::new(members.iter().map(|m| occupant(m, unrated)).collect());

        let last = Arc::new(Snapshot {
            info: Arc::new(MatchInfo { number, room, rules, plan, terms, setup, opening }),
            tick,
            base: None,
            frame: game.frame(),
            turn: game.turn(),
            turn_based: game.turn().is_some(),
            roster: roster.clone(),
        });
        let mut started = Self {
            game,
            last,
            by_player: members.iter().enumerate().map(|(i, m)| (m.id, Seat::at(i))).collect(),
            seats: members.into_iter().map(SeatState::new).collect(),
            roster,
            presence_changes: Vec::new(),
            outcomes: Vec::new(),
            cut_short: false,
        };
        started.publish(Vec::new(), true, false, events);
        started
    }

    pub fn last(&self) -> &Snapshot {
        &self.last
    }

    /// The seats that are held now.
    pub fn held(&self) -> impl Iterator<Item = &SeatState> {
        self.seats.iter().filter(|seat| seat.is_held())
    }

    pub fn seats_held(&self) -> usize {
        self.by_player.len()
    }

    pub fn seats_given(&self) -> usize {
        self.seats.len()
    }

    /// The seat that this player was given, whether or not it has since left.
    pub fn seat_given_to(&self, member: &Member) -> Option<Seat> {
        self.roster.iter().position(|occupant| occupant.who.key == member.who.key).map(Seat::at)
    }

    /// Whether matchmaking gave this player a seat here, which it may since have left.
    pub fn matched_earlier(&self, member: &Member) -> bool {
        self.seat_given_to(member)
            .is_some_and(|seat| !self.seats[seat.index()].member.named_its_room)
    }

    /// Lets a player into a round. One that comes back gets its old seat, and so its old score.
    pub fn admit(&mut self, member: Member) {
        let seat = self.seat_given_to(&member).unwrap_or_else(|| {
            let age = self.last.tick - self.last.info.opening.tick;
            let in_time = matches!(
                self.last.info.plan.seating, Seating::Open { rated_ticks } if age < rated_ticks
            );
            let late = (!in_time).then_some(Unrated::JoinedLate);
            let occupant = occupant(&member, self.last.info.terms.unrated.or(late));
            Arc::make_mut(&mut self.roster).push(occupant);
            self.seats.push(SeatState::new(member.clone()));
            Seat::at(self.seats.len() - 1)
        });
        Arc::make_mut(&mut self.roster)[seat.index()].player = Some(member.id);
        self.by_player.insert(member.id, seat);
        self.presence_changes.push(Input::Join(seat, entrant(&member)));
        let state = &mut self.seats[seat.index()];
        (state.member, state.presence, state.connected) = (member, Presence::Arriving, true);
        state.is_withdrawn = false;
    }

    pub fn leave(&mut self, player: PlayerId) {
        let Some(seat) = self.by_player.remove(&player) else { return };
        let state = &mut self.seats[seat.index()];
        let was_started = state.presence == Presence::Present;
        state.presence = if was_started { Presence::Leaving } else { Presence::Left };
        Arc::make_mut(&mut self.roster)[seat.index()].player = None;
        self.presence_changes.push(Input::Leave(seat));
    }

    /// Notes that a player is about to leave for a stage, which must not cost it any rating.
    pub fn withdraw(&mut self, player: PlayerId) {
        let Some(&seat) = self.by_player.get(&player) else { return };
        self.seats[seat.index()].is_withdrawn = true;
        Arc::make_mut(&mut self.roster)[seat.index()].unrated.get_or_insert(Unrated::LeftForStage);
    }

    pub fn set_connected(&mut self, player: PlayerId, connected: bool) {
        let Some(&seat) = self.by_player.get(&player) else { return };
        if mem::replace(&mut self.seats[seat.index()].connected, connected) != connected {
            self.presence_changes.push(Input::Connected(seat, connected));
        }
    }

    /// Queues an action. Returns the result of whichever action will not be played.
    pub fn act(&mut self, act: Act) -> Option<ActResult> {
        let info = &self.last.info;
        let is_current = act.match_number == info.number && act.tick >= info.opening.tick;
        match self.by_player.get(&act.player).map(|seat| &mut self.seats[seat.index()]) {
            Some(seat) if is_current && seat.presence == Presence::Present => {
                seat.offer(act.tick, act.action)
            }
            _ => Some(ActResult::new(act.tick, Err(Refusal::ROUND_OVER), 0)),
        }
    }

    pub fn cut_short(&mut self) {
        self.cut_short = true;
    }

    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Whether someone has come or gone, or the match has been told to end.
    pub fn must_step(&self) -> bool {
        self.cut_short || !self.presence_changes.is_empty()
    }

    /// Whether a step would have anything to play or to tell.
    pub fn has_pending_work(&self) -> bool {
        !self.presence_changes.is_empty()
            || self.seats.iter().any(|seat| seat.has_action() || seat.owed_tick)
    }

    /// Plays `tick` and publishes its frame. Returns whether the match goes on.
    pub fn step(&mut self, tick: Tick, events: &mut Vec<Event>) -> bool {
        let mut inputs = Vec::with_capacity(self.by_player.len());
        for (index, seat) in self.seats.iter_mut().enumerate() {
            seat.activity.stepped(tick - self.last.tick, seat.is_held() && !seat.connected);
            if let Some(action) = seat.take_action() {
                seat.is_passing = self.game.is_pass(&action);
                inputs.push(Input::Act(Seat::at(index), action));
            }
        }
        inputs.append(&mut self.presence_changes);
        self.game.step(tick, &inputs, &mut self.outcomes);

        let over = self.cut_short || self.game.is_over();
        let turn = self.game.turn().filter(|_| !over);
        let changed = !self.last.turn_based
            || turn != self.last.turn
            || self.outcomes.iter().any(|(_, outcome)| outcome.is_ok());
        self.last = Arc::new(Snapshot {
            info: self.last.info.clone(),
            tick,
            base: Some(self.last.tick),
            frame: self.game.frame(),
            turn,
            turn_based: self.last.turn_based,
            roster: self.roster.clone(),
        });
        self.publish(inputs, changed, over, events);

        let is_withdrawn = |seat: &mut SeatState| mem::take(&mut seat.is_withdrawn);
        let players: Vec<_> =
            self.seats.iter_mut().filter_map(|s| is_withdrawn(s).then_some(s.member.id)).collect();
        if over {
            events.push(Event::Finished(Box::new(self.finished())));
        } else if !players.is_empty() {
            events.push(Event::Withdrawn(Box::new(Finished { players, ..self.finished() })));
        }
        for seat in self.seats.iter_mut().filter(|seat| seat.presence == Presence::Leaving) {
            seat.presence = Presence::Left;
            events.push(Event::Player(seat.member.id, Notice::Left(self.last.info.number)));
        }
        !over
    }

    fn finished(&self) -> Finished {
        let info = &self.last.info;
        let ticks = self.last.tick - info.opening.tick;
        let round_ticks = (!self.last.turn_based).then_some(ticks);
        let activity = |seat: &SeatState| seat.activity.total(round_ticks, &seat.member.round_trip);
        let told = self.seats.iter().filter(|seat| seat.presence != Presence::Left);
        let is_nearly_whole = info.terms.stage.is_none()
            && info.plan.length.is_some_and(|length| ticks >= length - length / 5);
        Finished {
            last: self.last.clone(),
            placings: self.game.placings(),
            players: told.map(|seat| seat.member.id).collect(),
            activity: self.seats.iter().map(activity).collect(),
            stats: (0..self.seats.len()).map(|index| self.game.stats(Seat::at(index))).collect(),
            cut_short: !self.game.is_over() && !is_nearly_whole,
        }
    }

    /// Sends the newest frame to every seat or, if nothing `changed`, to those owed a result.
    fn publish(
        &mut self,
        inputs: Vec<Input<AnyAction>>,
        changed: bool,
        over: bool,
        events: &mut Vec<Event>,
    ) {
        let snapshot = &self.last;
        events.push(Event::Stepped(snapshot.clone(), inputs));
        self.outcomes.sort_unstable_by_key(|(seat, _)| *seat);
        let mut outcomes = self.outcomes.drain(..).peekable();

        for (index, state) in self.seats.iter_mut().enumerate() {
            let (seat, player) = (Seat::at(index), state.member.id);
            let outcome = outcomes.next_if(|(acted, _)| *acted == seat);
            let result = outcome.and_then(|(_, o)| state.settle(o, snapshot.turn_based));
            let owed = mem::take(&mut state.owed_tick) || result.is_some();
            match state.presence {
                Presence::Left => continue,
                Presence::Arriving => {
                    state.presence = Presence::Present;
                    let seated = Seated { seat, snapshot: snapshot.clone() };
                    events.push(Event::Player(player, Notice::Start(seated)));
                }
                _ if !changed && !owed => continue,
                _ => {}
            }
            state.sent = snapshot.tick;
            if !over && state.is_held() && snapshot.wants_answer_from(seat) {
                state.activity.asked();
            }
            events.push(Event::Player(player, Notice::Tick(snapshot.clone(), result)));
        }
    }
}

fn entrant(member: &Member) -> Entrant {
    Entrant::new(&member.who.name, member.who.account)
}

/// Why a match between just these players cannot be rated.
fn unrated_pairing(members: &[Member]) -> Option<Unrated> {
    let account = |member: &Member| member.who.account;
    if members.iter().any(|member| member.who.is_guest()) {
        return Some(Unrated::GuestOpponent);
    }
    let is_one_account =
        members.iter().all(|m| account(m).is_some() && account(m) == account(&members[0]));
    (members.len() > 1 && is_one_account).then_some(Unrated::SameAccount)
}

/// `unrated` is a reason that does not depend on who the player is.
fn occupant(member: &Member, unrated: Option<Unrated>) -> Occupant {
    let guest = member.who.is_guest().then_some(Unrated::Guest);
    let unrated = guest.or(unrated).or(member.named_its_room.then_some(Unrated::NamedWorld));
    Occupant { who: member.who.clone(), player: Some(member.id), unrated }
}
