//! Reads a world in Rogue Cloud's format, by translating it into a map and tables of our own.
//!
//! So the rules know one format, and a replay can keep any world. A fault that is found only in
//! the translation is traced back to the line that it came from.

mod landscape;
mod rooms;
mod sprites;
mod tables;

use std::path::Path;

use tenhertz_shared::rogue::{Part, World};

use super::{Problems, file::TextFile};

/// The file by which a folder is known to be in this format.
pub(super) const MAP_FILE: &str = "map-new.txt";

pub(super) fn load(folder: &Path) -> Result<World, Problems> {
    let read = |name| TextFile::read(&folder.join(name));
    let (map, mappings, rooms) =
        (read(MAP_FILE)?, read("map-new-mappings.txt")?, read("rooms.txt")?);
    let (monsters, weapons, armour) =
        (read("monsters.txt")?, read("weapons.txt")?, read("armour.txt")?);

    let rooms = rooms::parse(&rooms)?;
    let map_text = landscape::translate(&map, &rooms::mappings(&mappings, &rooms)?)?;
    let (monsters, items) = (tables::monsters(&monsters)?, tables::items(&weapons, &armour)?);
    World::parse(&map_text, &monsters.json(), &items.json()).map_err(|faults| {
        let lines = faults.iter().map(|fault| {
            let origin = match fault.part {
                Part::Map => &map.name,
                Part::Monsters => monsters.origin(fault.line),
                Part::Items => items.origin(fault.line),
            };
            format!("{origin}: {}", fault.message)
        });
        Problems(lines.collect())
    })
}
