//! What a BOT on the command line stands for: a bundled bot, or a command.

use std::{env, path::Path, sync::Arc};

use anyhow::{Context, bail};
use tenhertz_sdk::bots;

use crate::{
    base::Identity,
    bots::{BotCommand, BotKind, ProcessOptions},
};

const LABEL_CHARS_MAX: usize = 20;

pub(crate) struct Contender {
    /// As it was given.
    pub name: String,
    /// Inside the games and replays, its name is short, plain, and unlike the others'.
    pub who: Identity,
    pub kind: BotKind,
}

/// The contenders that `names` stand for in `game`. A bundled bot's name wins over a program's.
pub(crate) fn resolve(
    game: &str,
    names: &[String],
    options: ProcessOptions,
) -> anyhow::Result<Vec<Contender>> {
    let bundled = bots::catalog().iter().filter(|bot| bot.game == game).map(|bot| bot.name);
    let bundled: Vec<_> = bundled.collect();
    let mut contenders: Vec<Contender> = Vec::new();
    for name in names {
        let argv = (!bundled.contains(&name.as_str())).then(|| command(name)).transpose();
        let argv = argv.with_context(|| {
            format!(
                "{name:?} is neither a bundled {game} bot ({}) nor a command",
                bundled.join(", ")
            )
        })?;
        let stem = argv.as_deref().map_or_else(|| name.clone(), stem);
        let numbered = (2..).map(|n| format!("{stem}-{n}"));
        let mut labels = std::iter::once(stem.clone()).chain(numbered);
        let label = labels.find(|label| contenders.iter().all(|other| other.who.name != *label));
        let label = label.expect("the numbers do not run out");
        // A kill scores as it does live: a command is an account's bot, and a bundled one the house's.
        let (who, kind) = match argv {
            Some(argv) => (
                Identity::of_account(contenders.len() as i64 + 1, label.clone()),
                BotKind::Command(Arc::new(BotCommand::new(argv, label.clone(), options))),
            ),
            None => (Identity::of_house(name, &label), BotKind::Bundled(name.clone())),
        };
        contenders.push(Contender {
            name: name.clone(),
            who: Identity { name: label, ..who },
            kind,
        });
    }
    Ok(contenders)
}

/// Splits a command line as a shell would, but runs no shell: nothing in it is expanded.
fn command(line: &str) -> anyhow::Result<Vec<String>> {
    // A path with a space or a backslash in it needs no second layer of quotes.
    let is_path = line.contains(std::path::is_separator) && Path::new(line).is_file();
    let argv = if is_path { vec![line.into()] } else { shell_words::split(line)? };
    let program = argv.first().context("it is empty")?;
    let found = if program.contains(std::path::is_separator) {
        is_program(Path::new(program))
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| is_program(&folder.join(program)))
    };
    match (found, Path::new(program).is_file()) {
        (true, _) => Ok(argv),
        (_, true) => bail!("to run that file, name its interpreter too, as in \"python3 bot.py\""),
        _ if program.contains('=') => bail!("to set a variable, begin with `env`"),
        _ => bail!("no program of that name was found"),
    }
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file() || path.with_extension(env::consts::EXE_EXTENSION).is_file()
}

/// `old` for `python3 bots/old.py --fast`: the first argument that is a file, or else the program.
fn stem(argv: &[String]) -> String {
    let file = argv[1..].iter().find(|word| Path::new(word).is_file()).unwrap_or(&argv[0]);
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c));
    let plain: String = plain.take(LABEL_CHARS_MAX).collect();
    if plain.is_empty() { "bot".into() } else { plain }
}
