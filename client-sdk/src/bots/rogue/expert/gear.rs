//! What a weapon and armour are worth, as the points per tick that they let a bot earn.

use crate::{
    bots::rogue::odds::{USUAL_ACCURACY, strength},
    rogue::{ItemClass, Slot, World},
};

/// The hit points and the level of a monster that is worth going to, and the walk to it.
const USUAL_HP: f64 = 110.0;
const USUAL_LEVEL: f64 = 7.0;
const USUAL_WALK: f64 = 10.0;
/// The ticks that it takes to make up for one tick of fighting with no armour.
const RECOVERY_TICKS: f64 = 1.5;

/// A set of equipment, as one number for each [`Slot`]: the weapon's damage per tick, and each
/// piece of armour's defence.
#[derive(Clone, Copy)]
pub(super) struct Gear([f64; Slot::ALL.len()]);

/// One weapon or piece of armour, by the same measure.
pub(super) type Piece = (Slot, f64);

pub(super) fn piece(class: &ItemClass) -> Option<Piece> {
    match class {
        ItemClass::Weapon(weapon) => Some((Slot::Weapon, strength(weapon))),
        ItemClass::Armour(armour) => Some((armour.slot, armour.defence.into())),
        _ => None,
    }
}

impl Gear {
    pub fn of(world: &World) -> Self {
        let mut gear = Slot::ALL.map(|slot| world.defence_in(slot).into());
        gear[Slot::Weapon as usize] = world.weapon_of(world.you()).map_or(1.0, strength);
        Self(gear)
    }

    /// With `piece` in place of what is in its slot, if it is better.
    pub fn with(mut self, (slot, rating): Piece) -> Self {
        self.0[slot as usize] = self.0[slot as usize].max(rating);
        self
    }

    /// What `piece` would add to [`levels_per_tick`](Self::levels_per_tick).
    pub fn gain_from(self, piece: Option<Piece>) -> f64 {
        piece.map_or(0.0, |piece| self.with(piece).levels_per_tick() - self.levels_per_tick())
    }

    pub fn attack(&self) -> f64 {
        self.0[Slot::Weapon as usize]
    }

    /// The share of a middling monster's blows that hit.
    pub fn exposure(&self) -> f64 {
        USUAL_ACCURACY / (USUAL_ACCURACY + self.0.iter().sum::<f64>() - self.attack())
    }

    /// The levels of monster that it should kill in a tick: each needs a walk, a fight, and time to
    /// make up for the damage taken.
    pub fn levels_per_tick(&self) -> f64 {
        let fight = USUAL_HP / self.attack();
        USUAL_LEVEL / (USUAL_WALK + fight * (1.0 + RECOVERY_TICKS * self.exposure()))
    }
}
