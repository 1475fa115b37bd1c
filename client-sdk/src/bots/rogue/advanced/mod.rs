//! The third rung, and the example of the advanced level.
//!
//! It puts a price in points on every fight and item ([`odds`]), goes for whatever pays most per
//! tick ([`plan`]), and when monsters are upon it fights, keeps its distance or runs ([`melee`]).
//! Under the shrines rules it banks by a rule of thumb, and never starts a fight with a player.
//! All its numbers come from `setup`, so it plays in any world.

mod plan;

use super::{
    melee::{self, Melee},
    odds, pack,
};
use crate::{
    Context,
    rogue::{
        Action, Strategy, World,
        banking::{self, ShrineTrip},
    },
};
use plan::Planner;

/// It goes to a shrine to be healed below this share of its health.
const LOW_STAMINA: f64 = 0.4;

#[derive(Default)]
pub(in crate::bots) struct Advanced {
    planner: Planner,
    melee: Melee,
    shrine_trip: ShrineTrip,
}

impl Strategy for Advanced {
    fn start(&mut self, world: &World) {
        *self = Self { planner: Planner::new(world), ..Self::default() };
    }

    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let foes = self.melee.foes(world);
        pack::drink(world, &foes)
            .or_else(|| pack::equip(world))
            .or_else(|| self.shrine_trip.act(world, context, || should_bank(world)))
            .or_else(|| melee::act(world, &foes, context))
            .or_else(|| pack::tidy(world))
            .or_else(|| self.planner.act(world, context))
    }
}

/// A load pays for its trip if it is worth a level of monster for each tick of that.
fn should_bank(world: &World) -> bool {
    let (you, level) = (world.you(), world.setup().points.monster_level as f64);
    you.load as f64 >= level * banking::trip_ticks(world) as f64
        || odds::stamina(world) < LOW_STAMINA * f64::from(you.max_hp)
        || banking::is_last_chance(world)
}
