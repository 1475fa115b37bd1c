//! What stays fixed in a round: the world's size, the numbers, and each kind of monster and item.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RuleSet, is_default};
use crate::{game::Tick, rogue::Pos};

/// The `kind`, and the sprite, of every player.
pub const PLAYER_KIND: &str = "player";

/// The pictures that a monster may have.
pub const MONSTER_SPRITES: &[&str] = &[
    "rat", "hare", "deer", "boar", "wolf", "bear", "bat", "snake", "spider", "slime", "goblin",
    "bandit", "archer", "skeleton", "ghost", "troll", "golem", "mage", "demon", "dragon",
];

/// The pictures that an item may have. Armour's is its slot and its metal.
#[rustfmt::skip]
pub const ITEM_SPRITES: &[&str] = &[
    "fist", "dagger", "sword", "axe", "mace", "spear", "greatsword", "bow",
    "head_leather", "head_iron", "head_steel", "head_star",
    "chest_leather", "chest_iron", "chest_steel", "chest_star",
    "legs_leather", "legs_iron", "legs_steel", "legs_star",
    "feet_leather", "feet_iron", "feet_steel", "feet_star",
    "shield_leather", "shield_iron", "shield_steel", "shield_star",
    "potion_red", "potion_green", "potion_blue",
];

/// The `setup` in `start`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RogueSetup")]
#[non_exhaustive]
pub struct Setup {
    /// The rules that the round is played by. Absent for `classic`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: RuleSet,
    /// The world's width in tiles.
    pub width: i32,
    /// The world's height in tiles.
    pub height: i32,
    /// The path of the terrain document.
    pub map: String,
    /// The middle of the town, if the world has one.
    pub town: Option<Pos>,
    /// The length of the round.
    pub round_ticks: Tick,
    /// How long a player stays dead.
    pub revive_ticks: Tick,
    /// How long a player is protected on arrival or revival, unless it attacks.
    pub protection_ticks: Tick,
    /// The most items that an inventory holds.
    pub inventory_limit: usize,
    /// How far a monster chases from where the chase began.
    pub leash: i32,
    /// From the taking of a loot tile's item, or the death of a post's monster, to the next.
    #[serde(default = "or_tick::<300>")]
    pub respawn_ticks: Tick,
    /// How long a monster's corpse lies.
    #[serde(default = "or_tick::<30>")]
    pub corpse_ticks: Tick,
    /// How long a dropped item lies.
    #[serde(default = "or_tick::<600>")]
    pub litter_ticks: Tick,
    /// A player who leaves stays in the world until this long after it was last attacked.
    #[serde(default = "or_tick::<50>")]
    pub linger_ticks: Tick,
    /// The ticks that a step takes for a monster that roams or paces.
    #[serde(default = "or_tick::<6>")]
    pub stroll_ticks: Tick,
    /// How long a monster notices no one after it has given up a chase or a flight.
    #[serde(default = "or_tick::<20>")]
    pub calm_ticks: Tick,
    /// The most potions that work at once. One more ends the oldest.
    #[serde(default = "or_usize::<4>")]
    pub max_effects: usize,
    /// How far off an item can be picked up.
    #[serde(default = "or_i32::<1>")]
    pub pick_up_range: i32,
    /// A player's hit points when unhurt.
    #[serde(default = "or_i32::<250>")]
    pub player_hp: i32,
    /// A fleeing monster stops once its attacker is further off than this.
    #[serde(default = "or_i32::<10>")]
    pub safe_distance: i32,
    /// How far from its post a guard paces.
    #[serde(default = "or_i32::<2>")]
    pub guard_beat: i32,
    /// No roaming monster appears closer than this to a player.
    #[serde(default = "or_i32::<12>")]
    pub spawn_clearance: i32,
    /// The ticks in a row for which a player must stand on a shrine to bank its load. Absent where
    /// points need no banking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bank_ticks: Option<Tick>,
    /// What scores.
    pub points: Points,
    /// The weapon of a player who has equipped none: a key of `items`.
    pub unarmed: String,
    /// Each kind of monster, by name.
    pub monsters: BTreeMap<String, MonsterKind>,
    /// Each kind of item, by name. Monsters' own weapons are here too.
    pub items: BTreeMap<String, ItemKind>,
}

// An older server leaves some numbers out of `setup`. These give the ones that it plays by.

fn or_tick<const VALUE: Tick>() -> Tick {
    VALUE
}

fn or_usize<const VALUE: usize>() -> usize {
    VALUE
}

fn or_i32<const VALUE: i32>() -> i32 {
    VALUE
}

impl Setup {
    /// What the weapon called `kind` can do.
    pub fn weapon(&self, kind: &str) -> Option<&Weapon> {
        self.items.get(kind)?.weapon()
    }
}

/// What scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Points {
    /// For each tick alive and connected.
    pub tick: i64,
    /// For killing a monster, times its level.
    pub monster_level: i64,
    /// For killing another account's player, once per victim in a round.
    pub player: i64,
    /// For drinking a potion.
    pub drink: i64,
    /// For each point of greatest damage by which a weapon beats your best this round.
    pub weapon: i64,
    /// For each point of defence by which armour beats your best in its slot this round.
    pub armour: i64,
}

