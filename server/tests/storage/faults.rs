//! While the database is locked, full or away, play goes on, and each result is stored once after.

use std::process::Command;

use super::*;
use crate::harness::{eventually, tenhertz};

/// Plays a match before, two during and one after the fault that `set_fault` turns on and off.
fn play_through(server: &Server, mut set_fault: impl FnMut(bool)) {
    let (mut ada, mut bo) = (server.account("ada"), server.account("bo"));
    let mut ends = vec![stored(server, duel(&mut ada, &mut bo, json!({})))];

    set_fault(true);
    for _ in 0..2 {
        let end = duel(&mut ada, &mut bo, json!({}));
        assert_eq!(end["stored"], false);
        ends.push(end);
        ada = server.connect().hello(json!({ "token": ada.welcome["token"] }));
    }
    server.guest("newcomer");
    eventually("/ready to fail", || (server.get("/ready").status == 503).then_some(()));
    assert_eq!(server.get("/RogueCloudServerHealth").status, 200);
    assert_eq!(server.metric("tenhertz_storage_queue"), 2.0);

    set_fault(false);
    eventually("/ready to pass", || (server.get("/ready").status == 200).then_some(()));
    ends.push(duel(&mut ada, &mut bo, json!({})));
    for end in ends {
        assert_eq!(stored(server, end)["rated"], true);
    }
    assert_eq!(column(&entries(server, "game=tictactoe"), "games"), [4, 4]);
    server.account("latecomer");
}

#[test]
fn another_program_holds_the_lock() {
    let server = Server::start(LOCKSTEP);
    let mut other = Sqlite::open(&server.folder().join("tenhertz.db"));
    play_through(&server, |on| drop(other.run(if on { "BEGIN IMMEDIATE" } else { "ROLLBACK" })));
}

/// A limit on the size of files fails writes as a full disk does, and needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn the_disk_is_full() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let mut wrapper = Command::new("sh");
    let script = r#"echo $$ > pid; trap "" XFSZ; exec "$0" "$@""#;
    wrapper.args(["-c", script]).arg(tenhertz().get_program());
    let server = Server::start_with(wrapper, LOCKSTEP);
    let pid = std::fs::read_to_string(server.folder().join("pid")).unwrap();
    let pid = Pid::from_raw(pid.trim().parse().unwrap());
    play_through(&server, |on| {
        // Nothing fits: not even a line of the log.
        prlimit(pid, Resource::Fsize, Rlimit { current: on.then_some(0), maximum: None }).unwrap();
    });
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
fn postgres_crashes_and_comes_back() {
    let [url, ctl] = ["POSTGRES_URL", "POSTGRES_CTL"].map(|name| std::env::var(name).unwrap());
    let server = Server::start(&["--pace", "lockstep", "--database", &url]);
    play_through(&server, |on| {
        let words = if on { &["stop", "--mode", "immediate"][..] } else { &["start"] };
        assert!(Command::new(&ctl).args(words).status().unwrap().success());
    });
    let password = url.split([':', '@']).nth(2).unwrap();
    assert!(!server.log().contains(password));
}

#[test]
fn a_database_that_cannot_be_used_stops_start_up_with_one_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "my notes\n".repeat(100)).unwrap();
    for (path, cause) in
        [("missing/t.db", "folder does not exist"), ("notes.txt", "not a database")]
    {
        let flags = ["--listen", "127.0.0.1:0", "--database", path];
        let output = tenhertz().current_dir(&folder).args(flags).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), error.lines().count()), (Some(1), 1), "{error}");
        assert!(error.contains(path) && error.contains(cause), "{error}");
    }
}
