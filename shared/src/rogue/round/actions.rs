//! Judges and plays a player's action. A refused action changes nothing.

use super::{Round, combat::Fighter, ground::Origin, numbers::*, stats::Source};
use crate::{
    game::{Refusal, Seat},
    rogue::{
        Action, Body, Carried, Dir, EventKind, Id, ItemClass, ItemKindId, Pos, Presence, Slot,
        refusal::*, state::Dose,
    },
};

type Played = Result<(), Refusal>;

impl Round {
    pub(super) fn act(&mut self, seat: Seat, action: Action) -> Played {
        let able = self.players.get(seat.index()).map(|player| &player.state);
        let able = able.filter(|state| state.body.is_alive() && state.presence != Presence::Left);
        match (action, able.map(|state| state.body)) {
            (Action::Wait, _) => Ok(()),
            (_, None) => Err(DEAD),
            (Action::Step { dir }, Some(_)) => self.walk(seat, dir),
            (Action::Attack { target }, Some(body)) => self.attack(seat, &body, target),
            (Action::PickUp { item }, Some(body)) => self.pick_up(seat, &body, item),
            (Action::Drop { item }, Some(body)) => self.put_down(seat, &body, item),
            (Action::Equip { item }, Some(body)) => self.equip(seat, &body, item),
            (Action::Drink { item }, Some(body)) => self.drink(seat, &body, item),
        }
    }

    fn walk(&mut self, seat: Seat, dir: Dir) -> Played {
        let pos = &mut self.players[seat.index()].state.body.pos;
        require(self.world.terrain().is_walkable(pos.step(dir)), BLOCKED)?;
        *pos = pos.step(dir);
        Ok(())
    }

    fn attack(&mut self, seat: Seat, body: &Body, target: Id) -> Played {
        let fighter = self.fighter(target).ok_or(NO_TARGET)?;
        let victim = *self.body(fighter);
        require(target != body.id && victim.is_alive() && self.sees(body, victim.pos), NO_TARGET)?;
        require(!victim.protected, PROTECTED)?;
        self.reach(body, victim.pos)?;
        self.players[seat.index()].state.body.protected = false;
        self.strike(Fighter::Player(seat), fighter);
        Ok(())
    }

    fn pick_up(&mut self, seat: Seat, body: &Body, id: Id) -> Played {
        let item = self.ground.get(id).filter(|item| self.sees(body, item.pos)).ok_or(NO_ITEM)?;
        require(body.pos.distance(item.pos) <= PICK_UP_RANGE, OUT_OF_RANGE)?;
        let state = &mut self.players[seat.index()].state;
        require(state.kit.inventory.len() < INVENTORY_LIMIT, INVENTORY_FULL)?;
        let carried = Carried { id, kind: item.kind };
        state.kit_mut().inventory.push(carried);
        if self.ground.take(id) == Some(Origin::Spot) {
            self.respawns.loot.push_back((self.now + self.rules.respawn_ticks, item.pos));
        }
        self.record_use(EventKind::PickUp, body, carried);
        Ok(())
    }

    fn put_down(&mut self, seat: Seat, body: &Body, id: Id) -> Played {
        let (index, item) = self.carried(seat, id)?;
        self.players[seat.index()].state.kit_mut().inventory.remove(index);
        self.let_fall(body, item);
        Ok(())
    }

    fn equip(&mut self, seat: Seat, body: &Body, id: Id) -> Played {
        let (index, item) = self.carried(seat, id)?;
        let (slot, rating, points) = match self.world.item(item.kind).1.class {
            ItemClass::Weapon(weapon) => {
                (Slot::Weapon, weapon.max_damage(), self.rules.points.weapon)
            }
            ItemClass::Armour(armour) => (armour.slot, armour.defence, self.rules.points.armour),
            ItemClass::Potion(_) => return Err(WRONG_ITEM),
        };
        let player = &mut self.players[seat.index()];
        let kit = player.state.kit_mut();
        kit.inventory.remove(index);
        kit.inventory.extend(kit.equipment[slot as usize].replace(item));
        player.refit(&self.world);
        let gain = (rating - player.best[slot as usize]).max(0);
        player.best[slot as usize] += gain;
        self.earn(seat, Source::Gear, points * i64::from(gain));
        self.record_use(EventKind::Equip, body, item);
        Ok(())
    }

    fn drink(&mut self, seat: Seat, body: &Body, id: Id) -> Played {
        let (index, item) = self.carried(seat, id)?;
        let ItemClass::Potion(potion) = self.world.item(item.kind).1.class else {
            return Err(WRONG_ITEM);
        };
        let player = &mut self.players[seat.index()];
        let kit = player.state.kit_mut();
        kit.inventory.remove(index);
        if kit.effects.len() == MAX_EFFECTS {
            kit.effects.remove(0);
        }
        let last_tick = self.now + potion.ticks - 1;
        kit.effects.push(Dose { effect: potion.effect, magnitude: potion.magnitude, last_tick });
        self.earn(seat, Source::Potions, self.rules.points.drink);
        self.record_use(EventKind::Drink, body, item);
        Ok(())
    }

    /// The item `id` of a seat's inventory, and its place there.
    fn carried(&self, seat: Seat, id: Id) -> Result<(usize, Carried<ItemKindId>), Refusal> {
        let inventory = self.players[seat.index()].state.kit.inventory();
        inventory.iter().copied().enumerate().find(|(_, item)| item.id == id).ok_or(NOT_CARRIED)
    }

    /// What lies outside the window is refused as if it did not exist, so refusals tell nothing.
    fn sees(&self, body: &Body, pos: Pos) -> bool {
        self.world.terrain().window(body.pos).contains(pos)
    }
}

pub(super) fn require(condition: bool, otherwise: Refusal) -> Played {
    if condition { Ok(()) } else { Err(otherwise) }
}
