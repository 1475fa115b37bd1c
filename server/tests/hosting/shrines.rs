//! A hosted bot for rogue's second rule set.

use std::fs;

use serde_json::{Value, json};

use crate::{
    harness::{admin, eventually, tenhertz},
    site::{Site, run, submit, succeed},
    support::play,
};

fn sorted(list: &Value, field: &str) -> Vec<f64> {
    let mut all = Vec::from_iter(list.as_array().unwrap().iter().flat_map(|it| it[field].as_f64()));
    all.sort_by(f64::total_cmp);
    all
}

#[test]
fn a_starter_is_ranked_apart_from_classic_and_plays_a_stage_and_its_match_repeats_at_home() {
    let site = Site::start("1");
    let folder = site.starter("ada", "python", "rogue");
    let (succeeded, printed) = run(submit(&folder).args(["--rules", "shrine"]));
    assert!(!succeeded && printed.contains("shrines"), "{printed}");
    let printed = succeed(submit(&folder).env("TENHERTZ_OPTIONS", r#"{"rules":"shrines"}"#));
    for part in ["version 1 of ada for rogue (shrines)", "/game/rogue/hosted?variant=shrines"] {
        assert!(printed.contains(part), "{printed}");
    }

    let rated = || site.hosted_entry("rogue&variant=shrines", "ada").filter(|it| it["games"] != 0);
    let player = eventually("a rating", rated)["player"].clone();
    assert_eq!(site.hosted_entry("rogue", "ada"), None);
    let page = |path: &str| site.server.get(&format!("/database{path}")).text();
    assert!(page("/game/rogue/hosted?variant=shrines").contains(">ada<"));
    assert!(!page("/game/rogue/hosted").contains(">ada<"));
    assert!(page(&format!("/player/{player}")).contains("hosted ladder for shrines"));

    let token = site.token("ada");
    let matches = site.get(&token, "/api/submissions/1/matches");
    let id = matches["matches"][0]["match"].as_str().unwrap();
    let report = site.page(&site.cookie("ada"), &format!("/me/matches/{id}")).text();
    let (_, command) = report.split_once("<code>tenhertz ").unwrap();
    let command = command.split_once("</code>").unwrap().0.replace("&#34;", "\"");
    let source = site.call(&token, "GET", "/api/submissions/1/source", &[]).bytes;
    fs::write(site.home.path().join("ada-rogue-shrines-v1.zip"), source).unwrap();
    let mut at_home = tenhertz();
    at_home.args(shell_words::split(&command).unwrap()).arg("--json").current_dir(&site.home);
    let results = play(at_home.env("TENHERTZ_DATABASE", site.database())).results;
    let scores = sorted(&site.played(id)["standings"], "score");
    assert_eq!(sorted(&results["bots"], "mean_score"), scores, "{command}");
    assert!((4..=8).contains(&scores.len()));

    admin(&site.server, "stage old --rounds 1 --hosted --against random --entrants ada").unwrap();
    assert!(admin(&site.server, "start old").unwrap_err().contains("has handed in a bot"));
    let define =
        r#"stage new --rounds 1 --hosted --against random --options '{"rules":"shrines"}'"#;
    let printed = succeed(submit(&folder).args(["--rules", "classic"]));
    assert!(printed.contains("version 1 of ada for rogue."), "{printed}");
    admin(&site.server, define).unwrap();
    admin(&site.server, "start new").unwrap();
    let line = &site.standings("new")[0];
    assert_eq!(json!([line["name"], line["played"]]), json!(["ada", 1]));
}
