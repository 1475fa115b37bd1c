//! Turns `map-new.txt` into a map of ours: grass, roads, water, forest, and rooms on the anchors.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use tenhertz_shared::rogue::{MAX_SIDE, Pos, Terrain, TerrainDocument, TerrainKind, Tile};

use super::{
    Problems, TextFile,
    rooms::{Mappings, Room},
};

/// Rogue Cloud builds on an anchor with this chance, anew each round. Bots fetch our terrain once
/// and cache it, so here the dice have a fixed seed.
const BUILT_IN_100: u32 = 60;

type Grid<T> = Vec<Vec<T>>;

/// The text of the same map in our format.
pub(super) fn translate(file: &TextFile, mappings: &Mappings) -> Result<String, Problems> {
    let mut tiles = lay_out(&letters(file)?, mappings);
    warn_of_unmapped(file, mappings);
    abandon_islands(&mut tiles);
    let document = document(&tiles);
    let mut text = String::from("[legend]\n");
    for (symbol, tile) in &document.legend {
        let terrain = format!("{:?}", tile.terrain).to_lowercase();
        let flag = if tile.loot {
            "loot"
        } else if tile.post {
            "post"
        } else {
            ""
        };
        writeln!(text, "{symbol} = {terrain} {flag}").expect("a string takes any text");
    }
    Ok(text + "[map]\n" + &document.rows.join("\n"))
}

fn letters(file: &TextFile) -> Result<Grid<char>, Problems> {
    let mut rows = Grid::new();
    for (number, line) in file.lines() {
        let row: Vec<char> = line.chars().collect();
        let (length, width) = (row.len(), rows.first().map_or(row.len(), Vec::len));
        if length != width {
            let cause = format_args!("this row has {length} tiles, but the first has {width}");
            return Err(file.fault(number, cause));
        } else if length > MAX_SIDE || rows.len() == MAX_SIDE {
            return Err(
                file.fault(number, format_args!("a map is at most {MAX_SIDE} tiles each way"))
            );
        }
        rows.push(row);
    }
    if rows.is_empty() { Err(file.fault(1, "the map is empty")) } else { Ok(rows) }
}

fn warn_of_unmapped(file: &TextFile, mappings: &Mappings) {
    let mut known: BTreeSet<char> = mappings.keys().copied().chain(['.']).collect();
    for (number, line) in file.lines() {
        for letter in line.chars().filter(|&letter| known.insert(letter)) {
            file.warn(number, format_args!("{letter:?} is not in the mappings, so it is grass"));
        }
    }
}

fn lay_out(letters: &Grid<char>, mappings: &Mappings) -> Grid<Tile> {
    let mut tiles = vec![vec![Tile::of(TerrainKind::Grass); letters[0].len()]; letters.len()];
    let mut chance = ChaCha8Rng::seed_from_u64(0);
    let mapped = || {
        let all =
            letters.iter().enumerate().flat_map(|(y, row)| (0..row.len()).map(move |x| (x, y)));
        all.filter_map(|(x, y)| Some((x, y, letters[y][x], mappings.get(&letters[y][x])?)))
    };
    let is =
        |letter, x: usize, y: usize| letters.get(y).and_then(|row| row.get(x)) == Some(&letter);
    for (x, y, letter, rooms) in mapped() {
        let is_anchor = !rooms.is_empty() && is(letter, x + 1, y) && is(letter, x, y + 1);
        match letter {
            'r' => tiles[y][x] = Tile::of(TerrainKind::Road),
            'o' if tiles[y][x].terrain == TerrainKind::Grass => {
                tiles[y][x] = Tile::of(TerrainKind::Forest);
            }
            'o' | 'w' => {}
            _ if is_anchor && chance.next_u32() % 100 < BUILT_IN_100 => {
                stamp(&mut tiles, x, y, rooms[chance.next_u32() as usize % rooms.len()]);
            }
            _ => {}
        }
    }
    // Water comes last, over everything. A line of it one tile wide is not water.
    for (x, y, ..) in mapped().filter(|&(_, _, letter, _)| letter == 'w') {
        if (is('w', x.wrapping_sub(1), y) || is('w', x + 1, y))
            && (is('w', x, y.wrapping_sub(1)) || is('w', x, y + 1))
        {
            tiles[y][x] = Tile::of(TerrainKind::Water);
        }
    }
    tiles
}

/// What overhangs the edge of the map is clipped.
fn stamp(tiles: &mut Grid<Tile>, x: usize, y: usize, room: &Room) {
    for (row, cells) in tiles[y..].iter_mut().zip(room) {
        for (tile, cell) in row[x..].iter_mut().zip(cells) {
            *tile = cell.unwrap_or(*tile);
        }
    }
}

/// Rogue Cloud allows a house that no one can reach. Nothing spawns in one here.
fn abandon_islands(tiles: &mut Grid<Tile>) {
    let mut mainland = Terrain::new(&document(tiles)).mainland();
    mainland.sort_unstable();
    for (row, y) in tiles.iter_mut().zip(0..) {
        for (tile, x) in row.iter_mut().zip(0..) {
            if (tile.loot || tile.post) && mainland.binary_search(&Pos::new(x, y)).is_err() {
                *tile = Tile::of(tile.terrain);
            }
        }
    }
}

fn document(tiles: &Grid<Tile>) -> TerrainDocument {
    let mut legend = BTreeMap::new();
    let mut write = |&tile: &Tile| {
        legend.insert(symbol(tile), tile);
        symbol(tile)
    };
    let mut document = TerrainDocument::default();
    document.rows = tiles.iter().map(|row| row.iter().map(&mut write).collect()).collect();
    document.legend = legend;
    document
}

fn symbol(tile: Tile) -> char {
    match tile.terrain {
        _ if tile.loot => '$',
        _ if tile.post => 'G',
        TerrainKind::Grass => '.',
        TerrainKind::Flowers => ',',
        TerrainKind::Forest => '"',
        TerrainKind::Road => '=',
        TerrainKind::Water => '~',
        TerrainKind::Floor => '-',
        TerrainKind::Door => '+',
        TerrainKind::Fence => '|',
        TerrainKind::Grave => 't',
        _ => '#',
    }
}
