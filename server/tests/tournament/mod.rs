//! `tenhertz match`.

mod paired;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod puppets;
mod reports;

use std::{
    collections::BTreeMap,
    fs,
    process::{Command, Output},
};

use serde_json::{Value, json};

use crate::{
    harness::{Server, tenhertz},
    replays::{download, lines},
};

const SHORT_ROUND: &str = r#"{"round_ticks":150}"#;

fn command(words: &[&str]) -> Command {
    let mut command = tenhertz();
    command.arg("match").args(words);
    command
}

fn results(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn play(words: &[&str]) -> Value {
    results(&command(words).arg("--json").output().unwrap())
}

fn text(words: &[&str]) -> String {
    let output = command(words).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Each bot's wins, draws, losses and forfeits.
fn records(results: &Value) -> Value {
    let record = |bot: &Value| json!([bot["wins"], bot["draws"], bot["losses"], bot["forfeits"]]);
    results["bots"].as_array().unwrap().iter().map(record).collect()
}

/// A bundled bot as a command.
fn external(words: &str) -> String {
    format!("{} bot {words}", shell_words::quote(env!("CARGO_BIN_EXE_tenhertz")))
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_cores() {
    let bytes = |seed, jobs| {
        let mut command = command(&["rogue", "simple", "advanced", "--options", SHORT_ROUND]);
        let output = command
            .args(["--games", "4", "--json", "--seed", seed, "--jobs", jobs])
            .output()
            .unwrap();
        assert_eq!(results(&output)["games"], 4);
        output.stdout
    };
    let first = bytes("1", "1");
    assert_eq!(first, bytes("1", "3"));
    let scores = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap()["bots"].clone();
    assert_ne!(scores(&first), scores(&bytes("2", "3")));
}

#[test]
fn a_command_plays_exactly_as_the_same_bot_does_when_bundled() {
    let records = |bot: &str| {
        let flags = ["--games", "2", "--seed", "1", "--options", SHORT_ROUND, "--deadline", "0"];
        let mut results =
            play(&[&["rogue", "simple", bot, "--start-timeout", "0"], &flags[..]].concat());
        assert_eq!(results["bots"][1]["name"].take(), bot);
        results
    };
    assert_eq!(records("advanced"), records(&external("advanced")));
}

#[test]
fn a_command_that_keeps_state_or_exits_after_each_game_plays_the_same_on_any_number_of_cores() {
    let stays = external("random --game tictactoe --seed 5");
    let flags = ["--seed", "1", "--deadline", "0", "--start-timeout", "0", "--jobs"];
    let on = |jobs| {
        play(&[&["tictactoe", &stays, "random", "--games", "110"], &flags[..], &[jobs]].concat())
    };
    assert_eq!(on("1"), on("3"));

    let exits = external("perfect --matches 1");
    let results =
        play(&[&["tictactoe", &exits, "perfect", "--games", "4"], &flags[..], &["1"]].concat());
    assert_eq!(records(&results), json!([[0, 4, 0, 0], [0, 4, 0, 0]]));
}

#[test]
fn a_round_robin_says_which_differences_are_real() {
    let words = ["tictactoe", "perfect", "random", "perfect", "--games", "60", "--seed", "1"];
    let results = play(&words);
    for bot in results["bots"].as_array().unwrap() {
        let games: u64 =
            ["wins", "draws", "losses"].map(|key| bot[key].as_u64().unwrap()).iter().sum();
        assert_eq!((games, bot["losses"] == 0), (40, bot["name"] == "perfect"));
    }
    let text = text(&words);
    assert_eq!(text.matches("the difference is real").count(), 2, "{text}");
    assert!(text.contains("perfect and perfect-2 finished level"), "{text}");
}

#[test]
fn lag_changes_no_turn_based_game_until_it_passes_the_deadline() {
    let with = |lag| {
        play(&["tictactoe", "perfect", "random", "--seed", "1", "--games", "6", "--lag", lag])
    };
    assert_eq!(with("0"), with("49"));
    let forfeits = |bot: &Value| bot["forfeits"].as_u64().unwrap();
    assert_eq!(with("50")["bots"].as_array().unwrap().iter().map(forfeits).sum::<u64>(), 6);
}

#[test]
fn in_a_solo_game_each_bot_plays_every_board() {
    let results = play(&["minesweeper", "solver", "random", "--games", "10", "--seed", "1"]);
    let cleared = results["bots"][0]["wins"].as_u64().unwrap();
    assert!(cleared >= 6, "{results}");
    assert_eq!(records(&results), json!([[cleared, 0, 10 - cleared, 0], [0, 0, 10, 0]]));
}

#[test]
fn each_game_is_saved_as_a_replay_that_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let replays = folder.path().join("new folder");
    let flags = ["--games", "2", "--replays", replays.to_str().unwrap()];
    play(&[&["rogue", "simple", "simple", "--options", SHORT_ROUND], &flags[..]].concat());
    play(&[&["minesweeper", "solver", "solver"], &flags[..]].concat());
    let files: Vec<_> = replays.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 2 + 4, "{files:?}");
    for file in files {
        let output = tenhertz().arg("replay").arg(file).arg("--verify").output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

/// The rules pay for a kill only if the victim has an account.
#[test]
fn a_bundled_bot_has_no_account_here_or_on_a_server() {
    let accounts = |replay: &[u8]| -> Vec<_> {
        let entrants = lines(replay)[0]["entrants"].as_array().unwrap().clone();
        entrants.iter().map(|entrant| entrant["account"].is_i64()).collect()
    };
    let folder = tempfile::tempdir().unwrap();
    let flags =
        ["--games", "1", "--options", SHORT_ROUND, "--replays", folder.path().to_str().unwrap()];
    play(&[&["rogue", &external("simple"), "simple"], &flags[..]].concat());
    let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(accounts(&std::fs::read(file).unwrap()), [true, false]);

    let server = Server::start(&["--round", "100ms"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue", "opponents": ["simple"] }));
    assert_eq!(accounts(&download(&server, &ada.until("end"))), [true, false]);
}

#[test]
fn options_may_be_pairs_in_place_of_json() {
    let with = |options| {
        play(&["minesweeper", "solver", "--games", "5", "--seed", "1", "--options", options])
    };
    let json = with(r#"{"rows":5,"cols":6,"first_click":"opening"}"#);
    assert_eq!(with("rows=5, cols=6,first_click=opening"), json);
    assert_ne!(with("rows=6"), json);
}

#[test]
fn a_tie_has_no_winner() {
    let words = |seed| ["tictactoe", "random", "random", "--games", "2", "--seed", seed];
    let seeds: Vec<_> = (1..50).map(|seed| seed.to_string()).collect();
    let is_tied = |seed| play(&words(seed))["comparisons"][0]["ahead"] == json!([1, 1]);
    let seed = seeds.iter().map(String::as_str).find(|seed| is_tied(seed)).unwrap();
    let text = text(&words(seed));
    assert!(text.ends_with("\nrandom and random-2 are tied at 1 to 1.\n"), "{text}");
}

#[test]
fn a_replay_never_replaces_another_games() {
    let folder = tempfile::tempdir().unwrap();
    let run = |options| {
        let mut command =
            command(&["tictactoe", "random", "random", "--games", "1", "--seed", "1"]);
        let output = command.args(["--options", options, "--replays"]).arg(folder.path()).output();
        let files = folder.path().read_dir().unwrap().map(|file| file.unwrap().path());
        let files: BTreeMap<_, _> = files.map(|it| (it.clone(), fs::read(it).unwrap())).collect();
        (files, String::from_utf8(output.unwrap().stderr).unwrap())
    };
    let first = run("size=3");
    assert_eq!(run("size=3"), first);
    let (mut files, said) = run("size=4");
    let second = folder.path().join("tictactoe-1-0001-random-random-2.run2.jsonl.gz");
    assert!(files.remove(&second).is_some() && said.contains(second.to_str().unwrap()), "{said}");
    assert_eq!(files, first.0);
}

#[test]
fn a_replay_that_cannot_be_saved_loses_no_finished_game() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("tictactoe-1-0003-random-perfect.jsonl.gz")).unwrap();
    let mut command = command(&["tictactoe", "random", "perfect", "--seed", "1", "--jobs", "1"]);
    let output = command.args(["--json", "--replays"]).arg(folder.path()).output().unwrap();
    assert_eq!((&results(&output)["games"], output.status.code()), (&json!(3), Some(1)));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"), "{output:?}");
}

#[test]
fn bad_arguments_say_what_to_change() {
    for (words, advice) in [
        (&["rogue", "simple", "no-such-bot"][..], "random, simple, advanced"),
        (&["chess", "random"], "choose from rogue"),
        (&["tictactoe", "random"], "at least 2 bots"),
        (&["tictactoe", "random", "random", "--options", "{size"], "not JSON"),
        (&["tictactoe", "random", "random", "--options", r#"{"size":11}"#], "between 3 and 10"),
        (&["tictactoe", "random", "random", "--options", "{size:4}"], "size=4,players=3"),
        (&["tictactoe", "random", "random", "--options", "size=big"], r#"`size` is "big""#),
        (&["tictactoe", "random", "random", "--options", "size=4,size=5"], "twice"),
        (&["tictactoe", "random", "random", "--options", "size=4 players=3"], "use commas"),
        (&["rogue", "simple*0"], "at least 1"),
        (&["rogue", "simple*60", "random*41"], "at most 100 bots"),
        (&["rogue", "simple*99999999999999999999"], "at most 100 bots"),
        (
            &["rogue", "simple", "--options", "rules=shrines"],
            r#"at least 4 bots: add "advanced*3""#,
        ),
        (&["rogue", "simple*9", "--options", "rules=shrines", "--seats", "3"], "from 4 to 8"),
        (&["tictactoe", "random*4", "--seats", "2"], "leave out --seats"),
        (&["rogue", "simple", "--field", "random"], "name two versions"),
        (&["rogue", "simple*2", "random", "--field"], "same number of copies"),
        (&["tictactoe", "perfect", "random", "--field"], "give --field at least 1 bot"),
        (&["minesweeper", "solver", "random", "--field", "random"], "nothing after --field"),
        (&["minesweeper", "solver", "--csv", "no/such/folder.csv"], "cannot write no/such"),
    ] {
        let output = command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(advice), "{words:?}: {said}");
    }
}
