//! Readers for the values of flags.

use std::{ffi::OsString, time::Duration};

use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use serde_json::{Map, Value};
use tenhertz_shared::game::TICK_MS;

/// No duration that a flag takes may be longer.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// Parses `words`, and ignores the environment variables that would stand in for missing flags.
pub(crate) fn without_environment<T: clap::Parser>(
    words: impl IntoIterator<Item: Into<OsString> + Clone>,
) -> Result<T, clap::Error> {
    T::from_arg_matches(&T::command().mut_args(|arg| arg.env(None)).try_get_matches_from(words)?)
}

/// Reads a count from `least` to `most`.
pub(crate) fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

/// Reads a flag's duration.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err("the most is 24h".into()),
        Err(_) => Err("give a number and a unit, such as 300s, 5m or 250ms".into()),
    }
}

pub(crate) fn at_least_a_tick(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|d| *d >= Duration::from_millis(TICK_MS))
        .ok_or_else(|| "the least is 100ms".into())
}

/// Reads `--options`: JSON, or pairs such as `size=4,players=3`, which need no inner quotes.
pub(crate) fn game_options(text: &str) -> anyhow::Result<Value> {
    // cmd.exe passes single quotes on, and PowerShell 5.1 strips the double ones.
    let text = text.trim().trim_matches('\'');
    if text.starts_with('{') || !text.contains('=') {
        return serde_json::from_str(text).context(
            "--options is not JSON; if your shell strips quotes, write it as \"size=4,players=3\"",
        );
    }
    let mut options = Map::new();
    for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
        let (key, value) = (pair.split_once('=').filter(|(_, value)| !value.contains('=')))
            .with_context(|| format!("in --options, {pair:?} is not one key=value; use commas"))?;
        let (key, value) = (key.trim(), value.trim());
        let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
        ensure!(options.insert(key.into(), value).is_none(), "--options sets {key:?} twice");
    }
    Ok(options.into())
}
