//! Walks a map: proves that every spawn reaches every item, and measures danger from the town.

use std::collections::BTreeMap;

use super::{
    ItemKindId, MonsterKindId,
    fault::{Faults, Part, Report},
    map::Map,
};
use crate::rogue::{Dir, Pos, Terrain};

/// The danger of the furthest wilds.
pub(super) const MAX_DANGER: u8 = 9;

/// The most tiles marked `loot`, and the most marked `post`. Each costs every tick a little.
const MAX_SPOTS: usize = 2_000;

const UNSEEN: u32 = u32::MAX;

/// Where things may spawn. A creature can walk from any of these tiles to any other.
#[derive(Debug)]
pub(in crate::rogue) struct Places {
    pub(in crate::rogue) town: Vec<Pos>,
    /// Where monsters roam: on a map that was read, every tile outside town that can be reached.
    pub(in crate::rogue) wilds: Vec<Pos>,
    pub(in crate::rogue) loot: Vec<Pos>,
    pub(in crate::rogue) posts: Vec<Pos>,
    /// The tiles that players are each given one of, to start and revive on, if the map has such.
    pub(in crate::rogue) starts: Vec<Pos>,
    /// The loot tiles and posts at which the same thing always appears.
    pub(in crate::rogue) stock: BTreeMap<Pos, Stock>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::rogue) enum Stock {
    Item(ItemKindId),
    /// With its level.
    Monster(MonsterKindId, i32),
}

/// Returns the places of `map`, and the `danger` rows of its document.
pub(super) fn survey(map: &Map) -> Result<(Places, Vec<String>), Faults> {
    let mut report = Report::new(Part::Map);
    let terrain = Terrain::new(&map.document);
    let (town, loot, posts) =
        (terrain.marked(|t| t.town), terrain.marked(|t| t.loot), terrain.marked(|t| t.post));
    let Some(&start) = terrain.mainland().first() else {
        return Err(report.fatal(map.place_of(Pos::new(0, 0)), "no tile can be walked on"));
    };
    let mut walk = Walk::new(&terrain);
    let mut wilds = walk.spread(&[start]);
    wilds.retain(|&pos| !terrain.tile(pos).town);
    for (flag, spots) in [("town", &town), ("loot", &loot), ("post", &posts)] {
        for &pos in spots {
            if walk.steps_to(pos) == UNSEEN {
                let message =
                    format_args!("this `{flag}` tile is cut off from the rest; open a way to it");
                report.add(map.place_of(pos), message);
                // One fault for each cut-off region is enough.
                walk.spread(&[pos]);
            }
        }
    }
    for (flag, spots) in [("loot", &loot), ("post", &posts)] {
        if let Some(&pos) = spots.get(MAX_SPOTS) {
            let message = format_args!("a map has at most {MAX_SPOTS} `{flag}` tiles");
            report.add(map.place_of(pos), message);
        }
    }
    let danger = danger_rows(&terrain, &town);
    let (starts, stock) = Default::default();
    report.finish((Places { town, wilds, loot, posts, starts, stock }, danger))
}

impl Terrain {
    /// The tiles of the largest region within which one can walk. Nothing spawns elsewhere.
    pub fn mainland(&self) -> Vec<Pos> {
        let mut walk = Walk::new(self);
        let regions = self.positions().map(|pos| walk.spread(&[pos]));
        regions.fold(Vec::new(), |most, next| if next.len() > most.len() { next } else { most })
    }
}

pub(super) fn danger_rows(terrain: &Terrain, town: &[Pos]) -> Vec<String> {
    if town.is_empty() {
        return Vec::new();
    }
    let mut walk = Walk::new(terrain);
    let reached = walk.spread(town);
    // Measuring to the very furthest tile would leave the top band a few tiles in one corner.
    let far = walk.steps_to(reached[reached.len() * 97 / 100]).max(1);
    let digit = |pos| match walk.steps_to(pos) {
        0 | UNSEEN => '0',
        steps => {
            let band = (1 + (steps - 1) * u32::from(MAX_DANGER) / far).min(MAX_DANGER.into());
            char::from(b'0' + band as u8)
        }
    };
    let row = |y| (0..terrain.width()).map(|x| digit(Pos::new(x, y))).collect();
    (0..terrain.height()).map(row).collect()
}

/// A breadth-first walk that can be continued from new starts.
struct Walk<'a> {
    terrain: &'a Terrain,
    steps: Vec<u32>,
}

impl<'a> Walk<'a> {
    fn new(terrain: &'a Terrain) -> Self {
        Self { terrain, steps: vec![UNSEEN; (terrain.width() * terrain.height()) as usize] }
    }

    fn steps_to(&self, pos: Pos) -> u32 {
        self.terrain.index(pos).map_or(UNSEEN, |index| self.steps[index])
    }

    /// Returns the tiles newly reached from `starts`, nearest first.
    fn spread(&mut self, starts: &[Pos]) -> Vec<Pos> {
        let mut reached = Vec::new();
        for &start in starts {
            self.visit(start, 0, &mut reached);
        }
        let mut next = 0;
        while let Some(&pos) = reached.get(next) {
            let steps = self.steps_to(pos) + 1;
            for dir in Dir::ALL {
                self.visit(pos.step(dir), steps, &mut reached);
            }
            next += 1;
        }
        reached
    }

    fn visit(&mut self, pos: Pos, steps: u32, reached: &mut Vec<Pos>) {
        if let Some(index) = self.terrain.index(pos)
            && self.steps[index] == UNSEEN
            && self.terrain.is_walkable(pos)
        {
            self.steps[index] = steps;
            reached.push(pos);
        }
    }
}
