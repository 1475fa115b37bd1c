//! A database from an earlier release opens, and loses nothing.

use super::*;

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

    let tables = |path: &Path| {
        Sqlite::open(path).run("SELECT sql FROM sqlite_schema WHERE sql NOTNULL ORDER BY name")
    };
    let new = Server::start(&[]);
    assert!(
        tables(&path) == tables(&new.folder().join("tenhertz.db")),
        "an upgraded database differs from a new one: add a migration instead of editing one"
    );
}
