//! `/api/leaderboard` and `/api/matches/{id}`.

use super::*;

#[test]
fn two_rounds_are_on_the_database_page_and_survive_a_kill() {
    let mut server = Server::start(&["--round", "10s", "--pause", "1s"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue" }));
    let mut ends = Vec::new();
    while ends.len() < 2 {
        let message = ada.recv();
        match message["type"].as_str() {
            Some("tick") => ada.act(&message, json!({ "do": "step", "dir": "east" })),
            Some("end") => ends.push(message),
            _ => {}
        }
    }
    let is_shown = |server: &Server| {
        let page = server.get("/database").text();
        page.contains(">ada<") && ends.iter().all(|end| page.contains(&format!(">{}<", id(end))))
    };
    crate::harness::eventually("both rounds", || is_shown(&server).then_some(()));
    server.restart();
    assert!(is_shown(&server));
    assert_eq!(column(&entries(&server, "game=rogue"), "games"), [2]);
    server.connect().hello(json!({ "token": ada.welcome["token"] }));
}

#[test]
fn the_board_lists_accounts_and_rates_only_open_matches() {
    let server = Server::start(&["--pace", "lockstep", "--season", "spring"]);
    let (mut ada, mut bo) = (server.account("ada"), server.account("bo"));
    let friendly = stored(&server, duel(&mut ada, &mut server.guest("cy"), json!({})));
    assert_eq!(friendly["rated"], false);
    assert!(column(friendly["standings"].as_array().unwrap(), "name").contains(&json!("~cy")));
    let board = entries(&server, "game=tictactoe");
    assert_eq!(
        (column(&board, "name"), column(&board, "rating")),
        (vec![json!("ada")], vec![Value::Null])
    );

    let end = duel(&mut ada, &mut bo, json!({}));
    let rated = stored(&server, end.clone());
    for (field, value) in [("game", "tictactoe"), ("variant", "3x3"), ("season", "spring")] {
        assert_eq!(rated[field], value);
    }
    assert_eq!((&rated["match"], &rated["rated"]), (&end["match"], &json!(true)));
    let standings = |of: &Value, field| column(of["standings"].as_array().unwrap(), field);
    for field in ["rank", "name", "seat", "score", "won"] {
        assert_eq!(standings(&rated, field), standings(&end, field));
    }
    stored(&server, duel(&mut ada, &mut bo, json!({ "options": { "size": 5 } })));

    let board = entries(&server, "game=tictactoe");
    assert_eq!(column(&board, "name"), standings(&end, "name"));
    assert_eq!(column(&board, "rating"), standings(&rated, "rating"));
    assert_eq!(column(&board, "rank"), [1, 2]);
    let games = |query| {
        column(&entries(&server, query), "games").iter().flat_map(Value::as_i64).sum::<i64>()
    };
    assert_eq!(games("game=tictactoe"), 5);
    assert_eq!(games("game=tictactoe&variant=3x3&season=spring"), 3);
    assert_eq!(games("game=tictactoe&season=default"), 0);
    assert_eq!(entries(&server, "game=tictactoe&limit=1&variant="), board[..1]);
    assert_eq!(entries(&server, "game=tictactoe&offset=1"), board[1..]);
}

#[test]
fn a_bad_request_says_what_is_wrong() {
    let server = Server::start(&[]);
    for (path, status, cause) in [
        ("leaderboard?game=chess", 404, "rogue"),
        ("leaderboard?game=rogue&limit=-1", 400, "limit"),
        ("leaderboard?game=rogue&offset=99999999999999999999", 400, "offset"),
        ("leaderboard?game=rogue&season=%00", 400, "NUL"),
        ("matches/m1", 404, "no finished match"),
        ("matches/m99999999999999999999", 404, "no finished match"),
    ] {
        let reply = server.get(&format!("/api/{path}"));
        assert_eq!(reply.status, status, "{path}");
        assert!(reply.json()["message"].as_str().unwrap().contains(cause), "{}", reply.text());
    }
}
