//! The creatures or the items of one tick.

use std::sync::OnceLock;

use crate::rogue::{
    Body, GroundItem, Id, Pos, Terrain, Window,
    bands::{self, Bands},
};

/// Something that has an id and a place.
pub(in crate::rogue) trait Entity: PartialEq {
    fn id(&self) -> Id;
    fn pos(&self) -> Pos;
}

impl Entity for Body {
    fn id(&self) -> Id {
        self.id
    }

    fn pos(&self) -> Pos {
        self.pos
    }
}

impl Entity for GroundItem {
    fn id(&self) -> Id {
        self.id
    }

    fn pos(&self) -> Pos {
        self.pos
    }
}

/// Entities in id order. The index and the JSON are made by the first viewer that needs them.
#[derive(Debug)]
pub(in crate::rogue) struct Layer<T> {
    pub(super) rows: Vec<T>,
    index: OnceLock<Bands>,
    /// One for each row, since deltas need only the few that come into someone's view.
    wholes: OnceLock<Vec<OnceLock<Vec<u8>>>>,
}

impl<T: Entity> Layer<T> {
    pub(in crate::rogue) fn new(rows: Vec<T>) -> Self {
        Self { rows, index: OnceLock::new(), wholes: OnceLock::new() }
    }

    /// The rows inside `window`, in id order, each with its index.
    #[inline]
    pub(super) fn within<'a>(
        &'a self,
        terrain: &Terrain,
        window: Window,
    ) -> impl Iterator<Item = (usize, &'a T)> + use<'a, T> {
        let positions = self.rows.iter().map(|row| Some(row.pos()));
        let index = self.index.get_or_init(|| Bands::new(terrain, positions));
        bands::indices(index.inside(window)).map(|index| (index, &self.rows[index]))
    }

    /// The whole JSON of the row at `index`, which `write` is asked for at most once.
    #[inline]
    pub(super) fn whole(&self, index: usize, write: impl FnOnce(&T, &mut Vec<u8>)) -> &[u8] {
        let wholes = self.wholes.get_or_init(|| vec![OnceLock::new(); self.rows.len()]);
        wholes[index].get_or_init(|| {
            let mut json = Vec::with_capacity(128);
            write(&self.rows[index], &mut json);
            json
        })
    }
}
