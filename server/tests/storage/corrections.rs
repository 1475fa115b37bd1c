//! `tenhertz admin void` and `tenhertz admin forget`.

use std::{fs, process::Command};

use super::{admin::admin, *};
use crate::{
    contest::finished,
    harness::eventually,
    harness::postgres::{new_database, psql},
    replays::{download, lines, verify},
};

#[test]
fn void_results_stay_visible_and_count_nowhere_until_they_are_restored() {
    let server = Server::start(LOCKSTEP);
    let (mut ada, mut bo) = (server.account("ada"), server.account("bo"));
    let first = stored(&server, duel(&mut ada, &mut bo, json!({})));
    let after_one = entries(&server, "game=tictactoe");
    let second = stored(&server, duel(&mut ada, &mut bo, json!({})));
    let after_two = entries(&server, "game=tictactoe");

    let report = admin(&server, &["void", id(&second), "--reason", "=1 <b>lag"]).unwrap();
    assert!(report.starts_with(&format!("{} is void\n", id(&second))), "{report}");
    assert_eq!(entries(&server, "game=tictactoe"), after_one);
    assert_eq!(stored(&server, second.clone())["void_reason"], "=1 <b>lag");
    let page = |path: String| server.get(&format!("/database/{path}")).text();
    let match_page = page(format!("match/{}", id(&second)));
    assert!(match_page.contains("lag") && !match_page.contains("<b>lag"), "{match_page}");
    assert!(page(format!("player/{}", after_one[0]["player"])).contains(">void<"));
    assert!(!page("game/tictactoe/all".into()).contains(id(&second)));
    assert_eq!(admin(&server, &["export"]).unwrap().matches(",'=1 <b>lag").count(), 2);
    admin(&server, &["void", id(&second), "--undo"]).unwrap();
    assert_eq!(entries(&server, "game=tictactoe"), after_two);

    admin(&server, &["void", "BO", "--reason", "copied"]).unwrap();
    assert_eq!(column(&entries(&server, "game=tictactoe"), "name"), ["ada"]);
    for result in stored(&server, first)["standings"].as_array().unwrap() {
        assert_eq!(result["void_reason"] == "copied", result["name"] == "bo", "{result}");
    }
    admin(&server, &["void", "bo", "--undo"]).unwrap();
    assert_eq!(admin(&server, &["void", "bo", "--undo"]).unwrap(), "bo was not void");
    assert_eq!(entries(&server, "game=tictactoe"), after_two);
    assert_eq!(server.log().matches("the admin made results void").count(), 2);
}

