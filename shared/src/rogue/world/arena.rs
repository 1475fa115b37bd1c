//! The map of one shrines match, generated from a seed.
//!
//! One eighth of the square is drawn, and mirrored across both axes and both diagonals. So the
//! eight starts, which lie around the middle, each face the same ground, monsters and items.
//! A change to anything here raises `rules_version` and the number in [`ID_PREFIX`].

use std::collections::BTreeMap;

use super::{
    ItemKindId, MonsterKindId, World,
    survey::{self, Places, Stock},
};
use crate::{
    game::MapDocument,
    rogue::{
        ItemClass, ItemKind, Pos, Terrain, TerrainDocument, TerrainKind, Tile, chance::Chance,
    },
};

/// The number of starts, and so the most players.
pub(in crate::rogue) const STARTS: usize = 8;

const ID_PREFIX: &str = "shrines1-";

/// From the middle tile to each edge.
const RADIUS: i32 = 30;
const TOWN_RADIUS: i32 = 3;
const START: Offset = Offset { far: 3, near: 2 };
/// The least and greatest distance from the middle to each of the four shrines.
const SHRINE_DISTANCE: [i32; 2] = [9, 12];
const OBSTACLES: usize = 9;

/// The danger at each post of an eighth.
const POSTS: [u8; 8] = [4, 5, 6, 7, 8, 8, 9, 9];
/// The least distance between two posts, and from a post to a shrine.
const POST_SPACING: i32 = 7;

/// What each loot tile of an eighth holds, and its danger.
const LOOT: [(Loot, u8); 6] = [
    (Loot::Weapon, 1),
    (Loot::Armour, 3),
    (Loot::Weapon, 5),
    (Loot::Armour, 6),
    (Loot::Potion, 7),
    (Loot::Weapon, 8),
];
const LOOT_SPACING: i32 = 3;

#[derive(Clone, Copy)]
enum Loot {
    Weapon,
    Armour,
    Potion,
}

impl Loot {
    fn includes(self, kind: &ItemKind) -> bool {
        matches!(
            (self, kind.class),
            (Self::Weapon, ItemClass::Weapon(_))
                | (Self::Armour, ItemClass::Armour(_))
                | (Self::Potion, ItemClass::Potion(_))
        )
    }
}

/// A tile and its mirror images, by their greater and lesser distance from the two axes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offset {
    far: i32,
    near: i32,
}

impl Offset {
    fn of(pos: Pos) -> Self {
        let (dx, dy) = ((pos.x - RADIUS).abs(), (pos.y - RADIUS).abs());
        Self { far: dx.max(dy), near: dx.min(dy) }
    }

    fn all() -> impl Iterator<Item = Self> {
        (0..=RADIUS).flat_map(|far| (0..=far).map(move |near| Self { far, near }))
    }

    fn index(self) -> usize {
        (self.far * (self.far + 1) / 2 + self.near) as usize
    }

    /// Its tiles, clockwise from the east. On an axis or a diagonal, each comes twice.
    fn tiles(self) -> [Pos; STARTS] {
        let Self { far: a, near: b } = self;
        [(a, b), (b, a), (-b, a), (-a, b), (-a, -b), (-b, -a), (b, -a), (a, -b)]
            .map(|(dx, dy)| Pos::new(RADIUS + dx, RADIUS + dy))
    }

    fn pos(self) -> Pos {
        self.tiles()[0]
    }

    /// The distance between its own two closest tiles.
    fn gap(self) -> i32 {
        2 * self.near.min(self.far - self.near)
    }
}

/// A generated map, before a world's tables have stocked it.
pub(in crate::rogue) struct Arena {
    seed: u64,
    chance: Chance,
    /// The symbol of each [`Offset`].
    symbols: Vec<char>,
    danger: Vec<String>,
    posts: Vec<Offset>,
    loot: Vec<(Offset, Loot)>,
}

impl Arena {
    pub(in crate::rogue) fn new(seed: u64) -> Self {
        let mut chance = Chance::new(seed);
        let symbols = ground(&mut chance);
        let (danger, posts, loot) = Default::default();
        let mut arena = Self { seed, chance, symbols, danger, posts, loot };
        let shrine = arena.chance.between(SHRINE_DISTANCE[0], SHRINE_DISTANCE[1]);
        let shrine = Offset { far: shrine, near: 0 };
        arena.symbols[shrine.index()] = 'S';
        let bare = Terrain::new(&arena.terrain_document());
        arena.danger = survey::danger_rows(&bare, &bare.marked(|tile| tile.town));
        arena.place_spots(shrine);
        arena
    }

    /// The arena whose document has this `id`.
    pub(in crate::rogue) fn with_id(id: &str) -> Option<Self> {
        let seed = u64::from_str_radix(id.strip_prefix(ID_PREFIX)?, 16).ok()?;
        (id == Self::id(seed)).then(|| Self::new(seed))
    }

    fn id(seed: u64) -> String {
        format!("{ID_PREFIX}{seed:016x}")
    }

    pub(in crate::rogue) fn document(&self) -> MapDocument {
        let json = serde_json::to_string(&self.terrain_document());
        MapDocument { id: Self::id(self.seed), json: json.expect("terrain has a JSON form") }
    }

