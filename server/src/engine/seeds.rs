//! The number and the seed of each new match.

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};

pub(super) struct SeedSource {
    key: [u8; 32],
    last_match: u64,
    /// A stream for each game, so that one game's seeds do not depend on what else is played.
    streams: HashMap<&'static str, ChaCha20Rng>,
}

impl SeedSource {
    pub fn new(key: [u8; 32], last_match: u64) -> Self {
        Self { key, last_match, streams: HashMap::new() }
    }

    pub fn next_number(&mut self) -> u64 {
        self.last_match += 1;
        self.last_match
    }

    /// Replays publish the seeds of finished matches, so the next must not follow from them.
    pub fn next_seed(&mut self, game: &'static str) -> u64 {
        self.stream(game).next_u64()
    }

    /// The chance that decides which world or group a player is put in.
    pub fn for_placing(&mut self) -> &mut ChaCha20Rng {
        self.stream("placing players")
    }

    fn stream(&mut self, name: &'static str) -> &mut ChaCha20Rng {
        self.streams.entry(name).or_insert_with(|| {
            let key = Sha256::new().chain_update(self.key).chain_update(name).finalize();
            ChaCha20Rng::from_seed(key.into())
        })
    }
}
