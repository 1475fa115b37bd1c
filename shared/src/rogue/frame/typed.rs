//! A frame as the wire types, for a caller in the same process. These allocate for every name.

use super::RogueFrame;
use crate::{
    game::{Audience, Seat},
    rogue::{
        Event, GroundItem, Inventory, Item, PlayerState, Standing, View, WatchView, Window, You,
    },
};

impl RogueFrame {
    /// The `you` of `seat`.
    pub fn you(&self, seat: Seat) -> Option<You> {
        let &PlayerState { ref body, score, deaths, revive_in, .. } = self.player(seat)?;
        let Inventory { inventory, equipment, effects, .. } = self.inventory(seat);
        let creature = self.now.name_creature(body);
        Some(You { creature, score, deaths, revive_in, inventory, equipment, effects })
    }

    /// The view of `seat`, just as a client would parse it.
    pub fn view(&self, seat: Seat) -> Option<View> {
        let (you, window) = (self.you(seat)?, self.window(seat)?);
        let others = self.creatures_in(window).filter(|body| body.id != you.id);
        Some(View {
            ticks_left: self.ticks_left(),
            creatures: others.map(|body| self.now.name_creature(body)).collect(),
            items: self.named_items(window),
            events: self.named_events(window),
            piles: self.now.piles.clone(),
            you,
        })
    }

    /// The whole world, just as a watcher would parse it. Only the admin gets inventories.
    pub fn watch_view(&self, audience: Audience) -> WatchView {
        let world = self.terrain().whole();
        let seats = || (0..self.players().len()).map(Seat::at);
        let shown = seats().filter(|_| audience == Audience::Admin);
        WatchView {
            ticks_left: self.ticks_left(),
            creatures: self.creatures_in(world).map(|body| self.now.name_creature(body)).collect(),
            items: self.named_items(world),
            events: self.named_events(world),
            piles: self.now.piles.clone(),
            standings: seats().map(|seat| self.standing(seat)).collect(),
            inventories: shown.map(|seat| self.inventory(seat)).collect(),
        }
    }

    fn named_items(&self, window: Window) -> Vec<Item> {
        let name = |&GroundItem { id, pos, kind }| Item {
            id,
            x: pos.x,
            y: pos.y,
            kind: self.world().item(kind).0.into(),
        };
        self.items_in(window).map(name).collect()
    }

    fn named_events(&self, window: Window) -> Vec<Event> {
        self.events_in(window).map(|(_, event)| self.now.name_event(event)).collect()
    }

    fn standing(&self, seat: Seat) -> Standing {
        let PlayerState { body, score, kills, deaths, presence, .. } = self.players()[seat.index()];
        let name = self.now.names[seat.index()].to_string();
        Standing { seat, id: body.id, name, score, kills, deaths, presence }
    }

    fn inventory(&self, seat: Seat) -> Inventory {
        let kit = &self.players()[seat.index()].kit;
        Inventory {
            seat,
            inventory: kit.inventory.iter().map(|&item| self.now.name_carried(item)).collect(),
            equipment: self.now.name_equipment(kit),
            effects: self.effects(seat).collect(),
        }
    }
}
