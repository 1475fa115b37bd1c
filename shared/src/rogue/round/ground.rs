//! The items that lie on the ground.

use std::sync::Arc;

use crate::{
    game::Tick,
    rogue::{GroundItem, Id, frame::Layer},
};

/// How an item came to lie where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// It appeared on a loot tile, which gets another some time after it is taken.
    Spot,
    /// A player let it fall. It vanishes on this tick.
    Litter(Tick),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ground {
    /// In id order.
    items: Vec<(GroundItem, Origin)>,
    /// The items as the last frame had them, unless they have changed since.
    layer: Option<Arc<Layer<GroundItem>>>,
}

impl Ground {
    pub(super) fn get(&self, id: Id) -> Option<GroundItem> {
        Some(self.items[self.search(id).ok()?].0)
    }

    pub(super) fn put(&mut self, item: GroundItem, origin: Origin) {
        let (Ok(index) | Err(index)) = self.search(item.id);
        self.items.insert(index, (item, origin));
        self.layer = None;
    }

    pub(super) fn take(&mut self, id: Id) -> Option<Origin> {
        let index = self.search(id).ok()?;
        self.layer = None;
        Some(self.items.remove(index).1)
    }

    /// Clears away the litter whose time has come.
    pub(super) fn sweep(&mut self, now: Tick) {
        let count = self.items.len();
        self.items.retain(|(_, origin)| !matches!(*origin, Origin::Litter(end) if end <= now));
        if self.items.len() < count {
            self.layer = None;
        }
    }

    /// The items for a frame. While none changes, frames share them, and their JSON too.
    pub(super) fn layer(&mut self) -> Arc<Layer<GroundItem>> {
        let fresh = || Arc::new(Layer::new(self.items.iter().map(|&(item, _)| item).collect()));
        Arc::clone(self.layer.get_or_insert_with(fresh))
    }

    fn search(&self, id: Id) -> Result<usize, usize> {
        self.items.binary_search_by_key(&id, |(item, _)| item.id)
    }
}
