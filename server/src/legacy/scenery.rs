//! The terrain, as the patches by which an old client learns it.
//!
//! The original also paints creatures and items into the cells. The client draws those from its
//! lists anyway, so here a cell never changes, and only what comes into view is sent.

use std::collections::BTreeMap;

use tenhertz_shared::rogue::{Pos, Terrain, TerrainDocument, TerrainKind, Window};

use super::{
    sprites,
    wire::{Cell, Encoded, Patch},
};

pub(super) struct Scenery {
    pub terrain: Terrain,
    cells: BTreeMap<TerrainKind, Encoded<Cell>>,
}

impl Scenery {
    pub fn new(document: &TerrainDocument) -> Self {
        // Rock stands in for any tile that the legend lacks.
        let kinds = document.legend.values().map(|tile| tile.terrain).chain([TerrainKind::Rock]);
        Self { terrain: Terrain::new(document), cells: kinds.map(|k| (k, cell(k))).collect() }
    }

    /// What a client that was last shown the window `before` lacks of the window `now`.
    pub fn patch(&self, before: Option<Window>, now: Window) -> Option<Patch> {
        let area = exposed(before, now)?;
        let mut data = Vec::with_capacity((area.width * area.height) as usize);
        for y in area.y..area.y + area.height {
            let row = (area.x..area.x + area.width).map(|x| self.terrain.tile(Pos::new(x, y)));
            data.extend(row.map(|tile| self.cells[&tile.terrain].clone()));
        }
        Some(Patch { x: area.x - now.x, y: area.y - now.y, w: area.width, h: area.height, data })
    }
}

fn cell(kind: TerrainKind) -> Encoded<Cell> {
    use TerrainKind::{Crops, Door, Fence, Flowers, Forest, Grave, Rock, Swamp, Tree};

    let name = serde_json::to_value(kind).unwrap_or_default();
    let see_through =
        matches!(kind, Crops | Door | Fence | Flowers | Forest | Grave | Rock | Swamp | Tree);
    let layers = name.as_str().into_iter().chain(see_through.then_some("grass"));
    Encoded::new(&Cell::new(kind.is_walkable(), layers.map(sprites::number)))
}

/// The strip that a straight move uncovers, or after any other move the whole window.
fn exposed(before: Option<Window>, now: Window) -> Option<Window> {
    let Some(before) = before else { return Some(now) };
    match (now.x - before.x, now.y - before.y) {
        (0, 0) => None,
        (dx, 0) if dx.abs() < now.width => {
            let x = if dx > 0 { before.x + now.width } else { now.x };
            Some(Window { x, width: dx.abs(), ..now })
        }
        (0, dy) if dy.abs() < now.height => {
            let y = if dy > 0 { before.y + now.height } else { now.y };
            Some(Window { y, height: dy.abs(), ..now })
        }
        _ => Some(now),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_lies_in_the_window_and_covers_all_that_is_new() {
        let before = Window { x: 10, y: 10, width: 4, height: 3 };
        let tiles = || (0..25 * 25).map(|n| Pos::new(n % 25, n / 25));
        for now in tiles().map(|Pos { x, y }| Window { x, y, ..before }) {
            let area = exposed(Some(before), now);
            for pos in tiles() {
                let sent = area.is_some_and(|area| area.contains(pos));
                let is_new = now.contains(pos) && !before.contains(pos);
                let straight = now.x == before.x || now.y == before.y;
                assert_eq!(sent, if straight { is_new } else { now.contains(pos) }, "{now:?}");
            }
        }
    }
}
