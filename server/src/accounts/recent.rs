//! Remembers credentials that were lately found good, so that an outage keeps no player out.
//!
//! The database always has the last word when it answers. What is kept is a keyed digest, under a
//! key that exists only in this process.

use std::time::{Duration, Instant};

use dashmap::DashMap;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use crate::base::{Identity, random_bytes, signing::sign_fields};

/// Longer than an event, since a player who stays connected is not checked again.
const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
const CAPACITY: usize = 50_000;

/// How long a remembered player waits for the database.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

/// Stands for a credential without revealing it.
pub(super) type Proof = [u8; 32];

pub(super) struct Recent {
    key: [u8; 32],
    good: DashMap<Proof, (Identity, Instant)>,
}

impl Recent {
    pub(super) fn new() -> Self {
        Self { key: random_bytes(), good: DashMap::new() }
    }

    pub(super) fn proof(&self, credential: &[&str]) -> Proof {
        sign_fields(&self.key, credential)
    }

    pub(super) fn recall(&self, proof: &Proof) -> Option<Identity> {
        let (identity, checked) = &*self.good.get(proof)?;
        (checked.elapsed() < LIFETIME).then(|| identity.clone())
    }

    pub(super) fn remember(&self, proof: Proof, identity: Identity) {
        if self.good.len() >= CAPACITY {
            self.drop_older_half();
        }
        self.good.insert(proof, (identity, Instant::now()));
    }

    pub(super) fn forget(&self, account: i64) {
        self.good.retain(|_, (identity, _)| identity.account != Some(account));
    }

    /// What `check` says, or what it last said if the database is away or slow.
    pub(super) async fn check_or_recall(
        &self,
        proof: Proof,
        check: impl Future<Output = Result<Identity, ErrorMessage>>,
    ) -> Result<Identity, ErrorMessage> {
        let outcome = match self.recall(&proof) {
            None => check.await,
            Some(known) => match tokio::time::timeout(DATABASE_TIMEOUT, check).await {
                Ok(Err(error)) if error.code == ErrorCode::Unavailable => return Ok(known),
                Ok(outcome) => outcome,
                Err(_) => return Ok(known),
            },
        };
        match &outcome {
            Ok(identity) => self.remember(proof, identity.clone()),
            Err(_) => _ = self.good.remove(&proof),
        }
        outcome
    }

    fn drop_older_half(&self) {
        let mut times: Vec<_> = self.good.iter().map(|entry| entry.1).collect();
        times.sort_unstable();
        if let Some(median) = times.get(times.len() / 2) {
            self.good.retain(|_, (_, checked)| *checked > *median);
        }
    }
}
