//! Rogue's kinds of item, as the definitions that the protocol's items refer to.

use std::collections::HashMap;

use tenhertz_shared::{
    game::Tick,
    rogue::{self, EffectKind, ItemClass, Setup},
};

use super::{
    sprites,
    wire::{self, Armour, Drinkable, Effect, Encoded, Grip, Weapon, WorldState},
};

/// The rules have no grips. The protocol needs one, so a weapon gets that of its picture.
const TWO_HANDED: [&str; 3] = ["spear", "greatsword", "bow"];

#[derive(Default)]
pub(super) struct Definitions {
    ids: HashMap<String, i64>,
    weapons: Vec<Encoded<Weapon>>,
    armours: Vec<Encoded<Armour>>,
    drinkables: Vec<Encoded<Drinkable>>,
}

impl Definitions {
    pub fn new(setup: &Setup) -> Self {
        let mut all = Self::default();
        for (id, (name, kind)) in (1..).zip(&setup.items) {
            all.ids.insert(name.clone(), id);
            let (name, tile) = (name.clone(), sprites::number(&kind.sprite));
            match kind.class {
                ItemClass::Weapon(weapon) => {
                    let two_handed = TWO_HANDED.contains(&kind.sprite.as_str());
                    all.weapons.push(Encoded::new(&Weapon {
                        id,
                        name,
                        grip: if two_handed { Grip::TwoHanded } else { Grip::OneHanded },
                        num_attack_dice: weapon.dice,
                        attack_dice_size: weapon.sides,
                        attack_plus: weapon.plus,
                        hit_rating: weapon.accuracy,
                        attack_range: weapon.range,
                        tile,
                    }));
                }
                ItemClass::Armour(armour) => all.armours.extend(slot(armour.slot).map(|slot| {
                    Encoded::new(&Armour { id, name, slot, defense: armour.defence, tile })
                })),
                ItemClass::Potion(potion) => {
                    let effect = effect(potion.effect, potion.magnitude, potion.ticks);
                    all.drinkables
                        .extend(effect.map(|effect| Encoded::new(&Drinkable { id, tile, effect })));
                }
                _ => {}
            }
        }
        all
    }

    /// The id of the definition of `kind`, which is a key of the setup's items.
    pub fn id(&self, kind: &str) -> i64 {
        self.ids[kind]
    }

    /// Puts every definition in a frame. They are few, and then none can be missed later.
    pub fn add_to(&self, world: &mut WorldState) {
        world.weapons.clone_from(&self.weapons);
        world.armours.clone_from(&self.armours);
        world.drinkables.clone_from(&self.drinkables);
    }
}

fn slot(slot: rogue::Slot) -> Option<wire::Slot> {
    match slot {
        rogue::Slot::Weapon => None,
        rogue::Slot::Head => Some(wire::Slot::Head),
        rogue::Slot::Chest => Some(wire::Slot::Chest),
        rogue::Slot::Legs => Some(wire::Slot::Legs),
        rogue::Slot::Feet => Some(wire::Slot::Feet),
        rogue::Slot::Shield => Some(wire::Slot::Shield),
    }
}

/// `None` for an effect that the protocol has no name for, since the client would throw on it.
pub(super) fn effect(kind: EffectKind, magnitude: i32, ticks: Tick) -> Option<Effect> {
    let kind = match kind {
        EffectKind::Heal => wire::EffectKind::Life,
        EffectKind::Ward => wire::EffectKind::DamageReduction,
        _ => return None,
    };
    Some(Effect { kind, magnitude, remaining_turns: ticks.try_into().unwrap_or(i32::MAX) })
}
