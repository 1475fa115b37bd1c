//! The settings file, `tenhertz init`, and `tenhertz admin` in a server's folder.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use serde_json::json;
use tempfile::tempdir;

use crate::harness::{Server, tenhertz};

/// What a command printed, or its error.
fn run(folder: &Path, words: &[&str]) -> Result<String, String> {
    let output = tenhertz().current_dir(folder).args(words).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(out) } else { Err(error) }
}

/// What a server prints as it starts, with single spaces, and its log.
fn start_up(command: &mut Command) -> (Vec<String>, String) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let lines = lines.take_while(|line| !line.starts_with("The other settings"));
    let lines = lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    child.kill().unwrap();
    (lines, String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap())
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file_and_no_secret_is_shown() {
    let folder = tempdir().unwrap();
    let file = "\u{feff}listen = '127.0.0.1:0'\r\nseason = 'file'\r\nhouse_bots = 9\r\n\
        max-rooms = 1_000\r\nguests = false\r\nadmin-token = 'hunter2'\r\nworld = 'gone'";
    fs::write(folder.path().join("tenhertz.toml"), file).unwrap();
    let mut command = tenhertz();
    command.current_dir(&folder).args(["--house-bots", "0", "--join-code", "hunter2"]);
    command.args(["--map", concat!(env!("CARGO_MANIFEST_DIR"), "/map.txt")]);
    command.envs([("TENHERTZ_SEASON", "spring"), ("TENHERTZ_HOUSE_BOTS", "5")]);
    let (lines, log) = start_up(&mut command);
    for line in [
        "house-bots 0 flag",
        "season spring TENHERTZ_SEASON",
        "max-rooms 1000 tenhertz.toml:4",
        "guests false tenhertz.toml:5",
        "admin-token (hidden) tenhertz.toml:6",
        "database tenhertz.db default",
    ] {
        assert!(lines.iter().any(|printed| printed == line), "{line} is not in {lines:#?}\n{log}");
    }
    assert!(
        log.contains("season=spring (TENHERTZ_SEASON)") && log.contains("watch=admin"),
        "{log}"
    );
    assert!(!log.contains("hunter2") && !lines.concat().contains("hunter2"));
}

#[test]
fn a_faulty_file_stops_start_up_with_its_line() {
    let folder = tempdir().unwrap();
    for (lines, cause) in [
        ("gests = false", r#"2: there is no setting "gests"; the nearest: guests,"#),
        ("[server]\nguests = false", r#"2: there is no setting "server""#),
        ("house-bots = 1\nhouse_bots = 2", "3: house-bots is set already, at tenhertz.toml:2"),
        ("map = 'a'\nworld = 'b'", "3: map is set already"),
        ("round = 300", "2: bad value for round: give a number and a unit"),
        ("registration = 'shut'", "2: bad value for registration: give open or closed"),
        ("guests = 'never'", "2: bad value for guests: give true or false"),
        ("season = ['a']", "2: season takes one value"),
        ("seed = 'hunter2'", "2: bad value for seed"),
        ("admin-token = hunter2", "2: string values must be quoted"),
    ] {
        fs::write(folder.path().join("tenhertz.toml"), format!("listen = ''\n{lines}")).unwrap();
        let error = run(folder.path(), &[]).unwrap_err();
        assert!(error.starts_with(&format!("error: tenhertz.toml:{cause}")), "{error}");
        assert!(error.lines().count() == 1 && !error.contains("hunter2"), "{error}");
    }
    assert!(
        run(folder.path(), &["--config", "x.toml"]).unwrap_err().contains("cannot read x.toml")
    );
}

#[test]
fn only_a_variable_that_nothing_reads_gets_a_warning() {
    let mut command = tenhertz();
    command.envs([
        ("TENHERTZ_GUEST", "false"),
        ("TENHERTZ_PORT", "8080"),
        ("TENHERTZ_PASSWORD", "x"),
        ("TENHERTZ_SERVICE_HOST", "x"),
        ("TENHERTZ_SERVICE_PORT_HTTP", "80"),
        ("TENHERTZ_DB_PORT", "tcp://x:5432"),
        ("TENHERTZ_PORT_80_TCP_PROTO", "tcp"),
    ]);
    let log = Server::start_with(command, &[]).log();
    assert_eq!(log.matches("there is no setting").count(), 2, "{log}");
    assert!(log.contains(r#""TENHERTZ_GUEST"; the nearest: TENHERTZ_GUESTS,"#), "{log}");
    assert!(log.contains(r#""TENHERTZ_PORT""#), "{log}");
}

#[test]
fn init_writes_a_folder_that_serves_a_closed_contest_and_that_admin_needs_no_flag_in() {
    let parent = tempdir().unwrap();
    run(parent.path(), &["init", "cs 101%"]).unwrap();
    let folder = parent.path().join("cs 101%");
    let file = folder.join("tenhertz.toml");
    let written = fs::read_to_string(&file).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    assert!(fs::read_to_string(folder.join("tenhertz.service")).unwrap().contains("cs 101%%\n"));
    assert!(run(&folder, &["init", "."]).unwrap_err().contains("nothing was written"));
    assert_eq!(fs::read_to_string(&file).unwrap(), written);

    // The server runs in another folder, with the file's token and a port of its own choice.
    let token = written.split('"').nth(1).unwrap();
    let server = Server::start(&["--config", file.to_str().unwrap(), "--admin-token", token]);
    fs::write(&file, written.replace("0.0.0.0:29080", &server.address.to_string())).unwrap();
    let mut stranger = server.connect();
    stranger.send_hello(json!({ "name": "eve", "password": "pw" }));
    assert!(stranger.expect("error").to_string().contains("registration is closed"));

    fs::write(folder.join("class.csv"), "ID,Name,Team\n1,Ada,Owls\n").unwrap();
    run(&folder, &["admin", "roster", "class.csv", "-o", "logins.csv"]).unwrap();
    let link = run(&folder, &["admin", "link"]).unwrap();
    assert_eq!(link.trim(), server.url(&format!("/admin#token={token}")));
    run(parent.path(), &["admin", "backup", "copy.db", "--config", "cs 101%/tenhertz.toml"])
        .unwrap();
    let copy = Server::start(&["--database", parent.path().join("copy.db").to_str().unwrap()]);
    assert_eq!(copy.as_admin("GET", "accounts", "").json()["accounts"][0]["name"], "owls");
}
