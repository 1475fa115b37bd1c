//! `tenhertz admin` and the routes behind it.

use std::{fs, process::Command};

use super::*;
use crate::harness::{eventually, tenhertz};

/// What the command printed, or its one line of error.
fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(error.lines().count(), usize::from(!output.status.success()), "{error}");
    if output.status.success() { Ok(out.trim_end().to_owned()) } else { Err(error) }
}

pub(super) fn admin(server: &Server, words: &[&str]) -> Result<String, String> {
    let mut command = tenhertz();
    command.current_dir(server.folder()).env("TENHERTZ_ADMIN_TOKEN", ADMIN_TOKEN);
    outcome(command.arg("admin").args(words).args(["--url", &server.url("")]))
}

#[test]
fn only_the_admins_token_in_its_header_is_obeyed() {
    let server = Server::start(&["--watch", "public"]);
    let link = admin(&server, &["watch-link"]).unwrap();
    let (page, watch_token) = link.split_once("#token=").unwrap();
    assert_eq!(page, server.url("/watch"));
    let mut watcher = Client::connect(server.address, &format!("/api/browser?token={watch_token}"));
    assert_eq!(watcher.expect("rooms")["role"], "watcher");

    let gets =
        ["players", "export", "backup", "watch-token", "accounts"].map(|action| ("GET", action));
    let posts = ["kick", "ban", "unban", "reset-password", "end-round", "roster"]
        .map(|action| ("POST", action));
    for (method, action) in gets.into_iter().chain(posts) {
        let url = server.url(&format!("/api/admin/{action}?token={ADMIN_TOKEN}"));
        for (header, status) in [
            (("cookie", &*format!("token={ADMIN_TOKEN}")), 401),
            (("authorization", "Bearer "), 401),
            (("authorization", "Bearer wrong"), 401),
            (("authorization", &*format!("Bearer {watch_token}")), 403),
        ] {
            let reply = request(method, &url, &[header], &[]);
            assert_eq!((reply.status, &reply.json()["error"]), (status, &json!(true)), "{action}");
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
    }
    let error = outcome(tenhertz().args(["admin", "--url", &link, "list"])).unwrap_err();
    assert!(error.contains("only lets you watch"), "{error}");
    assert!(outcome(tenhertz().args(["admin", "list"])).unwrap_err().contains("--admin-token"));
}

#[test]
fn a_kicked_player_is_told_and_may_come_back() {
    let server = Server::start(&[]);
    let (mut ada, _bo) = (server.account("ada"), server.guest("bo"));
    ada.join(json!({ "game": "rogue" }));
    let room = ada.until("start")["room"].take();
    let list = admin(&server, &["list"]).unwrap();
    let lines: Vec<Vec<_>> = list.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        lines[1..],
        [["ada", "rogue", room.as_str().unwrap(), "connected"], ["~bo", "-", "-", "connected"]]
    );

    assert!(admin(&server, &["kick", "bo"]).unwrap_err().contains("the nearest: ~bo, ada"));
    admin(&server, &["kick", "ADA"]).unwrap();
    ada.closed_with("kicked");
    let players = server.as_admin("GET", "players", "").json();
    // This client answers a ping only when it reads, so it has no round trip yet.
    let bo = json!({
        "name": "~bo", "room": null, "game": null, "connected": true, "guest": true, "house": false,
        "account": null, "round_trip_ms": null, "actions": 0, "late": 0,
    });
    assert_eq!(players, json!({ "players": [bo] }));
    server.account("ada");
}

