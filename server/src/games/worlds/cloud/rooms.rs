//! `rooms.txt`, which draws buildings, and the mappings, which say what letter stands for which.

use std::collections::BTreeMap;

use tenhertz_shared::rogue::{MAX_SIDE, TerrainKind, Tile};

use super::{Problems, TextFile};

/// The longest side of a room. A map may have an anchor on every other tile, and each is stamped.
const SIDE_MAX: usize = MAX_SIDE / 8;

const WORD_SEPARATORS: [char; 4] = [' ', '\t', ',', '/'];

/// A building's tiles, row by row. `None` leaves the ground as it is.
pub(super) type Room = Vec<Vec<Option<Tile>>>;

/// The rooms that each letter of the map may stand for.
pub(super) type Mappings<'a> = BTreeMap<char, Vec<&'a Room>>;

/// The rooms by name, in lower case.
pub(super) fn parse(file: &TextFile) -> Result<BTreeMap<String, Room>, Problems> {
    let mut rooms = BTreeMap::new();
    let mut lines = file.lines();
    while let Some((start, line)) = lines.next() {
        let Some(name) = line.strip_suffix(':') else {
            if !is_comment(line) {
                file.warn(start, "this line is ignored; a room begins with its name and a `:`");
            }
            continue;
        };
        let name = name.trim().to_lowercase();
        let mut legend = BTreeMap::new();
        let unended = |mark| file.fault(start, format_args!("the room {name:?} has no `{mark}`"));
        loop {
            let (number, line) = lines.next().ok_or_else(|| unended('{'))?;
            if line.trim() == "{" {
                break;
            } else if line.contains('=') {
                let (symbol, tile) =
                    legend_entry(line.trim(), &name).map_err(|e| file.fault(number, e))?;
                if legend.insert(symbol, tile).is_some() {
                    file.warn(number, format_args!("{symbol:?} replaces an earlier {symbol:?}"));
                }
                if let Some(flag) = unknown_flag(line) {
                    let known = "the flags are @Passable, @Door and @Bg";
                    file.warn(number, format_args!("{flag:.40?} is ignored; {known}"));
                }
            } else if !is_comment(line) {
                file.warn(number, "this line is ignored; a line of the legend has an `=`");
            }
        }
        let mut room = Room::new();
        loop {
            let (number, line) = lines.next().ok_or_else(|| unended('}'))?;
            if line.ends_with('}') {
                if line.trim() != "}" {
                    file.warn(number, "this row is ignored; put the `}` on a line of its own");
                }
                break;
            } else if room.len() == SIDE_MAX || line.chars().count() > SIDE_MAX {
                return Err(
                    file.fault(number, format_args!("a room is at most {SIDE_MAX} tiles each way"))
                );
            }
            room.push(grid_row(line, &legend).map_err(|cause| file.fault(number, cause))?);
        }
        if rooms.insert(name, room).is_some() {
            file.warn(start, "this room replaces an earlier one of the same name");
        }
    }
    Ok(rooms)
}

/// The format has no comments, but it skips such lines. `# 11 Wall` is a legend line mistyped.
fn is_comment(line: &str) -> bool {
    let (mark, rest) = first_word(line);
    mark.starts_with("//") || mark.starts_with('#') && first_word(rest).0.parse::<i32>().is_err()
}

fn unknown_flag(legend_line: &str) -> Option<&str> {
    let is_known = |word: &str| ["@passable", "@door", "@bg"].contains(&&*word.to_lowercase());
    let mut words = legend_line.split_once('=')?.1.split(WORD_SEPARATORS);
    words.find(|word| word.starts_with('@') && !is_known(word))
}

/// Reads `C = SPRITE, DEGREES / SPRITE ... words`. Of the art, it keeps only what kind it is.
fn legend_entry(line: &str, room: &str) -> Result<(char, Option<Tile>), &'static str> {
    let mut symbols = line.chars();
    let (Some(symbol), Some(rest)) = (symbols.next(), symbols.as_str().trim().strip_prefix('='))
    else {
        return Err("expected one character before `=`");
    };
    let rest = rest.to_lowercase();
    let words: Vec<&str> = rest.split(WORD_SEPARATORS).filter(|w| !w.is_empty()).collect();
    if words.first().is_none_or(|sprite| sprite.parse::<i32>().is_err()) {
        return Err("expected a sprite's number after `=`");
    }
    let has = |word| words.contains(&word);
    let terrain = match (has("@door"), has("@passable")) {
        (true, _) => TerrainKind::Door,
        // Sprite -1 is the ground that was there already.
        (_, true) if has("-1") => return Ok((symbol, None)),
        (_, true) if room.contains("yard") || room.contains("garden") => TerrainKind::Flowers,
        (_, true) => TerrainKind::Floor,
        _ if has("fence") => TerrainKind::Fence,
        _ if has("grave") => TerrainKind::Grave,
        _ => TerrainKind::Wall,
    };
    Ok((symbol, Some(Tile::of(terrain))))
}

fn grid_row(
    line: &str,
    legend: &BTreeMap<char, Option<Tile>>,
) -> Result<Vec<Option<Tile>>, String> {
    let cell = |symbol| match symbol {
        ' ' => Ok(legend.get(&'*').copied().flatten()),
        '!' | '@' => {
            let mut tile = Tile::of(TerrainKind::Floor);
            (tile.loot, tile.post) = (symbol == '!', symbol == '@');
            Ok(Some(tile))
        }
        _ => legend
            .get(&symbol)
            .copied()
            .ok_or_else(|| format!("{symbol:?} is not in this room's legend")),
    };
    line.chars().map(cell).collect()
}

/// Reads lines of `LETTER COLOUR ROOM / ROOM ...`.
pub(super) fn mappings<'a>(
    file: &TextFile,
    rooms: &'a BTreeMap<String, Room>,
) -> Result<Mappings<'a>, Problems> {
    let mut mappings = Mappings::new();
    for (number, line) in file.lines().filter(|(_, line)| !line.trim().starts_with('#')) {
        let (letter, rest) = first_word(line);
        let (colour, names) = first_word(rest);
        let (Ok(letter), false) = (letter.parse::<char>(), colour.is_empty()) else {
            return Err(file.fault(number, "expected one letter, a colour and the names of rooms"));
        };
        let names = if names.starts_with('#') { "" } else { names };
        let named = names.split('/').map(str::trim).filter(|name| !name.is_empty()).map(|name| {
            let missing = || file.fault(number, format_args!("rooms.txt has no room {name:?}"));
            rooms.get(&name.to_lowercase()).ok_or_else(missing)
        });
        let named = named.collect::<Result<_, _>>()?;
        if mappings.contains_key(&letter) {
            file.warn(number, format_args!("this line is ignored; {letter:?} is mapped already"));
        }
        mappings.entry(letter).or_insert(named);
    }
    if mappings.is_empty() {
        return Err(file.fault(1, "no letter is mapped, so the whole map would be grass"));
    }
    Ok(mappings)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}
