//! The state of a round after one step, as plain data, and the names behind its numbers.

use std::{collections::BTreeMap, sync::Arc};

use super::Layer;
use crate::{
    game::Tick,
    rogue::{
        Body, Carried, Creature, Event, GroundItem, ItemKindId, Kit, PLAYER_KIND, Pile,
        PlayerState, Slot, Species, Window, World, state::Deed,
    },
};

/// Two frames share each of these: one as its present, the next as its past.
#[derive(Debug)]
pub(in crate::rogue) struct Snapshot {
    pub(in crate::rogue) world: Arc<World>,
    /// Ticks since the round began.
    pub(in crate::rogue) now: Tick,
    pub(in crate::rogue) ticks_left: Tick,
    pub(in crate::rogue) creatures: Layer<Body>,
    pub(in crate::rogue) items: Arc<Layer<GroundItem>>,
    /// By seat.
    pub(in crate::rogue) players: Vec<PlayerState>,
    /// By seat.
    pub(in crate::rogue) names: Arc<Vec<Arc<str>>>,
    pub(in crate::rogue) deeds: Vec<Deed>,
    /// Only a map that is all in view has any, so they are never cropped.
    pub(in crate::rogue) piles: Vec<Pile>,
}

impl Snapshot {
    /// The events that can be told without giving away anything outside `window`, with indices.
    pub(super) fn deeds_within(
        &self,
        window: Window,
    ) -> impl Iterator<Item = (usize, &Event<ItemKindId>)> {
        let seen =
            move |deed: &Deed| window.contains(deed.event.pos()) & window.contains(deed.from);
        let deeds = self.deeds.iter().enumerate().filter(move |(_, deed)| seen(deed));
        deeds.map(|(index, deed)| (index, &deed.event))
    }

    pub(super) fn kind_of(&self, body: &Body) -> &str {
        match body.species {
            Species::Player(_) => PLAYER_KIND,
            Species::Monster(kind) => self.world.monster(kind).0,
        }
    }

    pub(super) fn name_creature(&self, body: &Body) -> Creature {
        let &Body { id, pos, species, hp, max_hp, level, defence, weapon, protected, .. } = body;
        let name = match species {
            Species::Player(seat) => Some(self.names[seat.index()].to_string()),
            Species::Monster(_) => None,
        };
        let (kind, weapon) = (self.kind_of(body).into(), self.world.item(weapon).0.into());
        Creature {
            id,
            x: pos.x,
            y: pos.y,
            kind,
            hp,
            max_hp,
            level,
            weapon,
            defence,
            protected,
            load: body.load,
            banking: body.banking,
            name,
        }
    }

    pub(super) fn name_event<'a, Name: From<&'a str>>(
        &'a self,
        event: &Event<ItemKindId>,
    ) -> Event<Name> {
        let &Event { what, x, y, by, target, damage, kind, points } = event;
        let kind = kind.map(|kind| self.world.item(kind).0.into());
        Event { what, x, y, by, target, damage, kind, points }
    }

    pub(super) fn name_carried<'a, Name: From<&'a str>>(
        &'a self,
        item: Carried<ItemKindId>,
    ) -> Carried<Name> {
        Carried { id: item.id, kind: self.world.item(item.kind).0.into() }
    }

    pub(super) fn name_equipment<'a, Name: From<&'a str>>(
        &'a self,
        kit: &Kit,
    ) -> BTreeMap<Slot, Carried<Name>> {
        kit.equipment().map(|(slot, item)| (slot, self.name_carried(item))).collect()
    }
}
