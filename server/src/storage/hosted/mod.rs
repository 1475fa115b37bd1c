//! The rows behind hosted bots: versions, the queue of their matches, and what came of those.
//! `crate::ladder` holds the rules.

mod jobs;
mod outcomes;
mod versions;
mod views;

pub(crate) use self::{
    jobs::{Job, JobKind, JobSeat, NewJob, QueueLength, Setting},
    outcomes::{JobResult, SeatReport},
    versions::{ActiveVersion, Allowance, NewVersion, OverLimit},
    views::{QueuedMatch, Version, VersionState, Viewer},
};

/// Starts the variant of every hosted match.
const HOSTED: &str = "hosted/";

/// What stands for a bundled bot's version in the results and standings of hosted matches.
pub(crate) const BUNDLED_VERSION: i64 = 0;

/// The variant under which hosted matches of `variant` are stored, and so rated apart.
pub(crate) fn hosted_variant(variant: &str) -> String {
    format!("{HOSTED}{variant}")
}

/// What the column `versions.game` holds: `rogue`, or `rogue/shrines`. So a player's versions for
/// each rule set are numbered apart, and one of each is active.
pub(super) fn game_key(game: &str, rules: Option<&str>) -> String {
    rules.map_or_else(|| game.into(), |rules| format!("{game}/{rules}"))
}

/// The game and the rule set in such a key.
fn split_game_key(key: &str) -> (String, Option<String>) {
    key.split_once('/')
        .map_or((key.into(), None), |(game, rules)| (game.into(), Some(rules.into())))
}

pub(super) fn is_hosted(variant: &str) -> bool {
    variant.starts_with(HOSTED)
}
