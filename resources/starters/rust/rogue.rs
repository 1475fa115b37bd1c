//! A rogue bot. Run it with `cargo run`, then make it better.
//!
//! It answers a few questions, and the SDK in `tenhertz/` does the walking, fighting and looting.
//! `cargo doc --open -p tenhertz-sdk` lists the questions, and what you can know.

use std::process::ExitCode;

use tenhertz_sdk::rogue::{Answers, Creature, Pilot, Pos, Potion, World};

#[derive(Default)]
struct MyBot {
    strolls: i32,
}

impl Answers for MyBot {
    /// Asked when there is nothing to fight or fetch. If it is a wall, you are asked again.
    fn where_to(&mut self, world: &World) -> Option<Pos> {
        // Turning by the golden angle each time, it never takes the same heading twice.
        self.strolls += 1;
        let (dy, dx) = (f64::from(self.strolls) * 2.4).sin_cos();
        let you = world.you();
        Some(Pos::new(you.x + (dx * 25.0) as i32, you.y + (dy * 25.0) as i32))
    }

    /// A kill scores by the monster's level. Dying costs time and gear.
    fn should_attack(&mut self, world: &World, creature: &Creature) -> bool {
        let looks_weak = creature.hp * 4 < world.you().hp;
        !creature.is_player() && (looks_weak || world.can_attack(creature))
    }

    /// Asked on every tick, for each potion that you carry.
    fn should_drink(&mut self, world: &World, _potion: &Potion) -> bool {
        let you = world.you();
        you.hp < you.max_hp / 3 && you.effects.is_empty()
    }
}

fn main() -> ExitCode {
    tenhertz_sdk::run(Pilot::answering(MyBot::default()))
}