    fn terrain_document(&self) -> TerrainDocument {
        let side = 2 * RADIUS + 1;
        let symbol = |x, y| self.symbols[Offset::of(Pos::new(x, y)).index()];
        TerrainDocument {
            width: side,
            height: side,
            rows: (0..side).map(|y| (0..side).map(|x| symbol(x, y)).collect()).collect(),
            legend: legend(),
            danger: self.danger.clone(),
            all_in_view: true,
        }
    }

    fn place_spots(&mut self, shrine: Offset) {
        let terrain = Terrain::new(&self.terrain_document());
        // A tile that cannot be reached from town has no danger.
        let is_free = |at: &Offset| terrain.danger(at.pos()) > 0 && at.gap() > 0;
        let mut free: Vec<_> = Offset::all().filter(is_free).collect();
        self.chance.shuffle(&mut free);
        let mut taken = vec![shrine];
        let mut place = |danger: u8, spacing: i32| {
            let is_apart = |at: &&Offset| {
                at.gap() >= spacing && taken.iter().all(|it| it.pos().distance(at.pos()) >= spacing)
            };
            let misfit = |at: &&Offset| terrain.danger(at.pos()).abs_diff(danger);
            let best = *free.iter().filter(is_apart).min_by_key(misfit)?;
            taken.push(best);
            Some(best)
        };
        self.posts.extend(POSTS.into_iter().filter_map(|danger| place(danger, POST_SPACING)));
        self.loot.extend(
            LOOT.into_iter()
                .filter_map(|(loot, danger)| Some((place(danger, LOOT_SPACING)?, loot))),
        );
        self.posts.iter().for_each(|at| self.symbols[at.index()] = 'G');
        self.loot.iter().for_each(|(at, _)| self.symbols[at.index()] = '$');
    }

    /// The world to play in, with monsters and items from the tables of `tables`.
    pub(in crate::rogue) fn into_world(mut self, tables: &World) -> World {
        let terrain = Terrain::new(&self.terrain_document());
        let danger = |at: Offset| i32::from(terrain.danger(at.pos()));
        let mut stock = BTreeMap::new();
        for &at in &self.posts {
            let kinds = tables.monsters.iter().map(|(_, kind)| {
                (if kind.behaviour.keeps_post() { kind.weight } else { 0 }, kind.levels)
            });
            if let Some(index) = self.chance.by_danger(kinds, Some(danger(at))) {
                let [lowest, highest] = tables.monsters[index].1.levels;
                let monster =
                    Stock::Monster(MonsterKindId(index as u16), danger(at).clamp(lowest, highest));
                stock.extend(at.tiles().map(|pos| (pos, monster)));
            }
        }
        for &(at, loot) in &self.loot {
            let kinds = tables.items.iter().map(|(_, kind)| {
                (if loot.includes(kind) { kind.weight } else { 0 }, kind.danger.map(i32::from))
            });
            if let Some(index) = self.chance.by_danger(kinds, Some(danger(at))) {
                stock.extend(at.tiles().map(|pos| (pos, Stock::Item(ItemKindId(index as u16)))));
            }
        }
        let places = Places {
            town: terrain.marked(|tile| tile.town),
            wilds: Vec::new(),
            loot: terrain.marked(|tile| tile.loot),
            posts: terrain.marked(|tile| tile.post),
            starts: START.tiles().into(),
            stock,
        };
        World {
            text: tables.text.clone(),
            document: self.document(),
            terrain,
            places,
            monsters: tables.monsters.clone(),
            items: tables.items.clone(),
            warnings: Vec::new(),
        }
    }
}

/// Grass with woods, rocks and ponds, a town in the middle, and a road along each axis.
fn ground(chance: &mut Chance) -> Vec<char> {
    let offsets: Vec<_> = Offset::all().collect();
    let mut symbols = vec!['.'; offsets.len()];
    for _ in 0..OBSTACLES {
        let (middle, radius) = (chance.pick(&offsets).pos(), chance.between(1, 3));
        let (inside, edge) = chance.pick(&[('T', 'f'), ('^', ','), ('~', ',')]);
        for at in &offsets {
            match at.pos().distance(middle) - radius {
                ..0 => symbols[at.index()] = inside,
                0 => symbols[at.index()] = chance.pick(&[inside, inside, edge]),
                1 if symbols[at.index()] == '.' => symbols[at.index()] = edge,
                _ => {}
            }
        }
    }
    for at in offsets {
        if at.far <= TOWN_RADIUS {
            symbols[at.index()] = ':';
        } else if at.near == 0 {
            symbols[at.index()] = '=';
        }
    }
    symbols
}

fn legend() -> BTreeMap<char, Tile> {
    use TerrainKind::*;
    BTreeMap::from([
        ('.', Tile::of(Grass)),
        ('f', Tile::of(Forest)),
        (',', Tile::of(Sand)),
        ('=', Tile::of(Road)),
        ('T', Tile::of(Tree)),
        ('^', Tile::of(Rock)),
        ('~', Tile::of(Water)),
        (':', Tile { town: true, ..Tile::of(Cobbles) }),
        ('S', Tile { shrine: true, ..Tile::of(Floor) }),
        ('G', Tile { post: true, ..Tile::of(Ash) }),
        ('$', Tile { loot: true, ..Tile::of(Flowers) }),
    ])
}
