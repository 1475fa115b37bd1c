//! Players who reach different pods.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{site::*, *};
use crate::legacy::client::{Wire, connect};

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn players_on_different_pods_are_matched_and_share_one_leaderboard() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let mut players =
        ["ada", "bob"].map(|name| site.hello(json!({ "name": name, "password": "correct horse" })));
    let reached = site.pods.iter().filter(|pod| pod.metric("tenhertz_connections") == 1.0);
    assert_eq!(reached.count(), 2);

    for _ in 0..3 {
        players.iter_mut().for_each(|player| player.join(tictactoe()));
        let [one, other] = players.each_mut().map(|player| player.until("start"));
        assert_eq!((&one["room"], &one["players"]), (&other["room"], &other["players"]));
        assert_eq!(finish(players.each_mut())["stored"], true);
    }
    for _ in &site.pods {
        let board = site.get("/api/leaderboard?game=tictactoe").json();
        let games: Vec<_> =
            board["entries"].as_array().unwrap().iter().map(|e| &e["games"]).collect();
        assert_eq!(games, [3, 3], "{board}");
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_shrines_match_is_drawn_from_every_pod_and_each_has_its_map() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let mut players = [0, 1, 2, 0].map(|pod| site.pods[pod].guest("bot"));
    let join = json!({ "game": "rogue", "options": { "rules": "shrines" } });
    players.iter_mut().for_each(|player| player.join(join.clone()));
    let starts = players.each_mut().map(|player| player.until("start"));
    assert!(starts.iter().all(|start| start["match"] == starts[0]["match"]));
    let map = starts[0]["setup"]["map"].as_str().unwrap();
    assert!(site.pods.iter().all(|pod| pod.get(map).json()["all_in_view"] == true));
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_crowd_of_one_name_joining_at_once_is_named_apart_and_paired_off() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let starts: Vec<(Client, Value)> = std::thread::scope(|scope| {
        let join = || {
            let mut player = site.hello(json!({ "name": "bot" }));
            player.join(tictactoe());
            let start = enter(&mut player, tictactoe());
            (player, start)
        };
        [(); 60].map(|()| scope.spawn(join)).map(|player| player.join().unwrap()).into()
    });
    let mut rooms = BTreeMap::<String, usize>::new();
    let mut names = BTreeSet::new();
    for (player, start) in &starts {
        let name = &player.welcome["name"];
        assert_eq!(&start["players"][start["seat"].as_u64().unwrap() as usize], name);
        assert!(names.insert(name.to_string()), "{name} twice");
        *rooms.entry(start["room"].to_string()).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(rooms.into_values()), [2; 30]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_reconnect_through_any_pod_finds_the_seat_and_replaces_the_older_connection() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob) = (a.account("ada"), b.guest("bob"));
    let start = meet(&mut ada, &mut bob, "den");

    for pod in [b, c, a, c] {
        let mut newer = resume(&ada, pod);
        ada.closed_with("replaced");
        let again = enter(&mut newer, in_room(tictactoe(), "den"));
        assert_eq!((&again["match"], &again["seat"]), (&start["match"], &start["seat"]));
        ada = newer;
    }
    let mut newer = resume(&bob, c);
    bob.closed_with("replaced");
    assert_eq!(newer.welcome["name"], "~bob");
    assert_eq!(finish([&mut ada, &mut newer])["match"], start["match"]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_relayed_player_is_refused_what_a_direct_one_is() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob, mut eve) = (a.guest("ada"), b.guest("bob"), c.guest("eve"));
    meet(&mut ada, &mut bob, "den");

    eve.join(in_room(tictactoe(), "DEN"));
    eve.refused("room_full");
    eve.send_text("{oops");
    eve.refused("bad_message");
    eve.join(json!({ "game": "chess" }));
    eve.refused("unknown_game");
    eve.send(json!({ "type": "leave" }));
    eve.refused("not_playing");
    enter(&mut eve, in_room(rogue(), "cave"));

    bob.join(in_room(rogue(), "cave"));
    bob.refused("already_playing");
    bob.send(json!({ "type": "leave" }));
    bob.until("end");
    assert_eq!(enter(&mut bob, in_room(rogue(), "cave"))["players"], json!(["~eve", "~bob"]));
    assert_eq!(a.get("/api/pod").status, 401);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn rogue_is_played_on_the_pod_that_was_reached() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob, mut eve) = (a.guest("ada"), b.guest("bob"), c.guest("eve"));
    meet(&mut ada, &mut bob, "den");
    await_metric(b, "tenhertz_relays", 1.0);
    finish([&mut ada, &mut bob]);

    let rooms = [&mut ada, &mut bob, &mut eve].map(|player| enter(player, rogue())["room"].clone());
    assert_eq!(rooms.iter().map(Value::to_string).collect::<BTreeSet<_>>().len(), 3);
    for pod in &site.pods {
        await_metric(pod, "tenhertz_relays", 0.0);
        await_metric(pod, "tenhertz_players", 1.0);
    }

    let mut ada = resume(&ada, b);
    assert_eq!(enter(&mut ada, rogue())["room"], rooms[0]);
    take_a_turn(&mut ada);
    let visit = enter(&mut c.guest("dan"), in_room(rogue(), rooms[0].as_str().unwrap()));
    assert_eq!(visit["players"], json!(["~ada", "~dan"]));
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_relayed_players_round_trip_reaches_its_host() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, _] = &site.pods;
    let (mut host, mut visitor) = (a.guest("host"), b.guest("visitor"));
    meet(&mut host, &mut visitor, "den");
    let path =
        format!("/api/matches/{}", finish([&mut host, &mut visitor])["match"].as_str().unwrap());
    let result =
        eventually("the result", || Some(a.get(&path)).filter(|reply| reply.status == 200));
    for standing in result.json()["standings"].as_array().unwrap() {
        assert!(standing["timing"]["round_trip_ms"].as_f64() > Some(0.0), "{standing}");
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_relayed_player_gets_its_hosts_close_code() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, _] = &site.pods;
    let (mut host, mut visitor) = (a.guest("host"), b.guest("visitor"));
    meet(&mut host, &mut visitor, "den");
    admin(a, "kick", json!({ "name": "~visitor" }));
    visitor.closed_with("kicked");
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn an_old_client_resumes_its_round_through_another_pod() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let account = c.connect().hello(json!({ "name": "duke", "password": "Secret" }));
    drop(account);
    admin(a, "kick", json!({ "name": "duke" }));
    let leases = || site.query("SELECT key FROM leases");
    eventually("its lease to be given up", || leases().is_empty().then_some(()));

    let (mut older, answer) = Wire::greet(a, &connect("duke", json!({})));
    let round = &answer["roundEntered"];
    let again = connect("duke", json!({ "roundToEnter": round, "initialConnect": false }));
    let (mut newer, resumed) = Wire::greet(b, &again);
    assert_eq!((&resumed["connectResult"], &resumed), (&json!("SUCCESS"), &answer));
    while older.recv().is_ok() {}

    let action = json!({ "type": "JsonNullAction" });
    newer.send(&json!({ "type": "JsonActionMessage", "messageId": 7, "action": action }));
    while newer.recv().unwrap()["messageId"] != 7 {}
    await_metric(b, "tenhertz_relays", 1.0);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn replays_and_matches_over_http_are_known_to_every_pod() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob) = (a.guest("ada"), b.guest("bob"));
    meet(&mut ada, &mut bob, "den");
    let end = finish([&mut ada, &mut bob]);
    let path = format!("/api/matches/{}/replay", end["match"].as_str().unwrap());
    let replay =
        eventually("the replay", || Some(c.get(&path)).filter(|reply| reply.status == 200));
    assert_eq!(replay.bytes, a.get(&path).bytes);

    let path = "/api/tic-tac-toe/play";
    let mut state = a.post(path, "").json();
    let mark = if state["history"][0]["char"] == "x" { "o" } else { "x" };
    let free = (0..9).find(|&cell| state["boardState"][cell] == "-").unwrap();
    state["nextMove"] = json!({ "char": mark, "position": free });
    let reply = b.post(path, state.to_string());
    assert_eq!(reply.status, 200, "{}", reply.text());
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn pods_with_an_internal_listener_call_each_other_there() {
    let _postgres = share_postgres();
    let site = Site::start(&["--internal-listen", "127.0.0.1:0"]);
    let [a, b, _] = &site.pods;
    let (mut ada, mut bob) = (a.guest("ada"), b.guest("bob"));
    meet(&mut ada, &mut bob, "den");
    finish([&mut ada, &mut bob]);
    for address in site.query("SELECT address FROM pods") {
        let status = |path| {
            crate::harness::request("GET", &format!("http://{address}{path}"), &[], &[]).status
        };
        assert_eq!(["/api/pod", "/metrics", "/ready", "/"].map(status), [401, 200, 200, 404]);
    }
    for path in ["/api/pod", "/metrics", "/RogueCloudServer/metrics"] {
        assert_eq!(site.get(path).status, 404, "{path}");
    }
}
