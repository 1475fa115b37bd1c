//! What changed in a view since the last tick, and how to apply it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Carried, Creature, Effect, Equipment, Event, Id, Item, Pile, View, You};
use crate::game::Tick;

/// The changes to a [`View`]. An absent key means no change, or no events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "RogueDelta")]
#[non_exhaustive]
pub struct Delta {
    /// Ticks until the round ends.
    pub ticks_left: Option<Tick>,
    /// The fields of `you` that changed.
    pub you: Option<YouPatch>,
    /// Creatures that came into view, whole, and the changed fields of those that stayed.
    pub creatures: Vec<CreaturePatch>,
    /// Items that came into view or moved, whole.
    pub items: Vec<Item>,
    /// The creatures and items that are no longer in view.
    pub gone: Vec<Id>,
    /// This tick's events. They replace the last tick's.
    pub events: Vec<Event>,
    /// All the piles, if any changed.
    pub piles: Option<Vec<Pile>>,
}

/// A delta that does not fit the view it was applied to. Reconnect to get a whole view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a delta changes creature or seat {0}, which its base does not hold")]
pub struct BadDelta(pub u32);

/// Declares a patch: each listed field of the target, made optional, and `merge` to apply them.
macro_rules! patch {
    (
        $(#[$doc:meta])* $patch:ident for $target:ty { $($key:tt)* }
        $($field:ident $(in $part:ident)?: $type:ty,)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub struct $patch {
            $($key)*
            $(
                /// The new value, if it changed.
                pub $field: Option<$type>,
            )*
        }

        impl $patch {
            pub(super) fn merge(self, target: &mut $target) {
                $(if let Some(value) = self.$field {
                    target$(.$part)?.$field = value.into();
                })*
            }
        }
    };
}
pub(super) use patch;

patch! {
    /// A whole creature, or the fields that changed in one already in view.
    CreaturePatch for Creature {
        /// The creature.
        pub id: Id,
    }
    x: i32, y: i32, kind: String, hp: i32, max_hp: i32, level: i32, weapon: String,
    defence: i32, protected: bool, load: i64, banking: u32, name: String,
}

patch! {
    /// The fields of `you` that changed. A list or object is replaced whole.
    YouPatch for You {}
    x in creature: i32, y in creature: i32, hp in creature: i32, max_hp in creature: i32,
    level in creature: i32, weapon in creature: String, defence in creature: i32,
    protected in creature: bool, load in creature: i64, banking in creature: u32, score: i64,
    deaths: u32, revive_in: Tick, inventory: Vec<Carried>, equipment: Equipment,
    effects: Vec<Effect>,
}

impl View {
    /// Turns the view of a delta's `base` into that of its own tick.
    pub fn apply(&mut self, delta: Delta) -> Result<(), BadDelta> {
        self.ticks_left = delta.ticks_left.unwrap_or(self.ticks_left);
        if let Some(you) = delta.you {
            you.merge(&mut self.you);
        }
        self.events = delta.events;
        if let Some(piles) = delta.piles {
            self.piles = piles;
        }
        merge_items(&mut self.items, delta.items, &delta.gone);
        merge_creatures(&mut self.creatures, delta.creatures, &delta.gone)
    }
}

pub(super) fn merge_creatures(
    creatures: &mut Vec<Creature>,
    patches: Vec<CreaturePatch>,
    gone: &[Id],
) -> Result<(), BadDelta> {
    creatures.retain(|creature| !gone.contains(&creature.id));
    for patch in patches {
        let index = match creatures.binary_search_by_key(&patch.id, |creature| creature.id) {
            Ok(index) => index,
            Err(_) if patch.kind.is_none() => return Err(BadDelta(patch.id.0)),
            Err(index) => {
                creatures.insert(index, Creature { id: patch.id, ..Creature::default() });
                index
            }
        };
        patch.merge(&mut creatures[index]);
    }
    Ok(())
}

pub(super) fn merge_items(items: &mut Vec<Item>, changed: Vec<Item>, gone: &[Id]) {
    items.retain(|item| !gone.contains(&item.id));
    upsert(items, changed, |item| item.id);
}

/// Puts each of `changed` into `list`, which is sorted by `key`, in place of any with its key.
pub(super) fn upsert<T, K: Ord>(list: &mut Vec<T>, changed: Vec<T>, key: impl Fn(&T) -> K) {
    for entry in changed {
        match list.binary_search_by_key(&key(&entry), &key) {
            Ok(index) => list[index] = entry,
            Err(index) => list.insert(index, entry),
        }
    }
}
