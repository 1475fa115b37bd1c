use std::{fs, path::Path};

use proptest::prelude::*;
use tempfile::TempDir;
use tenhertz_shared::rogue::{Behaviour, Pos, TerrainKind};

use super::{cloud::FILES, *};

const HAMLET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/server/tests/data/hamlet");

/// The hamlet, with each file as `edit` saves it.
fn hamlet(edit: impl Fn(&str, String) -> Vec<u8>) -> Result<World, Problems> {
    saved_hamlet(edit).world
}

fn saved_hamlet(edit: impl Fn(&str, String) -> Vec<u8>) -> Loaded {
    let folder = TempDir::new().unwrap();
    for name in FILES {
        let text = fs::read_to_string(Path::new(HAMLET).join(name)).unwrap();
        fs::write(folder.path().join(name), edit(name, text)).unwrap();
    }
    Source { map: None, world: Some(folder.path().into()) }.load()
}

fn load(folder: &Path) -> Result<World, Problems> {
    Source { map: None, world: Some(folder.into()) }.load().world
}

fn hamlet_with(file: &str, from: &str, to: &str) -> Result<World, Problems> {
    hamlet(|name, text| if name == file { text.replace(from, to) } else { text }.into())
}

#[test]
fn a_rogue_cloud_world_is_translated() {
    let world = load(Path::new(HAMLET)).unwrap();
    let terrain = world.terrain();
    assert_eq!((terrain.width(), terrain.height()), (30, 12));
    let at = |x, y| terrain.tile(Pos::new(x, y)).terrain;
    use TerrainKind::*;
    // The last is a lone `w`.
    assert_eq!(
        [at(14, 0), at(22, 0), at(27, 2), at(0, 0), at(26, 8)],
        [Road, Water, Forest, Grass, Grass]
    );
    assert!(world.census().loot > 0 && world.census().posts > 0);

    let monsters: Vec<_> = world
        .monsters()
        .iter()
        .map(|(name, kind)| (&**name, kind.levels, kind.behaviour))
        .collect();
    let expected = [
        ("Billy Goat", [1, 2], Behaviour::Grazer),
        ("Field Mouse", [1, 1], Behaviour::Timid),
        ("Marsh Ogre", [4, 6], Behaviour::Guard),
        ("Marsh Ogre 2", [6, 8], Behaviour::Hunter),
    ];
    assert_eq!(monsters, expected);
    let item = |name| world.item(world.item_named(name).unwrap()).1;
    let bow = item("Yew Bow").weapon().unwrap();
    assert_eq!((bow.dice, bow.sides, bow.plus, bow.accuracy, bow.range), (2, 3, 0, 18, 5));
    assert_eq!((item("fists").weapon().unwrap().sides, item("fists").weight), (3, 0));
    assert_eq!(item("Barrel Lid").sprite, "shield_steel");
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let content = |world: World| {
        (world.document().clone(), world.monsters().to_vec(), world.items().to_vec())
    };
    let clean = content(load(Path::new(HAMLET)).unwrap());
    let ways: [fn(String) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\n{}\n\n", text.replace('\n', " \t\n\n")).into(),
        |text| text.trim_end().replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways {
        assert_eq!(content(hamlet(|_, text| save(text)).unwrap()), clean);
    }
}

#[test]
fn a_fault_names_its_file_line_and_cause() {
    for (file, from, to, expected) in [
        ("map-new.txt", "rrrr\n", "rrr\n", ":7: this row has 29 tiles, but the first has 30"),
        ("map-new-mappings.txt", "BOTHY", "Barn", ":2: rooms.txt has no room \"Barn\""),
        ("rooms.txt", "#! @#", "#!?@#", ":7: '?' is not in this room's legend"),
        ("rooms.txt", "x = 21", "x = wood", ":13: expected a sprite's number"),
        ("rooms.txt", "xx%xx\n}", "xx%xx", ":12: the room \"bothy\" has no `}`"),
        ("monsters.txt", "# name", "name", ":1: this line has no numbers"),
        ("monsters.txt", "32, 30", "32", ":3: expected 5 fields"),
        ("monsters.txt", "4, 7", "4, 2", ":4: \"Marsh Ogre\": the highest level must be from 4"),
        ("weapons.txt", "1, 6", "1, six", ":3: size must be a whole number, not \"six\""),
        ("weapons.txt", "2, 3", "0, 3", ":7: \"Yew Bow\": dice must be from 1 to 100, not 0"),
        ("weapons.txt", "Bare Hands", "Mitts", ":1: there must be a weapon `Bare Hands`"),
        ("armour.txt", ",", "|", ":1: there is no entry"),
        ("map-new-mappings.txt", "\n", " ", ":1: no letter is mapped"),
        ("armour.txt", "Shield:", "Arm:", ":5: armour must stand under"),
    ] {
        let message = hamlet_with(file, from, to).unwrap_err().to_string();
        assert!(message.contains(&format!("{file}{expected}")), "{message}");
    }
}

#[test]
fn tables_as_spreadsheets_save_them_read_like_clean_ones() {
    let content = |world: World| (world.monsters().to_vec(), world.items().to_vec());
    let clean = content(load(Path::new(HAMLET)).unwrap());
    let ways: [fn(&str) -> String; 7] = [
        |line| format!("sep=,\n{line}"),
        |line| if line.starts_with("Billy") { line.replace(',', ";") } else { line.into() },
        |line| line.replace(", ", "\t"),
        |line| format!("{line},,"),
        |line| format!("{};;", line.replace(", ", ";")),
        |line| format!("\"{}\"", line.replace(", ", "\",\"")),
        |line| line.replace("1,", "1.0,"),
    ];
    for save in ways {
        let loaded = saved_hamlet(|name, text| match FILES[3..].contains(&name) {
            true => text.lines().map(save).collect::<Vec<_>>().join("\n").into(),
            false => text.into(),
        });
        assert_eq!(loaded.warnings, [""; 0]);
        assert_eq!(content(loaded.world.unwrap()), clean);
    }
}

#[test]
fn what_is_ignored_is_a_warning_with_its_line() {
    for (file, from, to, expected) in [
        ("monsters.txt", "Goat, 1, 3, 32, 30", "Goat 1 3 32 30", ":3: this line is ignored"),
        ("monsters.txt", "Goat, 1, 3, 32, 30", "Goat; 1; 3", ":3: this line is ignored"),
        ("weapons.txt", "Two-handed:", "Two-handed", ":6: this line is ignored"),
        ("rooms.txt", "* = 13 @Passable", "* = 13 @Pasable", ":4: \"@Pasable\" is ignored"),
        ("rooms.txt", "* = 13", "* 13", ":4: this line is ignored"),
        ("rooms.txt", "* = 13", "+ = 13", ":4: '+' replaces"),
        ("rooms.txt", "xx%xx\n}", "xx%xx}", ":19: this row is ignored"),
        ("rooms.txt", "Bothy:", "Barn\nBothy:", ":12: this line is ignored"),
        ("rooms.txt", "Bothy:", "Cottage:\n{\n}\nBothy:", ":12: this room replaces"),
        ("map-new-mappings.txt", "w 0000ff", "w 0000ff\nw 0", ":5: this line is ignored"),
        ("map-new.txt", "..w...", "..W...", ":9: 'W' is not in the mappings"),
    ] {
        let loaded = saved_hamlet(|name, text| {
            if name == file { text.replace(from, to) } else { text }.into()
        });
        let [warning] = &loaded.warnings[..] else { panic!("{to}: {:?}", loaded.warnings) };
        assert!(warning.contains(&format!("{file}{expected}")), "{warning}");
        assert!(loaded.world.is_ok());
    }
}

#[test]
fn a_name_is_read_in_unicode_and_latin_1_and_refused_in_other_encodings() {
    let with_name = |name: &str, save: &dyn Fn(&str) -> Vec<u8>| {
        saved_hamlet(|_, text| save(&text.replace("Billy Goat", name)))
    };
    let has = |loaded: &Loaded, name| {
        loaded.world.as_ref().unwrap().monsters().iter().any(|(known, _)| known == name)
    };
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for name in ["Bär", "bête", "Ñu", "poção", "naïve £", "Ælf", "Größe"] {
        let loaded = with_name(name, &|text| encoding_rs::WINDOWS_1252.encode(text).0.into());
        assert!(has(&loaded, name), "{name}");
        assert!(loaded.warnings[0].contains("monsters.txt:3: this is not UTF-8"));
    }
    for loaded in [
        with_name("灰狼", &|text| text.into()),
        with_name("灰狼", &|text| utf_16(&format!("\u{feff}{text}"))),
    ] {
        assert!(has(&loaded, "灰狼") && loaded.warnings.is_empty());
    }
    let unmarked = with_name("Bär", &utf_16);
    assert!(has(&unmarked, "Bär") && unmarked.warnings[0].contains("byte order mark"));
    let loaded = with_name("灰狼", &|text| encoding_rs::GBK.encode(text).0.into());
    let fault = loaded.world.unwrap_err().to_string();
    assert!(fault.ends_with("monsters.txt:3: this name cannot be read; save the file as UTF-8"));
}

#[test]
fn a_comment_may_be_in_any_encoding() {
    let gbk = |text: String| encoding_rs::GBK.encode(&text.replace("# name", "# 灰狼")).0.into();
    assert_eq!(hamlet(|_, text| gbk(text)).unwrap().monsters().len(), 4);
}

#[test]
fn nothing_spawns_in_a_room_without_a_way_in() {
    let world = hamlet(|_, text| text.replace("##+##", "#####").replace("xx%xx", "xxxxx").into());
    assert_eq!(world.unwrap().census().loot, 0);
}

#[test]
fn a_folder_in_our_own_formats_may_replace_a_table() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("map.txt"), "[legend]\n. = sand\n[map]\n...\n").unwrap();
    assert!(load(folder.path()).unwrap().monsters().len() > 10);
    fs::write(folder.path().join("monsters.json"), "{}").unwrap();
    assert!(load(folder.path()).unwrap().monsters().is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn a_damaged_world_loads_or_names_a_file(
        file in prop::sample::select(&FILES[..]),
        at: prop::sample::Index,
        cut in 0_usize..12,
        insert in "[-0-9a-h,:=/{}!@#* \né]{0,12}",
    ) {
        let damaged = hamlet(|name, mut text| {
            if name == file {
                let start = at.index(text.len());
                text.replace_range(start..(start + cut).min(text.len()), &insert);
            }
            text.into()
        });
        if let Err(problems) = damaged {
            prop_assert!(problems.lines().iter().all(|line| line.contains(".txt:")), "{problems}");
        }
    }
}
