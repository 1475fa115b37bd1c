//! What an earlier release stored opens, and loses nothing. Never regenerate the samples.

use std::fs;

use super::{admin::admin, *};
use crate::replays::{lines, verify};

const SCHEMA_1: &str = include_str!("../data/schema-1.sql");

/// Tokens that the server in the dump gave out.
const BOT_TOKEN: &str = "t.d81f1dd12038c787.d22470f0d4a567d471530f75fb016dbd13567c89";
const GUEST_TOKEN: &str = "g.44417198540e9e94.657b198f5b7f2af936ee9e5af92c94ce.cy";

#[test]
fn a_schema_1_database_keeps_its_accounts_results_and_ratings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.db");
    Sqlite::open(&path).run(SCHEMA_1);
    let server = Server::start(&["--pace", "lockstep", "--database", path.to_str().unwrap()]);

    let board = entries(&server, "game=tictactoe");
    assert_eq!(column(&board, "name"), ["Ada/v2", "bo"]);
    assert_eq!(column(&board, "games"), [1, 2]);
    assert!((board[0]["rating"].as_f64().unwrap() - 3.4377).abs() < 1e-4);
    assert_eq!(server.get("/api/matches/m1000000002").json()["standings"][1]["name"], "~cy");

    let sign_in = |hello| server.connect().hello(hello);
    assert_eq!(sign_in(json!({ "token": GUEST_TOKEN })).welcome["name"], "~cy");
    let mut bot = sign_in(json!({ "token": BOT_TOKEN }));
    let mut bo = sign_in(json!({ "name": "bo", "password": "pw" }));
    sign_in(json!({ "name": "ada", "password": "Correct Horse" }));
    assert_eq!(refusal_of(&server, json!({ "name": "mallory", "password": "pw" })), "banned");
    assert_eq!(id(&stored(&server, duel(&mut bot, &mut bo, json!({})))), "m2000000001");
    assert_has_the_newest_tables(&path);
}

#[test]
fn what_release_61a0d22_stored_is_all_kept() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/tests/samples/release-61a0d22");
    let database = tempfile::NamedTempFile::new().unwrap();
    Sqlite::open(database.path()).run(include_str!("../samples/release-61a0d22/schema-2.sql"));
    assert_all_is_kept(&sample, database.path());
}

#[test]
fn the_results_of_release_61a0d22_can_be_made_void_and_their_players_forgotten() {
    let database = tempfile::NamedTempFile::new().unwrap();
    Sqlite::open(database.path()).run(include_str!("../samples/release-61a0d22/schema-2.sql"));
    let server = Server::start(&["--database", database.path().to_str().unwrap()]);
    let export = || {
        let mut rows = server.as_admin("GET", "export?format=json", "").json()["results"].take();
        rows.as_array_mut().unwrap().split_off(0)
    };
    let before = export();
    for row in before.iter().filter(|row| row["rated"] == true) {
        let order = |words: &[&str]| admin(&server, &[&["void", id(row)], words].concat()).unwrap();
        assert!(order(&["--reason", "a fault"]).contains("earlier release"));
        order(&["--undo"]);
    }
    assert_eq!(column(&export(), "rated"), column(&before, "rated"));

    let name = |row: &Value| row["name"].as_str().unwrap().split('/').next().unwrap().to_owned();
    let account = before.iter().map(name).find(|name| name != "house" && !name.starts_with('~'));
    let account = account.unwrap();
    admin(&server, &["forget", &account]).unwrap();
    for row in before.iter().filter(|row| name(row) == account) {
        let replay = server.get(&format!("/api/matches/{}/replay", id(row))).bytes;
        assert!(!json!(lines(&replay)).to_string().contains(&format!("\"{account}\"")));
        verify(replay).unwrap();
    }
}

#[test]
#[ignore = "needs the larger sample of the release; run .ci/suites/releases"]
fn a_larger_sample_of_release_61a0d22_is_all_kept() {
    let sample = Path::new(&std::env::var("RELEASE_SAMPLES").unwrap()).join("release-61a0d22");
    let database = tempfile::NamedTempFile::new().unwrap();
    fs::write(&database, fs::read(sample.join("schema-2.sqlite")).unwrap()).unwrap();
    assert_all_is_kept(&sample, database.path());
}

/// Serves `database`, and compares its answers with those that the release gave in `sample`.
fn assert_all_is_kept(sample: &Path, database: &Path) {
    let text = |name| fs::read_to_string(sample.join(name)).unwrap();
    let expected: Value = text("expected.json").parse().unwrap();
    let each = |key: &str| expected[key].as_object().filter(|all| !all.is_empty()).unwrap();
    let season = expected["season"].as_str().unwrap();
    let server = Server::start(&["--season", season, "--database", database.to_str().unwrap()]);

    for (game, board) in each("leaderboards") {
        assert_includes(&server.get(&format!("/api/leaderboard?game={game}")).json(), board, game);
    }
    for (id, result) in each("matches") {
        assert_includes(&server.get(&format!("/api/matches/{id}")).json(), result, id);
        verify(server.get(result["replay"].as_str().unwrap()).bytes).unwrap();
    }
    verify(fs::read(sample.join("rogue-rules-1.jsonl.gz")).unwrap()).unwrap();

    let export = server.as_admin("GET", "export", "").text();
    assert_includes(&csv_rows(&export), &csv_rows(&text("export.csv")), "export");

    for (name, token) in each("tokens") {
        assert_eq!(server.connect().hello(json!({ "token": token })).welcome["name"], **name);
        if !name.contains(['~', '/']) {
            server.connect().hello(json!({ "name": name, "password": expected["password"] }));
        }
    }
    let banned = json!({ "name": expected["banned"][0], "password": expected["password"] });
    assert_eq!(refusal_of(&server, banned), "banned");
    assert_has_the_newest_tables(database);
}

/// `found` has every value of `expected`. Its objects may have more fields.
fn assert_includes(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().for_each(|(name, value)| {
            let kept = found.get(name).unwrap_or_else(|| panic!("{path}.{name} is missing"));
            assert_includes(kept, value, &format!("{path}.{name}"));
        }),
        (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
            for (index, (found, item)) in found.iter().zip(items).enumerate() {
                assert_includes(found, item, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

/// Each row as an object, by the names of the columns.
fn csv_rows(text: &str) -> Value {
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize();
    rows.map(|row: csv::Result<std::collections::BTreeMap<String, String>>| json!(row.unwrap()))
        .collect()
}

fn assert_has_the_newest_tables(database: &Path) {
    let tables = |path: &Path| {
        Sqlite::open(path).run("SELECT sql FROM sqlite_schema WHERE sql NOTNULL ORDER BY name")
    };
    let new = Server::start(&[]);
    assert!(
        tables(database) == tables(&new.folder().join("tenhertz.db")),
        "an upgraded database differs from a new one: add a migration instead of editing one"
    );
}
