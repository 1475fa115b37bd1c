//! The processes of bots: what they inherit, and what happens when they cannot run.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use clap::CommandFactory;
use tenhertz::internals::Config;

use super::*;
use crate::harness::{eventually, request};

const SAVE_ENVIRONMENT: &str = "env >part; mv part environment";

/// Sets every variable of the server's whose value `--help` hides, and one of the bot's own.
fn with_secrets(command: &mut Command) -> &mut Command {
    let flags = Config::command();
    let secret = flags.get_arguments().filter(|flag| flag.is_hide_env_values_set());
    let names: Vec<_> = secret.filter_map(|flag| flag.get_env()).collect();
    assert!(names.len() >= 4, "{names:?}");
    command.envs(names.iter().map(|name| (name, "hunter2"))).env("PGPASSWORD", "hunter2");
    command.env("TENHERTZ_DEPTH", "3").env("PYTHONIOENCODING", "cp1252")
}

fn check_environment(folder: &tempfile::TempDir) {
    let saved = || fs::read_to_string(folder.path().join("environment")).ok();
    let environment = eventually("the bot's environment", saved);
    assert_eq!(environment.lines().find(|line| line.contains("hunter2")), None);
    for expected in ["TENHERTZ_DEPTH=3", "TENHERTZ_URL=ws://", "PYTHONIOENCODING=utf-8"] {
        assert!(environment.contains(expected), "{expected}");
    }
}

#[test]
fn a_bot_of_match_inherits_no_secret_of_a_server() {
    let folder = tempfile::tempdir().unwrap();
    let bot = format!("sh -c '{SAVE_ENVIRONMENT}'");
    let mut command = command(&["minesweeper", &bot, "--games", "1", "--start-timeout", "0"]);
    with_secrets(&mut command).current_dir(&folder).output().unwrap();
    check_environment(&folder);
}

#[test]
fn a_bot_of_agent_inherits_no_secret_of_a_server() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::start(&[]));
    let mut command = tenhertz();
    command.args(["agent", "--listen", "127.0.0.1:0", "--url", &server.url("")]);
    command.args(["--", "sh", "-c", SAVE_ENVIRONMENT]).current_dir(&folder).stdout(Stdio::piped());
    let mut agent = with_secrets(&mut command).spawn().unwrap();
    let line = BufReader::new(agent.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = format!("{}/StartAgent", line.strip_prefix("listening on ").unwrap());
    assert_eq!(request("GET", &url, &[], &[]).status, 200);
    eventually("the bot's run", || folder.path().join("environment").exists().then_some(()));
    agent.kill().unwrap();
    agent.wait().unwrap();
    check_environment(&folder);
}

#[test]
fn bots_that_never_start_score_nothing_and_are_not_compared() {
    let words = ["tictactoe", "false", "false", "--games", "2", "--start-timeout", "0"];
    assert_eq!(play(&words)["bots"][0]["mean_score"], 0.0);
    let output = command(&words).output().unwrap();
    let table = String::from_utf8_lossy(&output.stdout);
    let ending = "false (false-2) never started, so it is not compared.\n";
    assert!(table.ends_with(ending) && output.status.code() == Some(1), "{output:?}");

    let output = command(&["tictactoe", "false", "random"]).args(&words[3..]).output().unwrap();
    let table = String::from_utf8_lossy(&output.stdout);
    assert!(!table.contains("beat") && output.status.success(), "{output:?}");
}

#[test]
fn a_low_limit_on_open_files_costs_no_bot_a_game() {
    let bot = external("simple");
    let under = |limit: u32| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -n {limit}; exec \"$@\""), "sh"]);
        shell.args([env!("CARGO_BIN_EXE_tenhertz"), "match", "rogue", &bot, &bot, "--json"]);
        shell.args(["--games", "6", "--jobs", "6", "--options", "round_ticks=5"]);
        shell.args(["--deadline", "0", "--start-timeout", "0"]).output().unwrap()
    };
    let results = results(&under(60));
    let forfeits = [0, 1].map(|bot| results["bots"][bot]["forfeits"].clone());
    assert_eq!((&results["games"], json!(forfeits)), (&json!(6), json!([0, 0])));
    let said = String::from_utf8(under(30).stderr).unwrap();
    assert!(said.contains("`ulimit -n` allows 30"), "{said}");
}
