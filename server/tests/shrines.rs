//! Rogue's shrines rules on a live server: the queue, rooms, maps, stages and old clients.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    contest::{QUICK, bots::Login, finished, rows},
    harness::{Client, Server, admin, eventually, tenhertz},
    legacy::client::{Wire, connect},
};

const PASSWORD: &str = "correct horse";
const STAGE: &str = r#"stage cup --options '{"rules":"shrines","round_ticks":20}'"#;

fn shrines() -> Value {
    json!({ "game": "rogue", "options": { "rules": "shrines" } })
}

fn against(opponents: &[&str]) -> Value {
    let mut join = shrines();
    join["opponents"] = json!(opponents);
    join
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().or(it["name"].as_str()).unwrap()).collect()
}

/// Steps back and forth until the match ends, and returns `end`.
fn pace(player: &mut Client) -> Value {
    loop {
        let message = player.until_that(|it| it["type"] == "tick" || it["type"] == "end");
        let Some(tick) = message["tick"].as_u64().filter(|_| message["type"] == "tick") else {
            return message;
        };
        let dir = ["east", "west"][tick as usize % 2];
        player.act(&message, json!({ "do": "step", "dir": dir }));
    }
}

#[test]
fn house_bots_fill_a_public_match_which_is_rated_on_a_ladder_of_its_own() {
    let server = Server::start(&["--round", "2s", "--house-bots", "3"]);
    let mut ada = server.account("ada");
    ada.join(shrines());
    let waiting = ada.expect("waiting");
    assert_eq!([&waiting["have"], &waiting["need"]], [1, 4]);
    let start = ada.until("start");
    let house = names(&start["players"]).into_iter().filter(|name| name.starts_with("house/"));
    assert_eq!((house.count(), &start["rated"]), (3, &json!(true)));
    assert_eq!(start["setup"]["variant"], "shrines");

    let rooms = server.get("/api/rooms").json();
    let world = rooms["rooms"].as_array().unwrap().iter().find(|it| it["room"] != start["room"]);
    let residents = BTreeSet::from_iter(names(&world.unwrap()["players"]));
    assert_eq!(residents, ["house/advanced", "house/random", "house/simple"].into());
    let mut watcher = server.watch(&format!("&room={}", start["room"].as_str().unwrap()));

    assert_eq!(pace(&mut ada)["stored"], true);
    watcher.until("closed");
    let entry = |variant: &str| {
        let board = server.get(&format!("/api/leaderboard?game=rogue&variant={variant}")).json();
        board["entries"].as_array().unwrap().iter().find(|it| it["name"] == "ada").cloned()
    };
    let ranked = entry("shrines").unwrap();
    assert_eq!((&ranked["rated_games"], entry("standard")), (&json!(1), None));

    let page = |path: &str| server.get(path).text();
    assert!(page("/").contains("database/game/rogue?variant=shrines"));
    assert!(page("/database").contains("Ranking: shrines"));
    assert!(page("/database/game/rogue?variant=shrines").contains(">ada<"));
    assert!(!page("/database/game/rogue").contains(">ada<"));
    assert!(page(&format!("/database/player/{}", ranked["player"])).contains("<h3>shrines</h3>"));
}

#[test]
fn two_bots_of_one_account_are_drawn_into_different_matches() {
    let server = Server::start(&[]);
    let bot = |bot| json!({ "name": "ada", "password": PASSWORD, "bot": bot });
    let mut players = Vec::from(["one", "two"].map(|name| server.connect().hello(bot(name))));
    players.extend((0..7).map(|number| server.guest(&format!("guest{number}"))));
    players.iter_mut().for_each(|player| player.join(shrines()));
    let [one, two] = [0, 1].map(|index| players[index].until("start"));
    assert_ne!(one["room"], two["room"]);
    assert_ne!(one["setup"]["map"], two["setup"]["map"]);
    assert_eq!(names(&one["players"]).len() + names(&two["players"]).len(), 9);
}

