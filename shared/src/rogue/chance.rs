//! All of a round's chance, and that of a generated map.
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

    /// A seed that may be made public: it tells nothing of this one, or of its other draws.
    pub(super) fn public_seed(&mut self) -> u64 {
        self.0.next_u64()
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
    fn weighted(&mut self, mut weights: impl Iterator<Item = u32> + Clone) -> Option<usize> {
        let ticket = self.below(weights.clone().sum::<u32>() as usize) as u32;
        let mut sold = 0;
        weights.position(|weight| {
            sold += weight;
            ticket < sold
        })
    }

    /// Draws by weight among the kinds whose range holds `danger`, or among all if none does.
    pub(super) fn by_danger(
        &mut self,
        kinds: impl Iterator<Item = (u32, [i32; 2])> + Clone,
        danger: Option<i32>,
    ) -> Option<usize> {
        let fitting = kinds.clone().map(|(weight, [low, high])| {
            if danger.is_none_or(|danger| (low..=high).contains(&danger)) { weight } else { 0 }
        });
        self.weighted(fitting).or_else(|| self.weighted(kinds.map(|(weight, _)| weight)))
    }

    pub(super) fn shuffle<T>(&mut self, list: &mut [T]) {
        for last in (1..list.len()).rev() {
            list.swap(last, self.below(last + 1));
        }
    }
}
