//! What a fight costs and what an item is worth, worked out from the tables in `setup`.

use std::iter::Sum;

use crate::rogue::{
    Behaviour, Creature, EffectKind, FightEstimate, ItemClass, Pos, Potion, Weapon, World,
    fight::damage_rate,
};

/// A middling monster's defence and accuracy, against which gear is compared.
const USUAL_DEFENCE: i32 = 8;
pub(super) const USUAL_ACCURACY: f64 = 22.0;
/// What each tile of reach adds to a weapon's worth, in blows struck first and blows avoided.
const REACH_BONUS: f64 = 0.08;
/// Roughly the levels of monster that a bot in fair gear kills per tick.
const LEVELS_PER_TICK: f64 = 0.15;
/// Roughly the hit points that each level of monster costs it.
const HARM_PER_LEVEL: f64 = 5.0;
/// Where a shrine heals for the price of a walk, a hit point is worth this share of the usual.
const SHRINE_DISCOUNT: f64 = 0.15;

/// What to expect of killing one monster or several.
#[derive(Clone, Copy, Default)]
pub(super) struct Fight {
    pub ticks: f64,
    pub harm: f64,
    pub points: f64,
}

impl Fight {
    pub fn against(world: &World, monster: &Creature) -> Self {
        let FightEstimate { ticks, damage, points, .. } = world.estimate_fight(monster);
        Self { ticks, harm: damage, points }
    }

    /// Against every monster that would notice us at `pos`, other than one that stands for itself.
    pub fn around(world: &World, pos: Pos, except: Option<&Creature>) -> Self {
        let others = world.monsters().filter(|it| except.is_none_or(|other| other.id != it.id));
        others.filter(|it| notices(world, it, pos)).map(|it| Self::against(world, it)).sum()
    }
}

impl Sum for Fight {
    fn sum<I: Iterator<Item = Self>>(fights: I) -> Self {
        fights.fold(Self::default(), |earlier, next| Self {
            ticks: earlier.ticks + next.ticks,
            // A monster goes on striking while it waits for its turn to be killed.
            harm: earlier.harm + next.harm * (1.0 + earlier.ticks / next.ticks),
            points: earlier.points + next.points,
        })
    }
}

/// Whether `monster` would attack a player at `pos` unprovoked.
pub(super) fn notices(world: &World, monster: &Creature, pos: Pos) -> bool {
    // Most are far away, and this spares looking up their kind.
    const SIGHT_MAX: i32 = 12;
    let distance = monster.pos().distance(pos);
    distance <= SIGHT_MAX
        && world.monster_kind(monster).is_some_and(|kind| {
            distance <= kind.sight
                && !matches!(kind.behaviour, Behaviour::Grazer | Behaviour::Timid)
        })
}

/// The hit points that a potion restores, if it heals.
pub(super) fn healing(potion: &Potion) -> Option<f64> {
    (potion.effect == EffectKind::Heal).then(|| f64::from(potion.magnitude) * potion.ticks as f64)
}

/// The harm that we can take, counting the potions in the pack.
pub(super) fn stamina(world: &World) -> f64 {
    f64::from(world.you().hp) + world.potions().filter_map(|(_, it)| healing(it)).sum::<f64>()
}

/// The points that a hit point is worth. The fewer we have, the dearer each is.
pub(super) fn price_of_health(world: &World) -> f64 {
    let fair = world.setup().points.monster_level as f64 / HARM_PER_LEVEL;
    if !world.shrines().is_empty() {
        return fair * SHRINE_DISCOUNT;
    }
    fair * (0.5 * f64::from(world.you().max_hp) / stamina(world)).min(2.0)
}

/// The damage that `weapon` deals to a middling monster on a tick, with a bonus for its reach.
pub(super) fn strength(weapon: &Weapon) -> f64 {
    damage_rate(weapon, 1, USUAL_DEFENCE) * (1.0 + REACH_BONUS * f64::from(weapon.range - 1))
}

/// By what share the weapon or armour called `kind` would make us stronger. 0 if not at all.
pub(super) fn gain(world: &World, kind: &str) -> f64 {
    let share = match world.item_kind(kind).map(|kind| &kind.class) {
        Some(ItemClass::Weapon(weapon)) => {
            1.0 - world.weapon_of(world.you()).map_or(0.0, strength) / strength(weapon)
        }
        Some(ItemClass::Armour(armour)) => {
            let more = armour.defence - world.defence_in(armour.slot);
            f64::from(more) / (USUAL_ACCURACY + f64::from(world.you().defence))
        }
        _ => 0.0,
    };
    share.max(0.0)
}

/// The points that the item called `kind` should bring us over the rest of the round.
pub(super) fn worth(world: &World, kind: &str) -> f64 {
    let points = &world.setup().points;
    if let Some(potion) = world.potion(kind) {
        let saves = healing(potion).unwrap_or(f64::from(potion.magnitude));
        return points.drink as f64 + saves * price_of_health(world);
    }
    // Better gear keeps turning up, so no piece is counted on for long.
    let useful_ticks = world.view().ticks_left.min(600) as f64;
    gain(world, kind) * useful_ticks * LEVELS_PER_TICK * points.monster_level as f64
}
