//! The order in which to visit stops: a beam search for the most points per tick.

use super::{
    Style,
    gear::Gear,
    stops::{Goal, Stop},
};
use crate::{
    bots::rogue::odds,
    rogue::{Pos, World},
};

const STOPS_AHEAD_MAX: usize = 8;
/// How many tours of each length are carried on with.
const BEAM_WIDTH: usize = 10;
/// What happens this many ticks from now counts for about half.
const HORIZON: f64 = 160.0;
/// Ticks added to every tour, so that a trifle underfoot does not beat a prize a few steps off.
const OVERHEAD: f64 = 6.0;
/// The present goal counts for this share more than it is worth, or the bot would dither. The
/// share is divided by the number of stops, since the goal is only one of them.
const LOYALTY: f64 = 0.3;
/// How long a tour with nowhere left to go waits, in place of one more stop.
const IDLE_TICKS: f64 = 20.0;
/// Expected damage, and the last wait at a shrine, are allowed for this many times over.
const MARGIN: f64 = 1.3;
/// The hit points that no fight may use.
const LEAST_RESERVE: f64 = 20.0;
/// The load at which the chance of losing it is the style's `risk`.
const USUAL_LOAD: f64 = 4000.0;
/// For how long a load that is left at the end of a tour will be at risk.
const TAIL_TICKS: f64 = 40.0;
/// What the logarithm of its stamina is worth, in levels of monster. Shrines make health cheaper.
const CLASSIC_STAMINA_LEVELS: f64 = 25.0;
const SHRINES_STAMINA_LEVELS: f64 = 10.0;
/// Added to its stamina, so that the last hit point has a finite price.
const STAMINA_BASE: f64 = 50.0;
/// Health loses its worth over these last ticks of a round.
const ENDING_TICKS: f64 = 300.0;

/// Some stops in order, and the state that the bot expects to be in after them.
#[derive(Clone, Copy)]
struct Tour {
    order: [u8; STOPS_AHEAD_MAX],
    length: usize,
    /// A bit for each stop that cannot be made again.
    visited: u64,
    ticks: f64,
    /// Hit points, with those in potions.
    stamina: f64,
    load: f64,
    gear: Gear,
    /// The points gained and the ticks spent, each counting for less the later it comes.
    gain: f64,
    effort: f64,
    /// What the next tick counts for.
    weight: f64,
}

struct Search<'a> {
    world: &'a World,
    style: &'a Style,
    stops: &'a [Stop],
    current: Option<Goal>,
    start: Tour,
    full_stamina: f64,
}

/// The stops of the best tour that was found. It is empty if there is nothing to do.
pub(super) fn best(
    world: &World,
    style: &Style,
    stops: &[Stop],
    current: Option<Goal>,
) -> Vec<(Goal, Pos)> {
    let (you, stamina) = (world.you(), odds::stamina(world));
    let start = Tour {
        order: [0; STOPS_AHEAD_MAX],
        length: 0,
        visited: 0,
        ticks: 0.0,
        stamina,
        load: you.load as f64,
        gear: Gear::of(world),
        gain: 0.0,
        effort: 0.0,
        weight: 1.0,
    };
    let full_stamina = stamina + f64::from(you.max_hp - you.hp);
    let search = Search { world, style, stops, current, start, full_stamina };
    let mut beam = vec![(0.0, start)];
    for _ in 0..style.stops.min(STOPS_AHEAD_MAX) {
        let mut next = Vec::with_capacity(beam.len() * stops.len());
        for (_, tour) in &beam {
            let count = next.len();
            let longer = (0..stops.len()).filter_map(|index| search.extend(tour, index));
            next.extend(longer.map(|tour| (search.score(&tour), tour)));
            if next.len() == count && tour.length > 0 {
                let idle = search.idle(tour);
                next.push((search.score(&idle), idle));
            }
        }
        beam = keep_best(&next);
    }
    let order = beam.first().map_or(&[][..], |(_, tour)| &tour.order[..tour.length]);
    order
        .iter()
        .map(|&index| &stops[usize::from(index)])
        .map(|it| (it.goal, it.place.pos))
        .collect()
}

/// The best of `tours`, best first. Of those that make the same stops and end alike, one is kept.
fn keep_best(tours: &[(f64, Tour)]) -> Vec<(f64, Tour)> {
    let mut ranked: Vec<_> = tours.iter().collect();
    let by_score = |a: &&(f64, Tour), b: &&(f64, Tour)| b.0.total_cmp(&a.0);
    if ranked.len() > 3 * BEAM_WIDTH {
        ranked.select_nth_unstable_by(3 * BEAM_WIDTH, by_score);
        ranked.truncate(3 * BEAM_WIDTH);
    }
    ranked.sort_by(by_score);
    let mut kept: Vec<(f64, Tour)> = Vec::with_capacity(BEAM_WIDTH);
    for &(score, tour) in ranked {
        let is_alike =
            |(_, other): &(f64, Tour)| (other.visited, other.last()) == (tour.visited, tour.last());
        if kept.len() < BEAM_WIDTH && !kept.iter().any(is_alike) {
            kept.push((score, tour));
        }
    }
    kept
}

/// A larger load is more to lose, and also more likely to be attacked for.
fn exposure(load: f64) -> f64 {
    load * load / USUAL_LOAD
}

impl Tour {
    fn last(&self) -> Option<usize> {
        Some(self.order[self.length.checked_sub(1)?].into())
    }

