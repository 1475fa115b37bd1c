//! The numbers that describe each kind of item, worked out once for a round.

use tenhertz_shared::rogue::{EffectKind, ItemClass, ItemKind, ItemKindId, Setup, Slot};

use super::features::{damage, scale, scale_all};

pub const KIND_FEATURES: usize = 7;
/// Every player's.
const LEVEL: i32 = 1;
/// Where potions go in a [`Gear`]. Nothing is ever there.
const NO_SLOT: usize = Slot::ALL.len();

/// By [`ItemKindId`], which counts the kinds in order of name as `setup` does.
pub struct Kinds(Vec<Kind>);

/// The strength of what a player has in each slot.
pub struct Gear([f32; NO_SLOT + 1]);

pub struct Kind {
    /// Its class as three flags, whether it wards, its power, a place for its gain, and its range.
    features: [f32; KIND_FEATURES],
    slot: usize,
    strength: f32,
    /// The difference in strength that is a gain of 1.
    full_gain: f32,
}

impl Kinds {
    pub fn new(setup: &Setup) -> Self {
        Self(setup.items.values().map(|kind| Kind::new(kind, setup.player_hp)).collect())
    }

    pub fn get(&self, id: ItemKindId) -> &Kind {
        &self.0[usize::from(id.0)]
    }

    pub fn gear(&self, equipped: impl Iterator<Item = ItemKindId>) -> Gear {
        let mut strengths = [0.0; _];
        equipped.map(|id| self.get(id)).for_each(|kind| strengths[kind.slot] = kind.strength);
        Gear(strengths)
    }
}

impl Kind {
    fn new(kind: &ItemKind, max_hp: i32) -> Self {
        let (features, strength, full_gain) = match kind.class {
            ItemClass::Weapon(weapon) => {
                let [power] = scale_all([damage(&weapon, LEVEL)]);
                ([1.0, 0.0, 0.0, 0.0, power, 0.0, scale(weapon.range, 10)], power, 1.0)
            }
            ItemClass::Armour(armour) => {
                let power = scale(armour.defence, 20);
                ([0.0, 1.0, 0.0, 0.0, power, 0.0, 0.0], armour.defence as f32, 20.0)
            }
            ItemClass::Potion(potion) if potion.effect == EffectKind::Ward => {
                ([0.0, 0.0, 1.0, 1.0, scale(potion.magnitude, 100), 0.0, 0.0], 0.0, 1.0)
            }
            ItemClass::Potion(potion) => {
                let healing = potion.magnitude.saturating_mul(potion.ticks as i32);
                ([0.0, 0.0, 1.0, 0.0, scale(healing, max_hp), 0.0, 0.0], 0.0, 1.0)
            }
            _ => ([0.0; KIND_FEATURES], 0.0, 1.0),
        };
        let slot = kind.slot().map_or(NO_SLOT, |slot| slot as usize);
        Self { features, slot, strength, full_gain }
    }

    pub fn is_potion(&self) -> bool {
        self.slot == NO_SLOT
    }

    /// Writes its features, with its gain on what a player has in its slot.
    pub fn write(&self, gear: &Gear, out: &mut [f32; KIND_FEATURES]) {
        *out = self.features;
        out[5] = ((self.strength - gear.0[self.slot]) / self.full_gain).clamp(-1.0, 1.0);
    }
}
