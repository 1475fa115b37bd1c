//! What a BOT on the command line stands for: a bundled bot, a command, or a submission.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use tenhertz_sdk::bots;

use super::command_line;
use crate::{
    base::Identity,
    bots::{BotCommand, BotKind, ProcessOptions, sandbox::Program},
};

const LABEL_CHARS_MAX: usize = 20;
const SANDBOX_PREFIX: &str = "sandbox:";

pub(crate) struct Contender {
    /// As it was given.
    pub name: String,
    /// Inside the games and replays, its name is short, plain, and unlike the others'.
    pub who: Identity,
    pub kind: BotKind,
    /// What its name in the games was made from.
    stem: String,
}

impl Contender {
    /// How it is shown beside `all`. Bots whose names in the replays had to be numbered are told
    /// apart by those names.
    pub fn title(&self, all: &[Self]) -> String {
        let (name, label) = (self.name.replace(char::is_control, " "), &self.who.name);
        let has_namesake = all.iter().filter(|other| other.stem == self.stem).count() > 1;
        match self.kind {
            BotKind::Bundled(_) => label.clone(),
            _ if has_namesake || *label != self.stem => {
                format!("{name} ({label})")
            }
            _ => name,
        }
    }
}

/// The contenders that `names` stand for in `game`. A bundled bot's name wins over a program's.
/// `load` reads the PATH of a `sandbox:PATH`.
pub(crate) fn resolve(
    game: &str,
    names: &[String],
    options: ProcessOptions,
    mut load: impl FnMut(&Path) -> anyhow::Result<Program>,
) -> anyhow::Result<Vec<Contender>> {
    let bundled = bots::catalog().iter().filter(|bot| bot.game == game).map(|bot| bot.name);
    let bundled: Vec<_> = bundled.collect();
    let mut contenders: Vec<Contender> = Vec::new();
    for name in names {
        let path = name.strip_prefix(SANDBOX_PREFIX).map(Path::new);
        let program = path.map(&mut load).transpose().with_context(|| format!("{name:?}"))?;
        let is_command = path.is_none() && !bundled.contains(&name.as_str());
        let argv = is_command.then(|| command_line::parse(name)).transpose();
        let argv = argv.with_context(|| {
            format!(
                "{name:?} is neither a bundled {game} bot ({}) nor a command",
                bundled.join(", ")
            )
        })?;
        let stem = path.or(argv.as_deref().map(main_file)).map_or_else(|| name.clone(), stem);
        let numbered = (2..).map(|n| format!("{stem}-{n}"));
        let mut labels = std::iter::once(stem.clone()).chain(numbered);
        let label = labels.find(|label| contenders.iter().all(|other| other.who.name != *label));
        let label = label.expect("the numbers do not run out");
        // A kill scores as it does live: a bundled bot is the house's, and any other an account's.
        let account = Identity::of_account(contenders.len() as i64 + 1, label.clone());
        let (who, kind) = match (program, argv) {
            (Some(program), _) => (account, BotKind::Sandbox(Arc::new(program))),
            (_, Some(argv)) => {
                (account, BotKind::Command(Arc::new(BotCommand::new(argv, label.clone(), options))))
            }
            _ => (Identity::of_house(name, &label), BotKind::Bundled(name.clone())),
        };
        contenders.push(Contender {
            name: name.clone(),
            who: Identity { name: label, ..who },
            kind,
            stem,
        });
    }
    Ok(contenders)
}

/// The first argument that is a file, or else the program.
fn main_file(argv: &[String]) -> &Path {
    argv[1..].iter().map(Path::new).find(|word| word.is_file()).unwrap_or(Path::new(&argv[0]))
}

/// `old` for `bots/old.py`.
fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c));
    let plain: String = plain.take(LABEL_CHARS_MAX).collect();
    if plain.is_empty() { "bot".into() } else { plain }
}
