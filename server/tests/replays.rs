//! Replays, from a live server to `tenhertz replay`.

use std::{
    fs,
    io::{self, BufRead, BufReader},
    path::Path,
    process::Stdio,
};

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually, request, tenhertz};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/server/tests/samples");

fn path_of(end: &Value) -> String {
    format!("/api/matches/{}/replay", end["match"].as_str().unwrap())
}

/// The replay of the match that `end` ended.
pub fn download(server: &Server, end: &Value) -> Vec<u8> {
    let stored =
        || (server.get(path_of(end).trim_end_matches("/replay")).status == 200).then_some(());
    if end["stored"] != true {
        eventually("a slow disk to store the result", stored);
    }
    let reply = server.get(&path_of(end));
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.bytes
}

pub fn lines(replay: &[u8]) -> Vec<Value> {
    let text = io::read_to_string(GzDecoder::new(replay)).unwrap();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// The replay of one game of `tenhertz match` with these words.
pub fn offline(words: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = tenhertz();
    command.arg("match").args(words).args(["--games", "1", "--seed", "1", "--replays"]);
    let output = command.arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    fs::read(folder.path().read_dir().unwrap().next().unwrap().unwrap().path()).unwrap()
}

pub fn verify(replay: impl AsRef<[u8]>) -> Result<String, String> {
    run_on(replay, &["--verify"])
}

/// What `tenhertz replay` prints, on success or on failure.
pub fn run_on(replay: impl AsRef<[u8]>, flags: &[&str]) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, replay).unwrap();
    let output = tenhertz().arg("replay").arg(file.path()).args(flags).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Joins rogue, and walks to and fro until the round ends.
fn play_round(player: &mut Client, options: Value) -> Value {
    player.join(json!({ "game": "rogue", "options": options }));
    let tick = player.until("tick");
    finish_round(player, tick)
}

fn finish_round(player: &mut Client, mut tick: Value) -> Value {
    while tick["type"] != "end" {
        let dir = if tick["tick"].as_u64().unwrap() % 4 < 2 { "east" } else { "west" };
        player.send(json!({ "type": "debug", "text": format!("secretly going {dir}") }));
        player.act(&tick, json!({ "do": "step", "dir": dir }));
        tick = player.until_that(|message| message["type"] == "tick" || message["type"] == "end");
    }
    tick
}

