//! What a bot did besides scoring: whether it started at all, and what came of its actions.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tenhertz_shared::{game::Refusal, wire::ActResult};

/// Over one match or many. Their order makes no difference.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Conduct {
    /// Whether it ever joined.
    #[serde(skip)]
    pub started: bool,
    pub actions: u64,
    /// By reason.
    refused: BTreeMap<String, Refused>,
}

#[derive(Clone)]
struct Refused {
    count: u64,
    /// What to change.
    message: String,
}

impl Serialize for Refused {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.count.serialize(serializer)
    }
}

impl Conduct {
    pub fn count(&mut self, result: &ActResult) {
        self.actions += 1;
        if let Some(reason) = &result.reason {
            self.add_refused(reason, 1, result.message.as_deref().unwrap_or_default());
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.started |= other.started;
        self.actions += other.actions;
        for (reason, Refused { count, message }) in &other.refused {
            self.add_refused(reason, *count, message);
        }
    }

    /// Each reason for which an action of it was refused.
    pub fn reasons(&self) -> impl Iterator<Item = &str> {
        self.refused.keys().map(String::as_str)
    }

    pub fn refused_as(&self, reason: &str) -> u64 {
        self.refused.get(reason).map_or(0, |refused| refused.count)
    }

    fn add_refused(&mut self, reason: &str, count: u64, message: &str) {
        let new = || Refused { count: 0, message: message.into() };
        self.refused.entry(reason.into()).or_insert_with(new).count += count;
    }

    /// The refusals that show a mistake, each to follow the bot's name in a sentence. Any bot has a
    /// few refused, as when its target moves away, but none should send one that is malformed.
    pub fn mistakes(&self) -> impl Iterator<Item = String> {
        let (actions, mostly) = (
            self.actions,
            self.refused.values().map(|it| it.count).sum::<u64>() * 2 > self.actions,
        );
        let commonest = self.refused.values().map(|it| it.count).max();
        let telling = self.refused.iter().filter(move |(reason, refused)| {
            *reason == Refusal::BAD_ACTION.reason || mostly && Some(refused.count) == commonest
        });
        telling.map(move |(reason, Refused { count, message })| {
            format!("had {count} of {actions} actions refused as `{reason}`: {message}")
        })
    }
}
