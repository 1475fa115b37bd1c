//! Reads the text of a map: a legend, then rows of tiles. `docs/maps.md` gives the format.

use std::collections::BTreeMap;

use serde::{Deserialize, de::value};

use super::fault::{Faults, Part, Report};
use crate::rogue::{Pos, TerrainDocument, TerrainKind, Tile};

/// The most tiles along either side of a map.
pub const MAX_SIDE: usize = 1024;

/// A map whose text is sound. Whether it can be played is for the survey to say.
pub(super) struct Map {
    /// Without its `danger`.
    pub(super) document: TerrainDocument,
    /// The line and column at which each row starts.
    starts: Vec<(usize, usize)>,
}

impl Map {
    /// The line and column of the tile at `pos`.
    pub(super) fn place_of(&self, pos: Pos) -> (usize, usize) {
        let (line, column) = self.starts[pos.y as usize];
        (line, column + pos.x as usize)
    }
}

/// A line that is not blank, without the space around it.
#[derive(Clone, Copy)]
struct SourceLine<'a> {
    text: &'a str,
    number: usize,
    indent: usize,
}

impl SourceLine<'_> {
    /// The line and column of the character `offset` characters into the text.
    fn at(self, offset: usize) -> (usize, usize) {
        (self.number, self.indent + offset + 1)
    }

    fn is_comment(self) -> bool {
        self.text.starts_with("//")
    }
}

pub(super) fn parse(text: &str) -> Result<Map, Faults> {
    let mut report = Report::new(Part::Map);
    let mut lines = text.lines().zip(1..).filter_map(|(line, number)| {
        let indent = line.chars().take_while(|symbol| symbol.is_whitespace()).count();
        Some(SourceLine { text: line.trim(), number, indent }).filter(|line| !line.text.is_empty())
    });
    let mut head = lines.by_ref().filter(|line| !line.is_comment());
    let mut last = match head.next() {
        Some(line) if line.text.eq_ignore_ascii_case("[legend]") => line,
        Some(line) => return Err(report.fatal(line.at(0), "a map starts with the line `[legend]`")),
        None => return Err(report.fatal((1, 1), "the map is empty; it starts with `[legend]`")),
    };
    let mut legend = BTreeMap::new();
    loop {
        let Some(line) = head.next() else {
            return Err(report.fatal(last.at(0), "the legend must be followed by the line `[map]`"));
        };
        last = line;
        if line.text.eq_ignore_ascii_case("[map]") {
            break;
        }
        read_entry(line, &mut legend, &mut report);
    }
    let rows: Vec<SourceLine> = lines.take(MAX_SIDE + 1).collect();
    if rows.is_empty() {
        return Err(report.fatal(last.at(0), "`[map]` must be followed by rows of tiles"));
    }
    let width = check_rows(&rows, &legend, &mut report);
    let document = TerrainDocument {
        width: width as i32,
        height: rows.len() as i32,
        rows: rows.iter().map(|row| row.text.to_owned()).collect(),
        legend,
        ..TerrainDocument::default()
    };
    report.finish(Map { document, starts: rows.iter().map(|row| row.at(0)).collect() })
}

/// Reads `C = TERRAIN FLAG... // comment`.
fn read_entry(line: SourceLine, legend: &mut BTreeMap<char, Tile>, report: &mut Report) {
    let mut symbols = line.text.chars();
    let (Some(symbol), Some(rest)) = (symbols.next(), symbols.as_str().trim().strip_prefix('='))
    else {
        let message = "expected one character, `=` and a terrain, as in `. = grass`, or `[map]`";
        return report.add(line.at(0), message);
    };
    let place = |word: &str| line.at(super::fault::place_of(word, line.text).1 - 1);
    let mut words = rest.split("//").next().unwrap_or(rest).split_whitespace();
    let name = words.next().unwrap_or(rest);
    // A faulty entry still gets a tile, so that its every use is not a fault as well.
    let mut tile = Tile::of(terrain_named(name).unwrap_or_else(|message| {
        report.add(place(name), message);
        TerrainKind::Grass
    }));
    for word in words.take(8) {
        match word.to_ascii_lowercase().as_str() {
            "town" | "loot" | "post" if !tile.walkable => {
                report.add(place(word), format_args!("`{word}` needs a walkable terrain"));
            }
            "town" => tile.town = true,
            "loot" => tile.loot = true,
            "post" => tile.post = true,
            _ => report.add(
                place(word),
                format_args!("unknown flag {:?}; use `town`, `loot` or `post`", clip(word)),
            ),
        }
    }
    if symbol.is_control() {
        report.add(line.at(0), format_args!("{symbol:?} cannot be seen; choose another character"));
    } else if legend.insert(symbol, tile).is_some() {
        report.add(line.at(0), format_args!("{symbol:?} is in the legend twice"));
    }
}

fn terrain_named(name: &str) -> Result<TerrainKind, String> {
    let name = clip(name).to_ascii_lowercase().escape_debug().to_string();
    // Serde's message lists the names.
    TerrainKind::deserialize(value::StrDeserializer::<value::Error>::new(&name))
        .map_err(|error| error.to_string().replacen("variant", "terrain", 1))
}

/// As much of `word` as a message should quote.
fn clip(word: &str) -> &str {
    &word[..word.floor_char_boundary(40)]
}

/// Returns the map's width: that of most rows, so that the odd row out gets the blame.
fn check_rows(rows: &[SourceLine], legend: &BTreeMap<char, Tile>, report: &mut Report) -> usize {
    let length = |row: &SourceLine| row.text.chars().count();
    let mut lengths: Vec<usize> = rows.iter().map(length).collect();
    lengths.sort_unstable();
    let width = lengths[lengths.len() / 2];
    if width > MAX_SIDE {
        report.add(rows[0].at(MAX_SIDE), format_args!("a map is at most {MAX_SIDE} tiles wide"));
    }
    if let Some(row) = rows.get(MAX_SIDE) {
        report.add(row.at(0), format_args!("a map is at most {MAX_SIDE} tiles high"));
    }
    for row in rows {
        for (x, symbol) in row.text.chars().enumerate().take(MAX_SIDE) {
            if !legend.contains_key(&symbol) {
                report.add(row.at(x), format_args!("{symbol:?} is not in the legend"));
            }
        }
        let length = length(row);
        if length != width {
            let message = format_args!("this row has {length} tiles, but the others have {width}");
            report.add(row.at(length.min(width)), message);
        }
    }
    width
}
