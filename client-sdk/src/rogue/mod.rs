//! Rogue, at two levels.
//!
//! # Simple: answer a few questions
//!
//! Implement [`Answers`], and the SDK walks, fights, loots and equips.
//!
//! ```no_run
//! use tenhertz_sdk::rogue::{Answers, Creature, Pilot, Pos, World};
//!
//! struct Rambler;
//!
//! impl Answers for Rambler {
//!     fn where_to(&mut self, world: &World) -> Option<Pos> {
//!         world.nearest_unseen()
//!     }
//!
//!     fn should_attack(&mut self, _world: &World, creature: &Creature) -> bool {
//!         !creature.is_player() && creature.level <= 3
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     tenhertz_sdk::run(Pilot::answering(Rambler))
//! }
//! ```
//!
//! # Advanced: choose every action
//!
//! Implement [`Strategy`], which gets the [`World`] on each tick.
//!
//! ```no_run
//! use tenhertz_sdk::{Context, rogue::{Action, Pilot, Route, Strategy, World}};
//!
//! #[derive(Default)]
//! struct Hunter(Route);
//!
//! impl Strategy for Hunter {
//!     fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
//!         let prey = world.monsters().min_by_key(|monster| world.distance(monster.pos()))?;
//!         context.say(format!("after a {}", prey.kind));
//!         if world.can_attack(prey) {
//!             return Some(Action::Attack { target: prey.id });
//!         }
//!         self.0.step(world, prey.pos())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     tenhertz_sdk::run(Pilot::new(Hunter::default()))
//! }
//! ```

mod answers;
pub(crate) mod banking;
mod distance;
pub(crate) mod fight;
mod monsters;
mod path;
mod pilot;
mod prediction;
mod tracking;
mod world;

pub use answers::{Answering, Answers};
pub use distance::DistanceField;
pub use fight::FightEstimate;
pub use monsters::{Post, Sighting};
pub use path::{Route, find_path, find_path_within};
pub use pilot::{Pilot, Strategy};
pub use tenhertz_shared::rogue::{
    Action, Armour, Behaviour, Carried, Creature, Dir, Effect, EffectKind, Event, EventKind, Id,
    Item, ItemClass, ItemKind, MonsterKind, Pile, Pos, Potion, RuleSet, Setup, Slot, Terrain, Tile,
    View, Weapon, You, hit_chance,
};
pub use world::World;

/// The game's name in `join`.
pub(crate) const GAME: &str = "rogue";
