//! The sandbox's limits. In each test the offender is told why, and its opponents play on.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    support::{Played, match_command, play},
    wat::{bot, save},
};

const TICKS: u64 = 20;

/// A short round of rogue between a bot that only waits, these bots, and a bundled one.
fn round(folder: &Path, bots: &[String], flags: &[&str]) -> Played {
    let innocent = save(folder, "innocent", &bot("(call $wait)", ""));
    let mut command = match_command(folder);
    command.args(["rogue", &innocent]).args(bots).arg("simple").args(flags);
    let played = play(command.args(["--options", &format!("round_ticks={TICKS}")]));
    for opponent in [0, bots.len() + 1].map(|index| &played.results["bots"][index]) {
        assert_eq!((&opponent["forfeits"], &opponent["actions"]), (&0.into(), &TICKS.into()));
    }
    played
}

/// Plays one round with all the offenders, each given as its name, its text and its cause.
fn assert_causes(offenders: &[(&str, String, &str)], flags: &[&str]) -> String {
    let folder = TempDir::new().unwrap();
    let bots = offenders.iter().map(|(name, text, _)| save(folder.path(), name, text));
    let Played { results, stderr } = round(folder.path(), &bots.collect::<Vec<_>>(), flags);
    for (index, (name, _, cause)) in offenders.iter().enumerate() {
        let start = format!("game 1: \"sandbox:{name}.wasm\" forfeits: it failed: ");
        let said = stderr.lines().find_map(|line| line.strip_prefix(&start));
        assert!(said.is_some_and(|said| said.contains(cause)), "{name}: {stderr}");
        assert_eq!(results["bots"][index + 1]["forfeits"], 1, "{name}");
    }
    stderr
}

#[test]
fn a_bot_that_passes_a_limit_forfeits_alone() {
    let at_tick_3 = |code: &str, more: &str| {
        let is_due = "(i32.eq (local.get $ticks) (i32.const 3))";
        bot(&format!("(if {is_due} (then {code})) (call $wait)"), more)
    };
    let recurse = "(func $recurse (call $recurse))";
    let grow = "(loop $more (br_if $more (i32.gt_s (memory.grow (i32.const 100)) (i32.const 0))))";
    let fetch = "(call $fetch (i32.const 100) (i32.const 5) (i32.const 16))";
    let slow_start = "(func $load (call $burn (i32.const 6000))) (start $load)";
    let stderr = assert_causes(
        &[
            (
                "loop",
                at_tick_3("(loop $ever (br $ever))", ""),
                "out of fuel: one decision may use 1400 M at most; is there an endless loop? (tick 3)",
            ),
            ("loading", bot("", slow_start), "out of fuel: loading may use 5000 M"),
            ("recursion", at_tick_3("(call $recurse)", recurse), "stack overflow"),
            ("growth", at_tick_3(&format!("{grow} unreachable"), ""), "the limit is 64 MiB"),
            ("huge", bot("", "(memory 1000)"), "out of memory: the limit is 64 MiB"),
            ("table", bot("", "(table 9000000 funcref)"), "table"),
            ("output", at_tick_3("(loop $ever (call $log_message) (br $ever))", ""), "out of fuel"),
            (
                "messages",
                at_tick_3("(loop $ever (call $wait) (br $ever))", ""),
                "too many messages",
            ),
            (
                "large",
                at_tick_3("(call $send (i32.const 200000) (i32.const 200000))", ""),
                "128 KiB",
            ),
            (
                "fetches",
                at_tick_3(&format!("(loop $ever {fetch} (br $ever))"), ""),
                "too many fetches",
            ),
            ("trap", at_tick_3("(drop (i32.div_u (i32.const 1) (i32.const 0)))", ""), "by zero"),
            ("early", at_tick_3("(return (i32.const 0))", ""), "ended before the match did"),
        ],
        &[],
    );
    assert!(stderr.contains("\n  | {\"type\":\"tick\",\"tick\":3,"), "{stderr}");
}

