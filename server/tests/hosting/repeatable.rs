//! A sandboxed match depends on neither the machine nor the players' names.
#![cfg(target_os = "linux")]

use std::{
    fs::{self, File},
    io,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use flate2::read::MultiGzDecoder;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use tempfile::TempDir;

use crate::{
    support::{match_command, play},
    wat::{bot, save},
};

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

    let file = fs::read_dir(folder.path().join("replays")).unwrap().next().unwrap().unwrap();
    let replay = io::read_to_string(MultiGzDecoder::new(File::open(file.path()).unwrap())).unwrap();
    (replay, bots.iter().map(|bot| bot["fuel"].to_string()).collect())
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
            scope.spawn(|| while !is_done.load(Relaxed) {});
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
