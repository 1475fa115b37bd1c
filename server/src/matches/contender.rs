//! What a BOT on the command line stands for: a bundled bot, a command, or a submission.

use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use tenhertz_sdk::bots;

use super::{command_line, copies};
use crate::{
    base::Identity,
    bots::{BotCommand, BotKind, ProcessOptions, sandbox::Program},
};

/// Every copy counts.
pub(crate) const BOTS_MAX: usize = 100;
const LABEL_CHARS_MAX: usize = 20;
pub(super) const SANDBOX_PREFIX: &str = "sandbox:";

/// One player of a tournament.
pub(crate) struct Contender {
    /// As it was given.
    pub name: String,
    /// Which of the given names it comes from. Copies share this, and are pooled in the results.
    pub bot: usize,
    /// Inside the games and replays, its name is short, plain, and unlike the others'.
    pub who: Identity,
    pub kind: BotKind,
    /// What its name in the games was made from.
    stem: String,
}

impl Contender {
    /// The copies of each bot that was named.
    pub fn by_bot(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|one, next| one.bot == next.bot)
    }

    /// How each bot that was named is shown. Bots whose names in the replays had to be numbered
    /// are told apart by those names.
    pub fn titles(all: &[Self]) -> impl Iterator<Item = String> {
        Self::by_bot(all).map(|copies| {
            let Self { name, bot, who: Identity { name: label, .. }, kind, stem } = &copies[0];
            let name = name.replace(char::is_control, " ");
            let has_namesake = all.iter().any(|other| other.bot != *bot && other.stem == *stem);
            match kind {
                BotKind::Bundled(_) if copies.len() == 1 => label.clone(),
                _ if has_namesake || label != stem => format!("{name} ({label})"),
                _ => name,
            }
        })
    }

    /// Whether its name ends in a `*N` that was left to its command as part of an argument.
    pub fn has_unclear_count(&self) -> bool {
        let BotKind::Command(command) = &self.kind else { return false };
        copies::suffix(&self.name).is_some()
            && command.argv.last().is_some_and(|word| copies::suffix(word).is_some())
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
    for (bot, given) in names.iter().enumerate() {
        let (name, copies) = copies::split(given, &bundled);
        ensure!(copies > 0, "{given:?} asks for no copies; the number after `*` is at least 1");
        ensure!(
            copies <= BOTS_MAX - contenders.len(),
            "at most {BOTS_MAX} bots can play, counting every copy"
        );
        let path = name.strip_prefix(SANDBOX_PREFIX).map(Path::new);
        let program = path.map(&mut load).transpose().with_context(|| format!("{name:?}"))?;
        let program = program.map(Arc::new);
        let is_command = path.is_none() && !bundled.contains(&name);
        let argv = is_command.then(|| command_line::parse(name)).transpose();
        let argv = argv.with_context(|| {
            format!(
                "{name:?} is neither a bundled {game} bot ({}) nor a command",
                bundled.join(", ")
            )
        })?;
        let stem = path.or(argv.as_deref().map(main_file)).map_or_else(|| name.into(), stem);
        for _ in 0..copies {
            let label = free_label(&stem, &contenders);
            // A kill scores as it does live: a bundled bot is the house's, and any other an account's.
            let account = Identity::of_account(contenders.len() as i64 + 1, label.clone());
            let (who, kind) = match (program.clone(), argv.clone()) {
                (Some(program), _) => (account, BotKind::Sandbox(program)),
                (_, Some(argv)) => {
                    let command = BotCommand::new(argv, label.clone(), options);
                    (account, BotKind::Command(Arc::new(command)))
                }
                _ => (Identity::of_house(name, &label), BotKind::Bundled(name.into())),
            };
            let who = Identity { name: label, ..who };
            contenders.push(Contender { name: given.clone(), bot, who, kind, stem: stem.clone() });
        }
    }
    Ok(contenders)
}

/// `stem`, with a number if one of `others` has that name.
fn free_label(stem: &str, others: &[Contender]) -> String {
    let numbered = (2..).map(|n| format!("{stem}-{n}"));
    let mut labels = std::iter::once(stem.to_owned()).chain(numbered);
    let label = labels.find(|label| others.iter().all(|other| other.who.name != *label));
    label.expect("the numbers do not run out")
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
