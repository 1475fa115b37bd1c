//! The second rung, and the example of the simple level. It answers two questions, and leaves
//! looting, equipping and drinking to the defaults.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::rogue::{Answers, Creature, Pos, World};

/// How far it strolls at a time, along each axis.
const STROLL: i32 = 30;

pub(in crate::bots) struct Simple(ChaCha8Rng);

impl Simple {
    pub(in crate::bots) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

impl Answers for Simple {
    /// Somewhere near. If that is a wall or a lake, it is asked again.
    fn where_to(&mut self, world: &World) -> Option<Pos> {
        let mut near = |middle: i32| middle + self.0.random_range(-STROLL..=STROLL);
        Some(Pos::new(near(world.you().x), near(world.you().y)))
    }

    /// Any monster that looks weaker, and any that is upon it already.
    fn should_attack(&mut self, world: &World, creature: &Creature) -> bool {
        let looks_weak = creature.hp * 3 < world.you().hp;
        !creature.is_player() && (looks_weak || world.can_attack(creature))
    }
}
