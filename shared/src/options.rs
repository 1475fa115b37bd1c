//! Checks that the turn-based games' options have in common.

use std::ops::RangeInclusive;

use crate::game::{BadOptions, Tick};

/// Five seconds on the real-time clock.
pub(crate) const TURN_TICKS: Tick = 50;
/// Ten minutes, so that a person can think.
const TURN_TICKS_MAX: usize = 6_000;

/// `value`, if it lies in `range`. Options are signed so that -1 is told the limit too.
pub(crate) fn within(
    name: &str,
    value: i64,
    range: RangeInclusive<usize>,
) -> Result<usize, BadOptions> {
    usize::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(|| {
        let (least, most) = range.into_inner();
        BadOptions(format!("{name} must be between {least} and {most}. You set: {value}"))
    })
}

/// The option `turn_ticks`, or its default.
pub(crate) fn turn_ticks(option: Option<i64>) -> Result<Tick, BadOptions> {
    let Some(ticks) = option else { return Ok(TURN_TICKS) };
    Ok(within("turn_ticks", ticks, 1..=TURN_TICKS_MAX)? as Tick)
}

/// What an unusual `turn_ticks` adds to the name of a variant.
pub(crate) fn turn_suffix(turn_ticks: Tick) -> String {
    if turn_ticks == TURN_TICKS { String::new() } else { format!("-turn{turn_ticks}") }
}
