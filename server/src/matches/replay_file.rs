//! Saves a game's replay without ever replacing another game's.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;

use crate::replay::EXTENSION;

/// Saves `replay` in `folder` under `name`, and returns its path. With it comes whether another game
/// had that name, as it does when a bot has changed and the seed has not.
pub(super) fn save(folder: &Path, name: &str, replay: &[u8]) -> anyhow::Result<(PathBuf, bool)> {
    let mut path = folder.join(format!("{name}.{EXTENSION}"));
    let mut run = 1;
    while !claim(&path, replay).with_context(|| format!("cannot write {}", path.display()))? {
        run += 1;
        path = folder.join(format!("{name}.run{run}.{EXTENSION}"));
    }
    Ok((path, run > 1))
}

/// Whether `path` now holds `replay`.
fn claim(path: &Path, replay: &[u8]) -> io::Result<bool> {
    match fs::File::create_new(path) {
        // Half a file would keep the name from the whole one.
        Ok(mut file) => file.write_all(replay).map(|()| true).inspect_err(|_| {
            let _ = fs::remove_file(path);
        }),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(fs::read(path)? == replay),
        Err(error) => Err(error),
    }
}
