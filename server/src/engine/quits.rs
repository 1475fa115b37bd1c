//! Makes an account that keeps quitting wait longer each time before it is matched again.
//!
//! A match that is quit at once is over in a tick or two. Without a wait, a quitter would take
//! most of the matches, and spoil them for its opponents.

use std::{collections::HashMap, time::Duration};

use crate::base::Identity;

/// The first quit costs no wait. The second costs this, and each one after it twice the last.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(64);
/// Quits are forgotten after this long without one.
const MEMORY: Duration = Duration::from_secs(300);
/// Guests cost nothing to make, so their number needs a bound.
const QUITTERS_MAX: usize = 100_000;

#[derive(PartialEq, Eq, Hash)]
enum Quitter {
    Account(i64),
    /// By its key.
    Guest(String),
}

#[derive(Default)]
pub(super) struct Quits {
    /// How often each has quit, and when it last did.
    recent: HashMap<Quitter, (u32, Duration)>,
    next_sweep: Duration,
}

impl Quits {
    /// Notes that `who` has left a match or run out of time in it.
    pub fn record(&mut self, who: &Identity, now: Duration) {
        if now >= self.next_sweep {
            self.recent.retain(|_, (_, last)| now < *last + MEMORY);
            self.next_sweep = now + MEMORY;
        }
        if who.is_guest() && self.recent.len() >= QUITTERS_MAX {
            return;
        }
        let (count, last) = self.recent.entry(quitter(who)).or_default();
        *count = if now < *last + MEMORY { count.saturating_add(1) } else { 1 };
        *last = now;
    }

    /// When `who` may be matched again, if that is later than `now`.
    pub fn wait_until(&self, who: &Identity, now: Duration) -> Option<Duration> {
        let (count, last) = self.recent.get(&quitter(who))?;
        let wait = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(count.checked_sub(2)?));
        Some(*last + wait.min(LONGEST_WAIT)).filter(|until| *until > now)
    }
}

fn quitter(who: &Identity) -> Quitter {
    who.account.map_or_else(|| Quitter::Guest(who.key.clone()), Quitter::Account)
}
