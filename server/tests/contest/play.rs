//! Stages of each game, played to their end.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    QUICK, admin,
    bots::{Bot, Login},
    finished, rows, stage_when,
};
use crate::harness::{Client, Server, eventually};

/// Registers an account for each `(name, bot)`, and starts that bundled bot under it.
fn bots<const N: usize>(server: &Server, game: &str, bots: [(&str, &str); N]) -> [Bot; N] {
    bots.map(|(name, bot)| {
        drop(server.account(name));
        Login::new(server.address, name, "correct horse").bundled(game, bot)
    })
}

/// Until the lobby is open, a `join` would begin a match on the ladder.
fn await_lobby(server: &Server) {
    eventually("the lobby", || (server.metric("tenhertz_rooms") == 1.0).then_some(()));
}

fn column(standings: &[Value], field: &str) -> Value {
    standings.iter().map(|line| line[field].clone()).collect()
}

/// The exported results of a stage.
fn results(server: &Server, stage: &str) -> Vec<super::Row> {
    let all = rows(&admin(server, "export").unwrap()).into_iter();
    all.filter(|result| result["stage"] == stage).collect()
}

#[test]
fn three_play_tictactoe_in_a_round_robin_and_the_best_go_on() {
    let server = Server::start(QUICK);
    let names = ["ada", "bob", "cy"];
    names.iter().for_each(|name| drop(server.account(name)));
    admin(&server, "stage heats --game tictactoe --rounds 3 --entrants ada,bob,cy").unwrap();
    admin(&server, "start heats").unwrap();
    await_lobby(&server);
    // The first free cell loses to perfect play, whoever starts.
    let _strong = bots(&server, "tictactoe", [("ada", "perfect"), ("bob", "perfect")]);
    let mut weak = server.account("cy");
    (0..2).for_each(|_| drop(crate::storage::play(&mut weak, json!({})).unwrap()));
    weak.join(json!({ "game": "tictactoe" }));

    let standings = finished(&server, "heats");
    assert_eq!(column(&standings, "name"), json!(names));
    assert_eq!(column(&standings, "points"), json!([0.75, 0.75, 0.0]));
    assert_eq!(column(&standings, "rank"), json!([1, 1, 3]));
    assert_eq!(
        [column(&standings, "played"), column(&standings, "byes")],
        [json!([2, 2, 2]), json!([1, 1, 1])]
    );
    assert!(results(&server, "heats").iter().all(|result| result["unrated_reason"] == "stage"));
    let said =
        admin(&server, "stage final --game tictactoe --rounds 2 --from heats --top 1").unwrap();
    assert!(said.contains("2 entrants, because of a tie for place 1: ada, bob"), "{said}");
    assert!(server.log().contains("stored a match"));

    let points = || column(&finished(&server, "heats"), "points");
    let results = results(&server, "heats");
    let draw = &results.chunks(2).find(|seats| seats[0]["rank"] == seats[1]["rank"]).unwrap()[0];
    admin(&server, &format!("void {} --reason agreed", draw["match"])).unwrap();
    assert_eq!(points(), json!([1.0, 1.0, 0.0]));
    admin(&server, &format!("void {} --undo", draw["match"])).unwrap();
    admin(&server, "forget cy").unwrap();
    assert_eq!(points(), json!([0.75, 0.75, 0.0]));
    admin(&server, "void ada --reason copied").unwrap();
    let grades = admin(&server, "grades heats").unwrap();
    assert!(
        grades.contains(",bob,bob,1,1.0000,") && grades.ends_with(",ada,ada,,,,,,\n"),
        "{grades}"
    );
    assert!(!grades.contains("cy"), "{grades}");
    assert!(!admin(&server, "accounts").unwrap().contains("forgotten"));
}

#[test]
fn every_pair_meets_once_before_any_meets_again() {
    let server = Server::start(QUICK);
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    names.iter().for_each(|name| drop(server.account(name)));
    let entrants = names.join(",");
    admin(&server, &format!("stage all --game tictactoe --rounds 7 --entrants {entrants}"))
        .unwrap();
    admin(&server, "start all").unwrap();
    await_lobby(&server);
    let _bots = bots(&server, "tictactoe", names.map(|name| (name, "random")));
    finished(&server, "all");
    let results = results(&server, "all");
    let pair =
        |seats: &[super::Row]| BTreeSet::from_iter(seats.iter().map(|it| it["name"].clone()));
    assert_eq!(BTreeSet::from_iter(results.chunks(2).map(pair)).len(), 28);
}

