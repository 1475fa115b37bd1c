//! The terrain: as the document at `setup.map`, and as a grid that answers questions quickly.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::rogue::{Pos, Window, line_of_sight};

/// What a tile is made of. Each has a picture of the same name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TerrainKind {
    Grass,
    Flowers,
    Crops,
    Forest,
    Swamp,
    Sand,
    Ash,
    Road,
    Cobbles,
    Bridge,
    Floor,
    Door,
    Water,
    Lava,
    Fence,
    Grave,
    Tree,
    Rock,
    Wall,
}

impl TerrainKind {
    /// Whether a creature can stand on it.
    pub const fn is_walkable(self) -> bool {
        !self.is_solid() && !matches!(self, Self::Water | Self::Lava | Self::Fence | Self::Grave)
    }

    /// Whether it stops attacks at range.
    pub const fn is_solid(self) -> bool {
        matches!(self, Self::Tree | Self::Rock | Self::Wall)
    }
}

/// What one character of the rows stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Tile {
    /// What it is made of.
    pub terrain: TerrainKind,
    /// Whether a creature can stand on it.
    pub walkable: bool,
    /// Whether it stops attacks at range.
    pub solid: bool,
    /// Whether players start and revive here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub town: bool,
    /// Whether items appear here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loot: bool,
    /// Whether a guard or a sentry is posted here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub post: bool,
    /// Whether players bank their loads here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shrine: bool,
}

impl Tile {
    /// A tile of `terrain` where nothing spawns.
    pub const fn of(terrain: TerrainKind) -> Self {
        let (walkable, solid) = (terrain.is_walkable(), terrain.is_solid());
        Self { terrain, walkable, solid, town: false, loot: false, post: false, shrine: false }
    }
}

/// The document at `setup.map`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TerrainDocument {
    /// The length of each row.
    pub width: i32,
    /// The number of rows.
    pub height: i32,
    /// A character per tile, the northernmost row first.
    pub rows: Vec<String>,
    /// What each character stands for.
    pub legend: BTreeMap<char, Tile>,
    /// A digit per tile, like `rows`: 0 in town, then 1 to 9 by the walk from it. Monsters' levels
    /// and the quality of loot follow it. It is empty in a world without a town.
    #[serde(default)]
    pub danger: Vec<String>,
    /// Whether every player sees the whole map, and not just a window of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub all_in_view: bool,
}

/// A [`TerrainDocument`] as a grid. Everything off the map is rock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    width: i32,
    height: i32,
    tiles: Vec<Tile>,
    /// A copy of each tile's flag, dense enough to stay in the cache during a path search.
    walkable: Vec<bool>,
    danger: Vec<u8>,
    all_in_view: bool,
}

const OUTSIDE: Tile = Tile::of(TerrainKind::Rock);

impl Terrain {
    /// The grid of `document`. A tile that is missing, or not in the legend, is rock.
    pub fn new(document: &TerrainDocument) -> Self {
        let width = document.rows.first().map_or(0, |row| row.chars().count());
        let cells = |rows: &[String]| -> Vec<char> {
            let padded = rows.iter().map(|row| row.chars().chain(std::iter::repeat('\0')));
            padded.flat_map(|row| row.take(width)).collect()
        };
        let tile = |symbol| document.legend.get(&symbol).copied().unwrap_or(OUTSIDE);
        let tiles: Vec<Tile> = cells(&document.rows).into_iter().map(tile).collect();
        let digit = |symbol: char| symbol.to_digit(10).unwrap_or(0) as u8;
        Self {
            width: width as i32,
            height: document.rows.len() as i32,
            walkable: tiles.iter().map(|tile| tile.walkable).collect(),
            tiles,
            danger: cells(&document.danger).into_iter().map(digit).collect(),
            all_in_view: document.all_in_view,
        }
    }

    /// The width in tiles.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The height in tiles.
    pub fn height(&self) -> i32 {
        self.height
    }

    /// The place of `pos` in a list of all tiles, row by row, if it is on the map.
    #[inline]
    pub fn index(&self, pos: Pos) -> Option<usize> {
        self.whole().contains(pos).then(|| (pos.y * self.width + pos.x) as usize)
    }

    /// Every tile's position, row by row.
    pub fn positions(&self) -> impl Iterator<Item = Pos> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Pos::new(x, y)))
    }

    /// The positions of the tiles that have a `flag`, such as `|tile| tile.post`, row by row.
    pub fn marked(&self, flag: impl Fn(Tile) -> bool) -> Vec<Pos> {
        self.positions().filter(|&pos| flag(self.tile(pos))).collect()
    }

    /// The tile at `pos`.
    #[inline]
    pub fn tile(&self, pos: Pos) -> Tile {
        self.index(pos).map_or(OUTSIDE, |index| self.tiles[index])
    }

    /// Whether a creature can stand at `pos`.
    #[inline]
    pub fn is_walkable(&self, pos: Pos) -> bool {
        self.index(pos).is_some_and(|index| self.walkable[index])
    }

    /// 0 in town and in a world without one; otherwise 1 to 9, by the walk from town.
    #[inline]
    pub fn danger(&self, pos: Pos) -> u8 {
        self.index(pos).and_then(|index| self.danger.get(index).copied()).unwrap_or(0)
    }

    /// Whether an attack from `from` could reach `to`, range aside.
    pub fn line_of_sight(&self, from: Pos, to: Pos) -> bool {
        line_of_sight(from, to, |pos| self.tile(pos).solid)
    }

    /// The window that holds every tile.
    #[inline]
    pub fn whole(&self) -> Window {
        Window { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// What a player at `pos` sees.
    #[inline]
    pub fn window(&self, pos: Pos) -> Window {
        if self.all_in_view { self.whole() } else { Window::around(pos, self.width, self.height) }
    }
}
