//! What monsters do. The five behaviours differ in how they idle, whom they notice and how they
//! take being attacked; chasing, fleeing and going home are the same for all.

use std::collections::BTreeMap;

use super::{Round, combat::Fighter, numbers::*, route::Route};
use crate::{
    game::{Seat, Tick},
    rogue::{Behaviour, Body, Dir, MonsterKind, Pos, Window},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mood {
    Idle,
    Chasing(Seat),
    Fleeing(Seat),
    Homing,
}

/// The numbers of its kind that a monster needs on every tick.
#[derive(Clone, Copy, Debug)]
struct Nature {
    behaviour: Behaviour,
    sight: i32,
    step_ticks: Tick,
    attack_ticks: Tick,
}

#[derive(Clone, Debug)]
pub(super) struct Monster {
    pub(super) body: Body,
    pub(super) mood: Mood,
    nature: Nature,
    /// Its post, or where it last stood idle. The leash is measured from here.
    pub(super) home: Pos,
    heading: Dir,
    route: Route,
    /// It does nothing before this tick. A corpse is cleared away on it.
    pub(super) busy_until: Tick,
    strolls_at: Tick,
    calm_until: Tick,
    /// The hit points that each player has taken since it last healed, where points are split.
    pub(super) damage_by: BTreeMap<Seat, i32>,
}

impl Monster {
    pub(super) fn new(body: Body, kind: &MonsterKind, heading: Dir, strolls_at: Tick) -> Self {
        let &MonsterKind { behaviour, sight, step_ticks, attack_ticks, .. } = kind;
        Self {
            body,
            mood: Mood::Idle,
            nature: Nature { behaviour, sight, step_ticks, attack_ticks },
            home: body.pos,
            heading,
            route: Route::default(),
            busy_until: 0,
            strolls_at,
            calm_until: 0,
            damage_by: BTreeMap::new(),
        }
    }

    pub(super) fn has_post(&self) -> bool {
        self.nature.behaviour.keeps_post()
    }

    fn heal(&mut self) {
        self.body.hp = self.body.max_hp;
        self.damage_by.clear();
    }

    fn turn_to(&mut self, mood: Mood) {
        (self.mood, self.route) = (mood, Route::default());
    }

    fn step_to(&mut self, pos: Pos, now: Tick) {
        (self.body.pos, self.busy_until) = (pos, now + self.nature.step_ticks);
    }
}

impl Round {
    pub(super) fn move_monsters(&mut self) {
        for index in 0..self.monsters.len() {
            let monster = &self.monsters[index];
            if self.now < monster.busy_until || !monster.body.is_alive() {
                continue;
            }
            match monster.mood {
                Mood::Idle => self.idle(index),
                Mood::Chasing(seat) => self.chase(index, seat),
                Mood::Fleeing(seat) => self.flee(index, seat),
                Mood::Homing => self.go_home(index),
            }
        }
    }

    /// The player in `seat` has attacked. A monster with another in reach keeps to that one.
    pub(super) fn provoke(&mut self, index: usize, seat: Seat) {
        let monster = &self.monsters[index];
        let mood = match (monster.nature.behaviour, monster.mood) {
            (Behaviour::Timid, _) => Mood::Fleeing(seat),
            (_, Mood::Chasing(prey)) if prey == seat || self.can_strike(monster, prey) => return,
            (_, Mood::Fleeing(from)) if from == seat && !self.can_strike(monster, seat) => return,
            _ => Mood::Chasing(seat),
        };
        self.monsters[index].turn_to(mood);
    }

    fn can_strike(&self, monster: &Monster, seat: Seat) -> bool {
        let player = &self.players[seat.index()];
        player.is_exposed() && self.reach(&monster.body, player.state.body.pos).is_ok()
    }

    fn idle(&mut self, index: usize) {
        if let Some(seat) = self.notice(&self.monsters[index]) {
            self.monsters[index].turn_to(Mood::Chasing(seat));
        } else if self.now >= self.monsters[index].strolls_at {
            self.stroll(index);
        }
    }

    /// The nearest player that `monster` would go for. Chance would cost more here, so a tie goes
    /// by a rotation of the seats that changes each tick.
    fn notice(&self, monster: &Monster) -> Option<Seat> {
        let Nature { behaviour, sight, .. } = monster.nature;
        if matches!(behaviour, Behaviour::Grazer | Behaviour::Timid)
            || self.now < monster.calm_until
        {
            return None;
        }
        // A guard watches the ground around its post. For the others, home is where they stand.
        let eye = monster.home;
        let seen = self.player_index.near(Window::square(eye, sight)).filter_map(|index| {
            let player = &self.players[index];
            let pos = player.state.body.pos;
            let seen = eye.distance(pos) <= sight
                && player.is_exposed()
                && self.world.terrain().line_of_sight(eye, pos);
            seen.then(|| {
                (eye.distance(pos), (index + self.now as usize) % self.players.len(), index)
            })
        });
        seen.min().map(|(_, _, index)| Seat::at(index))
    }

    fn stroll(&mut self, index: usize) {
        let (monster, terrain) = (&mut self.monsters[index], self.world.terrain());
        monster.strolls_at = self.now + STROLL_TICKS;
        let (pos, next) = (monster.body.pos, monster.body.pos.step(monster.heading));
        let allowed = match monster.nature.behaviour {
            Behaviour::Sentry | Behaviour::Timid => return,
            Behaviour::Guard => next.distance(monster.home) <= GUARD_BEAT,
            // Keeping to one band of danger keeps the strong out in the wilds, and all out of town.
            Behaviour::Hunter | Behaviour::Grazer => terrain.danger(next) == terrain.danger(pos),
        };
        let moves = allowed && terrain.is_walkable(next);
        if moves {
            monster.body.pos = next;
            if !monster.has_post() {
                monster.home = next;
            }
        }
        if !moves || self.chance.one_in(6) {
            monster.heading = self.chance.pick(&Dir::ALL);
        }
    }

    fn chase(&mut self, index: usize, seat: Seat) {
        if self.can_strike(&self.monsters[index], seat) {
            let monster = &mut self.monsters[index];
            (monster.busy_until, monster.route) =
                (self.now + monster.nature.attack_ticks, Route::default());
            return self.strike(Fighter::Monster(index), Fighter::Player(seat));
        }
        let (monster, prey) = (&mut self.monsters[index], &self.players[seat.index()]);
        if !prey.is_exposed() {
            return monster.turn_to(Mood::Homing);
        }
        let (pos, goal) = (monster.body.pos, prey.state.body.pos);
        let is_hurt = monster.body.hp < monster.body.max_hp;
        match monster.route.advance(self.world.terrain(), monster.home, pos, goal) {
            Some(next) if next.distance(monster.home) <= LEASH => monster.step_to(next, self.now),
            // Shot at from where it cannot go, it does not stand there to be killed.
            next if is_hurt && (next.is_none() || !self.rules.heals_at_leash) => {
                monster.turn_to(Mood::Fleeing(seat));
            }
            _ => {
                // Healing here stops a player from wearing it down from just beyond the leash.
                monster.heal();
                monster.calm_until = self.now + CALM_TICKS;
                monster.turn_to(Mood::Homing);
            }
        }
    }

    fn flee(&mut self, index: usize, seat: Seat) {
        let (monster, attacker) = (&mut self.monsters[index], &self.players[seat.index()]);
        let (pos, threat) = (monster.body.pos, attacker.state.body.pos);
        if !attacker.is_exposed() || pos.distance(threat) > SAFE_DISTANCE {
            monster.calm_until = self.now + CALM_TICKS;
            return monster.turn_to(Mood::Homing);
        }
        let mut ways = Dir::ALL.map(|dir| pos.step(dir));
        self.chance.shuffle(&mut ways);
        let open = |&next: &Pos| {
            self.world.terrain().is_walkable(next) && next.distance(monster.home) <= LEASH
        };
        let next = ways.into_iter().filter(open).max_by_key(|next| next.distance(threat));
        monster.step_to(next.unwrap_or(pos), self.now);
    }

    fn go_home(&mut self, index: usize) {
        let monster = &mut self.monsters[index];
        let (pos, home) = (monster.body.pos, monster.home);
        if pos == home {
            monster.heal();
            return monster.turn_to(Mood::Idle);
        }
        let next = monster.route.advance(self.world.terrain(), home, pos, home);
        monster.step_to(next.unwrap_or(home), self.now);
    }
}
