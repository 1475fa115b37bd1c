//! Stages with `--hosted`.

use std::{
    collections::{HashMap, HashSet},
    fs,
};

use serde_json::{Value, json};

use crate::{
    harness::admin,
    site::{Site, submit, succeed},
};

#[test]
fn a_hosted_stage_plays_the_versions_that_were_active_at_its_start() {
    let mut site = Site::start("1");
    let (ada, bob) =
        (site.starter("ada", "python", "rogue"), site.starter("bob", "python", "rogue"));
    ["ada", "bob", "cy"].iter().for_each(|name| drop(site.server.account(name)));
    let define = "stage heats --rounds 3 --entrants ada,bob,cy --hosted";
    admin(&site.server, define).unwrap();
    assert!(admin(&site.server, "start heats").unwrap_err().contains("has handed in a bot"));
    for folder in [&ada, &ada, &bob] {
        succeed(&mut submit(folder));
    }

    // With no worker, nothing is played before Ada changes her active version.
    site.restart_with("0");
    admin(&site.server, "start heats").unwrap();
    let token = site.token("ada");
    assert_eq!(site.call(&token, "POST", "/api/submissions/1/activate", &[]).status, 200);
    site.restart_with("1");

    let standings = site.standings("heats");
    let line = |name: &str| {
        let line = standings.iter().find(|line| line["name"] == name).unwrap();
        json!([line["played"], line["absent"]])
    };
    assert_eq!(["ada", "bob", "cy"].map(line), [json!([3, 0]), json!([3, 0]), json!([0, 3])]);
    assert_eq!(admin(&site.server, "grades heats").unwrap().lines().count(), 4);

    let export = admin(&site.server, "export").unwrap();
    let mut results = csv::Reader::from_reader(export.as_bytes());
    let results = results.deserialize::<HashMap<String, String>>();
    let adas =
        results.map(Result::unwrap).filter(|it| it["stage"] == "heats" && it["name"] == "ada");
    let seeds = adas.map(|result| {
        assert_eq!([&result["version"], &result["unrated_reason"]], ["2", "stage"]);
        site.played(&result["match"])["seed"].as_str().unwrap().to_owned()
    });
    assert_eq!(HashSet::<_>::from_iter(seeds).len(), 3);
}

#[test]
fn a_version_that_fails_in_a_stage_loses_that_round_and_its_author_can_read_why() {
    let site = Site::start("1");
    let folder = site.starter("ada", "python", "tictactoe");
    // A trial has the usual board, so it does not find this.
    let code = "import tenhertz.tictactoe
class Fussy(tenhertz.tictactoe.Bot):
    def act(self, view, context):
        assert len(view.board) == 3, 'too big'
        return view.free_cells()[0]
tenhertz.run(Fussy())
";
    fs::write(folder.join("bot.py"), code).unwrap();
    succeed(&mut submit(&folder));
    let define = r#"stage test --game tictactoe --rounds 1 --against random --hosted --options '{"size":4}'"#;
    assert!(admin(&site.server, define).unwrap().contains("accounts that have handed in a bot"));
    admin(&site.server, "start test").unwrap();
    assert_eq!(site.standings("test")[0]["points"], 0.0);

    let token = site.token("ada");
    let matches = site.get(&token, "/api/submissions/1/matches?limit=1000")["matches"].clone();
    let is_in_stage = |it: &&Value| it["result"]["unrated_reason"] == "stage";
    let id = matches.as_array().unwrap().iter().find(is_in_stage).unwrap()["match"].clone();
    let reports = site.get(&token, &format!("/api/matches/{}/reports", id.as_str().unwrap()));
    let failure = &reports["reports"][0]["report"]["failure"];
    assert_eq!(
        [&failure["cause"], &failure["line"]],
        [&json!("AssertionError: too big"), &json!(4)]
    );
}