#[test]
fn a_file_that_cannot_be_compiled_forfeits_alone() {
    let socket = r#"(import "wasi_snapshot_preview1" "sock_accept" (func))"#;
    let files =
        r#"(component (import "wasi:filesystem/types@0.2.0" (instance (export "f" (func)))))"#;
    let handles = "(component (type $r (resource (rep i32))) (core func (canon resource.new $r)))";
    // A valid component that exports one empty type, where a world should be.
    let no_world = r#""\00asm\0d\00\01\00" "\07\03\01\41\00" "\0b\07\01\00\01a\03\00\00""#;
    // Each function takes some milliseconds to compile.
    let function = format!("(func {})", "(loop (br_if 0 (call $next)))".repeat(200));
    assert_causes(
        &[
            ("slow", bot("", &function.repeat(600)), "takes more than 1s to compile"),
            (
                "socket",
                format!("(module {socket})"),
                "imports `wasi_snapshot_preview1.sock_accept`",
            ),
            ("files", files.into(), "imports `wasi:filesystem/types@0.2.0`"),
            ("handles", handles.into(), "it defines a resource type"),
            (
                "bindings",
                format!(r#"(module (@custom "component-type" {no_world}))"#),
                "is its `component-type` section damaged?",
            ),
            ("library", "(module)".into(), "exports neither `main` nor `run`"),
        ],
        &["--compile-time", "1s"],
    );
}

/// The messages that the bot `name` logged.
fn logged(folder: &Path, name: &str) -> Vec<Value> {
    let log = fs::read_to_string(folder.join(format!("logs/rogue-1-0001-{name}.log"))).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn an_overdrawn_bot_acts_late_and_misses_ticks() {
    let folder = TempDir::new().unwrap();
    // The bank holds 1,000 M, and 100 M more take four ticks to earn.
    let think =
        "(if (i32.eq (local.get $ticks) (i32.const 2)) (then (call $burn (i32.const 1100))))";
    let act = "(if (i32.le_u (local.get $ticks) (i32.const 2)) (then (call $wait)))";
    let bots = [
        save(folder.path(), "late", &bot(&format!("(call $log_message) {think} {act}"), "")),
        save(folder.path(), "early", &bot(&format!("(call $log_message) {act} {think}"), "")),
    ];
    let Played { results, .. } = round(folder.path(), &bots, &["--logs", "logs"]);

    for (index, name, result_at, late) in [(1, "late", 7, 4.into()), (2, "early", 6, Value::Null)] {
        let ticks = logged(folder.path(), name);
        let seen: Vec<_> = ticks.iter().map(|tick| tick["tick"].as_u64().unwrap()).collect();
        assert_eq!(seen, [0, 1, 2].into_iter().chain(6..=TICKS).collect::<Vec<_>>());
        let result = &ticks.iter().find(|tick| tick["tick"] == result_at).unwrap()["results"][0];
        assert_eq!((&result["tick"], &result["late"]), (&2.into(), &late), "{name}");

        let bot = &results["bots"][index];
        assert_eq!((&bot["forfeits"], &bot["fuel"]["late_ticks"]), (&0.into(), &4.into()));
        assert_eq!(bot["fuel"]["peak"].as_u64().unwrap() / 1_000_000, 1100);
    }
}

#[test]
fn lateness_alone_never_loses_a_turn_but_silence_does() {
    let folder = TempDir::new().unwrap();
    let mut command = match_command(folder.path());
    // Every move is nearly at the cap, and all but the first start from an empty bank.
    let open = r#"(data (i32.const 200) "{\"type\":\"act\",\"action\":{\"do\":\"open\",\"cells\":[[0,0]]}}")"#;
    let next_column = "(i32.store8 (i32.const 248) (i32.add (i32.const 48) (local.get $ticks)))";
    let think = format!("(call $burn (i32.const 1399)) {next_column}");
    let slow = bot(&format!("{think} (call $send (i32.const 200) (i32.const 53))"), open);
    let bots = [save(folder.path(), "slow", &slow), save(folder.path(), "silent", &bot("", ""))];
    // So many mines that no cell opens another.
    command.arg("minesweeper").args(bots).args(["--options", "rows=9,cols=9,mines=60"]);
    let Played { results, stderr } = play(&mut command);

    let (slow, silent) = (&results["bots"][0], &results["bots"][1]);
    assert_eq!((&slow["forfeits"], &silent["forfeits"]), (&0.into(), &1.into()), "{stderr}");
    assert!(slow["fuel"]["late_ticks"].as_u64().unwrap() > 50, "{slow}");
    assert!(stderr.contains("silent.wasm\" forfeits: it made no legal move in time"), "{stderr}");
}

#[cfg(target_os = "linux")]
mod process {
    use std::process::{Child, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::harness::eventually;

    /// A match that takes minutes, and its sandbox process once a guest is running there.
    fn long_match(folder: &Path) -> (Child, i32) {
        let busy = save(folder, "busy", &bot("(call $burn (i32.const 29))", ""));
        let mut command = match_command(folder);
        command.args(["rogue", &busy, "--jobs", "1", "--options", "round_ticks=36000"]);
        let runner = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let sandbox = eventually("the sandbox process", || {
            let threads = fs::read_dir(format!("/proc/{}/task", runner.id())).unwrap();
            let children =
                |thread: fs::DirEntry| fs::read_to_string(thread.path().join("children"));
            let id = threads.flatten().find_map(|it| children(it).ok()?.trim().parse().ok())?;
            let is_guest = |thread: fs::DirEntry| {
                fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name == "guest\n")
            };
            fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten().any(is_guest).then_some(id)
        });
        (runner, sandbox)
    }

    #[test]
    fn a_killed_sandbox_voids_the_match() {
        let folder = TempDir::new().unwrap();
        let (runner, sandbox) = long_match(folder.path());
        assert_eq!(fs::read(format!("/proc/{sandbox}/environ")).unwrap(), b"");
        kill_process(Pid::from_raw(sandbox).unwrap(), Signal::KILL).unwrap();

        let output = runner.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty(), "{stderr}");
        assert!(stderr.contains("lost its sandbox") && !stderr.contains("forfeit"), "{stderr}");
    }

    #[test]
    fn the_sandbox_ends_with_a_killed_runner() {
        let folder = TempDir::new().unwrap();
        let (mut runner, sandbox) = long_match(folder.path());
        runner.kill().unwrap();
        runner.wait().unwrap();
        eventually("the sandbox process to end", || {
            // It stays a zombie where nothing reaps orphans.
            let stat = fs::read_to_string(format!("/proc/{sandbox}/stat"));
            (!stat.is_ok_and(|stat| !stat.contains(") Z "))).then_some(())
        });
    }
}
