//! A spatial index that is rebuilt in a microsecond or two, and answers in list order.
//!
//! The map is cut into bands of 8 columns and bands of 8 rows. For each band edge, a bit set holds
//! the entries that lie before it. Those in a rectangle of whole bands are then the difference of
//! two column sets, intersected with that of two row sets: four words read for every 64 entries.
//! Eight more sets on each axis say how far into its band an entry lies, and make the answer exact.

use super::{Pos, Terrain, Window};

const BAND: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Bands {
    columns: Axis,
    rows: Axis,
}

#[derive(Clone, Debug, Default)]
struct Axis {
    bands: usize,
    /// The length of one set.
    words: usize,
    /// One set for each edge, from the edge before the first band to that after the last.
    before_edge: Vec<u64>,
    /// One set for each offset from 0 to `BAND`: the entries that are less far into their band.
    before_offset: Vec<u64>,
}

impl Bands {
    /// Indexes `positions`, all on `terrain`, in place of what was there. `None` is in no window.
    pub(super) fn rebuild(
        &mut self,
        terrain: &Terrain,
        positions: impl ExactSizeIterator<Item = Option<Pos>>,
    ) {
        self.columns.clear(terrain.width(), positions.len());
        self.rows.clear(terrain.height(), positions.len());
        for (index, pos) in positions.enumerate() {
            let Some(Pos { x, y }) = pos else { continue };
            self.columns.insert(index, x as usize);
            self.rows.insert(index, y as usize);
        }
        self.columns.accumulate();
        self.rows.accumulate();
    }

    pub(super) fn new(
        terrain: &Terrain,
        positions: impl ExactSizeIterator<Item = Option<Pos>>,
    ) -> Self {
        let mut bands = Self::default();
        bands.rebuild(terrain, positions);
        bands
    }

    /// The indices, rising, of the entries in the bands that `window` touches.
    #[inline]
    pub(super) fn near(&self, window: Window) -> impl Iterator<Item = usize> + '_ {
        let columns = self.columns.touched(window.x, window.width);
        indices(columns.zip(self.rows.touched(window.y, window.height)).map(|(x, y)| x & y))
    }

    /// The entries inside `window`, as the words of a bit set.
    #[inline]
    pub(super) fn inside(&self, window: Window) -> impl Iterator<Item = u64> + '_ {
        let columns = self.columns.between(window.x, window.width);
        columns.zip(self.rows.between(window.y, window.height)).map(|(x, y)| x & y)
    }
}

/// The members of a bit set, rising.
#[inline]
pub(super) fn indices(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    let mut words = words.into_iter().enumerate();
    let (mut word, mut bits) = (0, 0_u64);
    std::iter::from_fn(move || {
        while bits == 0 {
            (word, bits) = words.next()?;
        }
        let index = word * 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(index)
    })
}

impl Axis {
    fn clear(&mut self, length: i32, entries: usize) {
        (self.bands, self.words) = (length as usize / BAND + 1, entries.div_ceil(64));
        for (sets, last) in [(&mut self.before_edge, self.bands), (&mut self.before_offset, BAND)] {
            sets.clear();
            sets.resize((last + 1) * self.words, 0);
        }
    }

    /// Puts an entry in the first set of each kind that it belongs to.
    #[inline]
    fn insert(&mut self, index: usize, coordinate: usize) {
        let (word, bit) = (index / 64, 1 << (index % 64));
        self.before_edge[(coordinate / BAND + 1) * self.words + word] |= bit;
        self.before_offset[(coordinate % BAND + 1) * self.words + word] |= bit;
    }

    /// Adds each set to all that follow it.
    fn accumulate(&mut self) {
        for sets in [&mut self.before_edge, &mut self.before_offset] {
            for word in self.words..sets.len() {
                sets[word] |= sets[word - self.words];
            }
        }
    }

    #[inline]
    fn edge(&self, edge: i32) -> &[u64] {
        &self.before_edge[edge.clamp(0, self.bands as i32) as usize * self.words..][..self.words]
    }

    #[inline]
    fn touched(&self, start: i32, length: i32) -> impl Iterator<Item = u64> + '_ {
        let [first, last] = [start, start + length - 1].map(|tile| tile / BAND as i32);
        self.edge(first).iter().zip(self.edge(last + 1)).map(|(low, high)| high & !low)
    }

    #[inline]
    fn between(&self, start: i32, length: i32) -> impl Iterator<Item = u64> + '_ {
        self.before(start).zip(self.before(start + length)).map(|(low, high)| high & !low)
    }

    /// The entries in earlier bands than `coordinate`, and those less far into the same band.
    #[inline]
    fn before(&self, coordinate: i32) -> impl Iterator<Item = u64> + '_ {
        let coordinate = coordinate.max(0) as usize;
        let band = (coordinate / BAND) as i32;
        let offset = &self.before_offset[coordinate % BAND * self.words..][..self.words];
        let sets = self.edge(band).iter().zip(self.edge(band + 1)).zip(offset);
        sets.map(|((earlier, up_to_next), less_far)| earlier | up_to_next & less_far)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*};

    use super::*;
    use crate::rogue::TerrainDocument;

    proptest! {
        #[test]
        fn inside_is_exactly_what_a_window_contains(
            (width, height) in (1..40, 1..40),
            places in vec(option::of((0..40, 0..40)), 0..200),
            (x, y, window_width, window_height) in (-9..49, -9..49, 1..49, 1..49),
        ) {
            let rows = vec![".".repeat(width as usize); height as usize];
            let terrain = Terrain::new(&TerrainDocument { rows, ..Default::default() });
            let on_map = |(x, y)| Pos::new(x % width, y % height);
            let positions: Vec<_> = places.into_iter().map(|place| place.map(on_map)).collect();
            let window = Window { x, y, width: window_width, height: window_height };

            let bands = Bands::new(&terrain, positions.iter().copied());
            let is_inside = |index: &usize| positions[*index].is_some_and(|pos| window.contains(pos));
            let expected: Vec<_> = (0..positions.len()).filter(is_inside).collect();
            prop_assert_eq!(Vec::from_iter(indices(bands.inside(window))), expected);
        }
    }
}
