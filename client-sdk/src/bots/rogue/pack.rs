//! The inventory: when to drink, what to wear, and what to throw away.

use super::odds::{self, Fight};
use crate::rogue::{Action, Creature, EffectKind, World};

/// Below this share of its health it drinks whatever heals, even if some is wasted.
const DESPERATE: f64 = 0.35;
/// A fight that would cost this share of its health is worth a ward.
const HARD_FIGHT: f64 = 0.15;

pub(super) fn drink(world: &World, foes: &[&Creature]) -> Option<Action> {
    let you = world.you();
    let (hp, max_hp) = (f64::from(you.hp), f64::from(you.max_hp));
    let at_work = |effect| you.effects.iter().any(|on| on.effect == effect);
    let ahead: Fight = foes.iter().map(|foe| Fight::against(world, foe)).sum();
    // Drinking scores, so what is left as the round ends goes down too.
    let last_call = world.view().ticks_left as usize <= you.inventory.len();
    let (item, _) = world.potions().find(|(_, potion)| match odds::healing(potion) {
        _ if last_call => true,
        Some(heals) => {
            !at_work(EffectKind::Heal) && (hp + heals <= max_hp || hp < max_hp * DESPERATE)
        }
        None => !at_work(potion.effect) && ahead.harm > max_hp * HARD_FIGHT,
    })?;
    Some(Action::Drink { item })
}

pub(super) fn equip(world: &World) -> Option<Action> {
    let gear = world.spare_gear().find(|gear| odds::gain(world, &gear.kind) > 0.0)?;
    Some(Action::Equip { item: gear.id })
}

/// Keeps a place free for the next find.
pub(super) fn tidy(world: &World) -> Option<Action> {
    if world.has_room() {
        return None;
    }
    let junk = world.spare_gear().next().map(|gear| Action::Drop { item: gear.id });
    junk.or_else(|| {
        let weakest = world.potions().min_by_key(|(_, it)| odds::healing(it).map(|hp| hp as i64));
        weakest.map(|(item, _)| Action::Drink { item })
    })
}
