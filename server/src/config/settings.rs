//! Merges flags, variables and the settings file, and remembers where each value came from.

use std::{
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
};

use clap::{Arg, ArgMatches, Command, CommandFactory, parser::ValueSource};

use super::{Config, file};
use crate::{base::flags::without_environment, storage};

/// The settings file that is read if it is there and no other is named.
pub(crate) const DEFAULT_FILE: &str = "tenhertz.toml";

/// A configuration, and the settings that it was made from.
pub(crate) struct Settings {
    pub config: Config,
    /// Each flag that has a value, in the order of `--help`.
    pub in_force: Vec<Setting>,
}

pub(crate) struct Setting {
    pub(super) flag: Arg,
    pub(super) value: OsString,
    pub source: Source,
}

#[derive(PartialEq)]
pub(crate) enum Source {
    Flag,
    /// With its name.
    Variable(String),
    /// With the file's name and the line.
    File(String),
    Default,
}

impl Settings {
    /// Adds the settings file to what clap has made of `serve`'s flags and variables.
    pub(crate) fn load(matches: &ArgMatches) -> anyhow::Result<Self> {
        let command = Config::command();
        let parsed = command.get_arguments().filter_map(|flag| Setting::parsed(flag, matches));
        let (defaults, mut in_force): (Vec<_>, Vec<_>) =
            parsed.partition(|setting| setting.source == Source::Default);
        let from_file = match file_in_use(matches.get_one::<PathBuf>("config").map(|it| &**it)) {
            Some(path) => file::read(path, &command)?,
            None => Vec::new(),
        };
        for weaker in from_file.into_iter().chain(defaults) {
            if !in_force.iter().any(|stronger| stronger.excludes(&weaker.flag, &command)) {
                in_force.push(weaker);
            }
        }
        in_force.sort_by_key(|it| command.get_arguments().position(|flag| *flag == it.flag));

        let words = std::iter::once("tenhertz".into()).chain(in_force.iter().map(Setting::as_flag));
        Ok(Self { config: without_environment(words)?, in_force })
    }

    /// What a server that was started here would use. `None` if there is no settings file.
    pub(crate) fn of_folder(named: Option<&Path>) -> anyhow::Result<Option<Config>> {
        let Some(path) = file_in_use(named) else { return Ok(None) };
        let words = ["tenhertz".as_ref(), "--config".as_ref(), path.as_os_str()];
        Ok(Some(Self::load(&Config::command().try_get_matches_from(words)?)?.config))
    }
}

fn file_in_use(named: Option<&Path>) -> Option<&Path> {
    // A link to a file that has gone must be an error, or the server would start open to all.
    named.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.symlink_metadata().is_ok()))
}

/// A flag's name without its dashes, which is also its key in the file.
pub(super) fn key_of(flag: &Arg) -> &str {
    flag.get_long().unwrap_or_default()
}

impl Setting {
    fn parsed(flag: &Arg, matches: &ArgMatches) -> Option<Self> {
        let id = flag.get_id().as_str();
        let source = match matches.value_source(id)? {
            ValueSource::CommandLine => Source::Flag,
            ValueSource::EnvVariable => Source::Variable(flag.get_env()?.display().to_string()),
            _ => Source::Default,
        };
        Some(Self { flag: flag.clone(), value: matches.get_raw(id)?.next()?.into(), source })
    }

    pub(crate) fn key(&self) -> &str {
        key_of(&self.flag)
    }

    /// The value, unless it is a secret: one that `--help` would not show either.
    pub(crate) fn shown(&self) -> String {
        let value = self.value.to_string_lossy();
        let is_file = self.key() == "database" && storage::sqlite_file(&value).is_some();
        match self.flag.is_hide_env_values_set() && !is_file {
            true => "(hidden)".into(),
            false => value.replace(char::is_control, "?"),
        }
    }

    /// Whether `other` is the same flag, or one that cannot be given with it.
    pub(super) fn excludes(&self, other: &Arg, command: &Command) -> bool {
        let conflicts = |one, other| command.get_arg_conflicts_with(one).contains(&other);
        self.flag == *other || conflicts(&self.flag, other) || conflicts(other, &self.flag)
    }

    fn as_flag(&self) -> OsString {
        let mut word = OsString::from(format!("--{}=", self.key()));
        word.push(&self.value);
        word
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Flag => "flag",
            Self::Variable(name) | Self::File(name) => name,
            Self::Default => "default",
        })
    }
}
