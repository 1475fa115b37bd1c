//! Reads rogue worlds from files. The rules take text and know no files; this is the other half.

mod cloud;
mod file;
#[cfg(test)]
mod tests;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use tenhertz_shared::rogue::{Part, World};

pub use cloud::translate;
use file::TextFile;

const MAP: &str = include_str!("../../../../map.txt");
const MONSTERS: &str = include_str!("../../../../resources/monsters.json");
const ITEMS: &str = include_str!("../../../../resources/items.json");

// Which world rogue is played in. No doc comment: clap would show it as the command's own.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Source {
    /// A map file for rogue, in place of the built-in one
    #[arg(long, env = "TENHERTZ_MAP", value_name = "FILE", conflicts_with = "world")]
    map: Option<PathBuf>,

    /// A folder that holds a whole world: Rogue Cloud's six files, or map.txt with its tables
    #[arg(long, env = "TENHERTZ_WORLD", value_name = "DIR")]
    world: Option<PathBuf>,
}

impl Source {
    /// Reads and checks the world.
    pub(crate) fn load(&self) -> Result<World, Problems> {
        let Some(folder) = &self.world else {
            return parse(self.map.as_deref(), None, None);
        };
        if !folder.is_dir() {
            let cause = "not a folder; --world takes a folder, and --map a file";
            return Err(Problems::one(format_args!("{}: {cause}", folder.display())));
        }
        let find = |name| Some(folder.join(name)).filter(|path| path.exists());
        match (find(cloud::FILES[0]), find("map.txt")) {
            (None, Some(map)) => {
                parse(Some(&map), find("monsters.json").as_deref(), find("items.json").as_deref())
            }
            _ => cloud::load(folder),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.world.as_ref().or(self.map.as_ref()) {
            Some(path) => path.display().fmt(f),
            None => f.write_str("the built-in world"),
        }
    }
}

/// A world in our own formats. The built-in text stands in for a file that is not given.
fn parse(
    map: Option<&Path>,
    monsters: Option<&Path>,
    items: Option<&Path>,
) -> Result<World, Problems> {
    let read = |path: Option<&Path>, name, text| {
        path.map_or_else(|| Ok(TextFile::built_in(name, text)), TextFile::read)
    };
    let map = read(map, "map.txt", MAP)?;
    let monsters = read(monsters, "monsters.json", MONSTERS)?;
    let items = read(items, "items.json", ITEMS)?;
    World::parse(&map.text, &monsters.text, &items.text).map_err(|faults| {
        let lines = faults.iter().map(|fault| {
            let file = match fault.part {
                Part::Map => &map,
                Part::Monsters => &monsters,
                Part::Items => &items,
            };
            format!("{}:{fault}", file.name)
        });
        Problems(lines.collect())
    })
}

/// Why a world cannot be played: one line or more, each `FILE:LINE:COLUMN: CAUSE` as far as known.
/// It is shown as the first of them.
#[derive(Debug)]
pub(crate) struct Problems(Vec<String>);

impl Problems {
    fn one(line: impl fmt::Display) -> Self {
        Self(vec![line.to_string()])
    }

    pub(crate) fn lines(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0[0])?;
        match self.0.len() - 1 {
            0 => Ok(()),
            more => write!(f, " (and {more} more; `tenhertz check` lists them)"),
        }
    }
}

impl std::error::Error for Problems {}
