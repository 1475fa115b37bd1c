//! Stages, from the admin's commands to the grades.

pub mod bots;
mod course;
mod orders;
mod pages;
mod play;

use std::collections::HashMap;

use serde_json::Value;

pub use crate::harness::admin;
use crate::harness::{Server, eventually};

/// Rounds follow each other at once, and only when everyone is there.
pub const QUICK: &[&str] = &["--pace", "lockstep", "--pause", "0s", "--stage-wait", "10m"];

/// The stage's JSON, once it is as `wanted`.
pub fn stage_when(server: &Server, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    let path = format!("/api/stages/{name}");
    eventually(&path, || Some(server.get(&path).json()).filter(&wanted))
}

pub fn finished(server: &Server, name: &str) -> Vec<Value> {
    let stage = stage_when(server, name, |stage| stage["state"] == "finished");
    stage["standings"].as_array().unwrap().clone()
}

/// The rooms of a stage, once a round of it has been in play for a second.
pub fn rooms_in_play(server: &Server, stage: &str) -> Vec<Value> {
    eventually("a round in play", || {
        let mut rooms = server.get("/api/rooms").json()["rooms"].as_array()?.clone();
        rooms.retain(|room| room["stage"] == stage);
        (10..25).contains(&rooms.first()?["tick"].as_u64()?).then_some(rooms)
    })
}

pub type Row = HashMap<String, String>;

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// A roster of `teams` teams of three, which are called `Team 1` and so on.
pub fn roster(teams: usize) -> String {
    let person = |n: usize| format!("{:05},Student {n},Team {}\n", n + 1, n / 3 + 1);
    std::iter::once("Student ID,Name,Team\n".into()).chain((0..teams * 3).map(person)).collect()
}

/// Works out the grades of a stage again from the exported results, and compares them. Each team
/// but `absent` must have played every round.
pub fn assert_grades_agree(grades: &str, export: &str, logins: &[Row], stage: &str, absent: &str) {
    let mut results = rows(export);
    results.retain(|result| result["stage"] == stage);
    let number = |row: &Row, column: &str| row[column].parse::<f64>().unwrap();
    // The export is in the order of the matches' numbers, and each pod has its own.
    results.sort_by_key(|result| number(result, "round") as u32);
    let rounds = results.iter().map(|result| number(result, "round")).fold(0.0, f64::max);
    let grades = rows(grades);
    assert_eq!(grades.len(), logins.len());
    for login in logins {
        let grade = grades.iter().find(|grade| grade["id"] == login["id"]).unwrap();
        assert_eq!([&grade["name"], &grade["team"]], [&login["name"], &login["team"]]);
        let own: Vec<_> = results.iter().filter(|it| it["name"] == login["account"]).collect();
        let played = if login["account"] == absent { 0 } else { rounds as u32 };
        assert!(own.iter().map(|result| number(result, "round") as u32).eq(1..=played), "{own:?}");
        let counts = [number(grade, "played"), number(grade, "absent")];
        assert_eq!(counts, [played.into(), rounds - f64::from(played)], "{grade:?}");

        let points = |own: &&Row| {
            let all = results.iter().filter(|it| it["match"] == own["match"] && it != own);
            let beaten =
                |it| (1 + number(it, "rank").total_cmp(&number(own, "rank")) as i32) as f64;
            all.clone().map(beaten).sum::<f64>() / 2.0 / all.count() as f64
        };
        let points = own.iter().map(points).sum::<f64>() / rounds;
        let score = own.iter().map(|result| number(result, "score")).sum::<f64>() / rounds;
        assert!((number(grade, "points") - points).abs() < 1e-4, "{points} {grade:?}");
        assert!((number(grade, "mean_score") - score).abs() < 1e-2, "{score} {grade:?}");
    }
}
