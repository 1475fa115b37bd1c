//! What a player sees on one tick.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EffectKind, Event, Id, PLAYER_KIND, Slot, is_default};
use crate::{game::Tick, rogue::Pos};

/// Everything in a player's window, and its own private state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RogueView")]
#[non_exhaustive]
pub struct View {
    /// Ticks until the round ends.
    pub ticks_left: Tick,
    /// Your own creature.
    pub you: You,
    /// The other creatures in the window, corpses included, in id order.
    pub creatures: Vec<Creature>,
    /// The items on the ground in the window, in id order.
    pub items: Vec<Item>,
    /// What happened in the window on this tick, in order.
    pub events: Vec<Event>,
    /// The loads that lie on the ground, oldest first. Absent when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub piles: Vec<Pile>,
}

impl View {
    /// The creature `id`, if it is in view and is not you.
    pub fn creature(&self, id: Id) -> Option<&Creature> {
        let index = self.creatures.binary_search_by_key(&id, |creature| creature.id).ok()?;
        Some(&self.creatures[index])
    }

    /// The ground item `id`, if it is in view.
    pub fn item(&self, id: Id) -> Option<&Item> {
        let index = self.items.binary_search_by_key(&id, |item| item.id).ok()?;
        Some(&self.items[index])
    }
}

/// A player or a monster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Creature {
    /// Its id.
    pub id: Id,
    /// From the west edge.
    pub x: i32,
    /// From the north edge.
    pub y: i32,
    /// `player`, or a key of `setup.monsters`.
    pub kind: String,
    /// Hit points. At 0 it is a corpse.
    pub hp: i32,
    /// Hit points when unhurt.
    pub max_hp: i32,
    /// A player's is always 1.
    pub level: i32,
    /// A key of `setup.items`.
    pub weapon: String,
    /// Makes it harder to hit. Absent when 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defence: i32,
    /// Whether it has just arrived or revived, and cannot be attacked. Absent when false.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protected: bool,
    /// The points that a player carries and has not banked. Absent when 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub load: i64,
    /// The ticks for which a player has been banking. Absent when 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub banking: u32,
    /// A player's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
}

impl Creature {
    /// Its tile.
    pub fn pos(&self) -> Pos {
        Pos::new(self.x, self.y)
    }

    /// Whether it is more than a corpse.
    pub fn is_alive(&self) -> bool {
        self.hp > 0
    }

    /// Whether it is a player, not a monster.
    pub fn is_player(&self) -> bool {
        self.kind == PLAYER_KIND
    }
}

/// Your creature, and what only you know about it. It dereferences to the [`Creature`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct You {
    /// What others see.
    #[serde(flatten)]
    pub creature: Creature,
    /// Points this round.
    pub score: i64,
    /// Deaths this round.
    pub deaths: u32,
    /// Ticks until you revive; 0 while alive.
    pub revive_in: Tick,
    /// What you carry, besides your equipment.
    pub inventory: Vec<Carried>,
    /// What you wield and wear.
    pub equipment: Equipment,
    /// The potions at work in you.
    pub effects: Vec<Effect>,
}

impl std::ops::Deref for You {
    type Target = Creature;

    fn deref(&self) -> &Creature {
        &self.creature
    }
}

/// An item on the ground.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Item {
    /// Its id, which it keeps when it is picked up.
    pub id: Id,
    /// From the west edge.
    pub x: i32,
    /// From the north edge.
    pub y: i32,
    /// A key of `setup.items`.
    pub kind: String,
}

impl Item {
    /// Its tile.
    pub fn pos(&self) -> Pos {
        Pos::new(self.x, self.y)
    }
}

/// Points that a player dropped. Whoever stands on the tile takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Pile {
    /// From the west edge.
    pub x: i32,
    /// From the north edge.
    pub y: i32,
    /// How many.
    pub points: i64,
}

impl Pile {
    /// Its tile.
    pub fn pos(&self) -> Pos {
        Pos::new(self.x, self.y)
    }
}

/// An item that a player holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Carried")]
#[non_exhaustive]
pub struct Carried<Kind = String> {
    /// Its id.
    pub id: Id,
    /// A key of `setup.items`.
    pub kind: Kind,
}

impl<Kind> Carried<Kind> {
    /// The item `id`, of this `kind`.
    pub fn new(id: Id, kind: Kind) -> Self {
        Self { id, kind }
    }
}

/// The item in each slot that has one.
pub type Equipment = std::collections::BTreeMap<Slot, Carried>;

/// A potion at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Effect {
    /// What it does.
    pub effect: EffectKind,
    /// How strongly.
    pub magnitude: i32,
    /// For how many more ticks.
    pub ticks: Tick,
}

impl Effect {
    /// An `effect` of this `magnitude`, with `ticks` to run.
    pub fn new(effect: EffectKind, magnitude: i32, ticks: Tick) -> Self {
        Self { effect, magnitude, ticks }
    }
}