    /// Lets `ticks` pass.
    fn spend(&mut self, ticks: f64, risk: f64) {
        let weight = self.weight / (1.0 + ticks / HORIZON);
        let effort = ticks * (self.weight + weight) / 2.0;
        self.gain -= risk * exposure(self.load) * effort;
        (self.ticks, self.effort, self.weight) = (self.ticks + ticks, self.effort + effort, weight);
    }
}

impl Search<'_> {
    fn has_shrines(&self) -> bool {
        !self.world.shrines().is_empty()
    }

    /// `tour` with one more stop, unless that is too late, too dangerous or of no use.
    fn extend(&self, tour: &Tour, index: usize) -> Option<Tour> {
        let (stop, setup) = (&self.stops[index], self.world.setup());
        // Nobody knows where a player will be later, and a pile does not lie for long.
        let is_now_or_never = matches!(stop.goal, Goal::Raid(_) | Goal::TakePile(_));
        if tour.visited >> index & 1 == 1 || (is_now_or_never && tour.length > 0) {
            return None;
        }
        let walk =
            tour.last().map_or(stop.walk, |last| self.stops[last].place.walk_to(&stop.place));
        let mut next = *tour;
        next.order[tour.length] = index as u8;
        next.length += 1;
        let bank_ticks = setup.bank_ticks.unwrap_or(0) as f64;
        let gain = if let Goal::Bank(_) = stop.goal {
            (tour.load > 0.0 || tour.stamina < self.full_stamina).then_some(())?;
            let waited = if tour.length == 0 && walk == 0.0 { self.world.you().banking } else { 0 };
            next.spend(walk + bank_ticks - f64::from(waited), self.style.risk);
            (next.load, next.stamina) = (0.0, self.full_stamina.max(tour.stamina));
            0.0
        } else {
            next.visited |= 1 << index;
            let gain = self.visit(&mut next, stop, walk)?;
            let finish = next.ticks + stop.walk_to_shrine + bank_ticks * MARGIN;
            (finish <= self.world.view().ticks_left as f64).then_some(gain)?
        };
        next.gain += next.weight
            * (gain + self.worth_of_stamina(next.stamina) - self.worth_of_stamina(tour.stamina));
        Some(next)
    }

    /// Plays `stop` on `tour`, and returns the points that it brings.
    fn visit(&self, tour: &mut Tour, stop: &Stop, walk: f64) -> Option<f64> {
        let (prize, gear) = (&stop.prize, tour.gear);
        let slowness = self.start.gear.attack() / gear.attack();
        let damage = prize.damage * slowness * gear.exposure() / self.start.gear.exposure();
        let is_begun = tour.length == 1 && walk <= prize.reach && Some(stop.goal) == self.current;
        let reserve = match self.has_shrines() && !is_begun && !matches!(stop.goal, Goal::Raid(_)) {
            true => self.style.reserve * f64::from(self.world.you().max_hp),
            false => LEAST_RESERVE,
        };
        if damage > 0.0 && tour.stamina - damage * MARGIN < reserve {
            return None;
        }
        let arrival = (tour.ticks + (walk - prize.reach).max(0.0)).max(prize.ready_in);
        let chance = (1.0 - prize.doubt) * stop.competition.share_left(arrival);
        let is_gear = prize.piece.is_some() || prize.hoped_gain > 0.0;
        let worth = prize.points + if is_gear { prize.gear_worth(self.world, gear) } else { 0.0 };
        let is_too_far = prize.fight_ticks > 0.0 && stop.walk_to_shrine > self.style.territory;
        if worth + prize.healing <= 0.0 || is_too_far {
            return None;
        }
        let stay = (prize.fight_ticks * slowness).max(2.0);
        tour.spend(arrival - tour.ticks + stay * chance, self.style.risk);
        tour.stamina += (prize.healing - damage) * chance;
        tour.gear = prize.piece.map_or(gear, |piece| gear.with(piece));
        if self.has_shrines() {
            tour.load += prize.points * chance;
        }
        Some(worth * chance)
    }

    /// A tour that can go no further waits for a while.
    fn idle(&self, tour: &Tour) -> Tour {
        let mut idle = *tour;
        idle.spend(
            (self.world.view().ticks_left as f64 - tour.ticks).clamp(0.0, IDLE_TICKS),
            self.style.risk,
        );
        idle
    }

    /// Each hit point is worth more the fewer there are, and nothing once the round is over.
    fn worth_of_stamina(&self, stamina: f64) -> f64 {
        let levels =
            if self.has_shrines() { SHRINES_STAMINA_LEVELS } else { CLASSIC_STAMINA_LEVELS };
        let time = (self.world.view().ticks_left as f64 / ENDING_TICKS).min(1.0);
        levels
            * time
            * self.world.setup().points.monster_level as f64
            * (stamina + STAMINA_BASE).ln()
    }

    /// Points per tick. A load that is left at the end will be at risk for some time yet.
    fn score(&self, tour: &Tour) -> f64 {
        let at_risk = (exposure(tour.load) * tour.weight - exposure(self.start.load))
            * self.style.risk
            * TAIL_TICKS;
        let rate = (tour.gain - at_risk) / (tour.effort + OVERHEAD);
        let is_current = Some(self.stops[usize::from(tour.order[0])].goal) == self.current;
        let loyalty = LOYALTY / self.style.stops as f64;
        rate + if is_current { rate.abs() * loyalty } else { 0.0 }
    }
}
