//! How long to wait before dialling again.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FIRST: Duration = Duration::from_millis(200);
/// Well inside the 30 s for which a seat is kept.
const LONGEST: Duration = Duration::from_secs(10);

/// Waits that double, with jitter so that a roomful of bots does not come back all at once.
pub(super) struct Backoff {
    ceiling: Duration,
    rng: ChaCha8Rng,
}

impl Backoff {
    pub(super) fn new() -> Self {
        Self { ceiling: FIRST, rng: ChaCha8Rng::seed_from_u64(RandomState::new().hash_one(())) }
    }

    pub(super) fn reset(&mut self) {
        self.ceiling = FIRST;
    }

    pub(super) fn next_wait(&mut self) -> Duration {
        let wait = self.ceiling.mul_f64(self.rng.random_range(0.5..=1.0));
        self.ceiling = (self.ceiling * 2).min(LONGEST);
        wait
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_cap_and_start_over() {
        let mut backoff = Backoff::new();
        let waits: Vec<_> = (0..40).map(|_| backoff.next_wait()).collect();
        assert!(waits[0] <= FIRST && waits[..6].is_sorted());
        assert!(waits[6..].iter().all(|wait| (LONGEST / 2..=LONGEST).contains(wait)));
        backoff.reset();
        assert!(backoff.next_wait() <= FIRST);
    }
}
