//! Reads a settings file. Its keys, and the values that they take, are those of the flags.

use std::{error::Error, ffi::OsString, path::Path};

use anyhow::{Context, anyhow};
use clap::{Arg, Command, ValueHint};
use toml::de::{DeTable, DeValue};

use super::{Config, Setting, Source, settings::key_of};
use crate::{
    base::{near, text_file},
    storage,
};

const BYTES_MAX: u64 = 64 << 10;

/// An error names the line. It never quotes the file, which holds secrets.
pub(super) fn read(path: &Path, command: &Command) -> anyhow::Result<Vec<Setting>> {
    let file = text_file::read(path, BYTES_MAX);
    let text = file.with_context(|| format!("cannot read {}", path.display()))?.text;
    let place = |offset: usize| {
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        format!("{}:{line}", path.display())
    };
    let table = DeTable::parse(&text).map_err(|error| {
        anyhow!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message())
    })?;
    let mut pairs: Vec<_> = table.get_ref().iter().collect();
    pairs.sort_by_key(|(key, _)| key.span().start);

    let mut settings: Vec<Setting> = Vec::new();
    for (key, value) in pairs {
        let place = place(key.span().start);
        let fault = |cause: String| anyhow!("{place}: {cause}");
        let flag = flag_for(key.get_ref(), command).map_err(fault)?;
        let key = key_of(flag);
        if let Some(other) = settings.iter().find(|other| other.excludes(flag, command)) {
            return Err(fault(format!("{} is set already, at {}", other.key(), other.source)));
        }
        let value = match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().into(),
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(fault(format!("{key} takes one value")));
            }
            _ => text[value.span()].into(),
        };
        check(flag, &value).map_err(|cause| fault(format!("bad value for {key}: {cause}")))?;
        let value = beside(path, flag, value);
        settings.push(Setting { flag: flag.clone(), value, source: Source::File(place) });
    }
    Ok(settings)
}

fn flag_for<'a>(key: &str, command: &'a Command) -> Result<&'a Arg, String> {
    let flags = || command.get_arguments().filter(|flag| key_of(flag) != "config");
    let found = flags().find(|flag| key_of(flag) == key.replace('_', "-"));
    found.ok_or_else(|| near::unknown("setting", key, flags().map(key_of)))
}

fn check(flag: &Arg, value: &str) -> Result<(), String> {
    let Err(error) = Config::from_flags([&*format!("--{}={value}", key_of(flag))]) else {
        return Ok(());
    };
    let choices = flag.get_possible_values();
    let choices: Vec<_> =
        choices.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
    Err(match error.source() {
        _ if !choices.is_empty() => format!("give {}", choices.join(" or ")),
        Some(cause) => cause.to_string(),
        None => "see `tenhertz serve --help`".into(),
    })
}

/// Makes a path relative to the folder of the settings `file`.
fn beside(file: &Path, flag: &Arg, value: String) -> OsString {
    let path = match key_of(flag) {
        "database" => storage::sqlite_file(&value),
        _ => (flag.get_value_hint() == ValueHint::AnyPath).then(|| value.clone().into()),
    };
    match path.zip(file.parent()) {
        Some((path, folder)) => folder.join(path).into(),
        None => value.into(),
    }
}
