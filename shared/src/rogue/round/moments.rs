//! Puts into words the events of a tick that a player's author would want to hear of.

use super::Round;
use crate::{
    game::{Moment, Seat},
    rogue::{Event, EventKind, Id, ItemClass, ItemKindId, RogueFrame, Species},
};

impl Round {
    pub(super) fn moments_since(&self, before: &RogueFrame) -> Vec<Moment> {
        let of_event = |event: &Event<ItemKindId>| match event.what {
            EventKind::Kill => self.death(event),
            EventKind::Equip => self.better_weapon(event, before),
            EventKind::Bank => self.load_moved(event, "bank", "banked"),
            EventKind::TakeLoad => self.load_moved(event, "take_load", "took a pile of"),
            // A death tells of its own load.
            EventKind::DropLoad if self.events().all(|it| !is_death_of(it, event.by)) => {
                self.load_moved(event, "drop_load", "dropped")
            }
            _ => None,
        };
        self.events().filter_map(of_event).collect()
    }

    /// It matters more the more the victim carried or, where nothing is carried, had scored.
    fn death(&self, kill: &Event<ItemKindId>) -> Option<Moment> {
        let victim = self.seat_of(kill.target?)?;
        let state = &self.players[victim.index()].state;
        let killer = self.body(self.fighter(kill.by)?);
        let (kind, seats, by) = match killer.species {
            Species::Player(seat) => ("kill", vec![victim, seat], self.name(seat).into()),
            Species::Monster(kind) => {
                let monster = words(self.world.monster(kind).0);
                ("death", vec![victim], format!("a level {} {monster}", killer.level))
            }
        };
        let is_drop = |it: &&Event<_>| it.what == EventKind::DropLoad && it.by == state.body.id;
        let load = self.events().find(is_drop).and_then(|drop| drop.points);
        let loss = load.map(|load| format!(" and dropped {load} points")).unwrap_or_default();
        let weight = self.rules.bank_ticks.map_or(state.score, |_| load.unwrap_or(0));
        let text = format!("{} was killed by {by} at {}{loss}", self.name(victim), place(kill));
        Some(Moment::new(kind, weight, &seats, text))
    }

    fn better_weapon(&self, equip: &Event<ItemKindId>, before: &RogueFrame) -> Option<Moment> {
        let (seat, (name, item)) = (self.seat_of(equip.by)?, self.world.item(equip.kind?));
        let ItemClass::Weapon(weapon) = item.class else { return None };
        let old = self.world.weapon(before.player(seat)?.body.weapon).max_damage();
        let (who, what, new) = (self.name(seat), words(name), weapon.max_damage());
        let text = format!("{who} equipped {what}, which deals up to {new} in place of {old}");
        (new > old).then(|| Moment::new("weapon", (new - old).into(), &[seat], text))
    }

    fn load_moved(
        &self,
        event: &Event<ItemKindId>,
        kind: &'static str,
        verb: &str,
    ) -> Option<Moment> {
        let (seat, points) = (self.seat_of(event.by)?, event.points.filter(|&it| it > 0)?);
        let text = format!("{} {verb} {points} points at {}", self.name(seat), place(event));
        Some(Moment::new(kind, points, &[seat], text))
    }

    fn events(&self) -> impl Iterator<Item = &Event<ItemKindId>> {
        self.deeds.iter().map(|deed| &deed.event)
    }

    fn seat_of(&self, id: Id) -> Option<Seat> {
        self.players.binary_search_by_key(&id, |player| player.state.body.id).ok().map(Seat::at)
    }

    fn name(&self, seat: Seat) -> &str {
        &self.names[seat.index()]
    }
}

fn is_death_of(event: &Event<ItemKindId>, id: Id) -> bool {
    event.what == EventKind::Kill && event.target == Some(id)
}

fn place(event: &Event<ItemKindId>) -> String {
    format!("({}, {})", event.x, event.y)
}

fn words(kind: &str) -> String {
    kind.replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        game::{Entrant, Game, Input, Opening},
        rogue::{Action, Carried, Pos, RuleSet, world::tests::default_world},
    };

    /// Plays a tick, and returns what is told of it.
    fn told(round: &mut Round, inputs: &[Input<Action>]) -> Vec<String> {
        let before = round.frame();
        round.step(round.now + 1, inputs, &mut Vec::new());
        round.moments_since(&before).into_iter().map(|moment| moment.text).collect()
    }

    /// Two unprotected players on one shrine tile, and no monsters.
    fn on_a_shrine() -> (Round, Pos) {
        let entrants = ["ada", "bob"].map(|name| Entrant::new(name, None)).into();
        let opening = Opening::new(1, 0, entrants);
        let mut round = Round::new(&default_world(), RuleSet::Shrines, 1000, &opening);
        let pos = round.world.terrain().marked(|tile| tile.shrine)[0];
        round.monsters.clear();
        for player in &mut round.players {
            (player.state.body.pos, player.state.body.protected) = (pos, false);
        }
        (round, pos)
    }

    #[test]
    fn a_load_is_followed_from_a_death_to_the_bank() {
        let (mut round, Pos { x, y }) = on_a_shrine();
        let bob = &mut round.players[1].state.body;
        (bob.hp, bob.load) = (1, 300);
        let attack = Input::Act(Seat(0), Action::Attack { target: bob.id });
        let mut all = told(&mut round, &[attack]);
        for _ in 0..round.rules.bank_ticks.unwrap() {
            all.extend(told(&mut round, &[]));
        }
        let expected = [
            format!("bob was killed by ada at ({x}, {y}) and dropped 300 points"),
            format!("ada took a pile of 300 points at ({x}, {y})"),
            format!("ada banked 300 points at ({x}, {y})"),
        ];
        assert_eq!(all, expected);
    }

    #[test]
    fn a_weapon_is_told_of_only_if_it_is_better() {
        let (mut round, _) = on_a_shrine();
        let weapons = round.world.items().iter().filter_map(|(name, item)| match item.class {
            ItemClass::Weapon(weapon) => Some((weapon.max_damage(), name.clone())),
            _ => None,
        });
        let (damage, name) = weapons.max().unwrap();
        let [first, second] = [(); 2].map(|()| {
            let (item, kind) = (round.next_id(), round.world.item_named(&name).unwrap());
            round.players[0].state.kit_mut().inventory.push(Carried { id: item, kind });
            told(&mut round, &[Input::Act(Seat(0), Action::Equip { item })]).concat()
        });
        let start = format!("ada equipped {}, which deals up to {damage} in", words(&name));
        assert!(first.starts_with(&start) && second.is_empty(), "{first}; {second}");
    }
}
