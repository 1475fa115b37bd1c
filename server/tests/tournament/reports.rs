//! Rows, stats, copies and the worst game.

use super::*;

const SHRINES: &str = "rules=shrines,round_ticks=20";

/// For each game, `field` of each copy of `bot`.
fn column(results: &Value, bot: usize, field: &str) -> Vec<Vec<f64>> {
    let of_row = |row: &Value| {
        let copies = row["players"].as_array().unwrap().iter().filter(|it| it["bot"] == bot);
        copies.map(|copy| copy.pointer(field).unwrap().as_f64().unwrap()).collect()
    };
    results["rows"].as_array().unwrap().iter().map(of_row).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn copies_are_pooled_with_an_interval_over_games_and_stats_explain_the_score() {
    let flags = ["--games", "3", "--seed", "1", "--options", SHORT_ROUND];
    let results = play(&[&["rogue", "simple*3", "random"], &flags[..]].concat());
    let [pooled, _] = &results["bots"].as_array().unwrap()[..] else { panic!("{results}") };
    assert_eq!((&pooled["name"], &pooled["copies"]), (&json!("simple*3"), &json!(3)));
    assert_eq!(results["comparisons"][0]["ahead"], json!([3, 0]));

    let games = Vec::from_iter(column(&results, 0, "/score").iter().map(|copies| mean(copies)));
    let variance = games.iter().map(|game| (game - mean(&games)).powi(2)).sum::<f64>() / 2.0;
    let high = mean(&games) + 4.303 * (variance / 3.0).sqrt();
    assert!((pooled["mean_score_interval"][1].as_f64().unwrap() - high).abs() < 0.01, "{pooled}");

    let stats = pooled["stats"].as_object().unwrap();
    let sources = stats.iter().filter(|(name, _)| name.starts_with("points_from_"));
    let points: f64 = sources.map(|(_, points)| points.as_f64().unwrap()).sum();
    assert!(points > 0.0 && (points - mean(&games)).abs() < 0.01, "{pooled}");
}

#[test]
fn a_tick_is_idle_if_no_action_was_played_in_it() {
    let words = ["rogue", "advanced", "--games", "1", "--options", "round_ticks=20", "--lag", "20"];
    assert_eq!(play(&words)["bots"][0]["stats"]["idle_ticks"], 20.0);
    let results = play(&["tictactoe", "perfect*2", "--games", "1"]);
    let stats = json!({
        "moved_first": 0.5, "marks": 4.5, "wins_missed": 0.0, "blocks_missed": 0.0, "idle_ticks": 0.0,
    });
    assert_eq!(results["bots"][0]["stats"], stats);
}

#[test]
fn stats_show_refusals_by_reason_as_means() {
    let words = ["rogue", "simple", "--games", "2", "--seed", "1", "--lag", "9", "--options"];
    let words = [&words[..], &[SHORT_ROUND]].concat();
    let (results, table) = (play(&words), text(&[&words[..], &["--stats"]].concat()));
    let (reason, count) = results["bots"][0]["refused"].as_object().unwrap().iter().next().unwrap();
    let line = table.lines().find(|line| line.contains(reason)).unwrap();
    assert!(line.ends_with(&format!(" {:.2}", count.as_f64().unwrap() / 2.0)), "{table}");
    assert!(table.contains("\ndamage dealt ") && !text(&words).contains("damage"), "{table}");
}

#[test]
fn the_csv_has_the_rows_and_the_worst_game_is_named_with_its_replay() {
    let folder = tempfile::tempdir().unwrap();
    let words = ["minesweeper", "random", "solver", "--games", "6", "--seed", "1"];
    let mut saving = command(&words);
    saving.args(["--csv", "rows.csv", "--replays", "=saved"]).current_dir(&folder);
    let said = String::from_utf8(saving.output().unwrap().stdout).unwrap();

    let file = csv::Reader::from_path(folder.path().join("rows.csv")).unwrap();
    let lines: Vec<BTreeMap<String, String>> =
        file.into_deserialize().map(Result::unwrap).collect();
    let ours = Vec::from_iter(lines.iter().filter(|line| line["bot"] == "random"));
    let numbers =
        |name: &str| Vec::from_iter(ours.iter().map(|it| it[name].parse::<f64>().unwrap()));
    let results = play(&words);
    assert_eq!((lines.len(), numbers("score")), (12, column(&results, 0, "/score").concat()));
    assert_eq!(numbers("mines_hit"), column(&results, 0, "/stats/mines_hit").concat());

    let worst = ours.iter().min_by_key(|line| line["score"].parse::<i64>().unwrap()).unwrap();
    let replay = worst["replay"].strip_prefix('\'').expect("a cell is never a formula");
    assert!(said.contains(&format!("of random was game {},", worst["game"])), "{said}");
    assert!(said.contains(&format!("Replay: {replay}\n")) && folder.path().join(replay).exists());
    assert!(text(&words).contains("play again with --seed 1 --replays DIR"));
}

#[test]
fn shrines_seats_up_to_eight_together_and_draws_more_into_groups() {
    let groups = |bots: &str| {
        let results = play(&["rogue", "simple", bots, "--games", "1", "--options", SHRINES]);
        let mut sizes = BTreeMap::new();
        for player in results["rows"][0]["players"].as_array().unwrap() {
            assert_eq!(player["forfeit"], false);
            *sizes.entry(player["group"].as_u64()).or_insert(0) += 1;
        }
        Vec::from_iter(sizes.into_values())
    };
    assert_eq!([groups("random*7"), groups("random*8")], [vec![8], vec![4, 5]]);
    assert_eq!(groups(&external("random *3")), [4]);
}
