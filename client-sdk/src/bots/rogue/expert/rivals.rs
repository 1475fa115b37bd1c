//! Other players: what they will reach first, whom to raid, and what to do when attacked.

use std::collections::BTreeMap;

use tenhertz_shared::game::Tick;

use super::{
    Style,
    landmarks::Landmarks,
    stops::{Goal, Prize, Stop},
};
use crate::{
    Context,
    bots::rogue::melee::{self, GRUDGE_TICKS},
    rogue::{Action, Creature, EventKind, Id, Pos, World},
};

/// A player keeps moving, so killing it takes this many times as long as if it stood still...
const RAID_SLOWNESS: f64 = 1.8;
/// ...and catching up with it takes this share of the walk again.
const CHASE_SHARE: f64 = 0.5;
/// A player stops for monsters on its way, so it banks this many times later than it could.
const BANKING_DELAY: f64 = 1.3;
/// A raid that has begun counts for this many times its worth, so that it is seen through.
const RAID_LOYALTY: f64 = 1.3;
/// The chance that a player goes for its nearest prize, and that it then goes on to the next.
const FIRST_GUESS: f64 = 0.75;
const NEXT_GUESS: f64 = 0.7;
/// A guess that is less likely than this, or that needs a longer walk than this, is not made.
const LEAST_GUESS: f64 = 0.2;
const LONGEST_GUESS: f64 = 25.0;

#[derive(Default)]
pub(super) struct Rivals(BTreeMap<Id, Rival>);

#[derive(Default)]
struct Rival {
    /// The `ticks_left` when it last struck at us, and when we last struck at it.
    attacked_us_at: Option<Tick>,
    attacked_by_us_at: Option<Tick>,
    /// Whether it has been seen to start a fight with a player.
    is_raider: bool,
    /// The `ticks_left` when a player last struck at it.
    attacked_at: Option<Tick>,
}

/// How other players bear on one stop.
#[derive(Clone, Copy, Default)]
pub(super) struct Competition {
    /// For the likeliest to come: the ticks from which and until which it takes the prize.
    from: f64,
    until: f64,
    /// The chance that it does come.
    chance: f64,
}

impl Competition {
    /// The share of the prize to expect on arriving in `ticks`.
    pub fn share_left(&self, ticks: f64) -> f64 {
        let taken = (ticks - self.from) / (self.until - self.from).max(1.0);
        // Two who arrive together share it.
        1.0 - self.chance * (0.5 + 0.5 * taken).clamp(0.0, 1.0)
    }
}

fn is_recent(then: Option<Tick>, world: &World) -> bool {
    then.is_some_and(|then| then.abs_diff(world.view().ticks_left) < GRUDGE_TICKS)
}

impl Rivals {
    pub fn observe(&mut self, world: &World) {
        let (view, now) = (world.view(), world.view().ticks_left);
        for player in world.players() {
            self.0.entry(player.id).or_default();
        }
        for blow in
            view.events.iter().filter(|it| matches!(it.what, EventKind::Hit | EventKind::Miss))
        {
            let Some(target) =
                blow.target.filter(|id| *id == view.you.id || self.0.contains_key(id))
            else {
                continue;
            };
            if let Some(attacker) = self.0.get_mut(&blow.by) {
                attacker.is_raider |= !is_recent(attacker.attacked_at, world);
                if target == view.you.id {
                    attacker.attacked_us_at = Some(now);
                }
            } else if blow.by != view.you.id {
                continue;
            }
            if let Some(victim) = self.0.get_mut(&target) {
                victim.attacked_at = Some(now);
                if blow.by == view.you.id {
                    victim.attacked_by_us_at = Some(now);
                }
            }
        }
    }

    pub fn has_raider(&self) -> bool {
        self.0.values().any(|rival| rival.is_raider)
    }

    fn in_view<'w>(&self, world: &'w World) -> impl Iterator<Item = (&'w Creature, &Rival)> {
        world.players().filter_map(|player| Some((player, self.0.get(&player.id)?)))
    }

    /// The players who are attacking us.
    pub fn attackers<'w>(&self, world: &'w World) -> impl Iterator<Item = &'w Creature> {
        let attacking = self.in_view(world).filter(|(_, it)| is_recent(it.attacked_us_at, world));
        attacking
            .map(|(player, _)| player)
            .filter(|it| world.distance(it.pos()) <= melee::reach(world, it) + 2)
    }

    /// Strikes the weakest attacker in range, except in `classic`.
    pub fn hit_back(&self, world: &World, context: &mut Context) -> Option<Action> {
        world.setup().bank_ticks?;
        let target =
            self.attackers(world).filter(|it| world.can_attack(it)).min_by_key(|it| it.hp)?.id;
        context.say("hitting back");
        Some(Action::Attack { target })
    }

    /// The players with a load whom we could catch. The search drops those who would beat us.
    pub fn prey<'a>(
        &'a self,
        world: &'a World,
        style: &'a Style,
    ) -> impl Iterator<Item = (Goal, Pos, Prize)> {
        let loaded = self.in_view(world).filter(|(player, _)| player.load > 0 && !player.protected);
        loaded.filter_map(move |(player, rival)| {
            let (estimate, walk) =
                (world.estimate_fight(player), f64::from(world.distance(player.pos())));
            // It must still be carrying when we get there.
            let trip =
                world.shrine_distances().steps(player.pos())? + world.setup().bank_ticks? as u32;
            let is_in_time = walk < f64::from(trip.saturating_sub(player.banking)) * BANKING_DELAY;
            if style.raid_appetite == 0.0 || walk > style.raid_range || !is_in_time {
                return None;
            }
            let loyalty =
                if is_recent(rival.attacked_by_us_at, world) { RAID_LOYALTY } else { 1.0 };
            let prize = Prize {
                points: estimate.points * style.raid_appetite * loyalty,
                fight_ticks: estimate.ticks * RAID_SLOWNESS + walk * CHASE_SHARE,
                damage: estimate.damage,
                reach: melee::reach(world, world.you()).into(),
                ..Prize::default()
            };
            Some((Goal::Raid(player.id), player.pos(), prize))
        })
    }

    /// Fills in the competition for `stops`. Each player is expected to go from prize to nearest
    /// prize, and each step of that guess is less sure than the last.
    pub fn compete(&self, world: &World, landmarks: &Landmarks, stops: &mut [Stop]) {
        for (player, _) in self.in_view(world) {
            let mut place = landmarks.place(player.pos());
            let speed = world.weapon_of(player).map_or(1.0, |it| it.mean_damage(1))
                / world.weapon_of(world.you()).map_or(1.0, |it| it.mean_damage(1));
            let (mut ticks, mut chance, mut taken) = (0.0, FIRST_GUESS, 0_u64);
            while chance > LEAST_GUESS {
                let open = stops.iter().enumerate().filter(|(index, stop)| {
                    taken >> index & 1 == 0
                        && stop.prize.points > 0.0
                        && !matches!(stop.goal, Goal::Raid(_))
                });
                let arrivals = open.map(|(index, stop)| {
                    (index, (ticks + place.walk_to(&stop.place)).max(stop.prize.ready_in))
                });
                let Some((index, from)) = arrivals
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .filter(|it| it.1 - ticks < LONGEST_GUESS)
                else {
                    break;
                };
                let stop = &mut stops[index];
                (place, ticks, taken) =
                    (stop.place, from + stop.prize.fight_ticks / speed, taken | 1 << index);
                if chance > stop.competition.chance {
                    stop.competition = Competition { from, until: ticks, chance };
                }
                chance *= NEXT_GUESS;
            }
        }
    }
}
