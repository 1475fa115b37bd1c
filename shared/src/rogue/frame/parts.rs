//! The JSON of one creature, item, event, kit or standing.
//!
//! Where a writer takes an `old` state, it writes what differs from it, and with none, everything.

use std::sync::Arc;

use super::{Snapshot, json};
use crate::{
    game::{Seat, write_json},
    rogue::{Body, Carried, Event, GroundItem, ItemKindId, Kit, PlayerState, Species},
};

impl Snapshot {
    pub(super) fn write_creature(&self, old: Option<&Body>, new: &Body, out: &mut Vec<u8>) {
        json::object(out, |out| {
            json::number(out, "id", new.id.0);
            self.write_body_fields(old, new, out);
        });
    }

    #[inline]
    fn write_body_fields(&self, old: Option<&Body>, new: &Body, out: &mut Vec<u8>) {
        json::changed(out, "x", old.map(|old| old.pos.x), new.pos.x);
        json::changed(out, "y", old.map(|old| old.pos.y), new.pos.y);
        if old.is_none() {
            json::value(out, "kind", self.kind_of(new));
        }
        json::changed(out, "hp", old.map(|old| old.hp), new.hp);
        json::changed(out, "max_hp", old.map(|old| old.max_hp), new.max_hp);
        json::changed(out, "level", old.map(|old| old.level), new.level);
        if old.is_none_or(|old| old.weapon != new.weapon) {
            json::value(out, "weapon", self.world.item(new.weapon).0);
        }
        // A whole creature leaves these out at their defaults.
        json::changed(out, "defence", Some(old.map_or(0, |old| old.defence)), new.defence);
        if old.is_some_and(|old| old.protected) != new.protected {
            json::value(out, "protected", &new.protected);
        }
        json::changed(out, "load", Some(old.map_or(0, |old| old.load)), new.load);
        json::changed(out, "banking", Some(old.map_or(0, |old| old.banking)), new.banking);
        if let (None, Species::Player(seat)) = (old, new.species) {
            json::value(out, "name", &self.names[seat.index()]);
        }
    }

    pub(super) fn write_item(&self, item: &GroundItem, out: &mut Vec<u8>) {
        json::object(out, |out| {
            json::number(out, "id", item.id.0);
            json::number(out, "x", item.pos.x);
            json::number(out, "y", item.pos.y);
            json::value(out, "kind", self.world.item(item.kind).0);
        });
    }

    pub(super) fn write_event(&self, event: &Event<ItemKindId>, out: &mut Vec<u8>) {
        write_json(&self.name_event::<&str>(event), out);
        out.push(b',');
    }

    /// The fields of `you`.
    pub(super) fn write_you(
        &self,
        old: Option<&PlayerState>,
        new: &PlayerState,
        out: &mut Vec<u8>,
    ) {
        if old.is_none() {
            json::number(out, "id", new.body.id.0);
        }
        self.write_body_fields(old.map(|old| &old.body), &new.body, out);
        json::changed(out, "score", old.map(|old| old.score), new.score);
        json::changed(out, "deaths", old.map(|old| old.deaths), new.deaths);
        json::changed(out, "revive_in", old.map(|old| old.revive_in), new.revive_in);
        match old {
            None => self.write_kit(&new.kit, out),
            Some(old) => self.write_kit_changes(&old.kit, &new.kit, out),
        }
    }

    /// The fields `inventory`, `equipment` and `effects`.
    pub(super) fn write_kit(&self, kit: &Kit, out: &mut Vec<u8>) {
        out.extend_from_slice(kit.json.get_or_init(|| {
            let mut json = Vec::new();
            self.write_inventory(kit, &mut json);
            self.write_equipment(kit, &mut json);
            json
        }));
        self.write_effects(kit, out);
    }

    fn write_kit_changes(&self, old: &Arc<Kit>, new: &Arc<Kit>, out: &mut Vec<u8>) {
        if !Arc::ptr_eq(old, new) {
            if old.inventory != new.inventory {
                self.write_inventory(new, out);
            }
            if old.equipment != new.equipment {
                self.write_equipment(new, out);
            }
        }
        // Effects count down, so they change on every tick.
        if !(old.effects.is_empty() && new.effects.is_empty()) {
            self.write_effects(new, out);
        }
    }

    fn write_inventory(&self, kit: &Kit, out: &mut Vec<u8>) {
        let named: Vec<Carried<&str>> =
            kit.inventory.iter().map(|&i| self.name_carried(i)).collect();
        json::value(out, "inventory", &named);
    }

    fn write_equipment(&self, kit: &Kit, out: &mut Vec<u8>) {
        json::value(out, "equipment", &self.name_equipment::<&str>(kit));
    }

    fn write_effects(&self, kit: &Kit, out: &mut Vec<u8>) {
        json::list(out, "effects", |out| {
            for dose in &kit.effects {
                write_json(&dose.at(self.now), out);
                out.push(b',');
            }
        });
    }

    /// A seat's standing, or nothing if `old` has the same.
    pub(super) fn write_standing(&self, seat: Seat, old: Option<&PlayerState>, out: &mut Vec<u8>) {
        let new = &self.players[seat.index()];
        let shown = |state: &PlayerState| (state.score, state.kills, state.deaths, state.presence);
        if old.map(shown) == Some(shown(new)) {
            return;
        }
        json::object(out, |out| {
            json::number(out, "seat", seat.0);
            if old.is_none() {
                json::number(out, "id", new.body.id.0);
                json::value(out, "name", &self.names[seat.index()]);
            }
            json::changed(out, "score", old.map(|old| old.score), new.score);
            json::changed(out, "kills", old.map(|old| old.kills), new.kills);
            json::changed(out, "deaths", old.map(|old| old.deaths), new.deaths);
            if old.is_none_or(|old| old.presence != new.presence) {
                json::value(out, "presence", &new.presence);
            }
        });
    }
}
