//! `tenhertz new`: writes a starter bot into a folder.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenhertz_sdk::ServerUrl;

use super::new_files::{NewFile, exists, write_all};
use crate::starters::{Game, Language, Starter};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write it in. No file is ever overwritten.
    dir: PathBuf,
    /// Its language.
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    lang: Language,
    /// The game that it plays.
    #[arg(long, value_parser = games(), ignore_case = true, default_value = &*Game::all()[0].name)]
    game: &'static Game,
    /// The server that it plays on.
    #[arg(long, env = "TENHERTZ_URL", default_value = ServerUrl::DEFAULT, hide_env_values = true)]
    url: String,
}

fn games() -> impl TypedValueParser<Value = &'static Game> {
    let names = PossibleValuesParser::new(Game::all().iter().map(|game| game.name.as_str()));
    names.map(|name| Game::named(&name).expect("clap has checked the name"))
}

pub(super) fn run(Args { dir, lang, game, url }: Args) -> anyhow::Result<()> {
    let starter = Starter { language: lang, game, url: url.parse()?, for_windows: cfg!(windows) };
    let mut files = starter.files();
    // A fresh repository often has one already.
    files.retain(|(name, _)| name != ".gitignore" || !exists(&dir.join(name)));
    let in_dir = |(name, bytes)| NewFile::new(dir.join(name), bytes);
    write_all(&Vec::from_iter(files.into_iter().map(in_dir)))?;

    let (url, run) = (&starter.url, starter.run_command());
    let (source, dir) = (dir.join(lang.facts().source), dir.to_string_lossy());
    // The files are written, so a closed pipe is no failure.
    let _ = writeln!(
        io::stdout(),
        "Your bot is {}. With a server running at {url}:\n\n    cd {}\n    {run}\n\n\
         README.md says how to test it and have it ranked.",
        source.display(),
        shell_words::quote(&dir),
    );
    Ok(())
}
