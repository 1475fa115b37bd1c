//! What rogue puts on the wire. Nothing here knows the rules or the hidden state.

mod action;
mod delta;
mod event;
mod setup;
mod terrain;
mod view;
mod watch;

pub use action::{Action, Id, Options, RuleSet, refusal};
pub use delta::{BadDelta, CreaturePatch, Delta, YouPatch};
pub use event::{Event, EventKind};
pub use setup::{
    Armour, Behaviour, EffectKind, ITEM_SPRITES, ItemClass, ItemKind, MONSTER_SPRITES, MonsterKind,
    PLAYER_KIND, Points, Potion, Setup, Slot, Weapon, hit_chance,
};
pub use terrain::{Terrain, TerrainDocument, TerrainKind, Tile};
pub use view::{Carried, Creature, Effect, Equipment, Item, Pile, View, You};
pub use watch::{Inventory, Presence, Standing, StandingPatch, WatchDelta, WatchView};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