#[test]
fn a_live_servers_replay_verifies_until_an_input_is_changed() {
    let mut server = Server::start(&["--pace", "lockstep", "--round", "12s", "--house-bots", "2"]);
    let end = play_round(&mut server.account("ada"), Value::Null);
    let replay = download(&server, &end);
    assert!(verify(&replay).unwrap().contains("120 ticks of rogue"));

    let mut lines = lines(&replay);
    assert_eq!(lines.last().unwrap()["standings"], end["standings"]);
    assert!(lines.iter().all(|line| line["type"] != "debug"), "notes are private");
    let is_step = |line: &&mut Value| line["inputs"][0]["act"][1]["do"] == "step";
    let edited = lines.iter_mut().filter(is_step).nth(5).unwrap();
    edited["inputs"][0]["act"][1] = json!({ "do": "wait" });
    let tick = format!("tick {}", edited["tick"]);
    let error =
        verify(lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap_err();
    assert!(error.contains("differs") && error.contains(&tick), "{tick}: {error}");

    server.restart();
    assert_eq!(download(&server, &end), replay);
}

#[test]
fn an_offline_replay_has_each_change_of_a_note_whether_the_bot_is_bundled_or_a_command() {
    let notes = |bot: &str| {
        let flags = ["--options", "round_ticks=150", "--deadline", "0", "--start-timeout", "0"];
        let replay = offline(&[&["rogue", "random", bot], &flags[..]].concat());
        verify(&replay).unwrap();
        let (mut tick, mut notes) = (Value::Null, Vec::new());
        for line in lines(&replay) {
            if line["type"] == "tick" {
                tick = line["tick"].clone();
            } else if line["type"] == "debug" && line["seat"] == 1 {
                notes.push((tick.clone(), json!([line["text"], line["marks"]])));
            }
        }
        notes
    };
    let bundled = notes("advanced");
    assert!(bundled.len() > 1 && bundled[0].0 == 0, "{bundled:?}");
    assert!(bundled.windows(2).all(|pair| pair[0].1 != pair[1].1), "{bundled:?}");
    let program = shell_words::quote(env!("CARGO_BIN_EXE_tenhertz"));
    assert_eq!(notes(&format!("{program} bot advanced")), bundled);
}

#[cfg(unix)]
#[test]
fn a_round_that_a_shutdown_cuts_short_keeps_its_replay() {
    let mut server = Server::start(&[]);
    let mut player = server.guest("ada");
    player.join(json!({ "game": "rogue" }));
    let tick = player.until("tick");
    server.signal(rustix::process::Signal::TERM);
    let end = finish_round(&mut player, tick);
    assert!(server.wait_for_exit().success());
    server.restart();
    verify(download(&server, &end)).unwrap();
}

#[test]
fn the_oldest_replays_give_way_to_the_cap() {
    let mut server = Server::start(&["--pace=lockstep", "--pause=0s", "--max-replay-megabytes=1"]);
    let mut player = server.guest("ada");
    let mut ends = vec![play_round(&mut player, json!({ "round_ticks": 100 }))];
    let mut bytes = download(&server, &ends[0]).len();
    while bytes <= 1 << 20 {
        let tick = player.until("tick");
        ends.push(finish_round(&mut player, tick));
        bytes += download(&server, ends.last().unwrap()).len();
    }
    // A server prunes as it starts, which saves waiting for the next time.
    server.restart();
    let status = || request("HEAD", &server.url(&path_of(&ends[0])), &[], &[]).status;
    eventually("the oldest to go", || (status() == 404).then_some(()));
    download(&server, ends.last().unwrap());
}

#[test]
fn what_has_no_replay_is_not_found() {
    let server = Server::start(&[]);
    for id in ["m1", "1", "m-1", "m18446744073709551615", "m99999999999999999999"] {
        assert_eq!(server.get(&format!("/api/matches/{id}/replay")).status, 404, "{id}");
    }
}

/// These files are never to be regenerated: they stand for those that people have kept.
#[test]
fn replays_of_format_1_still_open() {
    for (game, ticks) in [("tictactoe", 5), ("minesweeper", 3)] {
        let file = Path::new(SAMPLES).join(format!("format-1-{game}.jsonl.gz"));
        let sample = fs::read(&file).unwrap();
        match verify(&sample) {
            Ok(report) => assert!(report.contains(&format!("{ticks} ticks of {game}")), "{report}"),
            Err(error) => assert!(error.contains("from other rules"), "{error}"),
        }

        let mut viewer = tenhertz().arg("replay").arg(file).stdout(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(viewer.stdout.take().unwrap()).lines().next();
        let fetched = first_line.and_then(Result::ok).and_then(|line| {
            let link = line.split(' ').next_back()?;
            let api = link.replace("/watch?replay=", "/api/matches/") + "/replay";
            Some([link, &api].map(|url| request("GET", url, &[], &[])))
        });
        viewer.kill().and_then(|()| viewer.wait()).unwrap();
        let [page, served] = fetched.unwrap();
        assert!(page.status == 200 && page.text().contains("<script"));
        assert_eq!(lines(&served.bytes), lines(&sample));
    }
}

#[test]
fn rounds_of_house_bots_alone_are_not_kept_past_the_last_few() {
    let mut server = Server::start(&["--round=100ms", "--pause=0s", "--house-bots", "1"]);
    let mut admin = server.watch("");
    let first = admin.until("end");
    let mut ada = server.guest("ada");
    ada.join(json!({ "game": "minesweeper", "options": { "turn_ticks": 1 } }));
    let kept = ada.until("end");
    download(&server, &kept);
    (0..6).for_each(|_| drop(download(&server, &admin.until("end"))));
    // A server prunes as it starts, which saves waiting for the next time.
    server.restart();
    let status = || request("HEAD", &server.url(&path_of(&first)), &[], &[]).status;
    eventually("the house's round to go", || (status() == 404).then_some(()));
    download(&server, &kept);
}
