//! What appears, where and when. The world sets every cap; the number of players sets none.

use std::collections::VecDeque;

use super::{Round, ground::Origin, monsters::Monster, numbers::*};
use crate::{
    game::{Seat, Tick},
    rogue::{
        Body, Dir, GroundItem, ItemKindId, MonsterKindId, Pos, Species, Window, chance::Chance,
        world::Stock,
    },
};

/// How many places are tried for a player in a world without a town.
const PLACES_TRIED: usize = 16;

/// What is owed to the world. The queues are in order of time, since every wait is the same.
#[derive(Clone, Debug, Default)]
pub(super) struct Respawns {
    pub(super) loot: VecDeque<(Tick, Pos)>,
    posts: VecDeque<(Tick, Pos)>,
    roamers: usize,
}

impl Round {
    /// Fills the world at the start of a round.
    pub(super) fn populate(&mut self) {
        let world = std::sync::Arc::clone(&self.world);
        for &pos in &world.places.loot {
            self.spawn_item(pos);
        }
        for &pos in &world.places.posts {
            self.spawn_monster(pos, true);
        }
        for _ in 0..world.census().roamers {
            let pos = self.chance.pick(&world.places.wilds);
            self.spawn_monster(pos, false);
        }
    }

    /// The monster at `index` has been killed.
    pub(super) fn fell(&mut self, index: usize) {
        let monster = &mut self.monsters[index];
        monster.busy_until = self.now + CORPSE_TICKS;
        if monster.has_post() {
            self.respawns.posts.push_back((self.now + self.rules.respawn_ticks, monster.home));
        }
    }

    /// Clears away corpses and litter, and replaces what has been killed or taken.
    pub(super) fn restock(&mut self) {
        let now = self.now;
        self.ground.sweep(now);
        self.monsters.retain(|monster| {
            let stays = monster.body.is_alive() || now < monster.busy_until;
            self.respawns.roamers += usize::from(!stays && !monster.has_post());
            stays
        });
        while let Some((_, pos)) = self.respawns.loot.pop_front_if(|(due, _)| *due <= now) {
            self.spawn_item(pos);
        }
        while let Some((_, pos)) = self.respawns.posts.pop_front_if(|(due, _)| *due <= now) {
            self.spawn_monster(pos, true);
        }
        if self.respawns.roamers > 0 {
            let pos = self.chance.pick(&self.world.places.wilds);
            if !self.is_watched(pos) {
                self.respawns.roamers -= 1;
                self.spawn_monster(pos, false);
            }
        }
    }

    fn is_watched(&self, pos: Pos) -> bool {
        self.player_index.near(Window::square(pos, SPAWN_CLEARANCE)).any(|index| {
            let player = &self.players[index];
            player.in_world && player.state.body.pos.distance(pos) < SPAWN_CLEARANCE
        })
    }

    /// Where a player starts or revives: at its own start, in town, or away from other creatures.
    pub(super) fn starting_place(&mut self, seat: Seat) -> Pos {
        if let Some(&start) = self.starts.get(seat.index()) {
            return start;
        }
        let places = &self.world.places;
        if !places.town.is_empty() {
            return self.chance.pick(&places.town);
        }
        let players = self.players.iter().filter(|p| p.in_world).map(|p| &p.state.body);
        let others = self.monsters.iter().map(|monster| &monster.body).chain(players);
        let clearance = |pos: &Pos| {
            let living = others.clone().filter(|body| body.is_alive());
            living.map(|body| body.pos.distance(*pos)).fold(SPAWN_CLEARANCE, i32::min)
        };
        let tried = [(); PLACES_TRIED].map(|()| self.chance.pick(&places.wilds));
        tried.into_iter().max_by_key(clearance).unwrap_or(tried[0])
    }

    /// The danger that decides what appears at `pos`. Without a town, there is none to go by.
    fn danger_at(&self, pos: Pos) -> Option<i32> {
        let has_town = !self.world.places.town.is_empty();
        has_town.then(|| self.world.terrain().danger(pos).max(1).into())
    }

    fn spawn_item(&mut self, pos: Pos) {
        let danger = self.danger_at(pos);
        let kinds =
            self.world.items().iter().map(|(_, kind)| (kind.weight, kind.danger.map(i32::from)));
        let kind = match self.world.places.stock.get(&pos) {
            Some(&Stock::Item(kind)) => Some(kind),
            _ => self.chance.by_danger(kinds, danger).map(|index| ItemKindId(index as u16)),
        };
        if let Some(kind) = kind {
            let item = GroundItem { id: self.next_id(), pos, kind };
            self.ground.put(item, Origin::Spot);
        }
    }

    fn spawn_monster(&mut self, pos: Pos, at_post: bool) {
        if let Some(&Stock::Monster(kind, level)) = self.world.places.stock.get(&pos) {
            return self.add_monster(kind, level, pos);
        }
        let danger = self.danger_at(pos);
        let kinds = self.world.monsters().iter().map(|(_, kind)| {
            (if kind.behaviour.keeps_post() == at_post { kind.weight } else { 0 }, kind.levels)
        });
        let Some(index) = self.chance.by_danger(kinds, danger) else { return };
        let kind = MonsterKindId(index as u16);
        let [lowest, highest] = self.world.monster(kind).1.levels;
        let level = match danger {
            Some(danger) => self.chance.between(danger, danger + 1).clamp(lowest, highest),
            None => self.chance.between(lowest, highest),
        };
        self.add_monster(kind, level, pos);
    }

    pub(super) fn add_monster(&mut self, kind: MonsterKindId, level: i32, pos: Pos) {
        let (id, species) = (self.next_id(), Species::Monster(kind));
        let (_, kind) = self.world.monster(kind);
        let hp = kind.hp + kind.hp_per_level * level;
        let (defence, weapon) = (kind.defence, self.world.weapon_named(&kind.weapon));
        let body = Body {
            id,
            pos,
            species,
            hp,
            max_hp: hp,
            level,
            defence,
            weapon,
            protected: false,
            load: 0,
            banking: 0,
        };
        // Strolls are staggered, so that every tick's delta is about the same size.
        let strolls_at = self.now + 1 + self.chance.below(STROLL_TICKS as usize) as Tick;
        self.monsters.push(Monster::new(body, kind, self.chance.pick(&Dir::ALL), strolls_at));
    }
}

/// Gives each of `players` one of `starts`, which form a ring, spread as evenly as they can be.
pub(super) fn deal_starts(starts: &[Pos], players: usize, chance: &mut Chance) -> Vec<Pos> {
    if starts.is_empty() {
        return Vec::new();
    }
    let first = chance.below(starts.len());
    let start = |index| starts[(first + index * starts.len() / players) % starts.len()];
    let mut dealt: Vec<_> = (0..players).map(start).collect();
    chance.shuffle(&mut dealt);
    dealt
}