#[test]
fn an_sdk_bot_plays_one_match_after_another_on_new_maps() {
    let server = Server::start(&["--pace", "lockstep", "--round", "2s"]);
    let mut bot = tenhertz();
    bot.args(["bot", "simple", "--options", "rules=shrines", "--opponent", "random"]);
    let output = bot.args(["--matches", "2", "--url", &server.url("")]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let results = rows(&admin(&server, "export").unwrap());
    let own = Vec::from_iter(results.iter().filter(|it| it["name"] == "~simple"));
    assert_eq!((own.len(), results.len()), (2, 8));
    assert!(results.iter().all(|it| it["variant"] == "shrines" && it["rated"] == "false"));
}

#[test]
fn chosen_opponents_take_three_to_seven_seats_and_any_server_has_the_map() {
    let (server, other) = (Server::start(&[]), Server::start(&[]));
    let mut ada = server.account("ada");
    ada.join(against(&["random"; 8]));
    assert!(ada.refused("bad_options").contains("at most 7 opponents"));
    ada.join(against(&["random"; 5]));
    let start = ada.until("start");
    assert_eq!(names(&start["players"]).len(), 6);
    assert_eq!(start["unrated_reason"], "chosen_opponents");

    let path = start["setup"]["map"].as_str().unwrap();
    assert_eq!(server.get(path).json()["all_in_view"], true);
    assert_eq!(other.get(path).text(), server.get(path).text());
    assert_eq!(server.get(&format!("{path}0")).status, 404);

    // A new connection finds the same seat.
    let mut again = server.account("ada");
    assert_eq!(again.until("start")["match"], start["match"]);
    admin(&server, "end-round").unwrap();
    assert_eq!(again.until("end")["match"], start["match"]);
}

#[test]
fn a_stage_seats_bots_that_asked_for_either_rule_set_and_fills_a_short_group() {
    let server = Server::start(QUICK);
    let login = |name| Login::new(server.address, name, PASSWORD);
    ["ada", "bob", "cy"].iter().for_each(|name| drop(server.account(name)));
    let define = |more: &str| admin(&server, &format!("{STAGE} --entrants ada,bob,cy {more}"));
    assert!(define("--rounds 2 --seats 3").unwrap_err().contains("from 4 to 8"));
    define("--rounds 2").unwrap();
    let _bots = [
        login("ada").bundled("rogue", "simple"),
        login("bob").run(tenhertz().args(["bot", "simple", "--options", "rules=shrines"])),
        login("cy").without_sdk(),
    ];
    admin(&server, "start cup").unwrap();
    assert!(finished(&server, "cup").iter().all(|line| line["played"] == 2));

    let mut results = rows(&admin(&server, "export").unwrap());
    results.retain(|result| result["stage"] == "cup");
    assert!(results.iter().all(|result| result["variant"] == "shrines-20-ticks"));
    let fillers = results.iter().filter(|result| result["name"] == "house/random");
    assert_eq!((results.len(), fillers.count()), (8, 2));
}

#[test]
fn an_entrant_is_taken_out_of_its_match_when_its_stage_starts() {
    let server = Server::start(&["--pause", "0s"]);
    let mut ada = server.account("ada");
    ada.join(against(&["random"]));
    let practice = ada.until("start");
    admin(&server, &format!("{STAGE} --entrants ada --against simple --rounds 1")).unwrap();
    admin(&server, "start cup").unwrap();
    assert_eq!(ada.until("end")["match"], practice["match"]);
    let start = ada.until("start");
    assert_eq!((names(&start["players"]).len(), &start["unrated_reason"]), (4, &json!("stage")));
}

/// Reads up to the end of an old client's socket, which must say why it was closed.
fn assert_is_told_of_other_rules(Wire(mut client): Wire) {
    let frame = loop {
        if let Message::Close(frame) = client.socket.read().unwrap() {
            break frame.unwrap();
        }
    };
    assert!(frame.reason.contains("only classic rogue"), "{frame}");
}

#[test]
fn a_client_of_19_4_is_refused_in_a_match_and_in_a_stage() {
    let server = Server::start(&[]);
    let greet = |name| Wire::greet(&server, &connect(name, json!({ "password": PASSWORD })));
    let is_refused = |name| {
        let (wire, answer) = greet(name);
        assert_eq!(answer["connectResult"], "FAIL_OTHER");
        assert_is_told_of_other_rules(wire);
    };
    let mut ada = server.account("ada");
    ada.join(against(&["random"]));
    ada.until("start");
    is_refused("ada");
    ada.send(json!({ "type": "act", "action": { "do": "wait" } }));
    ada.until_that(|message| message["results"][0]["ok"] == true);

    drop(server.account("bob"));
    let (mut playing, answer) = greet("bob");
    assert_eq!(answer["connectResult"], "SUCCESS");
    admin(&server, &format!("{STAGE} --entrants ada,bob --rounds 1")).unwrap();
    admin(&server, "start cup").unwrap();
    playing.close_code();
    is_refused("bob");
    eventually("the log", || server.log().contains("refused a 19.4 client").then_some(()));
}
