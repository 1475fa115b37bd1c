//! A sandboxed match depends on neither the machine, nor the players' names, nor who runs it.
#![cfg(target_os = "linux")]

use std::{
    fs, io,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use flate2::read::MultiGzDecoder;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use tempfile::TempDir;

use crate::{
    harness::tenhertz,
    site::{Site, submit, succeed},
    support::{match_command, play},
    wat::{bot, save},
};

/// How a debug note's line begins.
const NOTE: &str = r#"{"type":"debug","#;

/// Four steps, 64 bytes apart and padded to one length, and a hash of the newest message.
const PARTS: &str = r#"
    (data (i32.const 256) "{\"type\":\"act\",\"action\":{\"do\":\"step\",\"dir\":\"north\"}}")
    (data (i32.const 320) "{\"type\":\"act\",\"action\":{\"do\":\"step\",\"dir\":\"south\"}}")
    (data (i32.const 384) "{\"type\":\"act\",\"action\":{\"do\":\"step\",\"dir\":\"east\"}} ")
    (data (i32.const 448) "{\"type\":\"act\",\"action\":{\"do\":\"step\",\"dir\":\"west\"}} ")
    (func $hash (param $hash i64) (result i32) (local $at i32)
        (loop $bytes
            (local.set $hash (i64.mul (i64.const 0x100000001b3)
                (i64.xor (local.get $hash) (i64.load8_u offset=4096 (local.get $at)))))
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (br_if $bytes (i32.lt_u (local.get $at) (i32.load (i32.const 8)))))
        (i32.wrap_i64 (i64.shr_u (local.get $hash) (i64.const 33))))
    (func $choose (param $among i32) (result i32)
        (i32.rem_u (call $hash (i64.xor (call $seed) (call $clock))) (local.get $among)))
"#;

/// How long it thinks and where it steps both follow from its seed, its clock and what it reads.
const ON_TICK: &str = "
    (call $burn (i32.add (i32.const 1) (call $choose (i32.const 200))))
    (call $send (i32.add (i32.const 256) (i32.shl (call $choose (i32.const 4)) (i32.const 6)))
        (i32.const 51))";

/// The text of the replay, and each bot's fuel, of a round between two such bots.
fn round(names: [&str; 2]) -> (String, Vec<String>) {
    let folder = TempDir::new().unwrap();
    let mut command = match_command(folder.path());
    command.args(["rogue", "--options", "round_ticks=60", "--replays", "replays"]);
    command.args(names.map(|name| save(folder.path(), name, &bot(ON_TICK, PARTS))));
    let results = play(&mut command).results;
    let bots = results["bots"].as_array().unwrap();
    assert!(bots.iter().all(|bot| bot["forfeits"] == 0 && bot["fuel"]["late_ticks"] != 0));

    (saved_replay(folder.path()), bots.iter().map(|bot| bot["fuel"].to_string()).collect())
}

/// The text of the one replay in the folder `replays`.
fn saved_replay(parent: &Path) -> String {
    let file = fs::read_dir(parent.join("replays")).unwrap().next().unwrap().unwrap();
    unzipped(&fs::read(file.path()).unwrap())
}

fn unzipped(replay: &[u8]) -> String {
    io::read_to_string(MultiGzDecoder::new(replay)).unwrap()
}

/// Runs `work` on one core. The threads and processes that it starts stay on that core.
fn on_one_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pinned = || {
        let (allowed, mut one) = (sched_getaffinity(None).unwrap(), CpuSet::new());
        one.set((0..CpuSet::MAX_CPU).find(|&core| allowed.is_set(core)).unwrap());
        sched_setaffinity(None, &one).unwrap();
        work()
    };
    thread::scope(|scope| scope.spawn(pinned).join().unwrap())
}

fn under_load<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let outcome = scope.spawn(work).join();
        is_done.store(true, Relaxed);
        outcome.unwrap()
    })
}

#[test]
fn the_replay_is_the_same_on_any_cores_under_load_and_by_other_names() {
    let names = ["first-bot", "second-bot"];
    let usual = round(names);
    assert!(["north", "south", "east", "west"].iter().all(|dir| usual.0.contains(dir)));
    assert!(on_one_core(|| round(names)) == usual);
    assert!(on_one_core(|| under_load(|| round(names))) == usual);

    // The first is what a guest is told that the second seat is called.
    let (replay, fuel) = round(["player1", "a-much-longer-name"]);
    let replay = replay.replace("player1", names[0]).replace("a-much-longer-name", names[1]);
    assert!((replay, fuel) == usual);
}

