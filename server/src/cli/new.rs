//! `tenhertz new`: writes a starter bot into a folder.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenhertz_sdk::ServerUrl;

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
    let exists = |name: &str| dir.join(name).symlink_metadata().is_ok();
    // A fresh repository often has one already.
    files.retain(|(name, _)| name != ".gitignore" || !exists(name));
    if let Some((name, _)) = files.iter().find(|(name, _)| exists(name)) {
        bail!(
            "{} exists already, so nothing was written; name another folder",
            dir.join(name).display()
        );
    }
    for (name, bytes) in &files {
        let path = dir.join(name);
        create(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }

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

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)?.write_all(bytes)
}
