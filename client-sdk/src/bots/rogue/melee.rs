//! Close quarters: whom to strike first, when to step back, and when to run.

use std::collections::BTreeMap;

use tenhertz_shared::game::Tick;

use super::odds::{self, Fight};
use crate::{
    Context,
    rogue::{Action, Creature, Dir, Id, Pos, World},
};

/// How long after a blow a creature still counts as being in the fight.
pub(super) const GRUDGE_TICKS: Tick = 12;
/// It fights only if its stamina covers the expected harm this many times.
pub(super) const MARGIN: f64 = 1.5;
/// How many steps ahead it looks when running, so as not to run into a corner.
const LOOKAHEAD: u32 = 4;

#[derive(Default)]
pub(super) struct Melee {
    /// Who has struck at us, and the `ticks_left` when it last did.
    grudges: BTreeMap<Id, Tick>,
}

impl Melee {
    /// The monsters that are striking at us, or are about to.
    pub fn foes<'w>(&mut self, world: &'w World) -> Vec<&'w Creature> {
        let (you, now) = (world.you(), world.view().ticks_left);
        self.grudges.extend(world.attackers().map(|attacker| (attacker.id, now)));
        self.grudges.retain(|_, then| then.abs_diff(now) < GRUDGE_TICKS);
        let closing_in = |monster: &Creature| {
            odds::notices(world, monster, you.pos())
                && world.distance(monster.pos()) <= reach(world, monster) + 1
                && world.terrain().line_of_sight(you.pos(), monster.pos())
        };
        world.monsters().filter(|it| self.grudges.contains_key(&it.id) || closing_in(it)).collect()
    }
}

/// What to do about `foes`. `None` leaves it to the planner to close in.
pub(super) fn act(world: &World, foes: &[&Creature], context: &mut Context) -> Option<Action> {
    let fight: Fight = foes.iter().map(|foe| Fight::against(world, foe)).sum();
    if fight.harm * MARGIN > odds::stamina(world)
        && foes.iter().all(|foe| is_slower(world, foe))
        && let Some(step) = retreat(world, foes)
    {
        context.say("running away");
        return Some(step);
    }
    // The one whose death takes most off the harm, for the time that it takes.
    let urgency = |foe: &Creature| world.threat(foe) / Fight::against(world, foe).ticks;
    let in_range = foes.iter().filter(|foe| world.can_attack(foe));
    let target = in_range.max_by(|a, b| urgency(a).total_cmp(&urgency(b)))?;
    context.say(format!("fighting: {}", target.kind));
    keep_distance(world, foes).or(Some(Action::Attack { target: target.id }))
}

/// Against slower monsters with a shorter reach, a step back now and then avoids every blow.
fn keep_distance(world: &World, foes: &[&Creature]) -> Option<Action> {
    let ours = reach(world, world.you());
    let outmatched = |foe: &&Creature| is_slower(world, foe) && reach(world, foe) < ours;
    let exposed = |foe: &&Creature| world.distance(foe.pos()) <= reach(world, foe);
    let needs_care = odds::stamina(world) < f64::from(world.you().max_hp);
    (needs_care && foes.iter().all(outmatched) && foes.iter().any(exposed))
        .then(|| retreat(world, foes))?
}

/// The step that leads farthest from `foes`, unless we are cornered.
fn retreat(world: &World, foes: &[&Creature]) -> Option<Action> {
    let here = world.you().pos();
    let ways = Dir::ALL.map(|dir| (room_to_run(world, foes, here, dir, LOOKAHEAD), dir));
    let (room, dir) = ways.into_iter().max_by_key(|(room, _)| *room)?;
    (room > 0).then_some(Action::Step { dir })
}

/// How many steps, up to `limit` and beginning with `dir`, can each gain ground on the nearest foe.
fn room_to_run(world: &World, foes: &[&Creature], from: Pos, dir: Dir, limit: u32) -> u32 {
    let gap = |pos: Pos| foes.iter().map(|foe| foe.pos().distance(pos)).min();
    let next = from.step(dir);
    if limit == 0 || !world.terrain().is_walkable(next) || gap(next) <= gap(from) {
        return 0;
    }
    1 + Dir::ALL
        .map(|dir| room_to_run(world, foes, next, dir, limit - 1))
        .into_iter()
        .fold(0, u32::max)
}

pub(super) fn reach(world: &World, creature: &Creature) -> i32 {
    world.weapon_of(creature).map_or(1, |weapon| weapon.range)
}

fn is_slower(world: &World, monster: &Creature) -> bool {
    world.monster_kind(monster).is_some_and(|kind| kind.step_ticks > 1)
}
