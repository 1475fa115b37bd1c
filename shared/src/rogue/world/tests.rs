use std::{collections::BTreeSet, sync::Arc};

use pathfinding::prelude::bfs_reach;
use proptest::prelude::*;

use super::*;
use crate::rogue::{Dir, TerrainKind};

/// Eight lines, so the first row is line 9.
pub(in crate::rogue) const LEGEND: &str = "[legend]\n. = grass\n: = road town\n$ = grass loot\n\
    G = grass post\n# = wall\n~ = water\n[map]\n";

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn our_tables() -> (String, String) {
    (project_file("resources/monsters.json"), project_file("resources/items.json"))
}

pub(in crate::rogue) fn with_our_tables(map: &str) -> Result<World, Faults> {
    let (monsters, items) = our_tables();
    World::parse(map, &monsters, &items)
}

pub(in crate::rogue) fn default_world() -> Arc<World> {
    Arc::new(with_our_tables(&project_file("map.txt")).unwrap())
}

fn shown(faults: Faults) -> Vec<String> {
    faults.iter().map(Fault::to_string).collect()
}

/// Checks the survey against a search that is not ours.
fn assert_every_spawn_reaches_every_item(world: &World) {
    let places = &world.places;
    let open = |pos: &Pos| world.terrain().is_walkable(*pos);
    let mut spots =
        [&places.town, &places.wilds, &places.loot, &places.posts].into_iter().flatten();
    let neighbours = |&pos: &Pos| Dir::ALL.map(|dir| pos.step(dir)).into_iter().filter(open);
    let reached: BTreeSet<Pos> = bfs_reach(*spots.next().unwrap(), neighbours).collect();
    assert!(spots.all(|pos| reached.contains(pos)));
}

#[test]
fn the_default_world_is_large_varied_and_connected() {
    let world = default_world();
    let terrain = world.terrain();
    assert!(terrain.width() >= 160 && terrain.height() >= 190);
    let kinds: BTreeSet<_> = terrain.positions().map(|pos| terrain.tile(pos).terrain).collect();
    use TerrainKind::*;
    assert!(kinds.is_superset(&[Road, Wall, Door, Water, Bridge, Forest].into()));
    let dangers: BTreeSet<_> = world.places.loot.iter().map(|&pos| terrain.danger(pos)).collect();
    assert_eq!(dangers, (1..=9).collect());
    assert_every_spawn_reaches_every_item(&world);
}

#[test]
fn danger_grows_with_the_walk_not_the_distance() {
    let world = with_our_tables(&format!("{LEGEND}:#.\n.#.\n.#.\n...")).unwrap();
    let document: TerrainDocument = serde_json::from_str(&world.document().json).unwrap();
    assert_eq!(document.danger, ["008", "107", "206", "345"]);
}

#[test]
fn each_fault_of_a_map_has_its_line_and_column() {
    let faults = |map: &str| shown(with_our_tables(map).unwrap_err());
    assert_eq!(
        faults(&format!("{LEGEND}...\n  .é?\n..\n...")),
        [
            "10:4: 'é' is not in the legend",
            "10:5: '?' is not in the legend",
            "11:3: this row has 2 tiles, but the others have 3",
        ]
    );
    assert_eq!(
        faults(&format!("{LEGEND}:..#$$\n...###")),
        ["9:5: this `loot` tile is cut off from the rest; open a way to it"]
    );
    for (map, start) in [
        (" \n", "1:1: the map is empty"),
        ("// hello\n....", "2:1: a map starts with"),
        ("[legend]\n. = grass", "2:1: the legend must be followed"),
        ("[legend]\n. = grass\n[map]", "3:1: `[map]` must be followed"),
        ("[legend]\n. = lawn\n[map]\n.", "2:5: unknown terrain `lawn`, expected one of `grass`"),
        ("[legend]\n. = grass gold\n[map]\n.", "2:11: unknown flag \"gold\""),
        ("[legend]\n. = wall loot\n[map]\n.", "2:10: `loot` needs a walkable terrain"),
        ("[legend]\n. = grass\n. = sand\n[map]\n.", "3:1: '.' is in the legend twice"),
        ("[legend]\n.. = grass\n[map]\n.", "2:1: expected one character"),
        ("[legend]\n# = wall\n[map]\n##", "4:1: no tile can be walked on"),
        (&format!("{LEGEND}{}", ".".repeat(1025)), "9:1025: a map is at most 1024 tiles wide"),
        (&format!("{LEGEND}{}", ".\n".repeat(1025)), "1033:1: a map is at most 1024 tiles high"),
        (
            &format!("{LEGEND}{}", ("$".repeat(1000) + "\n").repeat(3)),
            "11:1: a map has at most 2000",
        ),
    ] {
        assert!(faults(map)[0].starts_with(start), "{:?}", faults(map));
    }
}

#[test]
fn a_map_as_people_save_it_reads_like_a_clean_one() {
    let clean = format!("{LEGEND}:.$\n#~G\n");
    let shouted = clean.replace("[legend]", "[LEGEND]").replace("road town", "Road\tTOWN // hi");
    let messy = format!("\u{feff}\r\n{}", shouted.replace(" = ", "=").replace('\n', " \r\n\r\n  "));
    let document = |map| with_our_tables(map).unwrap().document().clone();
    assert_eq!(document(&messy), document(&clean));
}

