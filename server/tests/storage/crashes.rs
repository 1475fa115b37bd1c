//! `kill -9` at seeded moments of busy play.

use std::{collections::BTreeSet, sync::mpsc, time::Duration};

use rand::{RngExt, SeedableRng};

use super::*;
use crate::harness::WAIT_TIMEOUT;

const SEED: u64 = 7;

/// Lets everyone play until a chosen moment, kills the server, and returns every `end` with who got it.
fn play_until_killed(
    server: &mut Server,
    tokens: &[Value],
    chance: &mut impl RngExt,
) -> Vec<(Value, Value)> {
    let (sender, ends) = mpsc::channel();
    let mut heard = Vec::new();
    let clients: Vec<_> =
        tokens.iter().map(|token| server.connect().hello(json!({ "token": token }))).collect();
    std::thread::scope(|scope| {
        for mut client in clients {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some(end) = play(&mut client, json!({})) {
                    sender.send((client.welcome["name"].clone(), end)).unwrap();
                }
            });
        }
        // Counting results first puts the kill amid writes, however slow the machine is.
        heard.extend(
            (0..chance.random_range(0..12)).map(|_| ends.recv_timeout(WAIT_TIMEOUT).unwrap()),
        );
        std::thread::sleep(Duration::from_micros(chance.random_range(0..20_000)));
        server.restart();
    });
    heard.extend(ends.try_iter());
    heard
}

#[test]
fn fifty_kills_lose_no_stored_result_and_count_none_twice() {
    let mut server = Server::start(LOCKSTEP);
    let token = |number| server.account(&format!("p{number}")).welcome["token"].take();
    let tokens: Vec<_> = (0..6).map(token).collect();
    let mut chance = rand_chacha::ChaCha8Rng::seed_from_u64(SEED);
    let mut promised = BTreeSet::new();
    for _ in 0..50 {
        for (name, end) in play_until_killed(&mut server, &tokens, &mut chance) {
            if end["stored"] == true {
                let is_new = promised.insert((end["match"].to_string(), name.to_string()));
                assert!(is_new, "two matches had one id: {end}");
            }
        }
    }
    assert!(promised.len() >= 100, "only {} results were promised", promised.len());

    let export = server.as_admin("GET", "export?format=json", "").json();
    let rows = export["results"].as_array().unwrap();
    let kept: BTreeSet<_> =
        rows.iter().map(|row| (row["match"].to_string(), row["name"].to_string())).collect();
    assert_eq!(kept.len(), rows.len());
    assert_eq!(promised.difference(&kept).next(), None, "a stored result was lost");
    for entry in entries(&server, "game=tictactoe") {
        let results = rows.iter().filter(|row| row["name"] == entry["name"]);
        assert_eq!(entry["games"], results.clone().count());
        assert_eq!(entry["wins"], results.filter(|row| row["won"] == true).count());
    }
    let mut database = Sqlite::open(&server.folder().join("tenhertz.db"));
    assert_eq!(database.run("PRAGMA integrity_check"), ["ok"]);
    let partial = "SELECT room FROM matches LEFT JOIN results USING (number)
        GROUP BY number HAVING COUNT(seat) <> 2";
    assert_eq!(database.run(partial), [""; 0]);
}
