//! A stage whose entrants are on every pod.

use std::fs;

use super::site::*;
use crate::contest::{self, admin, bots::class, rooms_in_play, rows, stage_when};

#[test]
#[ignore = "needs PostgreSQL, nginx, Python and Node.js"]
fn heats_outlive_the_pod_that_plays_them() {
    // Twenty bots are load enough without the other tests.
    let _postgres = Postgres::take();
    let mut site = Site::start(&["--round", "4s", "--pause", "500ms", "--stage-wait", "20s"]);
    let pod = &site.pods[0];
    fs::write(pod.folder().join("students.csv"), contest::roster(20)).unwrap();
    admin(pod, "roster students.csv -o logins.csv").unwrap();
    let logins = rows(&fs::read_to_string(pod.folder().join("logins.csv")).unwrap());
    let _bots = class(pod, site.front, &logins[..57]);
    admin(&site.pods[1], "stage heats --rounds 6").unwrap();
    admin(&site.pods[2], "start heats").unwrap();

    stage_when(pod, "heats", |stage| stage["played"].as_u64() >= Some(2));
    assert_eq!(rooms_in_play(pod, "heats").len(), 3);
    let leads = |pod: &crate::harness::Server| pod.log().contains("a round is starting");
    assert_eq!(site.pods.iter().filter(|pod| leads(pod)).count(), 1);
    let leader = site.pods.iter().position(leads).unwrap();
    site.pods[leader].kill();

    let pod = &site.pods[(leader + 1) % 3];
    contest::finished(pod, "heats");
    let [grades, export] = ["grades heats", "export"].map(|words| admin(pod, words).unwrap());
    contest::assert_grades_agree(&grades, &export, &logins, "heats", &logins[57]["account"]);
    let seeds = "SELECT COUNT(*) || ' ' || COUNT(DISTINCT seed) FROM matches WHERE stage = 1 GROUP BY round";
    assert_eq!(site.query(seeds), ["3 1"; 6]);
}
