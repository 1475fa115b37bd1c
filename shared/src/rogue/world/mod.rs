//! A world: a map and the kinds of monster and item in it, checked and ready to play in.
//!
//! It is made from text, never from files, and is fixed once made. All classic rounds share one.
//! A shrines round has its own, with the same tables and a generated map.

mod arena;
mod fault;
mod json;
mod map;
mod survey;
mod tables;
#[cfg(test)]
pub(super) mod tests;

use serde::{Deserialize, Serialize};

pub(super) use arena::{Arena, STARTS};
pub use fault::{Fault, Faults, Part};
pub use map::MAX_SIDE;
pub(super) use survey::Stock;

use super::{ItemKind, MonsterKind, Pos, Terrain, TerrainDocument, Weapon};
use crate::game::MapDocument;

/// The weapon of a player who has equipped none. Every item table has it.
pub const UNARMED: &str = "fists";

/// A world keeps one roaming monster for this many tiles of wilds...
const TILES_PER_ROAMER: usize = 150;
/// ...but no more than these, however large it is.
const MAX_ROAMERS: usize = 300;

/// A kind of item, by its place in [`World::items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemKindId(pub u16);

/// A kind of monster, by its place in [`World::monsters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MonsterKindId(pub u16);

/// The three texts that a world was made from, as a replay keeps them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorldText {
    /// The map.
    pub map: String,
    /// The monster table.
    pub monsters: String,
    /// The item table.
    pub items: String,
}

/// How many of each thing a world has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Tiles that a player can walk to.
    pub reachable: usize,
    /// Tiles on which players start.
    pub town: usize,
    /// Tiles on which items appear.
    pub loot: usize,
    /// Tiles at which a monster is posted.
    pub posts: usize,
    /// Monsters that have no post.
    pub roamers: usize,
}

/// A map with its kinds of monster and item.
#[derive(Debug)]
pub struct World {
    text: WorldText,
    terrain: Terrain,
    document: MapDocument,
    pub(super) places: survey::Places,
    monsters: Vec<(String, MonsterKind)>,
    items: Vec<(String, ItemKind)>,
    warnings: Vec<Fault>,
}

impl World {
    /// Reads and checks a map and two tables. `docs/maps.md` gives their formats.
    pub fn parse(map: &str, monsters: &str, items: &str) -> Result<Self, Faults> {
        let clean = |text: &str| {
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
        };
        let text = WorldText { map: clean(map), monsters: clean(monsters), items: clean(items) };
        let map = map::parse(&text.map)?;
        let (places, danger) = survey::survey(&map)?;
        let mut warnings = Vec::new();
        let items = tables::items(&text.items, &mut warnings)?;
        let monsters = tables::monsters(&text.monsters, &items, &mut warnings)?;
        let document = TerrainDocument { danger, ..map.document };
        let json = serde_json::to_string(&document).expect("terrain has a JSON form");
        Ok(Self {
            text,
            terrain: Terrain::new(&document),
            document: MapDocument { id: format!("{:016x}", fnv1a(json.as_bytes())), json },
            places,
            monsters: monsters.into_iter().collect(),
            items: items.into_iter().collect(),
            warnings,
        })
    }

    /// What its texts hold that was ignored, such as a misspelt field: at most 50 for each text.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// The ground.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The ground, as players fetch it.
    pub fn document(&self) -> &MapDocument {
        &self.document
    }

    /// Every kind of monster, in order of name.
    pub fn monsters(&self) -> &[(String, MonsterKind)] {
        &self.monsters
    }

    /// Every kind of item, in order of name.
    pub fn items(&self) -> &[(String, ItemKind)] {
        &self.items
    }

    /// The name and numbers of a kind of monster of this world.
    pub fn monster(&self, id: MonsterKindId) -> (&str, &MonsterKind) {
        let (name, kind) = &self.monsters[usize::from(id.0)];
        (name, kind)
    }

    /// The name and numbers of a kind of item of this world.
    pub fn item(&self, id: ItemKindId) -> (&str, &ItemKind) {
        let (name, kind) = &self.items[usize::from(id.0)];
        (name, kind)
    }

    /// The kind of item called `name`.
    pub fn item_named(&self, name: &str) -> Option<ItemKindId> {
        let index = self.items.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
        Some(ItemKindId(index as u16))
    }

    /// How many of each thing it has.
    pub fn census(&self) -> Census {
        let places = &self.places;
        Census {
            reachable: places.town.len() + places.wilds.len(),
            town: places.town.len(),
            loot: places.loot.len(),
            posts: places.posts.len(),
            roamers: (places.wilds.len() / TILES_PER_ROAMER).min(MAX_ROAMERS),
        }
    }

    pub(super) fn text(&self) -> &WorldText {
        &self.text
    }

    /// The weapon that a table names: `fists`, or a monster's.
    pub(super) fn weapon_named(&self, name: &str) -> ItemKindId {
        self.item_named(name).expect("the tables were checked for their weapons")
    }

    /// The numbers of what a creature wields.
    pub(super) fn weapon(&self, id: ItemKindId) -> Weapon {
        *self.item(id).1.weapon().expect("only weapons are wielded")
    }

    /// The town tile nearest to the middle of them all.
    pub(super) fn town_centre(&self) -> Option<Pos> {
        let town = &self.places.town;
        let mean = |axis: fn(&Pos) -> i32| town.iter().map(axis).sum::<i32>() / town.len() as i32;
        let middle = (!town.is_empty()).then(|| Pos::new(mean(|pos| pos.x), mean(|pos| pos.y)))?;
        town.iter().copied().min_by_key(|pos| pos.distance(middle))
    }
}

/// A hash that, unlike the standard library's, is the same in every release.
fn fnv1a(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}
