//! How the templates write values. They pass fields by reference.

use std::time::{Duration, SystemTime};

use tenhertz_shared::game::Info;

use crate::storage::{JobKind, StageState};

/// How many of a match's players a list of matches names.
pub(crate) const FINISHERS: usize = 4;

pub(crate) fn rating_title(game: &Info) -> &'static str {
    if game.solo { "Win rate" } else { "Rating" }
}

pub(crate) fn rating(game: &Info, rating: &Option<f64>) -> String {
    match rating {
        None => "unrated".into(),
        Some(rate) if game.solo => format!("{:.1}%", rate * 100.0),
        Some(rating) => format!("{rating:.1}"),
    }
}

/// A figure with one decimal, or a dash.
pub(crate) fn decimal(value: &Option<f64>) -> String {
    value.map_or("–".into(), |value| format!("{value:.1}"))
}

/// A stage's points, which are from 0 to 1.
pub(crate) fn points(points: &f64) -> String {
    format!("{points:.3}")
}

pub(crate) fn state(state: &StageState) -> &'static str {
    match state {
        StageState::Held => "not started",
        StageState::Running => "running",
        StageState::Paused => "paused",
        StageState::Finished => "finished",
    }
}

pub(crate) fn job_kind(kind: &JobKind) -> &'static str {
    match kind {
        JobKind::Trial => "trial",
        JobKind::Stage => "stage",
        JobKind::Challenge => "challenge",
        JobKind::Ladder => "ladder",
    }
}

pub(crate) fn seconds(ms: &u64) -> String {
    format!("{:.1}", *ms as f64 / 1000.0)
}

/// As in `2031-04-09T17:05:44Z`.
pub(crate) fn timestamp(ms: &i64) -> String {
    // The formatter panics outside the years 1970 to 9999.
    let ms = (*ms).clamp(0, 253_402_300_799_000).unsigned_abs();
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(ms))
        .to_string()
}

/// As in `2031-04-09 17:05`.
pub(crate) fn minute(ms: &i64) -> String {
    timestamp(ms)[..16].replace('T', " ")
}

/// A bundled bot's version is 0, and is not shown.
pub(crate) fn version(number: &Option<i64>) -> Option<i64> {
    number.filter(|number| *number > 0)
}
