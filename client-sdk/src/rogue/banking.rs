//! Taking a load to a shrine: when to go by default, and the trip itself.

use tenhertz_shared::game::Tick;

use super::{Action, EventKind, World};
use crate::Context;

/// By default, a load that is worth this many levels of monster is banked.
const FULL_LOAD_LEVELS: i64 = 20;
/// The ticks to spare on the last trip of a round.
const LAST_TRIP_SPARE: Tick = 20;

/// Whether the load is large, the bot is hurt, or the round is about to end.
pub(crate) fn is_due(world: &World) -> bool {
    let you = world.you();
    you.load >= FULL_LOAD_LEVELS * world.setup().points.monster_level
        || you.hp < you.max_hp / 2
        || is_last_chance(world)
}

/// The ticks that it would take to walk to a shrine and bank.
pub(crate) fn trip_ticks(world: &World) -> Tick {
    let walk = world.shrine_distances().steps(world.you().pos()).map_or(0, Tick::from);
    walk + world.setup().bank_ticks.unwrap_or(0)
}

/// Whether the bot has a load, and must set off now to bank it before the round ends.
pub(crate) fn is_last_chance(world: &World) -> bool {
    world.you().load > 0 && world.view().ticks_left <= trip_ticks(world) + LAST_TRIP_SPARE
}

/// A walk to the nearest shrine and the wait there, which once begun is seen through.
#[derive(Default)]
pub(crate) struct ShrineTrip {
    is_under_way: bool,
}

impl ShrineTrip {
    /// The trip's next action. `should_begin` is asked only where a trip would be of use.
    pub fn act(
        &mut self,
        world: &World,
        context: &mut Context,
        should_begin: impl FnOnce() -> bool,
    ) -> Option<Action> {
        let you = world.you();
        let is_of_use = world.setup().bank_ticks.is_some() && (you.load > 0 || you.hp < you.max_hp);
        let mut events = world.view().events.iter();
        let is_done = events.any(|it| (it.what, it.by) == (EventKind::Bank, you.id));
        self.is_under_way = is_of_use && !is_done && (self.is_under_way || should_begin());
        if !self.is_under_way {
            return None;
        }
        context.say("banking");
        let step = world.shrine_distances().next_step(you.pos()).map(|dir| Action::Step { dir });
        let hit_back = || {
            let attacker = world.attackers().find(|it| it.is_player() && world.can_attack(it))?;
            Some(Action::Attack { target: attacker.id })
        };
        step.or_else(hit_back).or(Some(Action::Wait))
    }
}
