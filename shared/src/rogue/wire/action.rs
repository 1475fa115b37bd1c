//! What a player may ask for, and why it may be refused.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{game::Tick, rogue::Dir};

/// Names one creature or item. No two share an id within a round.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(transparent)]
pub struct Id(pub u32);

/// One tick's action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
#[schemars(rename = "RogueAction")]
#[non_exhaustive]
pub enum Action {
    /// Walks one tile. Creatures never block the way.
    Step {
        /// Which way.
        dir: Dir,
    },
    /// Strikes a creature within the weapon's range and in line of sight.
    Attack {
        /// The creature.
        target: Id,
    },
    /// Takes an item from your own tile or the next.
    PickUp {
        /// An item on the ground.
        item: Id,
    },
    /// Puts an item down underfoot.
    Drop {
        /// An item in your inventory.
        item: Id,
    },
    /// Wields a weapon or wears armour. What it replaces goes into the inventory.
    Equip {
        /// An item in your inventory.
        item: Id,
    },
    /// Drinks a potion.
    Drink {
        /// An item in your inventory.
        item: Id,
    },
    /// Does nothing. It is allowed even when dead.
    Wait,
}

/// The `options` in `join`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "RogueOptions")]
#[non_exhaustive]
pub struct Options {
    /// The length of a round. Any but the server's own makes the round unrated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round_ticks: Option<Tick>,
    /// The rules to play by.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: RuleSet,
}

/// The rules that a round of rogue is played by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleSet {
    /// Any number play in one large world, and the killing blow scores at once.
    #[default]
    Classic,
    /// Four to eight play on a small map, and carry their points until they bank them at a shrine.
    Shrines,
}

impl Options {
    /// Rounds of `round_ticks` ticks.
    pub fn lasting(round_ticks: Tick) -> Self {
        Self { round_ticks: Some(round_ticks), ..Self::default() }
    }

    /// The same options under other `rules`.
    #[must_use]
    pub fn with_rules(self, rules: RuleSet) -> Self {
        Self { rules, ..self }
    }
}

/// Why the rules may refuse an [`Action`].
pub mod refusal {
    use crate::game::Refusal;

    /// The player is dead, or has left.
    pub const DEAD: Refusal = Refusal::new("dead", "you are dead; wait until `revive_in` is 0");
    /// The tile cannot be walked on.
    pub const BLOCKED: Refusal =
        Refusal::new("blocked", "that tile cannot be walked on; see the map's legend");
    /// No such living creature is in view.
    pub const NO_TARGET: Refusal =
        Refusal::new("no_target", "attack another living creature from `creatures`");
    /// The creature or item is too far away.
    pub const OUT_OF_RANGE: Refusal = Refusal::new("out_of_range", "too far away; step closer");
    /// Something solid is in the way.
    pub const NO_LINE_OF_SIGHT: Refusal =
        Refusal::new("no_line_of_sight", "something solid is in the way; step around it");
    /// The target has just arrived or revived.
    pub const PROTECTED: Refusal =
        Refusal::new("protected", "that player cannot be attacked while `protected`");
    /// No such item is on the ground in view.
    pub const NO_ITEM: Refusal = Refusal::new("no_item", "pick up an item from `items`");
    /// The item is not in the inventory.
    pub const NOT_CARRIED: Refusal =
        Refusal::new("not_carried", "use an item from `you.inventory`");
    /// The item cannot be used that way.
    pub const WRONG_ITEM: Refusal =
        Refusal::new("wrong_item", "equip weapons and armour, and drink potions");
    /// The inventory is full.
    pub const INVENTORY_FULL: Refusal =
        Refusal::new("inventory_full", "your inventory is full; drop something");

    /// All of them.
    pub const ALL: &[Refusal] = &[
        DEAD,
        BLOCKED,
        NO_TARGET,
        OUT_OF_RANGE,
        NO_LINE_OF_SIGHT,
        PROTECTED,
        NO_ITEM,
        NOT_CARRIED,
        WRONG_ITEM,
        INVENTORY_FULL,
    ];
}
