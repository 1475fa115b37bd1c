//! Finds the few things nearest to a player, which is the largest part of an observation's cost.
//!
//! Things are grouped into bands of rows, so those in a window's rows lie together. Each of them
//! gets a 16-bit key: its distance, and then its index. The nearest have the smallest keys. The
//! loops over keys have no branches, so the compiler makes them take eight keys at a time.

use std::array;

use tenhertz_shared::rogue::{MAX_SIDE, Pos, Window};

/// An index has 8 bits of a key, so a longer list is searched in blocks of this many.
const BLOCK: usize = 256;
/// A search takes a multiple of this many things, so that no loop ends by taking one at a time.
const STRIDE: usize = 16;
const BAND_ROWS: usize = 8;
const BANDS: usize = MAX_SIDE / BAND_ROWS;
/// The key of a thing outside the window. No window is so large that a distance reaches 255.
const UNSEEN: u16 = u16::MAX;

/// Things that each lie on a tile.
pub struct Layer<T> {
    things: Vec<T>,
    blocks: Vec<Block>,
}

impl<T> Layer<T> {
    pub fn new(things: Vec<T>, pos: impl Fn(&T) -> Pos) -> Self {
        let blocks = things.chunks(BLOCK).map(|it| Block::new(it.iter().map(&pos))).collect();
        Self { things, blocks }
    }

    /// The `N` things in `window` that are nearest to `from`, nearest first and then `None`. Of two
    /// equally near, the earlier leads.
    pub fn nearest<const N: usize>(&self, from: Pos, window: Window) -> [Option<&T>; N] {
        // The distance is in the high half of each, and the index in the low half.
        let found = self.blocks.iter().enumerate().map(|(number, block)| {
            block.smallest_keys::<N>(from, window).map(|key| {
                let [distance, index] = key.to_be_bytes().map(u64::from);
                let index = (number * BLOCK) as u64 + index;
                if key == UNSEEN { u64::MAX } else { distance << 32 | index }
            })
        });
        let best = found.reduce(merge).unwrap_or([u64::MAX; N]);
        best.map(|key| self.things.get(key as u32 as usize))
    }
}

/// The places of up to [`BLOCK`] things, band after band, and then places that are off every map.
struct Block {
    xs: [i16; BLOCK + STRIDE],
    ys: [i16; BLOCK + STRIDE],
    indices: [u16; BLOCK + STRIDE],
    /// Where each band starts, and where the last ends.
    starts: [u16; BANDS + 1],
}

impl Block {
    fn new(places: impl Iterator<Item = Pos> + Clone) -> Self {
        let (xs, ys, indices) = ([-1; _], [-1; _], [0; _]);
        let mut block = Self { xs, ys, indices, starts: [0; _] };
        // A counting sort. Each band's start is first its end, and moves down as it is filled.
        places.clone().for_each(|pos| block.starts[band(pos.y)] += 1);
        let mut total = 0;
        for start in &mut block.starts {
            total += *start;
            *start = total;
        }
        for (pos, index) in places.zip(0..) {
            let start = &mut block.starts[band(pos.y)];
            *start -= 1;
            let at = usize::from(*start);
            (block.xs[at], block.ys[at], block.indices[at]) = (pos.x as i16, pos.y as i16, index);
        }
        block
    }

    fn smallest_keys<const N: usize>(&self, from: Pos, window: Window) -> [u16; N] {
        let start = usize::from(self.starts[band(window.y)]);
        let end = usize::from(self.starts[band(window.y + window.height - 1) + 1]);
        let keys = &mut [UNSEEN; BLOCK][..(end - start).next_multiple_of(STRIDE)];
        // As in `Window::contains`, a negative offset wraps to a huge one.
        let within = |at: i16, edge: i32, size: i32| ((at - edge as i16) as u16) < size as u16;
        let places = self.xs[start..].iter().zip(&self.ys[start..]).zip(&self.indices[start..]);
        for (key, ((&x, &y), &index)) in keys.iter_mut().zip(places) {
            let distance = (x - from.x as i16).abs() + (y - from.y as i16).abs();
            let seen = within(x, window.x, window.width) & within(y, window.y, window.height);
            *key = if seen { (distance as u16) << 8 | index } else { UNSEEN };
        }
        let mut floor = 0;
        array::from_fn(|_| {
            let key = smallest_from(keys, floor);
            floor = key.saturating_add(1);
            key
        })
    }
}

fn band(y: i32) -> usize {
    (y as usize / BAND_ROWS).min(BANDS - 1)
}

/// The smallest key that is at least `floor`, or `UNSEEN`.
fn smallest_from(keys: &[u16], floor: u16) -> u16 {
    // This shift makes the floor the least `i16`, and wraps the keys below it to above all others.
    // Every x86-64 has an instruction for the minimum of signed numbers, but not of unsigned ones.
    let shift = floor.wrapping_sub(i16::MIN as u16);
    let shifted = |key: &u16| key.wrapping_sub(shift) as i16;
    (keys.iter().map(shifted).fold(shifted(&UNSEEN), i16::min) as u16).wrapping_add(shift)
}

/// The `N` smallest of two sorted lists.
fn merge<const N: usize>(mut best: [u64; N], more: [u64; N]) -> [u64; N] {
    for mut new in more {
        for old in &mut best {
            (*old, new) = (new.min(*old), new.max(*old));
        }
    }
    best
}