/// A kind of monster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MonsterKind {
    /// Its picture.
    pub sprite: String,
    /// How it acts.
    pub behaviour: Behaviour,
    /// Its lowest and highest level.
    pub levels: [i32; 2],
    /// Its hit points are `hp` + `hp_per_level` × level.
    pub hp: i32,
    /// See `hp`.
    pub hp_per_level: i32,
    /// A key of `setup.items`.
    pub weapon: String,
    /// Makes it harder to hit.
    pub defence: i32,
    /// How far off it notices a player.
    pub sight: i32,
    /// The ticks that one of its steps takes, in a chase or in flight. A player's takes 1.
    pub step_ticks: Tick,
    /// The ticks that one of its attacks takes. A player's takes 1.
    pub attack_ticks: Tick,
    /// How often it spawns, relative to the other kinds that could.
    pub weight: u32,
}

/// How a kind of monster acts. All but `timid` fight back when attacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Behaviour {
    /// Roams, and hunts any player in sight.
    Hunter,
    /// Paces around its post, and attacks players who come within sight of the post.
    Guard,
    /// Stands at its post until a player is in sight, gives chase, then walks back.
    Sentry,
    /// Roams, and harms no one who leaves it alone.
    Grazer,
    /// Stands until attacked, then runs away.
    Timid,
}

impl Behaviour {
    /// Whether such a monster appears at a post. The others appear anywhere in the wilds.
    pub const fn keeps_post(self) -> bool {
        matches!(self, Self::Guard | Self::Sentry)
    }
}

/// A kind of item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ItemKind {
    /// What it does.
    #[serde(flatten)]
    pub class: ItemClass,
    /// Its picture.
    pub sprite: String,
    /// The least and greatest danger at which it is found.
    pub danger: [u8; 2],
    /// How often it is found, relative to the other kinds that could be. 0 is never.
    pub weight: u32,
}

impl ItemKind {
    /// Its numbers, if it is a weapon.
    pub fn weapon(&self) -> Option<&Weapon> {
        match &self.class {
            ItemClass::Weapon(weapon) => Some(weapon),
            _ => None,
        }
    }

    /// Where it is equipped, unless it is a potion.
    pub fn slot(&self) -> Option<Slot> {
        match self.class {
            ItemClass::Weapon(_) => Some(Slot::Weapon),
            ItemClass::Armour(armour) => Some(armour.slot),
            ItemClass::Potion(_) => None,
        }
    }
}

/// What an item does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ItemClass {
    /// It is wielded.
    Weapon(Weapon),
    /// It is worn.
    Armour(Armour),
    /// It is drunk.
    Potion(Potion),
}

/// A hit deals `dice` rolls of 1 to `sides`, and `plus`, and half the attacker's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Weapon {
    /// How many dice are rolled.
    pub dice: i32,
    /// The sides of each.
    pub sides: i32,
    /// Added to the roll.
    pub plus: i32,
    /// The chance to hit is `accuracy` / (`accuracy` + the target's `defence`).
    pub accuracy: i32,
    /// Its reach, as a Manhattan distance.
    pub range: i32,
}

impl Weapon {
    /// The damage that a creature of `level` adds to any weapon's.
    pub const fn level_bonus(level: i32) -> i32 {
        level / 2
    }

    /// The mean damage of a hit by a creature of `level`.
    pub fn mean_damage(&self, level: i32) -> f64 {
        f64::from(self.dice * (self.sides + 1)) / 2.0
            + f64::from(self.plus + Self::level_bonus(level))
    }

    /// The greatest damage of a player's hit, by which equipping it scores.
    pub const fn max_damage(&self) -> i32 {
        self.dice * self.sides + self.plus
    }
}

/// The chance that a weapon of `accuracy` hits a creature of `defence`.
pub fn hit_chance(accuracy: i32, defence: i32) -> f64 {
    f64::from(accuracy) / f64::from(accuracy + defence)
}

/// A piece of armour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Armour {
    /// Where it is worn.
    pub slot: Slot,
    /// What it adds to its wearer's defence.
    pub defence: i32,
}

/// A place for equipment.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    /// The weapon hand.
    Weapon,
    /// The head.
    Head,
    /// The chest.
    Chest,
    /// The legs.
    Legs,
    /// The feet.
    Feet,
    /// The shield arm, which is free whatever the weapon.
    Shield,
}

impl Slot {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::Weapon, Self::Head, Self::Chest, Self::Legs, Self::Feet, Self::Shield];
}

/// A potion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Potion {
    /// What it does.
    pub effect: EffectKind,
    /// How strongly.
    pub magnitude: i32,
    /// For how many ticks, counting the one on which it is drunk.
    pub ticks: Tick,
}

/// What a potion does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectKind {
    /// Restores `magnitude` hit points each tick.
    Heal,
    /// Takes `magnitude` per cent off the damage suffered.
    Ward,
}
