//! `tenhertz match GAME NEW OLD --field BOT...`.

use super::*;

#[test]
fn it_stops_at_the_same_game_and_saves_the_same_files_on_any_number_of_cores() {
    let on = |jobs| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = command(&["tictactoe", "random", "perfect", "--field", "heuristic"]);
        command.args(["random", "--seed", "1", "--json", "--replays", ".", "--jobs", jobs]);
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        (results(&output), folder.path().read_dir().unwrap().count())
    };
    let (results, files) = on("1");
    assert_eq!((results.clone(), files), on("5"));
    let games = results["games"].as_u64().unwrap() as usize;
    assert!((13..100).contains(&games) && files == 2 * games, "{games} games, {files} files");
    assert_eq!((&results["paired"]["better"], &results["interrupted"]), (&json!(1), &Value::Null));
}

#[test]
fn a_bot_does_exactly_as_well_as_itself() {
    let with_state = external("random --game tictactoe --seed 5");
    for words in [
        &[
            "rogue",
            "simple",
            "simple",
            "--options",
            SHORT_ROUND,
            "--games",
            "2",
            "--field",
            "simple",
        ],
        &[
            "tictactoe",
            "random",
            "random",
            "--deadline",
            "0",
            "--games",
            "30",
            "--field",
            &with_state,
        ],
    ] {
        let paired = &play(words)["paired"];
        assert!(paired["means"][0].as_f64().unwrap() > 0.0, "{paired}");
        assert_eq!((&paired["differing_games"], &paired["better"]), (&json!(0), &Value::Null));
    }
}

#[test]
fn a_solo_game_compares_wins_and_the_cap_leaves_it_open() {
    let with_cap = |games| {
        text(&["minesweeper", "solver", "random", "--field", "--seed", "1", "--games", games])
    };
    let (sure, open) = (with_cap("100"), with_cap("5"));
    assert!(sure.contains("wins in 100 games") && sure.contains("\nsolver is better."), "{sure}");
    assert!(open.contains("could be luck") && !open.contains("better"), "{open}");
}
