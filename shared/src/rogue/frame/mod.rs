//! The picture of a round that leaves the game thread.
//!
//! The game thread only copies plain data into it. All else is done by whichever viewer first needs
//! it, and kept for the rest: the spatial index, the difference from the last tick, and the JSON of
//! each entity. A player's view is then byte copies, and its private part.

mod diff;
mod json;
mod layer;
mod parts;
mod snapshot;
mod typed;
mod views;

use std::sync::{Arc, OnceLock};

pub(super) use self::{layer::Layer, snapshot::Snapshot};
use super::{
    Body, Effect, Event, GroundItem, Id, ItemKindId, Pile, PlayerState, Terrain, View, Window,
    World,
};
use crate::game::{Audience, Frame, Seat, Tick, write_json};

/// A round after one step.
///
/// Besides writing JSON as any [`Frame`] does, it gives its contents as plain data, for other
/// protocols and for training. Those methods hide nothing: show a player only what lies in its
/// [`window`](Self::window), and only its own inventory.
#[derive(Debug)]
pub struct RogueFrame {
    now: Arc<Snapshot>,
    before: Option<Arc<Snapshot>>,
    /// Of the creatures, and of the items.
    diffs: OnceLock<(diff::Diff, diff::Diff)>,
    events: OnceLock<json::Pieces>,
    /// For the public, and for the admin.
    watcher_views: [OnceLock<Vec<u8>>; 2],
    watcher_deltas: [OnceLock<Vec<u8>>; 2],
}

impl RogueFrame {
    pub(super) fn new(now: Arc<Snapshot>, before: Option<Arc<Snapshot>>) -> Self {
        let (watcher_views, watcher_deltas) = Default::default();
        let (diffs, events) = Default::default();
        Self { now, before, diffs, events, watcher_views, watcher_deltas }
    }

    /// The world, which has the terrain and turns kinds into names and numbers.
    pub fn world(&self) -> &Arc<World> {
        &self.now.world
    }

    /// Ticks until the round ends.
    pub fn ticks_left(&self) -> Tick {
        self.now.ticks_left
    }

    /// Every seat's state, by seat. These are also the standings.
    pub fn players(&self) -> &[PlayerState] {
        &self.now.players
    }

    /// The state of `seat`, if it has been given out.
    pub fn player(&self, seat: Seat) -> Option<&PlayerState> {
        self.now.players.get(seat.index())
    }

    /// The name of the player in `seat`.
    pub fn name(&self, seat: Seat) -> Option<&str> {
        self.now.names.get(seat.index()).map(|name| &**name)
    }

    /// The potions at work in `seat`.
    pub fn effects(&self, seat: Seat) -> impl Iterator<Item = Effect> + '_ {
        let doses = self.player(seat).into_iter().flat_map(|player| &player.kit.effects);
        doses.map(|dose| dose.at(self.now.now))
    }

    /// What `seat` sees.
    pub fn window(&self, seat: Seat) -> Option<Window> {
        Some(self.terrain().window(self.player(seat)?.body.pos))
    }

    /// Every creature, in id order.
    pub fn creatures(&self) -> &[Body] {
        &self.now.creatures.rows
    }

    /// Every item on the ground, in id order.
    pub fn items(&self) -> &[GroundItem] {
        &self.now.items.rows
    }

    /// The loads on the ground, oldest first.
    pub fn piles(&self) -> &[Pile] {
        &self.now.piles
    }

    /// The creatures inside `window`, in id order. A player's own is among those in its window.
    pub fn creatures_in(&self, window: Window) -> impl Iterator<Item = &Body> {
        self.now.creatures.within(self.terrain(), window).map(|(_, body)| body)
    }

    /// The items on the ground inside `window`, in id order.
    pub fn items_in(&self, window: Window) -> impl Iterator<Item = &GroundItem> {
        self.now.items.within(self.terrain(), window).map(|(_, item)| item)
    }

    /// This tick's events inside `window`, each with its place among all of this tick's.
    pub fn events_in(&self, window: Window) -> impl Iterator<Item = (usize, &Event<ItemKindId>)> {
        self.now.deeds_within(window)
    }

    /// The creature `id`, wherever it is.
    pub fn creature(&self, id: Id) -> Option<&Body> {
        find(&self.now, id)
    }

    /// The creature `id` as it was in the frame before this one.
    pub fn creature_before(&self, id: Id) -> Option<&Body> {
        find(self.before.as_ref()?, id)
    }

    fn terrain(&self) -> &Terrain {
        self.now.world.terrain()
    }
}

fn find(snapshot: &Snapshot, id: Id) -> Option<&Body> {
    let rows = &snapshot.creatures.rows;
    Some(&rows[rows.binary_search_by_key(&id, |body| body.id).ok()?])
}

impl Frame for RogueFrame {
    fn write_view(&self, audience: Audience, out: &mut Vec<u8>) {
        if let Audience::Player(seat) = audience {
            return match self.player(seat) {
                Some(player) => self.write_player_view(player, out),
                // A seat added after this frame was made sees nothing of it.
                None => write_json(&View { ticks_left: self.ticks_left(), ..View::default() }, out),
            };
        }
        let admin = audience == Audience::Admin;
        let view = &self.watcher_views[usize::from(admin)];
        out.extend_from_slice(view.get_or_init(|| self.watcher_json(None, admin)));
    }

    fn write_delta(&self, audience: Audience, out: &mut Vec<u8>) -> bool {
        let Some(before) = self.before.as_deref() else { return false };
        if let Audience::Player(seat) = audience {
            let states = before.players.get(seat.index()).zip(self.player(seat));
            return states.map(|states| self.write_player_delta(before, states, out)).is_some();
        }
        let admin = audience == Audience::Admin;
        let delta = &self.watcher_deltas[usize::from(admin)];
        out.extend_from_slice(delta.get_or_init(|| self.watcher_json(Some(before), admin)));
        true
    }
}
