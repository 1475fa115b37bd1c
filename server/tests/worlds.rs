//! `tenhertz check`, `--map` and `--world`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Server, tenhertz};

const HAMLET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/server/tests/data/hamlet");

/// Runs the binary beside a file `my.txt`. Returns whether it succeeded, its output and its errors.
fn run(map: &str, args: &[&str]) -> (bool, String, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("my.txt"), map).unwrap();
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
        (["--world", "."], "map-new.txt: "),
    ] {
        let (ok, _, errors) = run("", &["check", args[0], args[1]]);
        assert!(!ok && errors.contains(expected), "{errors}");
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