#[test]
fn minesweeper_deals_everyone_one_board_and_keeps_it_secret_until_all_are_done() {
    let server = Server::start(&[QUICK, &["--lockstep-deadline", "0s"]].concat());
    let mut players = ["ada", "bob"].map(|name| server.account(name));
    let options = json!({ "rows": 4, "cols": 4, "mines": 8, "first_click": "any" });
    admin(&server, &format!("stage test --game minesweeper --rounds 1 --options '{options}'"))
        .unwrap();
    admin(&server, "start test").unwrap();
    await_lobby(&server);
    players.iter_mut().for_each(|player| player.join(json!({ "game": "minesweeper" })));
    let open = |player: &mut Client, cells: Value| {
        let tick = player.until("tick");
        player.act(&tick, json!({ "do": "open", "cells": cells }));
        let board = player.until("tick")["view"]["board"].take();
        (board, format!("/api/matches/{}/replay", player.until("end")["match"].as_str().unwrap()))
    };
    let cells = || (0..16).map(|cell| [cell / 4, cell % 4]);
    let (board, replay) = open(&mut players[0], json!(Vec::from_iter(cells())));
    assert_eq!(server.get(&replay).status, 404);
    let is_safe = |&[row, col]: &[usize; 2]| board[row].as_str().unwrap().as_bytes()[col] != b'*';
    open(&mut players[1], json!(Vec::from_iter(cells().filter(is_safe))));

    let standings = finished(&server, "test");
    assert_eq!(
        [column(&standings, "name"), column(&standings, "points")],
        [json!(["bob", "ada"]), json!([1.0, 0.0])]
    );
    eventually("the replay", || (server.get(&replay).status == 200).then_some(()));
    let grades = admin(&server, "grades test").unwrap();
    let header = "id,name,team,rank,points,mean_score,played,absent,late_share";
    assert!(
        grades.starts_with(&format!("{header}\n,bob,bob,1,1.0000,8.00,1,0,0.0000\n")),
        "{grades}"
    );
}

/// Answers each tick of a rogue round, and returns its `end`.
fn play_round(player: &mut Client) -> Value {
    loop {
        let message = player.until_that(|it| it["type"] == "tick" || it["type"] == "end");
        if message["type"] == "end" {
            return message;
        }
        player.act(&message, json!({ "do": "wait" }));
    }
}

#[test]
fn against_a_bot_each_plays_alone_on_the_same_seeds() {
    let server = Server::start(&[QUICK, &["--round", "3s"]].concat());
    let _bots = bots(&server, "rogue", [("ada", "simple"), ("bob", "random")]);
    admin(&server, "stage pass --rounds 2 --entrants ada,bob --against advanced --rank-by score")
        .unwrap();
    admin(&server, "start pass").unwrap();
    assert_eq!(column(&finished(&server, "pass"), "played"), json!([2, 2]));
    let results = results(&server, "pass");
    let seats = |name: &str| -> Vec<_> {
        results
            .iter()
            .filter(|it| it["name"] == name)
            .map(|it| [&*it["round"], &it["seat"]])
            .collect()
    };
    assert_eq!([seats("ada"), seats("bob")], [[["1", "0"], ["2", "1"]]; 2]);
    assert_eq!(seats("house/advanced").len(), 4);
    eventually("the hired bots to go", || {
        (!admin(&server, "list").unwrap().contains("house/")).then_some(())
    });
}

#[test]
fn a_pause_waits_for_the_round_and_a_cut_round_is_played_again() {
    let mut server =
        Server::start(&[QUICK, &["--round", "1s", "--lockstep-deadline", "0s"]].concat());
    let enter = |server: &Server| {
        let mut player = server.account("ada");
        player.join(json!({ "game": "rogue" }));
        let start = player.until_that(|it| it["unrated_reason"] == "stage");
        (player, start)
    };
    drop(server.account("ada"));
    admin(&server, "stage test --rounds 3 --entrants ada --against random").unwrap();
    admin(&server, "start test").unwrap();
    let (mut player, _) = enter(&server);
    admin(&server, "pause test").unwrap();
    let first = play_round(&mut player);
    stage_when(&server, "test", |stage| stage["played"] == 1 && stage["state"] == "paused");
    assert_eq!(player.until("start")["rated"], true, "it is back on the ladder");

    admin(&server, "resume test").unwrap();
    play_round(&mut player);
    let start = player.until_that(|it| it["unrated_reason"] == "stage");
    admin(&server, &format!("end-round {}", start["room"].as_str().unwrap())).unwrap();
    assert_eq!(player.until("end")["stored"], false);
    player.until("start");
    server.restart();
    let (mut player, _) = enter(&server);
    let ends = [first, play_round(&mut player), play_round(&mut player)];

    assert_eq!(column(&finished(&server, "test"), "played"), json!([3]));
    let stored = results(&server, "test").into_iter().filter(|result| result["name"] == "ada");
    assert_eq!(
        Value::from_iter(stored.map(|result| result["match"].clone())),
        column(&ends, "match")
    );
    let cut = start["match"].as_str().unwrap();
    assert_eq!(server.get(&format!("/api/matches/{cut}/replay")).status, 404);
}