#[test]
fn each_fault_of_a_table_has_its_place() {
    let map = format!("{LEGEND}..");
    let fists = r#""fists": {"type": "weapon", "dice": 1, "sides": 4, "plus": 0, "accuracy": 20,
        "range": 1, "sprite": "fist", "danger": [1, 9], "weight": 0}"#;
    let potion = r#""tea": {"type": "potion", "effect": "heal", "magnitude": 5, "ticks": 0,
        "sprite": "potion_red", "danger": [1, 9], "weight": 1}"#;
    let fault =
        |monsters: &str, items: &str| World::parse(&map, monsters, items).unwrap_err().to_string();
    // A potion of no ticks would never wear off.
    assert_eq!(
        fault("{}", &format!("{{{fists},\n{potion}}}")),
        "items:3:8: \"tea\": ticks must be from 1 to 10000, not 0"
    );
    assert!(fault("{}", "{}").starts_with("items:1:1: there must be a weapon `fists`"));
    let twice = fault("{}", &format!("{{{fists},\n{fists}}}"));
    assert_eq!(twice, "items:3:10: \"fists\": an earlier kind has this name");
    let (monsters, items) = our_tables();
    assert_eq!(
        fault("{\n  \"rat\": {}}", &items),
        "monsters:2:10: \"rat\": missing field `sprite`"
    );
    assert!(fault("{\n\n oops", &items).starts_with("monsters:3:2: key must be a string"));
    assert!(fault(&monsters, &format!("{{{fists}}}")).contains("the item table has no weapon"));
}

const WOLF: &str = r#"{"wolf": {"sprite": "wolf", "behaviour": "hunter", "levels": [4, 7], "hp": 10,
"hp_per_level": 7, "weapon": "fangs", "defence": 3, "sight": 8, "step_ticks": 1, "attack_ticks": 3,
"weight": 22}}"#;

fn with_monsters(monsters: &str) -> Result<World, Faults> {
    World::parse(&format!("{LEGEND}.."), monsters, &our_tables().1)
}

#[test]
fn a_fault_of_a_table_is_told_in_its_writers_words() {
    for (from, to, expected) in [
        ("10", "10.5", "1:10: \"wolf\": `hp` is 10.5; expected a whole number"),
        ("10", "\"10\"", "`hp` is \"10\"; expected a whole number"),
        ("22", "-1", "`weight` is -1; expected 0 or more"),
        ("[4, 7]", "4", "`levels` is 4; expected a list of 2"),
        ("hunter", "Hunter", "`behaviour` is \"Hunter\"; expected one of `hunter`, `guard`"),
        ("10", "10.0, \"hp\": 11", "duplicate field `hp`"),
        ("{\"wolf\"", "// mine\n{\"wolf\"", "1:1: JSON has no comments"),
        ("\"fangs\",", "\"crocs\u{e9}\", # sharp", "2:40: JSON has no comments"),
        ("\"hp\"", "“hp”", "1:70: JSON takes only straight double quotes"),
        (" 10", "\u{a0}10", "looks like a space"),
        ("10", "NaN", "expected a number, text in quotes, `[` or `{`, not \"NaN\""),
        ("{\"wolf", "{\"wo\\tlf", "a name cannot hold a tab"),
        ("}}", "}", "the file ends too soon"),
        (WOLF, "\n", "the file is empty"),
        (WOLF, "[]", "a table is one object"),
    ] {
        let said = with_monsters(&WOLF.replace(from, to)).unwrap_err().to_string();
        assert!(said.contains(expected), "{said}");
    }
    let (monsters, items) = our_tables();
    let items = items.replacen("\"sides\": 4", "\"sides\": 4.5", 1);
    let said = World::parse(&format!("{LEGEND}.."), &monsters, &items).unwrap_err().to_string();
    assert!(said.contains("\"fists\": `sides` is 4.5; expected a whole number"), "{said}");
}

#[test]
fn a_whole_number_may_have_a_decimal_point() {
    let (monsters, items) = our_tables();
    let with_points = |text: &str| text.replace("1,", "1.0,").replace("0}", "0.0}");
    let world = World::parse(&format!("{LEGEND}.."), &with_points(&monsters), &with_points(&items));
    let (world, clean) = (world.unwrap(), default_world());
    assert_eq!((world.monsters(), world.items()), (clean.monsters(), clean.items()));
}

#[test]
fn an_unknown_field_is_a_warning() {
    assert_eq!(default_world().warnings(), []);
    let world = with_monsters(&WOLF.replace("\"weight\"", "\"damage\": 50, \"weight\"")).unwrap();
    let warnings: Vec<_> = world.warnings().iter().map(Fault::to_string).collect();
    assert_eq!(warnings, ["3:11: \"wolf\": the unknown field \"damage\" is ignored"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn a_map_is_connected_or_its_faults_point_at_cut_off_tiles(rows in "([.:$G#~]{6}\n){1,6}") {
        match with_our_tables(&format!("{LEGEND}{rows}")) {
            Ok(world) => assert_every_spawn_reaches_every_item(&world),
            Err(faults) => for fault in faults.iter().filter(|fault| fault.message.contains("cut off")) {
                let symbol = rows.lines().nth(fault.line - 9).unwrap().as_bytes()[fault.column - 1];
                prop_assert!(b":$G".contains(&symbol));
            }
        }
    }

    #[test]
    fn a_damaged_map_loads_or_has_faults_within_its_text(
        at: prop::sample::Index,
        cut in 0_usize..20,
        insert in "([ =/.#\\[\\]\n\t]|town|\\PC){0,8}",
    ) {
        let mut map = format!("{LEGEND}:.$\n#~G\n");
        let start = at.index(map.len());
        map.replace_range(start..(start + cut).min(map.len()), &insert);
        for fault in with_our_tables(&map).err().iter().flat_map(Faults::iter) {
            let line = map.lines().nth(fault.line - 1).unwrap_or_default();
            prop_assert!((1..=line.chars().count() + 1).contains(&fault.column), "{fault}");
        }
    }
}
