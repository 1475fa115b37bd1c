//! `tenhertz bot` and `tenhertz load`, against a real server.

use std::process::Output;

use serde_json::Value;

use crate::harness::{Server, eventually, tenhertz};

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
fn a_bundled_bot_plays_rounds_under_an_account_and_explains_its_failures() {
    let server = Server::start(&["--round", "5s", "--pause", "0s", "--pace", "lockstep"]);
    let bot = |password, path| {
        let mut bot = tenhertz();
        bot.args(["bot", "advanced", "--matches", "2", "--url", &server.url(path)]);
        bot.env("TENHERTZ_NAME", "ada").env("TENHERTZ_PASSWORD", password).output().unwrap()
    };
    let played = bot("correct horse", "/");
    assert!(played.status.success(), "{played:?}");
    assert_eq!(said(&played).matches("is over: rank 1 of 1").count(), 2, "{played:?}");
    let guest =
        tenhertz().args(["bot", "simple", "--matches", "1", "--url", &server.url("/")]).output();
    assert!(said(&guest.unwrap()).contains("(unrated: guest)"));
    assert!(said(&bot("wrong horse", "/")).starts_with("error: cannot sign in"));
    assert!(said(&bot("correct horse", "/elsewhere")).starts_with("error: no tenhertz server at"));
}

#[test]
fn the_bundled_bots_are_listed_and_suggested() {
    let list = tenhertz().args(["bot", "--list", "--game", "tictactoe"]).output().unwrap().stdout;
    let list = String::from_utf8(list).unwrap();
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["random", "heuristic", "perfect"]);
    let unknown = tenhertz().args(["bot", "solver", "--game", "rogue"]).output().unwrap();
    assert!(
        said(&unknown)
            .contains("choose from advanced, expert, farmer, guard, raider, random, simple"),
        "{unknown:?}"
    );
}

#[test]
fn load_bots_move_and_fight_on_deltas_and_on_whole_views() {
    let server = Server::start(&["--pace", "lockstep", "--pause", "0s"]);
    let bytes_per_tick = |flags: &[&str]| {
        // How many ticks fit in a second depends on the machine, so it gets more than one try.
        eventually("a fight", || {
            let mut load = tenhertz();
            load.args([
                "load",
                "--bots",
                "4",
                "--seconds",
                "1",
                "--json",
                "--url",
                &server.url("/"),
            ]);
            let output = load.args(flags).output().unwrap();
            let report: Value =
                serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
            assert_eq!(report["playing"], 4, "{report}");
            let [moving, fighting] =
                ["moving", "fighting"].map(|key| report[key].as_f64().unwrap());
            report["bytes_per_tick"].as_f64().filter(|_| moving > 0.2 && fighting > 0.0)
        })
    };
    assert!(bytes_per_tick(&[]) < bytes_per_tick(&["--whole-views"]));
}

#[test]
fn load_says_why_no_bot_got_in() {
    let server = Server::start(&["--guests", "false"]);
    let output =
        tenhertz().args(["load", "--bots", "2", "--url", &server.url("/")]).output().unwrap();
    assert!(said(&output).starts_with("error: no bot got to play: "), "{output:?}");
}
