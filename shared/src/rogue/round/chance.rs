//! All of a round's chance.
//!
//! Only the ChaCha stream is borrowed. Turning it into ranges and shuffles is done here, because a
//! library may change how it does that, and every replay would then play out differently.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

#[derive(Clone, Debug)]
pub(super) struct Chance(ChaCha8Rng);

impl Chance {
    pub(super) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// From 0 to `bound` − 1.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// From `low` to `high`, both included.
    pub(super) fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as usize) as i32
    }

    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// One of `choices`, which must not be empty.
    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// The index of one of `weights`, in proportion to it. `None` if they are all 0.
    pub(super) fn weighted(
        &mut self,
        mut weights: impl Iterator<Item = u32> + Clone,
    ) -> Option<usize> {
        let ticket = self.below(weights.clone().sum::<u32>() as usize) as u32;
        let mut sold = 0;
        weights.position(|weight| {
            sold += weight;
            ticket < sold
        })
    }

    pub(super) fn shuffle<T>(&mut self, list: &mut [T]) {
        for last in (1..list.len()).rev() {
            list.swap(last, self.below(last + 1));
        }
    }
}
