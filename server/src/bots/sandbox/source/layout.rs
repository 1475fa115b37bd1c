//! Picks a bot's files from a list of paths, and leaves out whatever else lies in its folder.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::{BadSource, FILES_MAX, Language, PATH_BYTES_MAX};

pub(super) const RUST_BUILD: &str = "cargo build --release --target wasm32-unknown-unknown";
/// The folder in which that command leaves its `.wasm`.
pub(super) const RUST_OUTPUT: &str = "target/wasm32-unknown-unknown/release/";

const IGNORED_NAMES: &[&str] =
    &["__macosx", "__pycache__", "desktop.ini", "node_modules", "target", "tenhertz.toml", "venv"];
/// Settings, databases, replays, logs, programs and editors' backups. An older zip may hold a password.
const IGNORED_ENDINGS: &[&str] = &[
    ".env",
    ".db",
    ".db-journal",
    ".db-shm",
    ".db-wal",
    ".sqlite",
    ".sqlite3",
    ".jsonl.gz",
    ".log",
    ".exe",
    ".pyc",
    ".zip",
    "~",
];

/// Whether a file or a folder of this name is left out.
pub(super) fn is_ignored(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with('.')
        || name.contains("tenhertz.env")
        || IGNORED_NAMES.contains(&name.as_str())
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(super) struct Layout {
    pub language: Language,
    /// Each file's place in the list, and its path in the bot.
    pub files: Vec<(usize, String)>,
}

/// The bot's folder is the outermost one that has a bot in it. `paths` have `/` between folders.
pub(super) fn choose(paths: &[String]) -> Result<Layout, BadSource> {
    let (main, language) = find_main(paths)?;
    let mut files = vec![(main, language.main_file().to_owned())];
    if language == Language::Wasm {
        return Ok(Layout { language, files });
    }
    let (root, _) = split(&paths[main]);
    let others = paths.iter().enumerate().filter(|(index, _)| *index != main);
    let inside: Vec<_> = others
        .filter_map(|(index, path)| Some((index, path.strip_prefix(root)?)))
        .filter(|(_, path)| is_kept(path))
        .collect();
    // A virtual environment of any name has this file at its top.
    let environments: HashSet<_> =
        inside.iter().filter_map(|(_, path)| path.strip_suffix("/pyvenv.cfg")).collect();
    for (index, path) in inside {
        if path.split_once('/').is_some_and(|(top, _)| environments.contains(top)) {
            continue;
        }
        if files.len() == FILES_MAX {
            return Err(BadSource::TooManyFiles);
        }
        files.push((index, checked(path)?));
    }
    Ok(Layout { language, files })
}

/// The place in `paths` of the file that is the bot.
fn find_main(paths: &[String]) -> Result<(usize, Language), BadSource> {
    let is_wasm = |name: &str| Language::of_extension(name) == Some(Language::Wasm);
    let named = outermost(paths, |name| Language::of_main_file(name).is_some());
    let manifests = outermost(paths, |name| name == "Cargo.toml");
    let is_rust = manifests.first().is_some_and(|&manifest| {
        named.first().is_none_or(|&main| depth(&paths[manifest]) < depth(&paths[main]))
    });
    if is_rust && let Some(manifest) = only(paths, &manifests)? {
        let built = format!("{}{RUST_OUTPUT}", split(&paths[manifest]).0);
        let is_built = |&index: &usize| split(&paths[index]).0 == built && is_wasm(&paths[index]);
        let main = only(paths, &Vec::from_iter((0..paths.len()).filter(is_built)))?;
        return Ok((main.ok_or(BadSource::RustNotBuilt)?, Language::Wasm));
    }
    if let Some(main) = only(paths, &named)?
        && let Some(language) = Language::of_extension(&paths[main])
    {
        return Ok((main, language));
    }
    if let Some(main) = only(paths, &outermost(paths, is_wasm))? {
        return Ok((main, Language::Wasm));
    }
    let is_text = |name: &str| {
        name.to_ascii_lowercase().strip_suffix(".txt").and_then(Language::of_main_file).is_some()
    };
    let as_text = outermost(paths, is_text).first().map(|&index| shortened(&paths[index]));
    Err(as_text.map_or(BadSource::NoBot, BadSource::SavedAsText))
}

/// Of the files whose names are wanted, those that are in the fewest folders.
fn outermost(paths: &[String], is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    let mut found: Vec<usize> = (0..paths.len())
        .filter(|&index| is_wanted(split(&paths[index]).1) && is_kept(&paths[index]))
        .collect();
    let least = found.iter().map(|&index| depth(&paths[index])).min();
    found.retain(|&index| Some(depth(&paths[index])) == least);
    found
}

fn only(paths: &[String], found: &[usize]) -> Result<Option<usize>, BadSource> {
    match *found {
        [one, other, ..] => {
            Err(BadSource::TwoBots(shortened(&paths[one]), shortened(&paths[other])))
        }
        _ => Ok(found.first().copied()),
    }
}

fn checked(path: &str) -> Result<String, BadSource> {
    // macOS writes an accent apart from its letter, and editors do not.
    let path: String = path.nfc().collect();
    if path.len() > PATH_BYTES_MAX {
        Err(BadSource::PathTooLong(shortened(&path)))
    } else if path.contains(char::is_control) {
        Err(BadSource::ControlCharacter(path))
    } else {
        Ok(path)
    }
}

/// As much of a path as a message should quote.
pub(super) fn shortened(path: &str) -> String {
    path.chars().take(PATH_BYTES_MAX / 2).collect()
}

fn is_kept(path: &str) -> bool {
    !path.split('/').any(is_ignored)
}

fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// The folder, with its last `/`, and the file's name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
