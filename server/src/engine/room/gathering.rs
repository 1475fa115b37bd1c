//! A room before its match: whether it has enough players, how long it waits for more, and when it
//! calls for house bots.

use std::{collections::HashSet, mem, ops::RangeInclusive, time::Duration};

use tenhertz_shared::{
    game::{Seating, Tick},
    wire::Waiting,
};

use super::{Context, Phase, Room};
use crate::{
    base::Admission,
    engine::{Event, Member, Notice, TICK, draw::owner},
};

/// A match that has enough players, and seats for more, waits this long for them.
const WAIT_FOR_MORE: Duration = Duration::from_secs(5);
/// A full queue still waits this long, so that players whose matches ended together are mixed, and
/// not grouped by who was quickest to join again.
const WAIT_WHEN_FULL: Duration = Duration::from_secs(1);

impl Room {
    /// Whether every member is told when another comes or goes.
    pub fn is_gathering(&self) -> bool {
        matches!(self.phase, Phase::Waiting { .. })
            && self.plan.seats().is_some_and(|seats| self.queue.len() <= *seats.end())
    }

    /// How many may play, if its match can start before it is full.
    pub fn seat_range(&self) -> Option<RangeInclusive<usize>> {
        self.plan.min_seats.and(self.plan.seats())
    }

    /// Whether its players are, or will be, [drawn](crate::engine::draw) from a queue.
    pub fn is_drawn(&self) -> bool {
        self.terms.admission == Admission::Public && self.seat_range().is_some()
    }

    /// Whether it is such a queue, which takes any number of players.
    pub fn is_queue(&self) -> bool {
        self.is_drawn() && matches!(self.phase, Phase::Waiting { .. })
    }

    /// Takes out all who have no seat.
    pub fn take_waiting(&mut self) -> Vec<Member> {
        mem::take(&mut self.queue).into_iter().map(|queued| queued.member).collect()
    }

    /// How many of those who wait could play in one match.
    fn seatable(&self) -> usize {
        let Some(seats) = self.seat_range().filter(|_| self.is_queue()) else {
            return self.queue.len();
        };
        let mut owners = HashSet::new();
        self.queue.iter().filter(|it| owners.insert(owner(&it.member))).take(*seats.end()).count()
    }

    /// Whether it has a range of seats, and has waited long enough for more players.
    pub fn is_due_to_start(&self, now: Duration) -> bool {
        matches!(self.phase, Phase::Waiting { starts: Some(time), .. } if time <= now)
    }

    /// What to tell a member who has no seat yet, unless it is about to get one.
    pub fn waiting(&self, now: Duration) -> Option<Waiting> {
        let have = self.seatable();
        match (&self.phase, self.plan.seats().map(|seats| *seats.start())) {
            (Phase::Waiting { .. }, Some(need)) if have + self.reserved < need => {
                Some(Waiting::new(self.game(), have, need))
            }
            (Phase::Paused { until } | Phase::Waiting { starts: Some(until), .. }, _) => {
                let mut waiting = Waiting::new(self.game(), have, have);
                waiting.starts_in = Some(until.saturating_sub(now).div_duration_f64(TICK) as Tick);
                Some(waiting)
            }
            (Phase::Lobby { entrants, .. }, _) => {
                let mut waiting = Waiting::new(self.game(), have, *entrants);
                waiting.stage = self.terms.stage.as_ref().map(|stage| stage.name.to_string());
                Some(waiting)
            }
            _ => None,
        }
    }

    pub(super) fn start_if_ready(&mut self, cx: &mut Context) -> bool {
        if self.last_round || self.is_abandoned() {
            return false;
        }
        self.set_start(cx);
        let ready = match (&self.phase, self.plan.seating) {
            (Phase::Paused { until }, _) if cx.now < *until => false,
            _ if self.seat_range().is_some() => !self.is_queue() && self.is_due_to_start(cx.now),
            (_, Seating::Fixed(need)) => self.queue.len() == need,
            (_, Seating::Open { .. }) => {
                self.reserved == 0 && self.queue.iter().any(|queued| queued.connected)
            }
        };
        if ready {
            self.start(cx.seeds.next_seed(self.game()), cx);
        } else {
            self.call_bots_if_due(cx);
        }
        true
    }

    fn call_bots_if_due(&mut self, cx: &mut Context) {
        if !matches!(self.phase, Phase::Waiting { call_bots: Some(time), .. } if time <= cx.now) {
            return;
        }
        let (wanted, next_call) = match self.seat_range() {
            // A player may leave before the bots have come, so a queue calls again.
            Some(seats) => (seats.start().saturating_sub(self.seatable()), cx.settings.house_wait),
            None => (self.vacancies(cx.settings), None),
        };
        if let Phase::Waiting { call_bots, .. } = &mut self.phase
            && wanted > 0
        {
            *call_bots = next_call.map(|wait| cx.now + wait);
            cx.events.push(Event::BotsWanted(self.invitation(Vec::new()), wanted));
        }
    }

    /// Decides when a match with a range of seats starts, and tells its members if that has changed.
    fn set_start(&mut self, cx: &mut Context) {
        let Some(seats) = self.seat_range() else { return };
        let (have, has_bots) = (self.seatable(), self.members().any(|member| member.hired));
        let wait = match self.terms.admission {
            _ if have < *seats.start() || self.reserved > 0 => None,
            Admission::Public if has_bots => Some(Duration::ZERO),
            Admission::Public if have == *seats.end() => Some(WAIT_WHEN_FULL),
            Admission::Public | Admission::Named if have < *seats.end() => Some(WAIT_FOR_MORE),
            _ => Some(Duration::ZERO),
        };
        let Phase::Waiting { starts, .. } = &mut self.phase else { return };
        let time = wait.map(|wait| starts.unwrap_or(Duration::MAX).min(cx.now + wait));
        if mem::replace(starts, time) != time
            && time > Some(cx.now)
            && let Some(waiting) = self.waiting(cx.now)
        {
            let notice =
                |member: &Member| Event::Player(member.id, Notice::Waiting(waiting.clone()));
            cx.events.extend(self.members().map(notice));
        }
    }
}
