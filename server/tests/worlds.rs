//! `tenhertz check`, `--map` and `--world`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Server, tenhertz};

const HAMLET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/server/tests/data/hamlet");

/// Runs the binary beside a file `my.txt`. Returns whether it succeeded, its output and its errors.
fn run(map: &str, args: &[&str]) -> (bool, String, String) {
    run_beside(&[("my.txt", map.as_bytes())], args)
}

fn run_beside(files: &[(&str, &[u8])], args: &[&str]) -> (bool, String, String) {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let output = tenhertz().current_dir(&folder).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.success(), text(output.stdout), text(output.stderr))
}

/// Has a guest wait out a round beside two bundled bots. Returns the terrain and the standings.
fn play_round(flag: &str, path: &str, round: &str) -> (Value, Vec<Value>) {
    let server = Server::start(&[flag, path, "--round", round, "--pace", "lockstep"]);
    let mut guest = server.guest("idle");
    guest.join(json!({"game": "rogue", "opponents": ["simple", "advanced"]}));
    let start = guest.until("start");
    let terrain = server.get(start["setup"]["map"].as_str().unwrap()).json();
    loop {
        let message = guest.recv();
        if message["type"] == "end" {
            return (terrain, message["standings"].as_array().unwrap().clone());
        } else if message["type"] == "tick" {
            guest.act(&message, json!({"do": "wait"}));
        }
    }
}

#[test]
fn check_sums_up_the_built_in_world() {
    let (ok, summary, _) = run("", &["check"]);
    assert!(ok && summary.contains("size      176x192\n"), "{summary}");
}

#[test]
fn check_lists_every_fault_and_serve_stops_at_one_line() {
    let map = "[legend]\n. = grass\n[map]\n..x\n...\n.y.\n";
    let (ok, _, errors) = run(map, &["check", "--map", "my.txt"]);
    let expected = "my.txt:4:3: 'x' is not in the legend\nmy.txt:6:2: 'y' is not in the legend\n";
    assert!(!ok && errors.starts_with(expected), "{errors}");

    let (ok, output, errors) = run(map, &["--listen", "127.0.0.1:0", "--map", "my.txt"]);
    assert!(!ok && output.is_empty());
    let expected =
        "error: my.txt:4:3: 'x' is not in the legend (and 1 more; `tenhertz check` lists them)\n";
    assert_eq!(errors, expected);
}

#[test]
fn a_wrong_path_is_named() {
    for (args, expected) in [
        (["--map", "nowhere.txt"], "nowhere.txt: "),
        (["--world", "my.txt"], "my.txt: not a folder"),
        (["--world", "nowhere"], "nowhere: there is no such folder"),
        (["--world", "."], ".: map.txt is missing\n"),
    ] {
        let (ok, _, errors) = run("", &["check", args[0], args[1]]);
        assert!(!ok && errors.contains(expected), "{errors}");
    }
}

/// The map, the monsters and the items that `docs/maps.md` gives as examples.
fn examples() -> [&'static str; 3] {
    let example = |heading: &str| {
        let (_, section) = include_str!("../../docs/maps.md").split_once(heading).unwrap();
        section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
    };
    ["## The map\n", "### monsters.json\n", "### items.json\n"].map(example)
}

#[test]
fn the_examples_in_the_docs_make_a_world_together() {
    let [map, monsters, items] = examples().map(str::as_bytes);
    let files = [("map.txt", map), ("monsters.json", monsters), ("items.json", items)];
    for given in 1..=3 {
        let (ok, summary, errors) = run_beside(&files[..given], &["check", "--world", "."]);
        assert!(ok && errors.is_empty() && summary.starts_with(". is ready to play"), "{errors}");
        assert_eq!(summary.matches("built-in").count(), 3 - given, "{summary}");
    }
    let words = ["match", "rogue", "simple", "--world", ".", "--games", "1", "--seed", "1"];
    let (ok, table, errors) = run_beside(&files, &words);
    assert!(ok && errors.is_empty() && table.contains("1 game"), "{errors}");
}

