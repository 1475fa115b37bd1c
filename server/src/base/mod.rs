//! What every other layer may use. It knows nothing of games, sockets or the database.

pub(crate) mod flags;
mod identity;
mod limits;
pub(crate) mod near;
mod redact;
pub(crate) mod rule_set;
pub(crate) mod sequential;
pub(crate) mod signals;
pub(crate) mod signing;
pub(crate) mod spreadsheet;
pub(crate) mod statistics;
pub(crate) mod telemetry;
mod terms;
pub(crate) mod text_file;
mod timing;
mod unrated;

use std::time::SystemTime;

pub(crate) use identity::{HOUSE, Identity};
pub(crate) use limits::Limits;
pub(crate) use redact::Redactor;
pub(crate) use terms::{Admission, StageRound, Terms};
pub(crate) use timing::{Lateness, RoundTrip, Timing};
pub(crate) use unrated::Unrated;

/// The wall clock, in Unix milliseconds.
pub(crate) fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// The number in a match's id: `m12`, or just `12`.
pub(crate) fn match_number(id: &str) -> Option<i64> {
    id.strip_prefix(['m', 'M']).unwrap_or(id).parse().ok()
}

/// Bytes from the operating system's generator, fit for secrets.
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random number generator");
    bytes
}
