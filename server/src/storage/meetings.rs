//! How often a player has lately met each account. Each further meeting is worth less.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

/// After this many meetings, one more is worth half of the first.
const HALF_WORTH_AFTER: f64 = 5.0;
/// Counts halve in this time, so that an opponent becomes worth meeting again.
const HALF_LIFE_HOURS: f64 = 24.0;
/// More than the seats of a usual world. The accounts met least often are forgotten first.
const ACCOUNTS_KEPT: usize = 128;
/// Counts are whole thousandths, so that they are stored exactly.
const UNIT: f64 = 1000.0;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Meetings {
    /// The hour, since 1970, for which the counts hold.
    hour: u64,
    counts: BTreeMap<i64, u64>,
}

impl Meetings {
    pub fn from_json(json: Option<String>) -> Self {
        json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    pub fn to_json(&self) -> Option<String> {
        serde_json::to_string(self).ok().filter(|_| !self.counts.is_empty())
    }

    /// Brings the counts up to the time `now_ms`.
    pub fn fade(&mut self, now_ms: u64) {
        if self.counts.is_empty() {
            // Without counts nothing is stored, and what is in memory must behave as if it had been.
            self.hour = 0;
        }
        let hour = self.hour.max(now_ms / 3_600_000);
        let kept = 0.5_f64.powf((hour - self.hour) as f64 / HALF_LIFE_HOURS);
        self.hour = hour;
        self.counts.retain(|_, count| {
            *count = (*count as f64 * kept) as u64;
            *count > 0
        });
    }

    /// What a meeting with `account` is worth now, from 1 downward.
    pub fn worth(&self, account: i64) -> f64 {
        let count = self.counts.get(&account).map_or(0.0, |count| *count as f64 / UNIT);
        1.0 / (1.0 + count / HALF_WORTH_AFTER)
    }

    /// Counts `share` of a meeting with each of `accounts`.
    pub fn add(&mut self, accounts: impl Iterator<Item = i64>, share: f64) {
        for account in accounts {
            *self.counts.entry(account).or_default() += (share * UNIT).ceil() as u64;
        }
        if self.counts.len() > ACCOUNTS_KEPT {
            let mut counts = Vec::from_iter(std::mem::take(&mut self.counts));
            counts.sort_by_key(|(_, count)| Reverse(*count));
            self.counts = counts.into_iter().take(ACCOUNTS_KEPT).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn worth_falls_with_each_meeting_and_recovers_with_time() {
        let mut meetings = Meetings::default();
        (0..10).for_each(|_| meetings.add([7].into_iter(), 1.0));
        assert_eq!([7, 8].map(|account| meetings.worth(account)), [1.0 / 3.0, 1.0]);
        let mut meetings = Meetings::from_json(meetings.to_json());
        meetings.fade(24 * 3_600_000);
        assert_eq!(meetings.worth(7), 0.5);

        meetings.add(1000..2000, 0.1);
        assert_eq!((meetings.counts.len(), meetings.worth(7)), (ACCOUNTS_KEPT, 0.5));
    }
}
