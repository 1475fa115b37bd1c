//! Decides which files make a world, and notices those that were meant to and do not.

use std::path::{Path, PathBuf};

use super::{Problems, WARNINGS_MAX, cloud};

/// The files of a world in our own formats.
pub(super) const FILES: [&str; 3] = ["map.txt", "monsters.json", "items.json"];

pub(super) enum Layout {
    /// A path for each of [`FILES`] that is not to be the built-in one.
    Native([Option<PathBuf>; 3]),
    Cloud([PathBuf; 6]),
}

impl Layout {
    pub(super) fn of(folder: &Path) -> Result<Self, Problems> {
        let fault = |cause: &str| Err(Problems::one(format_args!("{}: {cause}", folder.display())));
        if !folder.exists() {
            return fault("there is no such folder");
        } else if !folder.is_dir() {
            return fault("not a folder; --world takes a folder, and --map a file");
        }
        let find = |name: &str| Some(folder.join(name)).filter(|path| path.exists());
        let missing: Vec<_> =
            cloud::FILES.into_iter().filter(|name| find(name).is_none()).collect();
        if find(FILES[0]).is_some() && find(cloud::FILES[0]).is_none() {
            Ok(Self::Native(FILES.map(find)))
        } else if missing.is_empty() {
            Ok(Self::Cloud(cloud::FILES.map(|name| folder.join(name))))
        } else if missing.len() == cloud::FILES.len() {
            fault("map.txt is missing")
        } else if missing.len() == cloud::FILES.len() - 1 && find(cloud::FILES[0]).is_none() {
            // One file, such as `monsters.txt`, does not show which format was meant.
            fault("map.txt is missing (or map-new.txt, for a Rogue Cloud world)")
        } else {
            fault(&format!("this Rogue Cloud world lacks {}", missing.join(", ")))
        }
    }

    fn paths(&self) -> Vec<&PathBuf> {
        match self {
            Self::Native(paths) => paths.iter().flatten().collect(),
            Self::Cloud(paths) => paths.iter().collect(),
        }
    }
}

/// A warning for each entry of `folder` that is no part of `layout`, apart from hidden ones and
/// notes. With no layout, only for those that look like a world's files misnamed.
pub(super) fn unread(folder: &Path, layout: Option<&Layout>) -> Vec<String> {
    // Some file systems ignore letter case, so names cannot be compared.
    let real = |path: &Path| path.canonicalize().ok();
    let read: Vec<_> = layout.iter().flat_map(|it| it.paths()).filter_map(|it| real(it)).collect();
    let wanted = match layout {
        Some(Layout::Native(_)) => FILES.to_vec(),
        Some(Layout::Cloud(_)) => Vec::new(),
        None => [&FILES[..], &cloud::FILES].concat(),
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| real(path).is_none_or(|path| !read.contains(&path)));
    paths.sort();
    let warning = |path: &PathBuf| {
        let name = path.file_name()?.to_string_lossy();
        let is_meant =
            |wanted: &&&str| stem(wanted) == stem(&name) && !folder.join(wanted).exists();
        let advice = match wanted.iter().find(is_meant) {
            _ if is_note(&name) || layout.is_none() && wanted.contains(&&*name) => return None,
            Some(meant) if *meant != name => format!("; to use it, name it {meant}"),
            _ => layout.map(|_| String::new())?,
        };
        Some(format!("{}: this is not read{advice}", path.display()))
    };
    paths.iter().filter_map(warning).take(WARNINGS_MAX).collect()
}

/// A warning for each table that lies beside a map that was given alone.
pub(super) fn tables_beside(map: &Path) -> Vec<String> {
    let tables = FILES[1..].iter().map(|name| map.with_file_name(name));
    let warning = |table: PathBuf| {
        format!("{}: this is not read with --map; give its folder to --world", table.display())
    };
    tables.filter(|table| table.exists()).map(warning).collect()
}

/// `monster` for `Monsters.json.txt`, `monster.json` and `monsters (1).json`.
fn stem(name: &str) -> String {
    let stem = name.split(['.', ' ', '(']).next().unwrap_or(name).to_lowercase();
    stem.trim_end_matches('s').replace("armor", "armour")
}

fn is_note(name: &str) -> bool {
    let name = name.to_lowercase();
    [".", "readme", "license", "licence", "desktop.ini", "thumbs.db"]
        .iter()
        .any(|start| name.starts_with(start))
        || name.ends_with(".md")
}
