//! The files of a starter bot, with a copy of the SDK that it needs, for `tenhertz new` and `/start`.
//!
//! They come from `resources/starters`. A file there whose name ends in `.in` has its
//! `{{placeholders}}` filled in. That also hides a manifest from `cargo package`, which would drop
//! the whole folder around it.

mod archive;
mod language;

use std::{path::Path, sync::LazyLock};

use rust_embed::Embed;
use serde::Deserialize;
use tenhertz_sdk::ServerUrl;

pub(crate) use language::{Facts, Language};

#[derive(Embed)]
#[folder = "resources/starters"]
struct Sources;

/// A path within the starter's folder, and the bytes that go there.
pub(crate) type File = (String, Vec<u8>);

/// A game that has starters, as `games.toml` describes it.
#[derive(Deserialize)]
pub(crate) struct Game {
    pub name: String,
    /// What the game is, in a line.
    pub summary: String,
    /// The bundled bots to test against.
    opponents: String,
    /// How to improve the bot.
    advice: String,
}

impl Game {
    /// The first is the default.
    pub fn all() -> &'static [Self] {
        #[derive(Deserialize)]
        struct List {
            games: Vec<Game>,
        }
        static LIST: LazyLock<List> = LazyLock::new(|| {
            let text = include_str!("../../../resources/starters/games.toml");
            toml::from_str(text).expect("games.toml is a list of games")
        });
        &LIST.games
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|game| game.name.eq_ignore_ascii_case(name))
    }

    /// The game that a bot's `code` names, if it names only one, as every starter does.
    pub fn played_by(code: &str) -> Option<&'static Self> {
        let words = code.split(|c: char| !c.is_ascii_alphanumeric());
        let mut named = words.filter_map(Self::named);
        let first = named.next()?;
        named.all(|game| game.name == first.name).then_some(first)
    }
}

/// A bot that plays one game, in one language, on one server.
pub(crate) struct Starter {
    pub language: Language,
    pub game: &'static Game,
    pub url: ServerUrl,
    /// Whether its notes give the commands of Windows first.
    pub for_windows: bool,
}

impl Starter {
    /// All its files.
    pub fn files(&self) -> Vec<File> {
        [self.own_files(), self.language.sdk()].concat()
    }

    /// The command that runs it.
    pub fn run_command(&self) -> &'static str {
        let facts = self.language.facts();
        if self.for_windows { facts.run_on_windows } else { facts.run }
    }

    /// Its files, less those of [`Language::sdk`].
    fn own_files(&self) -> Vec<File> {
        let facts = self.language.facts();
        let mut files = embedded::<Sources>(&format!("{}/", facts.name), "");
        files.extend(embedded::<Sources>("common/", ""));
        files.push((".gitignore".into(), format!("{}\ntenhertz.env\n", facts.ignored).into()));
        files.into_iter().filter_map(|file| self.adapt(file)).collect()
    }

    /// Fills in a template, gives this game's bot its usual name, and drops the other games' bots.
    fn adapt(&self, (path, bytes): File) -> Option<File> {
        if let Some(path) = path.strip_suffix(".in") {
            return Some((path.into(), self.fill_in(&String::from_utf8_lossy(&bytes)).into()));
        }
        match Game::named(Path::new(&path).file_stem()?.to_str()?) {
            None => Some((path, bytes)),
            Some(game) if game.name == self.game.name => {
                Some((self.language.facts().source.into(), bytes))
            }
            Some(_) => None,
        }
    }

    fn fill_in(&self, template: &str) -> String {
        let (facts, run) = (self.language.facts(), self.run_command());
        let Game { name, summary, opponents, advice } = self.game;
        let on_windows = match facts.run_on_windows {
            other if other == run => String::new(),
            other => {
                format!("\nOn Windows, write `{other}` in place of `{run}`, here and below.\n")
            }
        };
        let test = format!("{}tenhertz match {name} \"{run}\" {opponents}", facts.build);
        let (hand_in, submit) =
            (facts.hand_in, format!("{}tenhertz submit .", facts.build_for_server));
        template
            .replace("{{hand_in}}", hand_in)
            .replace("{{submit}}", &submit)
            .replace("{{version}}", env!("CARGO_PKG_VERSION"))
            .replace("{{source}}", facts.source)
            .replace("{{needs}}", facts.needs)
            .replace("{{manual}}", facts.manual)
            .replace("{{authority}}", facts.authority)
            .replace("{{run}}", run)
            .replace("{{on_windows}}", &on_windows)
            .replace("{{test}}", &test)
            .replace("{{game}}", name)
            .replace("{{summary}}", summary)
            .replace("{{advice}}", advice)
            .replace("{{url}}", &self.url.to_string())
    }
}

/// The files of `E` beneath `from`, moved beneath `to`.
fn embedded<E: Embed>(from: &str, to: &str) -> Vec<File> {
    let sources = E::iter().filter(|path| !path.contains("__pycache__"));
    let moved =
        |path: &str| Some((format!("{to}{}", path.strip_prefix(from)?), E::get(path)?.data));
    sources.filter_map(|path| moved(&path)).map(|(path, data)| (path, data.into_owned())).collect()
}
