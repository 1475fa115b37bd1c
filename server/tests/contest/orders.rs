//! What the admin may and may not ask of a stage.

use serde_json::json;

use super::{QUICK, admin, finished, stage_when};
use crate::harness::Server;

#[test]
fn an_impossible_stage_is_refused_with_the_cause() {
    let server = Server::start(QUICK);
    let refusal = |words: &str| admin(&server, words).unwrap_err();
    admin(&server, "stage heats --rounds 2").unwrap();
    assert!(refusal("start heats").contains("heats needs at least 2 entrants, and would have 0"));
    let _players = ["ada", "bob"].map(|name| server.account(name));
    for (words, cause) in [
        ("stage s --rounds 0", "from 1 to 1000 rounds"),
        ("stage =cmd --rounds 1", "a stage's name is"),
        ("stage s --rounds 1 --game chess", "choose from rogue"),
        ("stage s --rounds 1 --options '{\"size\":4}'", "size"),
        ("stage s --rounds 1 --seats 1", "--seats is from 2"),
        ("stage s --rounds 1 --game tictactoe --seats 3", "a match seats 2"),
        ("stage s --rounds 1 --against perfect", "choose from random, simple"),
        ("stage s --rounds 1 --game minesweeper --against solver", "played alone"),
        ("stage s --rounds 1 --entrants ada", "at least 2 entrants"),
        ("stage s --rounds 1 --entrants ada,ADA", "ada is named twice"),
        ("stage s --rounds 1 --entrants ada,bobb", "no account \"bobb\"; the nearest: bob"),
        ("stage s --rounds 1 --top 2", "--top needs --from"),
        ("stage s --rounds 1 --from heats --top 2", "heats is held"),
        ("stage s --rounds 1 --from heat", "the nearest: heats"),
        ("stage s --rounds 1 --at 2001-01-01T00:00Z", "in the past"),
        ("start haets", "no stage \"haets\"; the nearest: heats"),
        ("grades haets", "the nearest: heats"),
        ("grades heats", "no round yet"),
        ("pause heats", "has not been started"),
        ("resume", "no stage is paused"),
        ("say ''", "1 to 300 characters"),
    ] {
        assert!(refusal(words).contains(cause), "{words}: {}", refusal(words));
    }
    assert_eq!(server.get("/api/stages").json()["stages"].as_array().unwrap().len(), 1);
    assert_eq!(server.get("/api/stages/final").status, 404);
    assert_eq!(server.post("/api/admin/start", r#"{"name":"heats"}"#).status, 401);
}

#[test]
fn a_stage_starts_once_and_never_beside_another_of_its_entrants() {
    let server = Server::start(QUICK);
    let _players = (["ada", "bob"].map(|name| server.account(name)), server.guest("eve"));
    for words in ["stage heats --rounds 9", "stage HEATS --rounds 2", "stage other --rounds 1"] {
        admin(&server, words).unwrap();
    }
    let start = || server.as_admin("POST", "start", r#"{"name":"heats"}"#).json();
    let answers =
        std::thread::scope(|s| [s.spawn(start), s.spawn(start)].map(|it| it.join().unwrap()));
    assert_eq!(answers.iter().filter(|answer| answer["changed"] == true).count(), 1);
    assert_eq!(answers[0]["standings"].as_array().unwrap().len(), 2);
    assert!(admin(&server, "start heats").unwrap().contains("already running, with 0 of 2 rounds"));
    assert!(admin(&server, "stage heats --rounds 3").unwrap_err().contains("has been started"));

    assert!(admin(&server, "start other").unwrap_err().contains("HEATS is running with some"));
    admin(&server, "pause").unwrap();
    admin(&server, "start other").unwrap();
    assert!(admin(&server, "resume").unwrap_err().contains("other is running with some"));
    admin(&server, "finish other").unwrap();
    assert_eq!(finished(&server, "other")[1]["rank"], 1);
    admin(&server, "resume").unwrap();
    assert!(server.log().contains("order=Finish"));
}

#[test]
fn a_stage_starts_by_itself_at_its_time() {
    let server = Server::start(QUICK);
    let _players = ["ada", "bob"].map(|name| server.account(name));
    let said = admin(&server, "stage later --rounds 1 --at '2099-01-01 18:00'").unwrap();
    assert!(said.contains("by itself at 2099-01-01 18:00:00 ") && said.contains("(UTC"), "{said}");
    // On a busy machine the time may have passed before the server hears of it.
    crate::harness::eventually("a time in the future", || {
        let at = jiff::Timestamp::now() + std::time::Duration::from_millis(500);
        let stage = json!({ "name": "soon", "rounds": 1, "at": at.to_string() });
        (server.as_admin("POST", "stage", &stage.to_string()).status == 200).then_some(())
    });
    stage_when(&server, "soon", |stage| stage["state"] == "running");
    assert_eq!(server.get("/api/stages/later").json()["state"], "held");
}

#[test]
fn bots_hear_announcements() {
    let server = Server::start(QUICK);
    let mut guest = server.guest("eve");
    admin(&server, "say 'Pizza at 8 <b>'").unwrap();
    assert_eq!(guest.recv(), json!({ "type": "notice", "text": "Pizza at 8 <b>" }));
}