#[test]
fn a_replay_at_home_has_a_guests_note_once_after_its_tick() {
    let folder = TempDir::new().unwrap();
    let data = r#"(data (i32.const 256) "{\"type\":\"debug\",\"text\":\"hi\"}")"#;
    let on_tick = "(call $wait)
        (if (i32.ge_u (local.get $ticks) (i32.const 3))
            (then (call $send (i32.const 256) (i32.const 28))))";
    let mut command = match_command(folder.path());
    command.args(["rogue", "--options", "round_ticks=6", "--replays", "replays"]);
    play(command.arg(save(folder.path(), "mine", &bot(on_tick, data))));

    let replay = saved_replay(folder.path());
    let (before, note) = replay.split_once(&format!("\n{NOTE}")).unwrap();
    assert!(before.lines().last().unwrap().starts_with(r#"{"type":"tick","tick":3,"#));
    assert!(note.starts_with(r#""seat":0,"name":"mine","text":"hi","#) && !note.contains(NOTE));
}

/// A replay less its match's id and its accounts' numbers, which here have one digit.
fn without_ids(replay: &str, id: &str) -> String {
    let replay = replay.replace(&format!("\"{id}\""), "ID");
    (0..10).fold(replay, |replay, account| {
        replay.replace(&format!(r#""account":{account}"#), "ACCOUNT")
    })
}

#[test]
fn a_match_at_home_gives_the_servers_replay_and_its_notes() {
    let site = Site::start("1");
    let token = site.token("ada");
    for (game, version, opponent) in
        [("rogue", 2, "bob"), ("rogue", 2, "advanced"), ("tictactoe", 4, "bob")]
    {
        let home = site.home.path().join(game);
        if !home.exists() {
            fs::create_dir(&home).unwrap();
            // At home a bot is named after its folder, so these get their names on the server.
            for (name, language) in [("bob", "javascript"), ("ada", "python")] {
                fs::rename(site.starter(name, language, game), home.join(name)).unwrap();
                succeed(&mut submit(&home.join(name)));
            }
        }
        let path = format!("/api/submissions/{version}/challenge?opponent={opponent}");
        let id = site.call(&token, "POST", &path, &[]).json()["match"].as_str().unwrap().to_owned();
        let played = site.played(&id);
        let on_server = unzipped(&site.server.get(played["replay"].as_str().unwrap()).bytes);

        let mut seats = played["standings"].as_array().unwrap().clone();
        seats.sort_by_key(|seat| seat["seat"].as_u64());
        let bots = seats.iter().map(|seat| match seat["house"] == true {
            true => opponent.to_owned(),
            false => format!("sandbox:{}", seat["name"].as_str().unwrap()),
        });
        let mut command = tenhertz();
        command.current_dir(&home).args(["match", game, "--games", "1", "--replays", "replays"]);
        command.args(["--seed", played["seed"].as_str().unwrap()]).args(bots);
        succeed(command.args(["--options", &played["options"].to_string()]));
        let at_home = without_ids(&saved_replay(&home), "m1");
        let on_server = without_ids(&on_server, &id).replace("house/advanced", "advanced");
        fs::remove_dir_all(home.join("replays")).unwrap();

        assert!(!on_server.contains(NOTE));
        for name in ["ada", opponent].iter().filter(|_| game == "rogue") {
            let is_its_note = |line: &str| line.starts_with(NOTE) && line.contains(name);
            assert!(at_home.lines().any(is_its_note), "no note of {name}");
        }
        let at_home: String =
            at_home.split_inclusive('\n').filter(|line| !line.starts_with(NOTE)).collect();
        assert!(on_server.matches(r#""act":"#).count() >= 5);
        for (ours, theirs) in at_home.lines().zip(on_server.lines()) {
            assert!(ours == theirs, "{game} against {opponent}:\n{ours:.500}\n{theirs:.500}");
        }
        assert_eq!(at_home.len(), on_server.len());
    }
}
