//! The bottom rung: any legal action, by chance.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{
    Context,
    rogue::{Action, Dir, Strategy, World},
};

pub(in crate::bots) struct Random(ChaCha8Rng);

impl Random {
    pub(in crate::bots) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

impl Strategy for Random {
    fn act(&mut self, world: &World, _: &mut Context) -> Option<Action> {
        let here = world.you().pos();
        let dirs = Dir::ALL.into_iter().filter(|&dir| world.terrain().is_walkable(here.step(dir)));
        let targets = world.monsters().filter(|monster| world.can_attack(monster));
        let loot = world.view().items.iter().filter(|it| world.has_room() && world.can_reach(it));

        let mut actions: Vec<_> = dirs.map(|dir| Action::Step { dir }).collect();
        actions.extend(targets.map(|monster| Action::Attack { target: monster.id }));
        actions.extend(loot.map(|item| Action::PickUp { item: item.id }));
        actions.extend(world.spare_gear().map(|gear| Action::Equip { item: gear.id }));
        actions.extend(world.potions().map(|(item, _)| Action::Drink { item }));
        actions.choose(&mut self.0).copied()
    }
}
