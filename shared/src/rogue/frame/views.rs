//! Assembles views and deltas from parts that are each encoded once.
//!
//! A watcher is a viewer whose window is the whole map, so one path serves everybody.

use std::sync::Arc;

use super::{
    RogueFrame, Snapshot,
    json::{self, Pieces},
    layer::{Diff, Entity, Layer},
};
use crate::{
    game::Seat,
    rogue::{Id, PlayerState, Terrain, Window},
};

/// What one viewer sees of one tick.
#[derive(Clone, Copy)]
struct Sight {
    window: Window,
    /// A player's own creature, which is in `you` and not in `creatures`.
    own: Option<Id>,
}

impl Sight {
    fn of(player: &PlayerState, terrain: &Terrain) -> Self {
        Self { window: terrain.window(player.body.pos), own: Some(player.body.id) }
    }
}

impl RogueFrame {
    pub(super) fn write_player_view(&self, player: &PlayerState, out: &mut Vec<u8>) {
        json::document(out, |out| {
            json::number(out, "ticks_left", self.now.ticks_left);
            json::object_if_any(out, "you", |out| self.now.write_you(None, player, out));
            self.write_scene(Sight::of(player, self.terrain()), out);
        });
    }

    pub(super) fn write_player_delta(
        &self,
        before: &Snapshot,
        (old, new): (&PlayerState, &PlayerState),
        out: &mut Vec<u8>,
    ) {
        let terrain = self.terrain();
        json::document(out, |out| {
            json::changed(out, "ticks_left", Some(before.ticks_left), self.now.ticks_left);
            json::object_if_any(out, "you", |out| self.now.write_you(Some(old), new, out));
            self.write_changes(before, terrain.window(old.body.pos), Sight::of(new, terrain), out);
        });
    }

    /// A watcher's delta from `before`, or with none, its whole view.
    pub(super) fn watcher_json(&self, before: Option<&Snapshot>, admin: bool) -> Vec<u8> {
        let now = &*self.now;
        let sight = Sight { window: self.terrain().whole(), own: None };
        let old = |seat: Seat| before.and_then(|before| before.players.get(seat.index()));
        let seats = || (0..now.players.len()).map(Seat::at);
        let standings =
            |out: &mut Vec<u8>| seats().for_each(|seat| now.write_standing(seat, old(seat), out));
        let mut json = Vec::with_capacity(8 * 1024);
        json::document(&mut json, |out| {
            json::changed(out, "ticks_left", before.map(|old| old.ticks_left), now.ticks_left);
            if let Some(before) = before {
                self.write_changes(before, sight.window, sight, out);
                json::list_if_any(out, "standings", standings);
            } else {
                self.write_scene(sight, out);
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

    fn write_scene(&self, sight: Sight, out: &mut Vec<u8>) {
        let (now, terrain) = (&*self.now, self.terrain());
        json::list(out, "creatures", |out| {
            for (index, body) in now.creatures.within(terrain, sight.window) {
                if Some(body.id) != sight.own {
                    out.extend_from_slice(self.whole_creature(index));
                }
            }
        });
        json::list(out, "items", |out| {
            for (index, _) in now.items.within(terrain, sight.window) {
                out.extend_from_slice(self.whole_item(index));
            }
        });
        json::list(out, "events", |out| self.write_events(sight.window, out));
        if !now.piles.is_empty() {
            json::value(out, "piles", &now.piles);
        }
    }

    fn write_changes(&self, before: &Snapshot, was: Window, sight: Sight, out: &mut Vec<u8>) {
        let now = &*self.now;
        let (creatures, items) = self.diffs.get_or_init(|| {
            let creatures = Diff::new(&before.creatures, &now.creatures, |old, new, out| {
                now.write_creature(Some(old), new, out);
            });
            let items =
                Diff::new(&before.items, &now.items, |_, new, out| now.write_item(new, out));
            (creatures, items)
        });
        let shift = Shift { terrain: self.terrain(), was, sight };
        json::list_if_any(out, "creatures", |out| {
            shift.write_present(&now.creatures, creatures, |index| self.whole_creature(index), out);
        });
        json::list_if_any(out, "items", |out| {
            shift.write_present(&now.items, items, |index| self.whole_item(index), out);
        });
        json::list_if_any(out, "gone", |out| {
            shift.write_gone(&before.creatures, creatures, out);
            shift.write_gone(&before.items, items, out);
        });
        json::list_if_any(out, "events", |out| self.write_events(sight.window, out));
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

/// A viewer's window on the last tick, and its sight on this one.
struct Shift<'a> {
    terrain: &'a Terrain,
    was: Window,
    sight: Sight,
}

impl Shift<'_> {
    /// What is in view now: whole if it was not before, and otherwise its patch, if it has one.
    fn write_present<'a, T: Entity>(
        &self,
        layer: &Layer<T>,
        diff: &'a Diff,
        whole: impl Fn(usize) -> &'a [u8],
        out: &mut Vec<u8>,
    ) {
        for (index, row) in layer.within(self.terrain, self.sight.window) {
            if Some(row.id()) != self.sight.own {
                let known = self.was.contains(diff.came_from[index]);
                out.extend_from_slice(if known { diff.patches.get(index) } else { whole(index) });
            }
        }
    }

    /// The ids of what was in view, and is no longer.
    fn write_gone<T: Entity>(&self, old: &Layer<T>, diff: &Diff, out: &mut Vec<u8>) {
        for (index, row) in old.within(self.terrain, self.was) {
            if !self.sight.window.contains(diff.went_to[index]) && Some(row.id()) != self.sight.own
            {
                json::element(out, row.id().0);
            }
        }
    }
}
