//! The creatures or the items of one tick, and how they differ from those of the tick before.

use std::sync::OnceLock;

use super::json::Pieces;
use crate::rogue::{Body, GroundItem, Id, Pos, Terrain, Window, bands::Bands};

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
        let index = self.index.get_or_init(|| {
            let mut bands = Bands::default();
            bands.rebuild(terrain, self.rows.iter().map(T::pos));
            bands
        });
        let near = index.near(window).map(|index| (index, &self.rows[index]));
        near.filter(move |(_, row)| window.contains(row.pos()))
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

/// Outside every window.
const NOWHERE: Pos = Pos::new(-1, -1);

/// How one layer became the next.
#[derive(Debug)]
pub(super) struct Diff {
    /// For each new row, where it was.
    pub(super) came_from: Vec<Pos>,
    /// For each old row, where it is now.
    pub(super) went_to: Vec<Pos>,
    /// For each new row, what changed in it. Empty if nothing did, or it is new.
    pub(super) patches: Pieces,
}

impl Diff {
    pub(super) fn new<T: Entity>(
        old: &Layer<T>,
        new: &Layer<T>,
        write_patch: impl Fn(&T, &T, &mut Vec<u8>),
    ) -> Self {
        let mut came_from = vec![NOWHERE; new.rows.len()];
        let mut went_to = vec![NOWHERE; old.rows.len()];
        let mut patches = Pieces::with_capacity(new.rows.len(), 8);
        let mut old_rows = old.rows.iter().zip(&mut went_to).peekable();
        for (row, came_from) in new.rows.iter().zip(&mut came_from) {
            while old_rows.next_if(|(was, _)| was.id() < row.id()).is_some() {}
            let same = old_rows.next_if(|(was, _)| was.id() == row.id());
            patches.push(|out| {
                if let Some((was, went_to)) = same {
                    (*came_from, *went_to) = (was.pos(), row.pos());
                    if was != row {
                        write_patch(was, row, out);
                    }
                }
            });
        }
        Self { came_from, went_to, patches }
    }
}
