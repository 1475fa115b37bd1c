//! One attack, from reach to the killing blow. Players and monsters fight by the same rules.

use super::{Round, actions::require, numbers::*, stats::Source};
use crate::{
    game::{Refusal, Seat},
    rogue::{Body, EffectKind, EventKind, Id, Pos, Weapon, refusal},
};

/// Where to find a creature. A monster's index holds only until the end of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fighter {
    Player(Seat),
    Monster(usize),
}

impl Round {
    /// The creature `id`, if it is in the world.
    pub(super) fn fighter(&self, id: Id) -> Option<Fighter> {
        if let Ok(index) = self.monsters.binary_search_by_key(&id, |monster| monster.body.id) {
            return Some(Fighter::Monster(index));
        }
        let index = self.players.binary_search_by_key(&id, |player| player.state.body.id).ok()?;
        self.players[index].in_world.then_some(Fighter::Player(Seat::at(index)))
    }

    pub(super) fn body(&self, fighter: Fighter) -> &Body {
        match fighter {
            Fighter::Player(seat) => &self.players[seat.index()].state.body,
            Fighter::Monster(index) => &self.monsters[index].body,
        }
    }

    pub(super) fn body_mut(&mut self, fighter: Fighter) -> &mut Body {
        match fighter {
            Fighter::Player(seat) => &mut self.players[seat.index()].state.body,
            Fighter::Monster(index) => &mut self.monsters[index].body,
        }
    }

    /// Whether `attacker` can strike at `pos` from where it stands.
    pub(super) fn reach(&self, attacker: &Body, pos: Pos) -> Result<(), Refusal> {
        let range = self.world.weapon(attacker.weapon).range;
        require(attacker.pos.distance(pos) <= range, refusal::OUT_OF_RANGE)?;
        require(self.world.terrain().line_of_sight(attacker.pos, pos), refusal::NO_LINE_OF_SIGHT)
    }

    /// Plays an attack that has been found legal.
    pub(super) fn strike(&mut self, attacker: Fighter, defender: Fighter) {
        let (by, target) = (*self.body(attacker), *self.body(defender));
        let damage = self.roll(&by, &target).map(|raw| self.after_wards(defender, raw));
        let hp = (target.hp - damage.unwrap_or(0)).max(0);
        self.body_mut(defender).hp = hp;
        self.count_damage(attacker, defender, target.hp - hp);
        let what = if damage.is_some() { EventKind::Hit } else { EventKind::Miss };
        self.record_blow(what, &by, &target, damage);
        match (attacker, defender) {
            (Fighter::Player(seat), Fighter::Monster(index)) => self.provoke(index, seat),
            (_, Fighter::Player(seat)) => {
                self.players[seat.index()].engaged_until = self.now + LINGER_TICKS;
            }
            (Fighter::Monster(_), Fighter::Monster(_)) => unreachable!("monsters hunt players"),
        }
        if hp == 0 {
            self.record_blow(EventKind::Kill, &by, &target, None);
            if let Fighter::Player(killer) = attacker {
                self.reward(killer, defender);
            }
            match defender {
                Fighter::Player(seat) => self.bury(seat),
                Fighter::Monster(index) => self.fell(index),
            }
        }
    }

    fn count_damage(&mut self, attacker: Fighter, defender: Fighter, damage: i32) {
        if let Fighter::Player(seat) = defender {
            self.players[seat.index()].stats.damage_taken += i64::from(damage);
        }
        let (Fighter::Player(seat), 1..) = (attacker, damage) else { return };
        self.players[seat.index()].stats.damage_dealt += i64::from(damage);
        match defender {
            Fighter::Player(_) => self.body_mut(defender).banking = 0,
            Fighter::Monster(index) if self.rules.splits_points => {
                *self.monsters[index].damage_by.entry(seat).or_default() += damage;
            }
            Fighter::Monster(_) => {}
        }
    }

    /// The damage of an attack, or `None` for a miss.
    fn roll(&mut self, attacker: &Body, defender: &Body) -> Option<i32> {
        let weapon = self.world.weapon(attacker.weapon);
        let hits = self.chance.between(1, weapon.accuracy + defender.defence) <= weapon.accuracy;
        hits.then(|| {
            let dice: i32 = (0..weapon.dice).map(|_| self.chance.between(1, weapon.sides)).sum();
            dice + weapon.plus + Weapon::level_bonus(attacker.level)
        })
    }

    /// Wards multiply, and the result is rounded down once.
    fn after_wards(&self, defender: Fighter, damage: i32) -> i32 {
        let Fighter::Player(seat) = defender else { return damage };
        let effects = self.players[seat.index()].state.kit.effects.iter();
        let (kept, whole) = effects
            .filter(|dose| dose.effect == EffectKind::Ward)
            .fold((i64::from(damage), 1), |(kept, whole), ward| {
                (kept * i64::from(100 - ward.magnitude), whole * 100)
            });
        (kept / whole) as i32
    }

    fn reward(&mut self, killer: Seat, victim: Fighter) {
        self.players[killer.index()].state.kills += 1;
        match victim {
            Fighter::Monster(index) => self.reward_for_monster(killer, index),
            Fighter::Player(victim) => self.reward_for_player(killer, victim),
        }
    }

    fn reward_for_monster(&mut self, killer: Seat, index: usize) {
        let monster = &mut self.monsters[index];
        let points = self.rules.points.monster_level * i64::from(monster.body.level);
        if !self.rules.splits_points {
            return self.earn(killer, Source::Monsters, points);
        }
        let max_hp = i64::from(monster.body.max_hp);
        for (seat, damage) in std::mem::take(&mut monster.damage_by) {
            if self.players[seat.index()].state.body.is_alive() {
                self.earn(seat, Source::Monsters, points * i64::from(damage) / max_hp);
            }
        }
    }

    fn reward_for_player(&mut self, seat: Seat, victim: Seat) {
        // Guests, house bots and one's own bots cost nothing to get, so they would be farmed.
        let account = self.players[victim.index()].account;
        let killer = &mut self.players[seat.index()];
        killer.stats.players_killed += 1;
        if account.is_some() && account != killer.account && !killer.victims.contains(&victim) {
            killer.victims.push(victim);
            self.earn(seat, Source::Players, self.rules.points.player);
        }
    }

    fn record_blow(&mut self, what: EventKind, by: &Body, target: &Body, damage: Option<i32>) {
        let event = self.record(what, by);
        (event.x, event.y) = (target.pos.x, target.pos.y);
        (event.target, event.damage) = (Some(target.id), damage);
    }
}
