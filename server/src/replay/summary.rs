//! Gathers what is worth telling of a match, as its replay is verified.
//!
//! It knows no game. Scores come from the placings, and each game words its own moments.

use std::{cmp::Reverse, collections::BTreeMap, io::Read};

use tenhertz_shared::game::{Input, Moment, Placing, Seat, Tick};

use super::verify::{Step, Verified, VerifyError, simulate};
use crate::games::Games;

const MOMENTS_MAX: usize = 24;
/// A match of fixed length is cut into this many parts, and the scores are kept between them.
const PARTS: Tick = 4;

pub(crate) struct Summary {
    pub verified: Verified,
    /// In order. Two in a row are of different players.
    pub leads: Vec<Lead>,
    /// The most notable, in order.
    pub moments: Vec<(Tick, Moment)>,
    /// How many moments they were chosen from.
    pub all_moments: usize,
    /// How the match stood at a few ticks before its end.
    pub checkpoints: Vec<(Tick, Vec<Placing>)>,
    /// For each reason, how many actions of each seat the rules refused.
    pub refusals: BTreeMap<&'static str, BTreeMap<Seat, i64>>,
}

/// The time from when a player alone came first until another did, or the match ended.
pub(crate) struct Lead {
    pub seat: Seat,
    pub from: Tick,
    /// The last tick on which it alone was first.
    pub to: Tick,
    /// The most points by which it was ahead of the second.
    pub margin: i64,
}

/// If a `player` is named, only its moments are kept.
pub(crate) fn summarise(
    file: impl Read,
    games: &Games,
    player: Option<&str>,
) -> Result<Summary, VerifyError> {
    let mut seen = Seen::default();
    let verified = simulate(file, games, &mut |step| seen.take(&step, player))?;
    let Seen { leads, moments, checkpoints, refusals } = seen;
    let all_moments = moments.count;
    Ok(Summary { verified, leads, moments: moments.choose(), all_moments, checkpoints, refusals })
}

#[derive(Default)]
struct Seen {
    leads: Vec<Lead>,
    moments: Moments,
    checkpoints: Vec<(Tick, Vec<Placing>)>,
    refusals: BTreeMap<&'static str, BTreeMap<Seat, i64>>,
}

impl Seen {
    fn take(&mut self, step: &Step, player: Option<&str>) {
        let placings = step.game.placings();
        self.follow_lead(step.tick, &placings);
        let of_rules = step.game.moments(step.before, step.names);
        for moment in of_rules.into_iter().chain(seat_changes(step, &placings)) {
            let is_about = |name| moment.seats.iter().any(|seat| step.names[seat.index()] == name);
            if player.is_none_or(is_about) {
                self.moments.add(step.tick, moment);
            }
        }
        for (seat, outcome) in step.outcomes {
            if let Err(refusal) = outcome {
                *self.refusals.entry(refusal.reason).or_default().entry(*seat).or_default() += 1;
            }
        }
        let ends_part = |length| (1..PARTS).any(|part| step.ticks_played == length * part / PARTS);
        if step.length.is_some_and(ends_part) {
            self.checkpoints.push((step.tick, placings));
        }
    }

    fn follow_lead(&mut self, tick: Tick, placings: &[Placing]) {
        let [first, second, ..] = placings else { return };
        if first.rank == second.rank {
            return;
        }
        let margin = first.score - second.score;
        match self.leads.last_mut().filter(|lead| lead.seat == first.seat) {
            Some(lead) => (lead.to, lead.margin) = (tick, lead.margin.max(margin)),
            None => self.leads.push(Lead { seat: first.seat, from: tick, to: tick, margin }),
        }
    }
}

/// What can befall a player in any game.
fn seat_changes(step: &Step, placings: &[Placing]) -> Vec<Moment> {
    let moment = |kind, seat: Seat, what: &str| {
        Moment::new(kind, 0, &[seat], format!("{} {what}", step.names[seat.index()]))
    };
    let of_input = |input: &Input<_>| match *input {
        Input::Join(seat, _) => Some(moment("join", seat, "joined")),
        Input::Leave(seat) => Some(moment("forfeit", seat, "left the match")),
        Input::Connected(seat, false) => Some(moment("connection", seat, "lost its connection")),
        Input::Connected(seat, true) => Some(moment("connection", seat, "connected again")),
        _ => None,
    };
    let mut moments: Vec<_> = step.inputs.iter().filter_map(of_input).collect();
    if let Some(turn) = step.turn_before.filter(|turn| turn.deadline == step.tick)
        && placings.iter().any(|placing| placing.seat == turn.seat && placing.forfeit)
        && !step.inputs.iter().any(|input| matches!(input, Input::Leave(it) if *it == turn.seat))
    {
        moments.push(moment("forfeit", turn.seat, "made no legal move in time, and forfeited"));
    }
    moments
}

#[derive(Default)]
struct Moments {
    /// The greatest of each kind, greatest first, each with its number among all.
    by_kind: BTreeMap<&'static str, Vec<(usize, Tick, Moment)>>,
    count: usize,
}

impl Moments {
    fn add(&mut self, tick: Tick, moment: Moment) {
        let kept = self.by_kind.entry(moment.kind).or_default();
        kept.push((self.count, tick, moment));
        kept.sort_by_key(|(.., moment)| Reverse(moment.weight));
        kept.truncate(MOMENTS_MAX);
        self.count += 1;
    }

    /// The greatest of each kind, then the second of each kind, and so on while there is room.
    fn choose(self) -> Vec<(Tick, Moment)> {
        let mut all: Vec<_> =
            self.by_kind.into_values().flat_map(|kept| kept.into_iter().enumerate()).collect();
        all.sort_by_key(|(place_in_kind, _)| *place_in_kind);
        all.truncate(MOMENTS_MAX);
        all.sort_by_key(|(_, (number, ..))| *number);
        all.into_iter().map(|(_, (_, tick, moment))| (tick, moment)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_kind_is_told_among_the_greatest_of_a_common_one() {
        let mut moments = Moments::default();
        for tick in 0..100 {
            let kind = if tick == 3 { "rare" } else { "common" };
            moments.add(tick, Moment::new(kind, tick as i64, &[], String::new()));
        }
        let ticks = moments.choose().into_iter().map(|(tick, _)| tick);
        assert!(ticks.eq([3].into_iter().chain(77..100)));
    }

    #[test]
    fn a_tie_neither_begins_nor_ends_a_lead() {
        let mut seen = Seen::default();
        let ticks = [(0, 0), (0, 5), (1, 0), (0, 2), (1, 3), (1, 0)];
        for (tick, (first, margin)) in (1..).zip(ticks) {
            let second = Placing::new(Seat(1 - first), 1 + u32::from(margin > 0), 0, false, false);
            seen.follow_lead(tick, &[Placing::new(Seat(first), 1, margin, false, false), second]);
        }
        let leads = seen.leads.iter().map(|lead| (lead.seat.0, lead.from, lead.to, lead.margin));
        assert!(leads.eq([(0, 2, 4, 5), (1, 5, 5, 3)]));
    }
}
