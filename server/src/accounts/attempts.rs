//! Counts failed guesses at a secret. Successes cost nothing, so a busy classroom is never slowed.

use std::{
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use dashmap::DashMap;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

/// Failures between sweeps for keys that have gone quiet.
const SWEEP_EVERY: u32 = 1024;

/// Who is guessing, and at what.
type Key = (IpAddr, String);

pub(super) struct Attempts {
    failures: DefaultKeyedRateLimiter<Key>,
    /// The limiter cannot be asked without being charged, so its refusals are noted here.
    blocked_until: DashMap<Key, Instant>,
    counted: AtomicU32,
}

impl Attempts {
    pub(super) fn new(per_minute: u32) -> Self {
        let per_minute = NonZeroU32::new(per_minute).unwrap_or(NonZeroU32::MIN);
        // The failure that the limiter refuses has been answered already, so it is one of the burst.
        let burst = NonZeroU32::new(per_minute.get() - 1).unwrap_or(NonZeroU32::MIN);
        Self {
            failures: RateLimiter::keyed(Quota::per_minute(per_minute).allow_burst(burst)),
            blocked_until: DashMap::new(),
            counted: AtomicU32::new(0),
        }
    }

    /// How long `address` must wait before it guesses at `target` again.
    pub(super) fn wait(&self, address: IpAddr, target: &str) -> Option<Duration> {
        self.blocked_until.get(&key(address, target))?.checked_duration_since(Instant::now())
    }

    pub(super) fn count_failure(&self, address: IpAddr, target: &str) {
        let key = key(address, target);
        // A guess made once a block has run out spends the allowance that was waited for.
        if self.blocked_until.remove(&key).is_some() {
            _ = self.failures.check_key(&key);
        }
        if let Err(refusal) = self.failures.check_key(&key) {
            let wait = refusal.wait_time_from(self.failures.clock().now());
            self.blocked_until.insert(key, Instant::now() + wait);
        }
        if self.counted.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            self.failures.retain_recent();
            self.blocked_until.retain(|_, until| *until > Instant::now());
        }
    }
}

/// One IPv6 host has a whole /64 to choose addresses from.
fn key(address: IpAddr, target: &str) -> Key {
    let host = match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    };
    (host, target.to_owned())
}
