//! A player's life: joining and leaving, potions at work, death and revival.

use std::sync::Arc;

use super::{
    Round,
    ground::Origin,
    numbers::*,
    stats::{PlayerStats, Source},
};
use crate::{
    game::{Entrant, Seat, Tick},
    rogue::{
        Body, Carried, EffectKind, EventKind, GroundItem, ItemClass, ItemKindId, PlayerState,
        Presence, Slot, Species, UNARMED, World,
    },
};

#[derive(Clone, Debug)]
pub(super) struct Player {
    pub(super) state: PlayerState,
    pub(super) account: Option<i64>,
    /// False once it has left and its creature has gone. All its state waits for its return.
    pub(super) in_world: bool,
    pub(super) protected_until: Tick,
    /// Leaving is no way out of a fight: its creature stays until then.
    pub(super) engaged_until: Tick,
    revives_at: Tick,
    /// By slot, the rating of the best item that has scored.
    pub(super) best: [i32; Slot::ALL.len()],
    /// The seats whose killing has scored.
    pub(super) victims: Vec<Seat>,
    pub(super) stats: PlayerStats,
}

impl Player {
    /// Whether it is there to be attacked.
    pub(super) fn is_exposed(&self) -> bool {
        self.in_world && self.state.body.is_alive() && !self.state.body.protected
    }

    /// Brings its body's weapon and defence into line with its equipment.
    pub(super) fn refit(&mut self, world: &World) {
        let body = &mut self.state.body;
        (body.weapon, body.defence) = (world.weapon_named(UNARMED), 0);
        for (_, item) in self.state.kit.equipment() {
            match world.item(item.kind).1.class {
                ItemClass::Armour(armour) => body.defence += armour.defence,
                _ => body.weapon = item.kind,
            }
        }
    }

    fn digest(&mut self, now: Tick) {
        let state = &mut self.state;
        for dose in &state.kit.effects {
            if dose.effect == EffectKind::Heal {
                state.body.hp = (state.body.hp + dose.magnitude).min(state.body.max_hp);
            }
        }
        if state.kit.effects.iter().any(|dose| dose.last_tick <= now) {
            state.kit_mut().effects.retain(|dose| dose.last_tick > now);
        }
    }
}

impl Round {
    pub(super) fn join(&mut self, seat: Seat, entrant: &Entrant) {
        if let Some(player) = self.players.get_mut(seat.index()) {
            // It returns just as it left, so leaving heals nothing and saves no walk.
            (player.state.presence, player.in_world) = (Presence::Playing, true);
            return;
        }
        assert_eq!(seat.index(), self.players.len(), "seats are given out in order");
        let body = Body {
            id: self.next_id(),
            pos: self.starting_place(seat),
            species: Species::Player(seat),
            hp: PLAYER_HP,
            max_hp: PLAYER_HP,
            level: 1,
            defence: 0,
            weapon: self.world.weapon_named(UNARMED),
            protected: true,
            load: 0,
            banking: 0,
        };
        let mut best = [0; Slot::ALL.len()];
        best[Slot::Weapon as usize] = self.world.weapon(body.weapon).max_damage();
        let (presence, kit) = (Presence::Playing, Arc::default());
        Arc::make_mut(&mut self.names).push(entrant.name.as_str().into());
        self.players.push(Player {
            state: PlayerState { body, score: 0, kills: 0, deaths: 0, revive_in: 0, presence, kit },
            account: entrant.account,
            in_world: true,
            protected_until: self.now + PROTECTION_TICKS,
            engaged_until: 0,
            revives_at: 0,
            best,
            victims: Vec::new(),
            stats: PlayerStats::default(),
        });
    }

    pub(super) fn leave(&mut self, seat: Seat) {
        if let Some(player) = self.players.get_mut(seat.index()) {
            player.state.presence = Presence::Left;
        }
    }

    pub(super) fn connect(&mut self, seat: Seat, connected: bool) {
        if let Some(player) = self.players.get_mut(seat.index())
            && player.state.presence != Presence::Left
        {
            player.state.presence = if connected { Presence::Playing } else { Presence::Dropped };
        }
    }

    /// The end of a tick for each player: potions, points, protection, revival and departure.
    pub(super) fn tend_players(&mut self) {
        let now = self.now;
        for seat in self.seats() {
            let player = &mut self.players[seat.index()];
            if player.state.presence == Presence::Left && now >= player.engaged_until {
                player.in_world = false;
                self.drop_load(seat);
            }
            let player = &mut self.players[seat.index()];
            if player.state.body.is_alive() {
                player.digest(now);
                player.state.body.protected &= now < player.protected_until;
                self.earn(seat, Source::Survival, self.rules.points.tick);
            } else {
                player.state.revive_in = player.revives_at.saturating_sub(now);
                if player.state.revive_in == 0 {
                    self.revive(seat);
                }
            }
        }
    }

    fn revive(&mut self, seat: Seat) {
        let pos = self.starting_place(seat);
        let player = &mut self.players[seat.index()];
        player.protected_until = self.now + PROTECTION_TICKS;
        let body = Body { pos, hp: PLAYER_HP, protected: true, ..player.state.body };
        player.state.body = body;
        if player.in_world {
            self.record(EventKind::Revive, &body);
        }
    }

    /// The dead player's load falls to the ground. So may each item that it holds, with even chance.
    pub(super) fn bury(&mut self, seat: Seat) {
        self.drop_load(seat);
        let player = &mut self.players[seat.index()];
        player.state.deaths += 1;
        player.revives_at = self.now + self.rules.revive_ticks;
        let kit = player.state.kit_mut();
        kit.effects.clear();
        if !self.rules.drops_items {
            return;
        }
        let mut fallen = Vec::new();
        for slot in &mut kit.equipment {
            fallen.extend(slot.take_if(|_| self.chance.one_in(2)));
        }
        fallen.extend(kit.inventory.extract_if(.., |_| self.chance.one_in(2)));
        player.refit(&self.world);
        let body = player.state.body;
        for item in fallen {
            self.let_fall(&body, item);
        }
    }

    pub(super) fn let_fall(&mut self, owner: &Body, item: Carried<ItemKindId>) {
        let fallen = GroundItem { id: item.id, pos: owner.pos, kind: item.kind };
        self.ground.put(fallen, Origin::Litter(self.now + LITTER_TICKS));
        self.record_use(EventKind::Drop, owner, item);
    }

    pub(super) fn record_use(&mut self, what: EventKind, user: &Body, item: Carried<ItemKindId>) {
        let event = self.record(what, user);
        (event.target, event.kind) = (Some(item.id), Some(item.kind));
    }
}
