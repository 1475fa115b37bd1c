//! Bots that misbehave. Each is a shell that reports its address, while the test plays for it.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::harness::{Client, eventually};

const SCRIPT: &str = r#"sh -c 'echo last words; sleep 600 &
    trap "echo saved >log; kill $!; exit" INT; echo $! $TENHERTZ_URL >>starts; wait'"#;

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
        let mut command = command(&[game, SCRIPT, other, "--json", "--seed", "1", "--jobs", "1"]);
        command.args(flags).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { tenhertz: command.spawn().unwrap(), folder, starts: 0 }
    }

    fn reports(folder: &tempfile::TempDir) -> Vec<(String, String)> {
        let text = fs::read_to_string(folder.path().join("starts")).unwrap_or_default();
        let lines =
            text.lines().filter_map(|line| line.strip_suffix("/api/client")?.split_once(" ws://"));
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
            let stat = || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or(") Z".into());
            eventually("the end of the bot's child", || stat().contains(") Z").then_some(()));
        }
        output
    }
}

const PATIENT: [&str; 4] = ["--deadline", "0", "--start-timeout", "0"];

#[test]
fn a_naive_bot_has_each_answer_played_on_its_own_tick() {
    let flags = [&PATIENT[..], &["--games", "2", "--options", r#"{"round_ticks":20}"#]].concat();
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

#[test]
fn a_malformed_action_is_explained_once_and_counted() {
    let flags = [&PATIENT[..], &["--games", "1", "--options", "round_ticks=4"]].concat();
    let mut show = PuppetMatch::begin("rogue", &flags);
    let mut bot = show.join("rogue");
    let (up, float) =
        (json!({"do": "step", "dir": "up\u{9b}"}), json!({"do": "attack", "target": 5.0}));
    for action in [&up, &up, &float] {
        let tick = bot.until("tick");
        bot.act(&tick, action.clone());
        bot.refused("bad_message");
    }
    let tick = bot.until("tick");
    bot.act(&tick, json!({"do": "wait"}));
    bot.until("end");
    let output = show.finish();
    let conduct = &results(&output)["bots"][0];
    assert_eq!((&conduct["actions"], &conduct["refused"]), (&json!(4), &json!({"bad_action": 3})));
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(said.matches("`dir` is \"up").count(), 1, "{said}");
    assert!(said.contains("`target` is 5.0") && !said.contains('\u{9b}'), "{said}");
}

#[test]
fn a_message_that_ends_the_connection_is_named_in_the_forfeit() {
    let flags = [&PATIENT[..], &["--games", "1"]].concat();
    let mut show = PuppetMatch::begin("minesweeper", &flags);
    let mut bot = show.join("minesweeper");
    bot.until("tick");
    let _ =
        bot.socket.send(json!({"type": "debug", "text": "x".repeat(1 << 20)}).to_string().into());
    while bot.try_recv().is_some() {}
    let (child, _) = PuppetMatch::reports(&show.folder).remove(0);
    kill_process(Pid::from_raw(child.parse().unwrap()).unwrap(), Signal::TERM).unwrap();
    let said = String::from_utf8(show.finish().stderr).unwrap();
    assert!(said.contains("it was told: ") && said.contains("bytes"), "{said}");
}

#[test]
fn the_table_says_why_most_of_a_bots_actions_were_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(&["rogue", SCRIPT, "--games", "1", "--options", "round_ticks=3"]);
    command.args(PATIENT).current_dir(&folder).stdout(Stdio::piped());
    let mut show = PuppetMatch { tenhertz: command.spawn().unwrap(), folder, starts: 0 };
    let mut bot = show.join("rogue");
    for _ in 0..3 {
        let tick = bot.until("tick");
        bot.act(&tick, json!({"do": "drink", "item": 1}));
    }
    bot.until("end");
    let table = String::from_utf8(show.finish().stdout).unwrap();
    assert!(table.contains("had 3 of 3 actions refused as `not_carried`: use an item"), "{table}");
}

#[test]
fn after_its_last_game_a_bot_is_told_to_go_and_then_gets_a_signal_that_it_can_catch() {
    let flags = [&PATIENT[..], &["--games", "1", "--options", "round_ticks=1"]].concat();
    let mut show = PuppetMatch::begin("rogue", &flags);
    let mut bot = show.join("rogue");
    let tick = bot.until("tick");
    bot.act(&tick, json!({"do": "wait"}));
    bot.until("end");
    bot.refused("kicked");
    show.tenhertz.wait().unwrap();
    assert_eq!(fs::read_to_string(show.folder.path().join("log")).unwrap(), "saved\n");
    assert!(show.finish().status.success());
}

#[test]
fn a_runner_that_is_killed_leaves_no_bot_behind() {
    let mut show = PuppetMatch::begin("tictactoe", &PATIENT);
    let mut bot = show.join("tictactoe");
    bot.expect("start");
    show.tenhertz.kill().unwrap();
    assert_eq!(show.finish().status.code(), None);
}

#[test]
#[cfg(target_os = "linux")]
fn a_bot_that_the_machine_has_no_room_for_does_not_forfeit() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let mut show = PuppetMatch::begin("tictactoe", &PATIENT);
    let mut bot = show.join("tictactoe");
    bot.expect("start");
    let none = Rlimit { current: Some(3), maximum: Some(3) };
    prlimit(Some(Pid::from_child(&show.tenhertz)), Resource::Nofile, none).unwrap();
    bot.send(json!({"type": "leave"}));
    let output = show.finish();
    assert_eq!(records(&results(&output)), json!([[0, 0, 1, 1], [1, 0, 0, 0]]));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("error: game 2: a bot could not be started"), "{said}");
}