#[test]
fn a_file_that_is_not_read_is_named() {
    let [map, monsters, _] = examples().map(str::as_bytes);
    for (name, flags, expected) in [
        ("monsters.json.txt", ["--world", "."], "is not read; to use it, name it monsters.json"),
        ("Item.JSON", ["--world", "."], "is not read; to use it, name it items.json"),
        ("beasts.json", ["--world", "."], "is not read"),
        (
            "monsters.json",
            ["--map", "map.txt"],
            "is not read with --map; give its folder to --world",
        ),
    ] {
        let files = [("map.txt", map), (name, monsters), ("README.md", b""), (".DS_Store", b"")];
        let (ok, summary, errors) = run_beside(&files, &["check", flags[0], flags[1]]);
        assert!(ok && errors.ends_with(&format!("{name}: this {expected}\n")), "{errors}");
        assert!(errors.starts_with("warning: ") && errors.lines().count() == 1, "{errors}");
        assert!(summary.contains("but see the warning\n"), "{summary}");
        assert!(summary.contains("map.txt, built-in monsters.json, built-in items.json\n"));
    }
    let (ok, _, errors) = run_beside(&[("map.txt.txt", map)], &["check", "--world", "."]);
    assert!(!ok && errors.contains("name it map.txt\n.: map.txt is missing"), "{errors}");
    let (_, _, errors) = run_beside(&[("map-new.txt", b".")], &["check", "--world", "."]);
    assert!(errors.contains("lacks map-new-mappings.txt, rooms.txt, "), "{errors}");
}

#[test]
fn every_command_that_reads_a_world_gives_its_warnings() {
    let [map, monsters, _] = examples();
    let monsters = monsters.replace("\"weight\"", "\"damage\": 50, \"weight\"");
    let files = [("map.txt", map.as_bytes()), ("monsters.json", monsters.as_bytes())];
    for words in [
        &["check"][..],
        &["match", "rogue", "simple", "--games", "1", "--options", r#"{"round_ticks":1}"#],
        // It stops once it has read the world, since this is no address.
        &["serve", "--listen", "127.0.0.1:no-port"],
    ] {
        let (_, _, errors) = run_beside(&files, &[words, &["--world", "."]].concat());
        assert!(errors.contains("monsters.json:2:"), "{words:?}: {errors}");
        assert!(errors.contains("the unknown field \"damage\" is ignored"), "{words:?}: {errors}");
    }
}

#[test]
#[ignore = "needs the worlds that users saved; run .ci/suites/worlds"]
fn worlds_as_users_saved_them_are_read_or_explained() {
    let folder = std::env::var("WORLDS_AS_SAVED").unwrap();
    for (world, plays, expected) in [
        ("notepad-suffix", true, "monsters.json.txt: this is not read"),
        ("unknown-field", true, "the unknown field \"damage\""),
        ("semicolon-row", true, "monsters  4 kinds"),
        ("gbk-name", false, "monsters.json:1: this name cannot be read; save the file as UTF-8"),
        ("whole-float", true, "is ready to play"),
        ("comment-line", false, "monsters.json:1:1: JSON has no comments"),
        ("no-map", false, "map.txt is missing"),
    ] {
        let (ok, summary, errors) = run("", &["check", "--world", &format!("{folder}/{world}")]);
        let said = summary + &errors;
        assert!(ok == plays && said.contains(expected), "{world}: {said}");
    }
}

#[test]
fn a_round_is_played_on_the_given_map() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("strip.txt");
    fs::write(&path, "[legend]\n: = road town\n~ = water\n[map]\n::~\n").unwrap();
    let (terrain, standings) = play_round("--map", path.to_str().unwrap(), "2s");
    assert_eq!((&terrain["rows"], standings.len()), (&json!(["::~"]), 3));
    assert_eq!(
        terrain["legend"]["~"],
        json!({"terrain": "water", "walkable": false, "solid": false})
    );
}

#[test]
fn a_round_is_played_in_a_rogue_cloud_world() {
    let (terrain, standings) = play_round("--world", HAMLET, "10s");
    assert_eq!((&terrain["width"], &terrain["height"]), (&json!(30), &json!(12)));
    assert!(standings[0]["score"].as_i64().unwrap() > 100, "no bot scored: {standings:?}");
}

#[test]
#[ignore = "needs Rogue Cloud's world files; run .ci/suites/worlds"]
fn bots_play_a_round_in_the_original_world() {
    let folder = std::env::var("ROGUE_CLOUD_WORLD").unwrap();
    let (ok, summary, errors) = run("", &["check", "--world", &folder]);
    assert!(ok, "{errors}");
    for fact in ["366x400", "39 kinds", "8 weapons, 20 armours"] {
        assert!(summary.contains(fact), "{summary}");
    }

    let (terrain, standings) = play_round("--world", &folder, "300s");
    let rows: Vec<&str> =
        terrain["rows"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    assert_eq!((rows[0].len(), rows.len()), (366, 400));
    assert_eq!(rows.concat().matches('~').count(), 11_740, "as many as Rogue Cloud makes water");
    assert_eq!(standings[2]["name"], "~idle", "{standings:?}");
    assert!(standings[1]["score"].as_i64().unwrap() > 3_000, "a bot did not fight: {standings:?}");
}