#[test]
fn a_ban_or_a_reset_ends_an_accounts_connections_and_tokens() {
    let mut server = Server::start(&[]);
    let login = |password: &str| json!({ "name": "ada", "password": password, "bot": "v2" });
    let mut bots = [server.account("ada"), server.connect().hello(login("correct horse"))];
    assert_eq!(admin(&server, &["ban", "ada/v2"]).unwrap(), "banned ada");
    bots.iter_mut().for_each(|bot| drop(bot.closed_with("banned")));
    server.restart();
    assert_eq!(refusal_of(&server, login("correct horse")), "banned");

    admin(&server, &["unban", "ada"]).unwrap();
    assert_eq!(
        refusal_of(&server, json!({ "token": bots[0].welcome["token"] })),
        "bad_credentials"
    );
    let mut ada = server.account("ada");
    let password = admin(&server, &["reset-password", "ada"]).unwrap();
    ada.closed_with("kicked");
    assert_eq!(refusal_of(&server, json!({ "token": ada.welcome["token"] })), "bad_credentials");
    assert_eq!(refusal_of(&server, login("correct horse")), "bad_credentials");
    server.connect().hello(login(&password));

    for order in ["ban", "unban", "reset-password"] {
        let error = admin(&server, &[order, "adda"]).unwrap_err();
        assert!(error.contains(r#"no account "adda"; the nearest: ada"#), "{error}");
    }
    assert!(admin(&server, &["ban", "~guest"]).unwrap_err().contains("kick it"));
}

#[test]
fn a_round_that_is_ended_early_is_stored() {
    let server = Server::start(&["--round", "1h"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue" }));
    ada.until("tick");
    assert!(
        admin(&server, &["end-round", "nowhere"]).unwrap_err().contains("nothing is being played")
    );
    assert_eq!(server.as_admin("POST", "end-round", r#"{"rom":"r1"}"#).status, 400);
    admin(&server, &["end-round"]).unwrap();
    assert_eq!(stored(&server, ada.until("end"))["standings"][0]["name"], "ada");
}

#[test]
fn a_command_with_nothing_to_do_says_so_and_players_keep_their_room_between_rounds() {
    let server = Server::start(&["--round", "1h", "--pause", "1h"]);
    let say = |words: &[&str]| admin(&server, words).unwrap();
    assert_eq!(say(&["end-round"]), "no round is in play in any world");
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue" }));
    ada.until("tick");
    assert_eq!(say(&["end-round", "r1"]), "ended the round in r1");
    ada.until("end");
    assert_eq!(say(&["end-round", "r1"]), "no round is in play in r1");
    assert_eq!(say(&["end-round"]), "no round is in play in any world");
    let list = say(&["list"]);
    let row: Vec<_> = list.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["ada", "rogue", "r1", "connected"]);

    assert_eq!(say(&["unban", "ada"]), "ada was not banned");
    assert_eq!(say(&["ban", "ada"]), "banned ada");
    assert_eq!(say(&["ban", "ada"]), "ada was banned already");
    assert_eq!(say(&["unban", "ada"]), "ada may play again");
}

#[test]
fn an_export_has_every_result_and_no_formula() {
    let server = Server::start(&["--pace", "lockstep", "--season", "=1+1,\"x\""]);
    let header = admin(&server, &["export"]).unwrap();
    let end = stored(&server, duel(&mut server.account("ada"), &mut server.guest("bo"), json!({})));

    admin(&server, &["export", "--output", "all.json"]).unwrap();
    let json: Value =
        serde_json::from_slice(&fs::read(server.folder().join("all.json")).unwrap()).unwrap();
    let rows = json["results"].as_array().unwrap();
    assert_eq!(column(rows, "match"), [id(&end); 2]);
    assert_eq!(column(rows, "season"), ["=1+1,\"x\""; 2]);

    let csv = admin(&server, &["export", "--format", "csv"]).unwrap();
    let records: Vec<std::collections::BTreeMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(records.len(), 2);
    for (record, row) in records.iter().zip(rows) {
        for (field, value) in row.as_object().unwrap() {
            let cell = match value {
                _ if field == "season" => "'=1+1,\"x\"".to_owned(),
                Value::String(text) => text.clone(),
                Value::Null => String::new(),
                other => other.to_string(),
            };
            assert_eq!(record[field], cell);
        }
    }
    assert_eq!(admin(&server, &["export", "--game", "rogue"]).unwrap(), header);
    for (flag, nearest) in [("--game", "the nearest: rogue"), ("--season", "the nearest: =1+1")] {
        assert!(admin(&server, &["export", flag, "rouge"]).unwrap_err().contains(nearest));
    }
    assert_eq!(server.log().matches("the admin exported results").count(), 4);
}

#[test]
fn a_backup_made_during_play_serves_as_a_database() {
    let server = Server::start(LOCKSTEP);
    let (mut ada, mut bo) = (server.account("ada"), server.account("bo"));
    let end = stored(&server, duel(&mut ada, &mut bo, json!({})));
    std::thread::scope(|scope| {
        scope.spawn(|| (0..5).for_each(|_| drop(duel(&mut ada, &mut bo, json!({})))));
        admin(&server, &["backup", "sent.db"]).unwrap();
        outcome(tenhertz().current_dir(server.folder()).args(["admin", "backup", "read.db"]))
            .unwrap();
    });
    assert!(admin(&server, &["backup", "tenhertz.db"]).unwrap_err().contains("never replaces"));
    assert!(admin(&server, &["backup", "missing/b.db"]).unwrap_err().contains("cannot write in"));
    eventually("scratch files to go", || {
        let mut names =
            fs::read_dir(server.folder()).unwrap().map(|file| file.unwrap().file_name());
        names.all(|name| !name.to_string_lossy().starts_with('.')).then_some(())
    });

    for backup in ["sent.db", "read.db"] {
        let restored =
            Server::start(&["--database", server.folder().join(backup).to_str().unwrap()]);
        assert_eq!(stored(&restored, end.clone())["standings"], end["standings"]);
        restored.connect().hello(json!({ "token": ada.welcome["token"] }));
    }
}
