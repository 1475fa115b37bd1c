//! How one layer became the next, and the part of that which one viewer sees.
//!
//! What a viewer saw, what it sees and what has changed are each a bit set. So cropping takes a few
//! operations for every 64 entities, and visits only those that it writes.

use super::{
    json::{self, Pieces},
    layer::{Entity, Layer},
};
use crate::rogue::{
    Id, Pos, Terrain, Window,
    bands::{self, Bands},
};

#[derive(Debug)]
pub(super) struct Diff {
    /// Every entity of either layer, in id order. The other fields go by this order too.
    entries: Vec<Entry>,
    before: Bands,
    after: Bands,
    /// What changed in each. Empty if nothing did, or it is in only one layer.
    patches: Pieces,
    /// The bit set of those whose patch is not empty.
    patched: Vec<u64>,
}

#[derive(Debug)]
struct Entry {
    id: Id,
    /// Its row in the new layer, if it is still there.
    row: u32,
}

/// A viewer's window on the last tick and on this one.
#[derive(Clone, Copy)]
pub(super) struct Crop {
    pub(super) before: Window,
    pub(super) after: Window,
    /// A player's own creature, which is in `you` and in no list.
    pub(super) own: Option<Id>,
}

impl Diff {
    pub(super) fn new<T: Entity>(
        terrain: &Terrain,
        old: &Layer<T>,
        new: &Layer<T>,
        write_patch: impl Fn(&T, &T, &mut Vec<u8>),
    ) -> Self {
        let most = old.rows.len() + new.rows.len();
        let mut entries = Vec::with_capacity(most);
        let mut moves: Vec<(Option<Pos>, Option<Pos>)> = Vec::with_capacity(most);
        let mut patches = Pieces::with_capacity(most, 8);
        let mut patched = vec![0; most.div_ceil(64)];
        let (mut old_row, mut row) = (0, 0);
        loop {
            let (was, is) = (old.rows.get(old_row), new.rows.get(row));
            let Some(id) = was.into_iter().chain(is).map(T::id).min() else { break };
            let (was, is) = (was.filter(|it| it.id() == id), is.filter(|it| it.id() == id));
            patches.push(|out| {
                if let Some((was, is)) = was.zip(is).filter(|(was, is)| was != is) {
                    write_patch(was, is, out);
                    patched[entries.len() / 64] |= 1 << (entries.len() % 64);
                }
            });
            entries.push(Entry { id, row: row as u32 });
            moves.push((was.map(T::pos), is.map(T::pos)));
            old_row += usize::from(was.is_some());
            row += usize::from(is.is_some());
        }
        let before = Bands::new(terrain, moves.iter().map(|(from, _)| *from));
        let after = Bands::new(terrain, moves.iter().map(|(_, to)| *to));
        Self { entries, before, after, patches, patched }
    }

    /// What has come into view, as `whole` gives its row, and the patches of what has stayed in it.
    pub(super) fn write_present<'a>(
        &'a self,
        crop: Crop,
        whole: impl Fn(usize) -> &'a [u8],
        out: &mut Vec<u8>,
    ) {
        for (word, ((seen, in_view), patched)) in self.views(crop).zip(&self.patched).enumerate() {
            for bit in bands::indices([in_view & (!seen | patched)]) {
                let (index, is_known) = (word * 64 + bit, seen >> bit & 1 == 1);
                let Entry { id, row } = self.entries[index];
                if Some(id) != crop.own {
                    let json = if is_known { self.patches.get(index) } else { whole(row as usize) };
                    out.extend_from_slice(json);
                }
            }
        }
    }

    /// The ids of what was in view, and is no longer.
    pub(super) fn write_gone(&self, crop: Crop, out: &mut Vec<u8>) {
        for index in bands::indices(self.views(crop).map(|(seen, in_view)| seen & !in_view)) {
            let id = self.entries[index].id;
            if Some(id) != crop.own {
                json::element(out, id.0);
            }
        }
    }

    /// For each 64 entries, those that were in view and those that are.
    #[inline]
    fn views(&self, crop: Crop) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.before.inside(crop.before).zip(self.after.inside(crop.after))
    }
}
