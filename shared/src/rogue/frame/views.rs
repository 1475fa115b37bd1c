//! Assembles views and deltas from parts that are each encoded once.
//!
//! A watcher is a viewer whose window is the whole map, so one path serves everybody.

use std::sync::Arc;

use super::{
    RogueFrame, Snapshot,
    diff::{Crop, Diff},
    json::{self, Pieces},
};
use crate::{
    game::Seat,
    rogue::{Id, PlayerState, Window},
};

impl RogueFrame {
    pub(super) fn write_player_view(&self, player: &PlayerState, out: &mut Vec<u8>) {
        json::document(out, |out| {
            json::number(out, "ticks_left", self.now.ticks_left);
            json::object_if_any(out, "you", |out| self.now.write_you(None, player, out));
            self.write_scene(self.terrain().window(player.body.pos), Some(player.body.id), out);
        });
    }

    pub(super) fn write_player_delta(
        &self,
        before: &Snapshot,
        (old, new): (&PlayerState, &PlayerState),
        out: &mut Vec<u8>,
    ) {
        let window = |player: &PlayerState| self.terrain().window(player.body.pos);
        let crop = Crop { before: window(old), after: window(new), own: Some(new.body.id) };
        json::document(out, |out| {
            json::changed(out, "ticks_left", Some(before.ticks_left), self.now.ticks_left);
            json::object_if_any(out, "you", |out| self.now.write_you(Some(old), new, out));
            self.write_changes(before, crop, out);
        });
    }

    /// A watcher's delta from `before`, or with none, its whole view.
    pub(super) fn watcher_json(&self, before: Option<&Snapshot>, admin: bool) -> Vec<u8> {
        let now = &*self.now;
        let whole = self.terrain().whole();
        let old = |seat: Seat| before.and_then(|before| before.players.get(seat.index()));
        let seats = || (0..now.players.len()).map(Seat::at);
        let standings =
            |out: &mut Vec<u8>| seats().for_each(|seat| now.write_standing(seat, old(seat), out));
        let mut json = Vec::with_capacity(8 * 1024);
        json::document(&mut json, |out| {
            json::changed(out, "ticks_left", before.map(|old| old.ticks_left), now.ticks_left);
            if let Some(before) = before {
                self.write_changes(before, Crop { before: whole, after: whole, own: None }, out);
                json::list_if_any(out, "standings", standings);
            } else {
                self.write_scene(whole, None, out);
                json::list(out, "standings", standings);
            }
            json::list_if_any(out, "inventories", |out| {
                for seat in seats().filter(|_| admin) {
                    let kit = &now.players[seat.index()].kit;
                    let same = old(seat).is_some_and(|old| Arc::ptr_eq(&old.kit, kit));
                    if !same || !kit.effects.is_empty() {
                        json::object(out, |out| {
                            json::number(out, "seat", seat.0);
                            now.write_kit(kit, out);
                        });
                    }
                }
            });
        });
        json
    }

    /// All in `window` but the viewer's `own` creature.
    fn write_scene(&self, window: Window, own: Option<Id>, out: &mut Vec<u8>) {
        let (now, terrain) = (&*self.now, self.terrain());
        json::list(out, "creatures", |out| {
            for (index, body) in now.creatures.within(terrain, window) {
                if Some(body.id) != own {
                    out.extend_from_slice(self.whole_creature(index));
                }
            }
        });
        json::list(out, "items", |out| {
            for (index, _) in now.items.within(terrain, window) {
                out.extend_from_slice(self.whole_item(index));
            }
        });
        json::list(out, "events", |out| self.write_events(window, out));
        if !now.piles.is_empty() {
            json::value(out, "piles", &now.piles);
        }
    }

    fn write_changes(&self, before: &Snapshot, crop: Crop, out: &mut Vec<u8>) {
        let (now, terrain) = (&*self.now, self.terrain());
        let (creatures, items) = self.diffs.get_or_init(|| {
            let creatures =
                Diff::new(terrain, &before.creatures, &now.creatures, |old, new, out| {
                    now.write_creature(Some(old), new, out);
                });
            let items = Diff::new(terrain, &before.items, &now.items, |_, new, out| {
                now.write_item(new, out)
            });
            (creatures, items)
        });
        json::list_if_any(out, "creatures", |out| {
            creatures.write_present(crop, |row| self.whole_creature(row), out);
        });
        json::list_if_any(out, "items", |out| {
            items.write_present(crop, |row| self.whole_item(row), out);
        });
        json::list_if_any(out, "gone", |out| {
            creatures.write_gone(crop, out);
            items.write_gone(crop, out);
        });
        json::list_if_any(out, "events", |out| self.write_events(crop.after, out));
        if now.piles != before.piles {
            json::value(out, "piles", &now.piles);
        }
    }

    fn whole_creature(&self, index: usize) -> &[u8] {
        self.now.creatures.whole(index, |body, out| self.now.write_creature(None, body, out))
    }

    fn whole_item(&self, index: usize) -> &[u8] {
        self.now.items.whole(index, |item, out| self.now.write_item(item, out))
    }

    fn write_events(&self, window: Window, out: &mut Vec<u8>) {
        for (index, _) in self.now.deeds_within(window) {
            let events = self.events.get_or_init(|| {
                let mut events = Pieces::with_capacity(self.now.deeds.len(), 72);
                for deed in &self.now.deeds {
                    events.push(|out| self.now.write_event(&deed.event, out));
                }
                events
            });
            out.extend_from_slice(events.get(index));
        }
    }
}