#[test]
fn a_faulty_order_is_refused_with_its_cause() {
    let server = Server::start(LOCKSTEP);
    let end = stored(&server, duel(&mut server.account("ada"), &mut server.guest("bo"), json!({})));
    server.account(id(&end));
    import(&server, "id,name\nada,Someone Else\n");
    let (long, next) = ("x".repeat(201), format!("{}9", id(&end)));
    for (words, cause) in [
        (&["void", "adda", "--reason", "x"][..], "the nearest: ada"),
        (&["void", &next, "--undo"], id(&end)),
        (&["void", id(&end), "--undo"], "--kind match"),
        (&["void", "ada", "--reason", &long], "1 to 200 characters"),
        (&["void", "ada", "--reason", "a\u{1b}[2J"], "one line"),
        (&["forget", "ada/bot"], "the nearest: ada"),
        (&["forget", "ada"], "--kind person"),
    ] {
        let error = admin(&server, words).unwrap_err();
        assert!(error.contains(cause), "{words:?}: {error}");
    }
    assert_eq!(server.as_admin("POST", "void", r#"{"name":"ada"}"#).status, 400);
    assert_eq!(server.as_admin("POST", "forget", r#"{"name":"a\u0000"}"#).status, 400);
    admin(&server, &["void", id(&end), "--kind", "match", "--reason", "x"]).unwrap();
    assert!(admin(&server, &["forget", "ada", "--kind", "person"]).unwrap().contains("last of"));
    server.account("ada");
}

#[test]
fn a_stages_standings_stay_whole_when_an_entrant_is_forgotten() {
    let server = Server::start(&["--pace", "lockstep", "--pause", "0s", "--stage-wait", "10m"]);
    let (mut zelda, mut bo) = (server.account(NAME), server.account("bo"));
    let stage = ["stage", "heats", "--game=tictactoe", "--rounds=1", "--entrants=zelda,bo"];
    admin(&server, &stage).unwrap();
    admin(&server, &["start", "heats"]).unwrap();
    let end = duel(&mut zelda, &mut bo, json!({}));
    let before = json!(finished(&server, "heats")).to_string();
    download(&server, &end);

    admin(&server, &["forget", NAME]).unwrap();
    assert_eq!(json!(finished(&server, "heats")).to_string(), before.replace(NAME, "forgotten~1"));
    assert_nameless("the grades", admin(&server, &["grades", "heats"]).unwrap().as_bytes());
    verify(download(&server, &end)).unwrap();
    let result = stored(&server, end);
    assert_eq!((&result["stage"], &result["round"]), (&json!("heats"), &json!(1)));
}

/// Returns the logins.
fn import(server: &Server, roster: &str) -> Value {
    server.as_admin("POST", "roster", roster).json()["logins"].take()
}

/// Everything that is to be forgotten has this in it, in some letter case.
const NAME: &str = "zelda";

#[track_caller]
fn assert_nameless(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    if let Some(at) = text.find(NAME) {
        let around =
            text.floor_char_boundary(at.saturating_sub(80))..text.ceil_char_boundary(at + 80);
        panic!("{what} has the name: {:?}", &text[around]);
    }
}

fn end_round(server: &Server, player: &mut Client) -> Value {
    admin(server, &["end-round"]).unwrap();
    stored(server, player.until("end"))
}

/// `orders` takes the orders, and the players are on `server`. `run` runs SQL, and `dump` gives all
/// that the database holds.
fn forget_everywhere(
    server: &Server,
    orders: &Server,
    mut run: impl FnMut(&'static str),
    dump: impl Fn() -> Vec<u8>,
) {
    let logins =
        import(orders, "id,name,team\nzelda1,Zelda One,Zelda\nzelda2,Zelda Two,Zelda\n7,Bo,B\n");
    let login = logins.as_array().unwrap().iter().find(|it| it["id"] == "zelda1").unwrap();
    let hello = json!({ "name": login["account"], "password": login["password"] });
    let mut as_bot = hello.clone();
    as_bot["bot"] = "zelda-bot".into();
    let (mut zelda, mut bot) = (server.connect().hello(hello), server.connect().hello(as_bot));
    let (mut bo, mut cy) = (server.account("bo2"), server.account("cy"));
    let mut ends = vec![
        duel(&mut zelda, &mut bo, json!({})),
        duel(&mut bot, &mut bo, json!({ "room": "Zelda vs bo" })),
        duel(&mut cy, &mut bo, json!({ "room": "not-zelda" })),
        duel(&mut cy, &mut bo, json!({})),
    ];
    zelda.join(json!({ "game": "minesweeper", "options": { "turn_ticks": 1 } }));
    ends.push(zelda.until("end"));
    // The account is in a round from its start, and its bot joins later.
    for player in [&mut zelda, &mut bo, &mut bot] {
        player.join(json!({ "game": "rogue" }));
        player.until("tick");
    }
    ends.push(end_round(server, &mut bo));
    for end in &ends {
        download(server, end);
    }
    admin(orders, &["void", id(&ends[3]), "--reason", "zelda/zelda-bot helped"]).unwrap();
    admin(orders, &["void", "cy", "--reason", "copied from ZELDA TWO"]).unwrap();
    run("INSERT INTO announcements (text, said_ms) VALUES ('Zelda One (zelda1), come at 7', 0)");
    let untouched = download(server, &ends[3]);
    let others = || {
        let mut ranking = entries(server, "game=tictactoe");
        ranking.retain(|entry| entry["name"] == "bo2");
        ["rating", "games", "wins"].map(|field| column(&ranking, field))
    };
    let before = others();
    assert!(String::from_utf8_lossy(&dump()).contains(NAME));

    // The next round is in play while the orders are carried out.
    bo.until("start");
    let logged = orders.log().len();
    assert!(admin(orders, &["forget", "zelda1"]).unwrap().contains("team keeps its account"));
    assert!(admin(orders, &["forget", "zelda2"]).unwrap().contains("its account too"));
    assert!(admin(orders, &["forget", "zelda2"]).unwrap_err().contains("there is no"));
    for player in [&mut zelda, &mut bot] {
        player.refused("banned");
        let token = json!({ "token": player.welcome["token"] });
        assert_eq!(refusal_of(server, token), "bad_credentials");
    }
    ends.push(end_round(server, &mut bo));
    assert_eq!(ends[6]["standings"].as_array().unwrap().len(), 3);

    let mut paths = vec!["/database".to_owned(), "/database/search?q=e".into()];
    for end in &ends {
        let replay = download(server, end);
        assert_nameless(id(end), json!(lines(&replay)).to_string().as_bytes());
        verify(&replay).unwrap();
        paths
            .extend(["/database/match/", "/api/matches/"].map(|path| format!("{path}{}", id(end))));
    }
    let players =
        column(stored(server, ends[5].clone())["standings"].as_array().unwrap(), "player");
    for game in ["rogue", "tictactoe", "minesweeper"] {
        paths.push(format!("/api/leaderboard?game={game}"));
        paths.extend(
            ["", "/all", "/recent", "/matches"].map(|it| format!("/database/game/{game}{it}")),
        );
        paths.extend(players.iter().map(|player| format!("/database/player/{player}?game={game}")));
    }
    for path in paths {
        let reply = server.get(&path);
        assert_eq!(reply.status, 200, "{path}");
        assert_nameless(&path, &reply.bytes);
    }
    for action in ["export", "export?format=json", "accounts", "players"] {
        assert_nameless(action, &server.as_admin("GET", action, "").bytes);
    }
    assert_nameless("the log", &orders.log().as_bytes()[logged..]);
    let database = dump();
    assert_nameless("the database", &database);
    assert!(String::from_utf8_lossy(&database).contains("forgotten (forgotten), come at 7"));
    assert_eq!((others(), download(server, &ends[3])), (before, untouched));

    let newcomer = stored(server, duel(&mut server.account(NAME), &mut cy, json!({})));
    let ranking = entries(server, "game=tictactoe");
    assert!(ranking.iter().any(|it| it["name"] == NAME && it["games"] == 1), "{newcomer}");
}

const ROUNDS: [&str; 4] = ["--round", "1h", "--pause", "0s"];

#[test]
fn a_forgotten_name_is_nowhere_in_sqlite() {
    let server = Server::start(&ROUNDS);
    let file = |suffix| server.folder().join(format!("tenhertz.db{suffix}"));
    let run = |sql| drop(Sqlite::open(&file("")).run(sql));
    forget_everywhere(&server, &server, run, || {
        let is_wiped =
            || Sqlite::open(&file("")).run("SELECT '' || erasures FROM tenhertz") == ["0"];
        eventually("the file to be rebuilt", || is_wiped().then_some(()));
        ["", "-wal"].map(|suffix| fs::read(file(suffix)).unwrap()).concat()
    });
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
fn a_forgotten_name_is_nowhere_in_postgres_or_on_another_pod() {
    let url = new_database();
    let pods = [(); 2].map(|()| Server::start(&[&ROUNDS[..], &["--database", &url]].concat()));
    let dump = || {
        let output = Command::new("pg_dump").arg(&url).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    forget_everywhere(&pods[0], &pods[1], |sql| drop(psql(&url, sql)), dump);
}
