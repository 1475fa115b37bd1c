//! Reads rogue worlds from files. The rules take text and know no files; this is the other half.

mod cloud;
mod file;
mod folder;
#[cfg(test)]
mod tests;

use std::{fmt, path::PathBuf};

use tenhertz_shared::rogue::{Fault, Part, World};

pub use cloud::translate;
use file::TextFile;
use folder::Layout;

const MAP: &str = include_str!("../../../../map.txt");
const MONSTERS: &str = include_str!("../../../../resources/monsters.json");
const ITEMS: &str = include_str!("../../../../resources/items.json");

/// The most warnings of one file or folder.
const WARNINGS_MAX: usize = 50;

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

/// What came of reading a world.
pub(crate) struct Loaded {
    pub world: Result<World, Problems>,
    /// The files that were read.
    pub files: Vec<String>,
    /// What was ignored or guessed at, each in the form of a fault.
    pub warnings: Vec<String>,
}

impl Source {
    /// Reads and checks the world.
    pub(crate) fn load(&self) -> Loaded {
        let (layout, mut warnings) = match &self.world {
            Some(path) => {
                let layout = Layout::of(path);
                let warnings = folder::unread(path, layout.as_ref().ok());
                (layout, warnings)
            }
            None => (
                Ok(Layout::Native([self.map.clone(), None, None])),
                self.map.as_deref().map(folder::tables_beside).unwrap_or_default(),
            ),
        };
        let mut files = Vec::new();
        let world = layout.and_then(|layout| read(layout, &mut files, &mut warnings));
        warnings.extend(files.iter().flat_map(TextFile::take_warnings));
        Loaded {
            world,
            files: files.into_iter().map(|file| file.name).collect(),
            warnings: warnings.iter().map(|line| line.replace(char::is_control, " ")).collect(),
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

/// The name and the text of each file of the built-in world.
pub(crate) fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    folder::FILES.into_iter().zip([MAP, MONSTERS, ITEMS])
}

/// Reads the `files` of `layout`, and makes a world of them.
fn read(
    layout: Layout,
    files: &mut Vec<TextFile>,
    warnings: &mut Vec<String>,
) -> Result<World, Problems> {
    match layout {
        Layout::Cloud(paths) => {
            *files = paths.iter().map(|path| TextFile::read(path)).collect::<Result<_, _>>()?;
            cloud::parse(std::array::from_fn(|index| &files[index]))
        }
        Layout::Native(paths) => {
            for (path, (name, text)) in paths.iter().zip(built_in()) {
                files.push(match path {
                    Some(path) => TextFile::read(path)?,
                    None => TextFile::new(format!("built-in {name}"), text.into()),
                });
            }
            parse(std::array::from_fn(|index| &files[index]), warnings)
        }
    }
}

/// A world in our own formats.
fn parse(
    [map, monsters, items]: [&TextFile; 3],
    warnings: &mut Vec<String>,
) -> Result<World, Problems> {
    let line = |fault: &Fault| {
        let file = match fault.part {
            Part::Map => map,
            Part::Monsters => monsters,
            Part::Items => items,
        };
        format!("{}:{fault}", file.name)
    };
    let world = World::parse(&map.text, &monsters.text, &items.text)
        .map_err(|faults| Problems(faults.iter().map(line).collect()))?;
    warnings.extend(world.warnings().iter().map(line));
    monsters.check_names(world.monsters().iter().map(|(name, _)| name.as_str()))?;
    items.check_names(world.items().iter().map(|(name, _)| name.as_str()))?;
    Ok(world)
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
