//! The top rung, and the example of the advanced level.
//!
//! It puts a price in points on every fight and item ([`odds`]), goes for whatever pays most per
//! tick ([`plan`]), and when monsters are upon it fights, keeps its distance or runs ([`melee`]).
//! All its numbers come from `setup`, so it plays in any world.

mod melee;
mod odds;
mod pack;
mod plan;

use crate::{
    Context,
    rogue::{Action, Strategy, World},
};
use melee::Melee;
use plan::Planner;

#[derive(Default)]
pub(in crate::bots) struct Advanced {
    planner: Planner,
    melee: Melee,
}

impl Strategy for Advanced {
    fn start(&mut self, world: &World) {
        *self = Self { planner: Planner::new(world), melee: Melee::default() };
    }

    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let foes = self.melee.foes(world);
        pack::drink(world, &foes)
            .or_else(|| pack::equip(world))
            .or_else(|| melee::act(world, &foes, context))
            .or_else(|| pack::tidy(world))
            .or_else(|| self.planner.act(world, context))
    }
}
