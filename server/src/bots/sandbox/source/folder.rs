//! A bot as a folder on a disk.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    BadSource, Builder, Source,
    layout::{self, RUST_OUTPUT},
};

/// A search of the wrong folder, such as a whole home, stops after this many names.
const LISTED_MAX: usize = 50_000;

pub(super) fn read(folder: &Path) -> Result<Source, BadSource> {
    let (paths, places): (Vec<_>, Vec<_>) = list(folder)?.into_iter().unzip();
    let layout = layout::choose(&paths)?;
    let mut builder = Builder::new(layout.language);
    for (index, path) in layout.files {
        let place = &places[index];
        // A link could bring in a private file from elsewhere, and a pipe might never end.
        if !fs::symlink_metadata(place).map_err(unreadable(place))?.is_file() {
            return Err(BadSource::NotAFile(path));
        }
        if let Some((project, _)) = paths[index].split_once(RUST_OUTPUT) {
            let sources = format!("{project}src/");
            let mut listed = paths.iter().zip(&places);
            let is_stale = |(path, source): &(&String, &PathBuf)| {
                path.starts_with(&sources)
                    && path.ends_with(".rs")
                    && has_changed_since(source, place)
            };
            if let Some((path, _)) = listed.find(is_stale) {
                return Err(BadSource::RustOutOfDate(path.clone()));
            }
        }
        builder.add(path, File::open(place).map_err(unreadable(place))?)?;
    }
    builder.finish()
}

/// All that is not a folder, in order, as its path within `top` and its place on the disk.
fn list(top: &Path) -> Result<Vec<(String, PathBuf)>, BadSource> {
    let (mut files, mut folders) = (Vec::new(), vec![(String::new(), top.to_owned())]);
    let mut listed = 0;
    while let Some((prefix, folder)) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(unreadable(&folder))? {
            listed += 1;
            if listed > LISTED_MAX {
                return Err(BadSource::TooManyFiles);
            }
            let entry = entry.map_err(unreadable(&folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == "target" && folder.join(RUST_OUTPUT).is_dir() {
                folders.push((format!("{prefix}{RUST_OUTPUT}"), folder.join(RUST_OUTPUT)));
            } else if layout::is_ignored(&name) {
                continue;
            } else if entry.file_type().map_err(unreadable(&folder))?.is_dir() {
                folders.push((format!("{prefix}{name}/"), entry.path()));
            } else {
                files.push((format!("{prefix}{name}"), entry.path()));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// A file from a zip may be dated some hours ahead, and no build could be newer than that.
fn has_changed_since(source: &Path, built: &Path) -> bool {
    let time = |path| fs::metadata(path).and_then(|it| it.modified()).ok();
    time(source)
        .zip(time(built))
        .is_some_and(|(source, built)| built < source && source <= SystemTime::now())
}

fn unreadable(place: &Path) -> impl FnOnce(io::Error) -> BadSource {
    move |error| BadSource::Unreadable(place.display().to_string(), error)
}
