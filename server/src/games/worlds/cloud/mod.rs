//! Reads a world in Rogue Cloud's format, by translating it into a map and tables of our own.
//!
//! So the rules know one format, and a replay can keep any world. A fault that is found only in
//! the translation is traced back to the line that it came from.

mod entries;
mod landscape;
mod rooms;
mod sprites;
mod tables;

use tenhertz_shared::rogue::{Part, World};

use super::{Problems, file::TextFile};

/// A world's files. A folder is known to be in this format by the first.
pub(super) const FILES: [&str; 6] = [
    "map-new.txt",
    "map-new-mappings.txt",
    "rooms.txt",
    "monsters.txt",
    "weapons.txt",
    "armour.txt",
];

/// The world whose files hold these texts: the map, its mappings, the rooms, the monsters, the
/// weapons and the armour. A fuzzer has no folder to offer.
pub fn translate(texts: [&str; 6]) -> anyhow::Result<World> {
    let file = |index: usize| TextFile::new(FILES[index].into(), texts[index].into());
    Ok(parse(std::array::from_fn(file).each_ref())?)
}

/// `files` are in the order of [`FILES`].
pub(super) fn parse(files: [&TextFile; 6]) -> Result<World, Problems> {
    let [map, mappings, rooms, monsters, weapons, armour] = files;
    let rooms = rooms::parse(rooms)?;
    let map_text = landscape::translate(map, &rooms::mappings(mappings, &rooms)?)?;
    let (monsters, items) = (tables::monsters(monsters)?, tables::items(weapons, armour)?);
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
