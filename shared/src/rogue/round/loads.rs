//! Points: how they are earned and, where they must be banked, carried, dropped and taken.

use super::{Round, stats::Source};
use crate::{
    game::Seat,
    rogue::{Body, EventKind, Pile, Presence},
};

impl Round {
    /// Adds to the score of `seat` or, where points must be banked, to its load.
    pub(super) fn earn(&mut self, seat: Seat, source: Source, points: i64) {
        let player = &mut self.players[seat.index()];
        if player.state.presence != Presence::Playing {
            return;
        }
        player.stats.points[source as usize] += points;
        match self.rules.bank_ticks {
            Some(_) => player.state.body.load += points,
            None => player.state.score += points,
        }
    }

    /// Leaves the load of `seat` on its tile.
    pub(super) fn drop_load(&mut self, seat: Seat) {
        let player = &mut self.players[seat.index()];
        let body = player.state.body;
        (player.state.body.load, player.state.body.banking) = (0, 0);
        if body.load == 0 {
            return;
        }
        player.stats.points_dropped += body.load;
        match self.piles.iter_mut().find(|pile| pile.pos() == body.pos) {
            Some(pile) => pile.points += body.load,
            None => self.piles.push(Pile { x: body.pos.x, y: body.pos.y, points: body.load }),
        }
        self.record_points(EventKind::DropLoad, &body, body.load);
    }

    /// Shares each pile equally among the players who stand on it.
    pub(super) fn take_piles(&mut self) {
        for index in (0..self.piles.len()).rev() {
            let pile = self.piles[index];
            let is_taker =
                |seat: &Seat| self.active_body(*seat).is_some_and(|b| b.pos == pile.pos());
            let takers: Vec<_> = self.seats().filter(is_taker).collect();
            for &seat in &takers {
                let (body, share) =
                    (self.players[seat.index()].state.body, pile.points / takers.len() as i64);
                self.earn(seat, Source::Piles, share);
                self.record_points(EventKind::TakeLoad, &body, share);
            }
            if !takers.is_empty() {
                self.piles.remove(index);
            }
        }
    }

    /// Counts a tick for each player on a shrine, and banks and heals those who have waited enough.
    pub(super) fn bank_loads(&mut self) {
        let Some(bank_ticks) = self.rules.bank_ticks else { return };
        for seat in self.seats() {
            let is_banking = self.active_body(seat).is_some_and(|body| {
                self.world.terrain().tile(body.pos).shrine
                    && (body.load > 0 || body.hp < body.max_hp)
            });
            let state = &mut self.players[seat.index()].state;
            state.body.banking = if is_banking { state.body.banking + 1 } else { 0 };
            if u64::from(state.body.banking) >= bank_ticks {
                let body = state.body;
                state.score += body.load;
                state.body = Body { load: 0, banking: 0, hp: body.max_hp, ..body };
                self.record_points(EventKind::Bank, &body, body.load);
            }
        }
    }

    /// The body of `seat`, if it is alive and its player is connected.
    fn active_body(&self, seat: Seat) -> Option<&Body> {
        let state = &self.players[seat.index()].state;
        (state.body.is_alive() && state.presence == Presence::Playing).then_some(&state.body)
    }

    fn record_points(&mut self, what: EventKind, body: &Body, points: i64) {
        self.record(what, body).points = Some(points);
    }
}
