//! `tenhertz match`.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::{
    harness::{Server, tenhertz},
    replays::{download, lines},
};

const SHORT_ROUND: &str = r#"{"round_ticks":150}"#;

fn command(words: &[&str]) -> Command {
    let mut command = tenhertz();
    command.arg("match").args(words);
    command
}

fn results(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn play(words: &[&str]) -> Value {
    results(&command(words).arg("--json").output().unwrap())
}

/// Each bot's wins, draws, losses and forfeits.
fn records(results: &Value) -> Value {
    let record = |bot: &Value| json!([bot["wins"], bot["draws"], bot["losses"], bot["forfeits"]]);
    results["bots"].as_array().unwrap().iter().map(record).collect()
}

/// A bundled bot as a command.
fn external(words: &str) -> String {
    format!("{} bot {words}", shell_words::quote(env!("CARGO_BIN_EXE_tenhertz")))
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_cores() {
    let bytes = |seed, jobs| {
        let mut command = command(&["rogue", "simple", "advanced", "--options", SHORT_ROUND]);
        let output = command
            .args(["--games", "4", "--json", "--seed", seed, "--jobs", jobs])
            .output()
            .unwrap();
        assert_eq!(results(&output)["games"], 4);
        output.stdout
    };
    let first = bytes("1", "1");
    assert_eq!(first, bytes("1", "3"));
    let scores = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap()["bots"].clone();
    assert_ne!(scores(&first), scores(&bytes("2", "3")));
}

#[test]
fn a_command_plays_exactly_as_the_same_bot_does_when_bundled() {
    let records = |bot: &str| {
        let flags = ["--games", "2", "--seed", "1", "--options", SHORT_ROUND, "--deadline", "0"];
        let mut results =
            play(&[&["rogue", "simple", bot, "--start-timeout", "0"], &flags[..]].concat());
        assert_eq!(results["bots"][1]["name"].take(), bot);
        results
    };
    assert_eq!(records("advanced"), records(&external("advanced")));
}

#[test]
fn a_command_that_keeps_state_or_exits_after_each_game_plays_the_same_on_any_number_of_cores() {
    let stays = external("random --game tictactoe --seed 5");
    let flags = ["--seed", "1", "--deadline", "0", "--start-timeout", "0", "--jobs"];
    let on = |jobs| {
        play(&[&["tictactoe", &stays, "random", "--games", "110"], &flags[..], &[jobs]].concat())
    };
    assert_eq!(on("1"), on("3"));

    let exits = external("perfect --matches 1");
    let results =
        play(&[&["tictactoe", &exits, "perfect", "--games", "4"], &flags[..], &["1"]].concat());
    assert_eq!(records(&results), json!([[0, 4, 0, 0], [0, 4, 0, 0]]));
}

#[test]
fn a_round_robin_says_which_differences_are_real() {
    let words = ["tictactoe", "perfect", "random", "perfect", "--games", "60", "--seed", "1"];
    let results = play(&words);
    for bot in results["bots"].as_array().unwrap() {
        let games: u64 =
            ["wins", "draws", "losses"].map(|key| bot[key].as_u64().unwrap()).iter().sum();
        assert_eq!((games, bot["losses"] == 0), (40, bot["name"] == "perfect"));
    }
    let text = String::from_utf8(command(&words).output().unwrap().stdout).unwrap();
    assert_eq!(text.matches("the difference is real").count(), 2, "{text}");
    assert!(text.contains("perfect #1 and perfect #3 finished level"), "{text}");
}

#[test]
fn lag_changes_no_turn_based_game_until_it_passes_the_deadline() {
    let with = |lag| {
        play(&["tictactoe", "perfect", "random", "--seed", "1", "--games", "6", "--lag", lag])
    };
    assert_eq!(with("0"), with("49"));
    let forfeits = |bot: &Value| bot["forfeits"].as_u64().unwrap();
    assert_eq!(with("50")["bots"].as_array().unwrap().iter().map(forfeits).sum::<u64>(), 6);
}

#[test]
fn in_a_solo_game_each_bot_plays_every_board() {
    let results = play(&["minesweeper", "solver", "random", "--games", "10", "--seed", "1"]);
    let cleared = results["bots"][0]["wins"].as_u64().unwrap();
    assert!(cleared >= 6, "{results}");
    assert_eq!(records(&results), json!([[cleared, 0, 10 - cleared, 0], [0, 0, 10, 0]]));
}

#[test]
fn each_game_is_saved_as_a_replay_that_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let replays = folder.path().join("new folder");
    let flags = ["--games", "2", "--replays", replays.to_str().unwrap()];
    play(&[&["rogue", "simple", "simple", "--options", SHORT_ROUND], &flags[..]].concat());
    play(&[&["minesweeper", "solver", "solver"], &flags[..]].concat());
    let files: Vec<_> = replays.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 2 + 4, "{files:?}");
    for file in files {
        let output = tenhertz().arg("replay").arg(file).arg("--verify").output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

/// The rules pay for a kill only if the victim has an account.
#[test]
fn a_bundled_bot_has_no_account_here_or_on_a_server() {
    let accounts = |replay: &[u8]| -> Vec<_> {
        let entrants = lines(replay)[0]["entrants"].as_array().unwrap().clone();
        entrants.iter().map(|entrant| entrant["account"].is_i64()).collect()
    };
    let folder = tempfile::tempdir().unwrap();
    let flags =
        ["--games", "1", "--options", SHORT_ROUND, "--replays", folder.path().to_str().unwrap()];
    play(&[&["rogue", &external("simple"), "simple"], &flags[..]].concat());
    let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(accounts(&std::fs::read(file).unwrap()), [true, false]);

    let server = Server::start(&["--round", "100ms"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue", "opponents": ["simple"] }));
    assert_eq!(accounts(&download(&server, &ada.until("end"))), [true, false]);
}

#[test]
fn bad_arguments_say_what_to_change() {
    for (words, advice) in [
        (&["rogue", "simple", "no-such-bot"][..], "random, simple, advanced"),
        (&["chess", "random"], "choose from rogue"),
        (&["tictactoe", "random"], "at least 2 bots"),
        (&["tictactoe", "random", "random", "--options", "{size"], "not JSON"),
        (&["tictactoe", "random", "random", "--options", r#"{"size":11}"#], "between 3 and 10"),
    ] {
        let output = command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(advice), "{words:?}: {said}");
    }
}

/// Bots that misbehave. Each is a shell that reports its address, while the test plays for it.
#[cfg(unix)]
mod puppets {
    use std::{
        fs,
        process::{Child, Stdio},
    };

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::harness::{Client, eventually};

    const SCRIPT: &str =
        r#"sh -c 'echo last words; sleep 600 & echo $! $TENHERTZ_URL >>starts; wait'"#;

    struct PuppetMatch {
        folder: tempfile::TempDir,
        tenhertz: Child,
        starts: usize,
    }

    impl PuppetMatch {
        fn begin(game: &str, flags: &[&str]) -> Self {
            Self::against("random", game, flags)
        }

        fn against(other: &str, game: &str, flags: &[&str]) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let mut command =
                command(&[game, SCRIPT, other, "--json", "--seed", "1", "--jobs", "1"]);
            command.args(flags).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped());
            Self { tenhertz: command.spawn().unwrap(), folder, starts: 0 }
        }

        fn reports(folder: &tempfile::TempDir) -> Vec<(String, String)> {
            let text = fs::read_to_string(folder.path().join("starts")).unwrap_or_default();
            let lines = text
                .lines()
                .filter_map(|line| line.strip_suffix("/api/client")?.split_once(" ws://"));
            lines.map(|(pid, address)| (pid.into(), address.into())).collect()
        }

        /// Joins for the next start of the script, as a guest that ignores its token.
        fn join(&mut self, game: &str) -> Client {
            let next = || Self::reports(&self.folder).into_iter().nth(self.starts);
            let (_, address) = eventually("a start of the bot", next);
            self.starts += 1;
            let client = Client::connect(address.parse().unwrap(), "/api/client");
            let mut client = client.hello(json!({"name": "naive"}));
            client.join(json!({"game": game}));
            client
        }

        /// Waits for the end, and checks that the script's own children are gone.
        fn finish(self) -> Output {
            let output = self.tenhertz.wait_with_output().unwrap();
            for (pid, _) in Self::reports(&self.folder) {
                // An orphan that nothing reaps stays as a zombie.
                let stat =
                    || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or(") Z".into());
                eventually("the end of the bot's child", || stat().contains(") Z").then_some(()));
            }
            output
        }
    }

    const PATIENT: [&str; 4] = ["--deadline", "0", "--start-timeout", "0"];

    #[test]
    fn a_naive_bot_has_each_answer_played_on_its_own_tick() {
        let flags =
            [&PATIENT[..], &["--games", "2", "--options", r#"{"round_ticks":20}"#]].concat();
        let mut show = PuppetMatch::begin("rogue", &flags);
        for _ in 0..2 {
            let mut bot = show.join("rogue");
            bot.expect("start");
            for tick in 0..=20 {
                let message = bot.expect("tick");
                let played =
                    if tick == 0 { json!([]) } else { json!([{"tick": tick - 1, "ok": true}]) };
                assert_eq!((&message["tick"], &message["results"]), (&json!(tick), &played));
                bot.send(json!({"type": "act", "action": {"do": "wait"}}));
            }
            bot.expect("end");
            bot.join(json!({"game": "rogue"}));
        }
        assert_eq!(results(&show.finish())["bots"][0]["forfeits"], 0);
    }

    #[test]
    fn with_lag_each_answer_is_played_that_many_ticks_late() {
        let flags = ["--games", "1", "--lag", "2", "--options", r#"{"round_ticks":20}"#];
        let mut show = PuppetMatch::begin("rogue", &[&PATIENT[..], &flags].concat());
        let mut bot = show.join("rogue");
        bot.expect("start");
        for tick in 0..=20 {
            let message = bot.expect("tick");
            let played = (tick >= 3).then(|| json!({"tick": tick - 3, "ok": true, "late": 2}));
            assert_eq!(message["results"], json!(played.as_slice()), "tick {tick}");
            bot.act(&message, json!({"do": "wait"}));
        }
        bot.expect("end");
        drop(bot);
        assert_eq!(results(&show.finish())["bots"][0]["forfeits"], 0);
    }

    #[test]
    fn a_bot_that_hangs_forfeits_with_its_last_output() {
        let flags = ["--games", "1", "--deadline", "100ms", "--start-timeout", "0"];
        let mut show = PuppetMatch::begin("tictactoe", &flags);
        let _silent = show.join("tictactoe");
        let output = show.finish();
        assert_eq!(records(&results(&output)), json!([[0, 0, 1, 1], [1, 0, 0, 0]]));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("sent no `act`") && said.contains("| last words"), "{said}");
    }

    #[test]
    fn a_later_seat_gets_no_more_time_than_the_first() {
        let flags = ["--games", "1", "--deadline", "300ms", "--start-timeout", "0"];
        let mut show = PuppetMatch::against(SCRIPT, "rogue", &flags);
        let mut bots = [(); 2].map(|()| show.join("rogue"));
        if bots[0].expect("start")["seat"] == 1 {
            bots.reverse();
        }
        // The second seat answers only once the first has run out of time.
        while bots[0].try_recv().is_some() {}
        let act = json!({"type": "act", "action": {"do": "wait"}});
        let _ = bots[1].socket.send(act.to_string().into());
        let said = String::from_utf8(show.finish().stderr).unwrap();
        assert_eq!(said.matches("sent no `act` for tick 0 ").count(), 2, "{said}");
    }

    #[test]
    fn an_answer_to_a_tick_that_was_not_sent_is_refused() {
        let flags = [&PATIENT[..], &["--games", "1"]].concat();
        let mut show = PuppetMatch::begin("rogue", &flags);
        let mut bot = show.join("rogue");
        bot.until("tick");
        bot.act(&json!({"tick": 1}), json!({"do": "wait"}));
        assert_eq!(bot.expect("tick")["results"][0]["reason"], "future_tick");
        kill_process(Pid::from_child(&show.tenhertz), Signal::INT).unwrap();
        show.finish();
    }

    #[test]
    fn a_bot_that_never_connects_is_waited_for_once() {
        let output =
            PuppetMatch::begin("tictactoe", &["--games", "3", "--start-timeout", "200ms"]).finish();
        assert_eq!(records(&results(&output)), json!([[0, 0, 3, 3], [3, 0, 0, 0]]));
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("did not connect").count(), 1);
    }

    #[test]
    fn a_bot_that_crashes_forfeits_and_cannot_steer_the_terminal() {
        let crash = r#"sh -c 'printf "boom\033[2J" >&2; exit 3'"#;
        let words = ["rogue", "random", crash, "--games", "1", "--json", "--options", SHORT_ROUND];
        let output = command(&words).args(PATIENT).output().unwrap();
        assert_eq!(records(&results(&output)), json!([[1, 0, 0, 0], [0, 0, 1, 1]]));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("exit status: 3") && said.contains("| boom\u{fffd}[2J"), "{said}");
    }

    #[test]
    fn ctrl_c_ends_the_bots_and_prints_the_results_so_far() {
        let mut show = PuppetMatch::begin("tictactoe", &PATIENT);
        let mut first = show.join("tictactoe");
        first.expect("start");
        first.send(json!({"type": "leave"}));
        let mut second = show.join("tictactoe");
        second.expect("start");
        kill_process(Pid::from_child(&show.tenhertz), Signal::INT).unwrap();
        let output = show.finish();
        let results = results(&output);
        assert_eq!((&results["games"], &results["interrupted"]), (&json!(1), &json!(true)));
        assert_eq!(output.status.code(), Some(130));
    }
}
