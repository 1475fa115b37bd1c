//! A spatial index that is rebuilt in a microsecond or two, and answers in list order.
//!
//! The map is cut into bands of 8 columns and bands of 8 rows. For each band edge, a bit set holds
//! the entries that lie before it. Those in a rectangle are then the difference of two column sets,
//! intersected with that of two row sets: four words read for every 64 entries.

use super::{Pos, Terrain, Window};

const BAND: i32 = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Bands {
    columns: Axis,
    rows: Axis,
}

#[derive(Clone, Debug, Default)]
struct Axis {
    bands: i32,
    /// The length of one set.
    words: usize,
    /// One set for each edge, from the edge before the first band to that after the last.
    before: Vec<u64>,
}

impl Bands {
    /// Indexes `positions`, all on `terrain`, in place of what was there.
    pub(super) fn rebuild(
        &mut self,
        terrain: &Terrain,
        positions: impl ExactSizeIterator<Item = Pos> + Clone,
    ) {
        self.columns.rebuild(terrain.width(), positions.clone().map(|pos| pos.x));
        self.rows.rebuild(terrain.height(), positions.map(|pos| pos.y));
    }

    /// The indices, rising, of all entries inside `window`, and of some just outside it.
    #[inline]
    pub(super) fn near(&self, window: Window) -> impl Iterator<Item = usize> + '_ {
        let columns = self.columns.between(window.x, window.width);
        let mut words = columns.zip(self.rows.between(window.y, window.height)).enumerate();
        let (mut base, mut bits) = (0, 0_u64);
        std::iter::from_fn(move || {
            while bits == 0 {
                let (word, (in_columns, in_rows)) = words.next()?;
                (base, bits) = (word * 64, in_columns & in_rows);
            }
            let index = base + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(index)
        })
    }
}

impl Axis {
    fn rebuild(&mut self, length: i32, coordinates: impl ExactSizeIterator<Item = i32>) {
        self.bands = length / BAND + 1;
        self.words = coordinates.len().div_ceil(64);
        self.before.clear();
        self.before.resize((self.bands as usize + 1) * self.words, 0);
        for (index, coordinate) in coordinates.enumerate() {
            let next_edge = (coordinate / BAND + 1) as usize;
            self.before[next_edge * self.words + index / 64] |= 1 << (index % 64);
        }
        for word in self.words..self.before.len() {
            self.before[word] |= self.before[word - self.words];
        }
    }

    #[inline]
    fn between(&self, start: i32, length: i32) -> impl Iterator<Item = u64> + '_ {
        let set = |edge: i32| {
            &self.before[edge.clamp(0, self.bands) as usize * self.words..][..self.words]
        };
        let (low, high) = (set(start / BAND), set((start + length - 1) / BAND + 1));
        low.iter().zip(high).map(|(low, high)| high & !low)
    }
}
