//! The view as it will be once the actions in flight have been played.
//!
//! Your own actions are played forward by the rules, one a tick. One that would be refused changes
//! nothing. An attack deals its mean damage, and a monster that chases or runs takes its
//! likeliest step. All else stays as the server last reported it.

use super::{
    Action, Carried, Effect, EffectKind, Id, Item, ItemClass, Setup, Terrain, View, hit_chance,
    tracking::Tracks,
};

pub(super) struct Prediction<'a> {
    pub setup: &'a Setup,
    pub terrain: &'a Terrain,
    pub view: View,
    pub tracks: Tracks,
}

impl Prediction<'_> {
    /// The view after `actions`.
    pub fn after(mut self, actions: &[Action]) -> View {
        for &action in actions {
            self.play(action);
            self.tracks.advance(&mut self.view, self.setup, self.terrain);
            self.apply_effects();
        }
        self.view
    }

    /// `None` if the action would be refused.
    fn play(&mut self, action: Action) -> Option<()> {
        let here = self.view.you.pos();
        match action {
            Action::Step { dir } => {
                let there = Some(here.step(dir)).filter(|&pos| self.terrain.is_walkable(pos))?;
                (self.view.you.creature.x, self.view.you.creature.y) = (there.x, there.y);
                let taken = self.view.piles.extract_if(.., |pile| pile.pos() == there);
                self.view.you.creature.load += taken.map(|pile| pile.points).sum::<i64>();
            }
            Action::Attack { target } => self.attack(target)?,
            Action::PickUp { item } => self.pick_up(item)?,
            Action::Drop { item } => {
                let carried = self.take_out(item)?;
                let mut dropped = Item::default();
                (dropped.id, dropped.kind) = (carried.id, carried.kind);
                (dropped.x, dropped.y) = (here.x, here.y);
                let index = self.view.items.partition_point(|other| other.id < item);
                self.view.items.insert(index, dropped);
            }
            Action::Equip { item } => self.equip(item)?,
            Action::Drink { item } => self.drink(item)?,
            _ => {}
        }
        Some(())
    }

    fn attack(&mut self, target: Id) -> Option<()> {
        let (you, weapon) = (self.view.you.pos(), self.setup.weapon(&self.view.you.weapon)?);
        let level = self.view.you.level;
        let victim = self.view.creatures.iter_mut().find(|other| other.id == target)?;
        let in_reach = you.distance(victim.pos()) <= weapon.range
            && self.terrain.line_of_sight(you, victim.pos());
        (in_reach && victim.is_alive() && !victim.protected).then(|| {
            let damage = hit_chance(weapon.accuracy, victim.defence) * weapon.mean_damage(level);
            victim.hp = (victim.hp - damage as i32).max(0);
            self.tracks.provoke(target);
        })
    }

    fn pick_up(&mut self, id: Id) -> Option<()> {
        let (View { you, items, .. }, range) = (&mut self.view, self.setup.pick_up_range);
        let index =
            items.iter().position(|it| it.id == id && it.pos().distance(you.pos()) <= range)?;
        (you.inventory.len() < self.setup.inventory_limit)
            .then(|| you.inventory.push(Carried::new(id, items.remove(index).kind)))
    }

    fn equip(&mut self, id: Id) -> Option<()> {
        let slot = self.setup.items.get(&self.carried(id)?.kind)?.slot()?;
        let item = self.take_out(id)?;
        let you = &mut self.view.you;
        you.inventory.extend(you.equipment.insert(slot, item));
        you.creature.defence = 0;
        for item in you.equipment.values() {
            match self.setup.items.get(&item.kind).map(|kind| kind.class) {
                Some(ItemClass::Armour(armour)) => you.creature.defence += armour.defence,
                Some(ItemClass::Weapon(_)) => you.creature.weapon.clone_from(&item.kind),
                _ => {}
            }
        }
        Some(())
    }

    fn drink(&mut self, id: Id) -> Option<()> {
        let ItemClass::Potion(potion) = self.setup.items.get(&self.carried(id)?.kind)?.class else {
            return None;
        };
        self.take_out(id)?;
        let effects = &mut self.view.you.effects;
        if effects.len() >= self.setup.max_effects.max(1) {
            effects.remove(0);
        }
        effects.push(Effect::new(potion.effect, potion.magnitude, potion.ticks));
        Some(())
    }

    fn apply_effects(&mut self) {
        let you = &mut self.view.you;
        for effect in &mut you.effects {
            if effect.effect == EffectKind::Heal {
                you.creature.hp = (you.creature.hp + effect.magnitude).min(you.creature.max_hp);
            }
            effect.ticks = effect.ticks.saturating_sub(1);
        }
        you.effects.retain(|effect| effect.ticks > 0);
    }

    fn carried(&self, id: Id) -> Option<&Carried> {
        self.view.you.inventory.iter().find(|item| item.id == id)
    }

    fn take_out(&mut self, id: Id) -> Option<Carried> {
        let inventory = &mut self.view.you.inventory;
        inventory.iter().position(|item| item.id == id).map(|index| inventory.remove(index))
    }
}
