//! `tenhertz replay --summary`.

use std::fs;

use serde_json::{Value, json};

use crate::{
    harness::Server,
    replays::{download, lines, offline, run_on},
};

fn summary(replay: impl AsRef<[u8]>, flags: &[&str]) -> String {
    run_on(replay, &[&["--summary"], flags].concat()).unwrap()
}

/// The rows under the title that begins with `title`, with single spaces between their words.
fn section(summary: &str, title: &str) -> Vec<String> {
    let found = summary.split("\n\n").find(|section| section.starts_with(title));
    let rows = found.unwrap_or_else(|| panic!("no {title} in\n{summary}")).lines().skip(1);
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn standings(replay: &[u8]) -> Vec<Value> {
    lines(replay).pop().unwrap()["standings"].as_array().unwrap().clone()
}

#[test]
fn a_round_is_told_with_its_lead_its_standings_and_figures_that_add_up_to_them() {
    let replay = offline(&["rogue", "random", "advanced", "--options", "round_ticks=400"]);
    let text = summary(&replay, &[]);
    assert!(
        text.starts_with("rogue (") && text.contains("400 ticks: random, advanced\n"),
        "{text}"
    );
    assert!(section(&text, "The lead").pop().unwrap().contains("to 400 advanced led by up to"));
    assert!(section(&text, "Moments").iter().any(|row| row.contains("advanced equipped")));

    let scores: Vec<_> =
        standings(&replay).iter().map(|it| it["score"].as_i64().unwrap()).collect();
    let expected = [format!("1. advanced {} won", scores[0]), format!("2. random {}", scores[1])];
    assert_eq!(section(&text, "Standings"), expected);
    let figures = section(&text, "Figures");
    assert_eq!(figures[0], "advanced random");
    assert!(figures[2].starts_with("score at tick 200 "), "{text}");
    let points = |from_the_right| -> i64 {
        let rows = figures.iter().filter(|row| row.starts_with("points from"));
        rows.map(|row| row.rsplit(' ').nth(from_the_right).unwrap().parse::<i64>().unwrap()).sum()
    };
    assert_eq!(scores, [points(1), points(0)]);
}

#[test]
fn a_hundred_players_fit_two_screens_and_any_one_can_be_asked_for() {
    let replay =
        offline(&[&["rogue", "--options", "round_ticks=40"][..], &["simple"; 100]].concat());
    let middle = standings(&replay)[50]["name"].as_str().unwrap().to_owned();
    let is_listed = |text: &str| {
        section(text, "Standings").iter().any(|row| row.split(' ').nth(1) == Some(&middle))
    };
    let (all, one) = (summary(&replay, &[]), summary(&replay, &["--player", &middle]));
    assert!(!is_listed(&all) && is_listed(&one), "{all}\n{one}");
    assert!(section(&one, "Figures")[0].contains(&format!("{middle} ")), "{one}");
    for text in [all, one] {
        assert!(text.lines().count() < 80 && text.lines().all(|line| line.len() <= 120), "{text}");
    }
    let error = run_on(&replay, &["--summary", "--player", "simpel"]).unwrap_err();
    assert!(error.contains(r#"no player "simpel"; the nearest: simple,"#), "{error}");
}

#[test]
fn the_small_games_tell_the_move_that_ended_them() {
    let last_moment =
        |words: &[&str]| section(&summary(offline(words), &[]), "Moments").pop().unwrap();
    let mine = last_moment(&["minesweeper", "random"]);
    assert!(mine.contains("random opened a mine at row "), "{mine}");
    let late = last_moment(&["tictactoe", "random", "random", "--lag", "50"]);
    assert!(late.starts_with("tick 50 random") && late.contains("no legal move in time"), "{late}");

    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/server/tests/samples");
    let text = summary(fs::read(format!("{sample}/format-1-tictactoe.jsonl.gz")).unwrap(), &[]);
    let moves = section(&text, "Moments");
    assert!(moves.len() == 5 && moves[4].ends_with("and completed a line"), "{text}");
}

#[test]
fn a_servers_replay_tells_of_refusals_and_of_leaving() {
    let server = Server::start(&["--pace", "lockstep"]);
    let mut players = ["ada", "bob"].map(|name| server.guest(name));
    players.iter_mut().for_each(|player| player.join(json!({ "game": "tictactoe" })));
    let ticks = players.each_mut().map(|player| player.until("tick"));
    let mover = ticks.iter().position(|tick| tick["your_turn"] == true).unwrap();
    players[mover].act(&ticks[mover], json!({ "do": "mark", "row": 7, "col": 7 }));
    players[mover].until_that(|tick| tick["results"][0]["reason"] == "off_board");
    players[mover].send(json!({ "type": "leave" }));
    let replay = download(&server, &players[1 - mover].until("end"));

    let (text, name) = (summary(&replay, &[]), ["~ada", "~bob"][mover]);
    assert!(section(&text, "Moments")[0].ends_with(&format!("{name} left the match")), "{text}");
    assert_eq!(section(&text, "Standings")[1], format!("2. {name} 0 forfeited"));
    assert_eq!(section(&text, "Figures").pop().unwrap(), "refused: off_board 0 1");
    let of_winner = summary(&replay, &["--player", ["~bob", "~ada"][mover]]);
    assert!(!of_winner.contains("left the match"), "{of_winner}");
}

#[test]
fn a_name_cannot_drive_a_terminal_or_fill_it() {
    let name = format!("\u{1b}[2J\n\u{202e}{}\u{7}", "x".repeat(5000));
    let replay = lines(&offline(&["tictactoe", "perfect", "random"]));
    let rename =
        |line: &Value| format!("{line}\n").replace(r#""random""#, &json!(name).to_string());
    let text = summary(replay.iter().map(rename).collect::<String>(), &[]);
    assert!(text.contains(r"\u{1b}[2J\n"), "{text}");
    assert!(!text.replace('\n', "").contains(|c: char| c.is_control() || c == '\u{202e}'));
    assert!(text.lines().all(|line| line.chars().count() < 220), "{text}");
}
