//! `tenhertz worker` on PostgreSQL.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    harness::{
        admin, eventually,
        postgres::{new_database, psql},
        tenhertz,
    },
    site::{Site, submit, succeed},
};

const AUTHORS: [&str; 4] = ["ada", "bob", "cy", "di"];

/// It is killed, as by `kill -9`, when dropped.
struct Worker(Child);

impl Worker {
    fn start(database: &str) -> Self {
        let mut command = tenhertz();
        command.args(["worker", "--jobs", "1", "--database", database]).stderr(Stdio::null());
        Self(command.spawn().unwrap())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/hosting"]
fn each_match_is_stored_once_though_a_worker_is_killed_in_it() {
    // The versions and the runtime get to PostgreSQL by way of a backup.
    let mut site = Site::start("1");
    for name in AUTHORS {
        succeed(&mut submit(&site.starter(name, "python", "rogue")));
    }
    site.restart_with("0");
    let (database, backup) = (new_database(), site.home.path().join("backup.db"));
    succeed(
        tenhertz().args(["admin", "backup"]).arg(&backup).arg("--database").arg(site.database()),
    );
    succeed(tenhertz().args(["admin", "copy"]).arg(&backup).arg(&database));
    site.server = Site::serve(&database, "0");
    let count = |rows: &str| -> usize {
        psql(&database, &format!("SELECT COUNT(*) FROM {rows}"))[0].parse().unwrap()
    };

    let define = r#"stage heats --rounds 3 --seats 2 --hosted --options '{"round_ticks":300}'"#;
    admin(&site.server, define).unwrap();
    admin(&site.server, "start heats").unwrap();
    let [doomed, _survivor] = [(); 2].map(|()| Worker::start(&database));
    // It is frozen for each look, so that it cannot finish its match between the look and its end.
    let signal = |signal| kill_process(Pid::from_child(&doomed.0), signal).unwrap();
    eventually("both workers to be in a match", || {
        signal(Signal::STOP);
        let are_playing = count("jobs WHERE state = 'open' AND attempts = 1") == 2;
        if !are_playing {
            signal(Signal::CONT);
        }
        are_playing.then_some(())
    });
    drop(doomed);

    let standings = site.standings("heats");
    assert!(standings.len() == 4 && standings.iter().all(|line| line["played"] == 3));
    let played_again = || count("jobs WHERE state = 'done' AND attempts = 2");
    eventually("its match to be played again", || (played_again() == 1).then_some(()));
    assert_eq!(count("matches WHERE stage IS NOT NULL"), 6);
    for mismatches in [
        "jobs FULL JOIN matches ON number = id WHERE (state = 'done') IS DISTINCT FROM (number IS NOT NULL)",
        "jobs WHERE state = 'done' AND (SELECT COUNT(*) FROM job_seats WHERE job = id)
            <> (SELECT COUNT(*) FROM results WHERE number = jobs.id)",
        "versions WHERE (SELECT SUM(games) FROM hosted_standings WHERE version = versions.id)
            <> (SELECT COUNT(*) FROM results JOIN jobs ON jobs.id = results.number
                WHERE version = versions.id AND kind = 'ladder')",
    ] {
        assert_eq!(count(mismatches), 0, "{mismatches}");
    }

    // The pages' own queries have not met PostgreSQL anywhere else.
    let (cookie, token) = (site.cookie("ada"), site.token("ada"));
    let version = &site.get(&token, "/api/submissions/1");
    let (trial, player) =
        (version["trial"].as_str().unwrap(), &site.hosted_entry("rogue", "ada").unwrap()["player"]);
    for path in [
        "/me",
        "/me/versions",
        "/me/versions/1",
        &format!("/me/matches/{trial}"),
        "/database",
        "/database/game/rogue",
        "/database/game/rogue/hosted",
        "/database/stage/heats",
        &format!("/database/match/{trial}"),
        &format!("/database/player/{player}"),
        "/api/submissions/1/source",
        "/api/submissions/1/matches",
    ] {
        assert_eq!(site.page(&cookie, path).status, 200, "{path}");
    }
}
