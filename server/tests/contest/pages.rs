//! What the projector's route, a stage's page and `/me` say of stages.

use serde_json::{Value, json};

use super::{QUICK, admin, bots::Login, finished};
use crate::{
    harness::{Server, request},
    me::{Author, named_bot, rows},
};

const ROSTER: &str = "ID,Name,Team\n007,Ada Byron,<b>=x\n008,Bo Chen,Owls\n009,Cy Dunn,\n";

/// A server with [`ROSTER`], and the login of each of its rows.
fn course() -> (Server, Vec<Login>) {
    let server = Server::start(&["--pace", "lockstep", "--pause", "0s", "--stage-wait", "2s"]);
    let imported = server.as_admin("POST", "roster", ROSTER).json();
    let login = |row: &Value| {
        let [name, password] = ["account", "password"].map(|key| row[key].as_str().unwrap());
        Login::new(server.address, name, password)
    };
    let logins = imported["logins"].as_array().unwrap().iter().map(login).collect();
    (server, logins)
}

/// What a watcher's token gets from `/api/projector`.
fn projector(server: &Server, query: &str) -> Value {
    let token = server.as_admin("GET", "watch-token", "").json()["token"].take();
    let bearer = format!("Bearer {}", token.as_str().unwrap());
    let url = server.url(&format!("/api/projector{query}"));
    request("GET", &url, &[("authorization", &bearer)], &[]).json()
}

fn table(page: &str, id: &str) -> Vec<String> {
    rows(page.split_once(&format!("id=\"{id}\"")).expect(id).1)
}

#[test]
fn the_projector_tells_watchers_who_is_ready_and_names_no_person() {
    let (server, logins) = course();
    assert_eq!(server.get("/api/projector").status, 401);
    assert_eq!(Server::start(&["--watch", "public"]).get("/api/projector").status, 200);
    assert_eq!(projector(&server, "")["stage"], Value::Null);

    admin(&server, "stage heats --rounds 1").unwrap();
    admin(&server, "say 'Pizza at 8'").unwrap();
    let hello = |login: &Login, bot: Value| {
        server
            .connect()
            .hello(json!({ "name": login.name, "password": login.password, "bot": bot }))
    };
    let _players = (hello(&logins[0], Value::Null), hello(&logins[1], "practice".into()));
    let shown = projector(&server, "");
    let entrants = shown["entrants"].as_array().unwrap();
    let ready: Vec<_> = entrants.iter().filter(|it| it["ready"] == true).collect();
    assert_eq!((entrants.len(), ready.len(), &ready[0]["team"]), (3, 1, &json!("<b>=x")));
    assert_eq!(shown["announcements"][0]["text"], "Pizza at 8");
    for name in ["Byron", "Chen", "Dunn"] {
        assert!(!shown.to_string().contains(name), "{shown}");
    }
}

#[test]
fn a_finished_stage_stays_current_until_another_is_set_up_or_started() {
    let server = Server::start(QUICK);
    let _players = ["ada", "bob"].map(|name| server.account(name));
    for (words, current) in [
        ("stage heats --rounds 1", "heats"),
        ("start heats", "heats"),
        ("stage final --rounds 1", "heats"),
        ("finish heats", "heats"),
        ("stage extra --rounds 1", "extra"),
        ("start final", "final"),
        ("pause", "final"),
    ] {
        admin(&server, words).unwrap();
        let shown = projector(&server, "");
        assert_eq!(shown["stage"]["stage"], current, "{words}");
        assert_eq!(shown["entrants"].as_array().unwrap().len(), 2, "{words}");
    }
    assert_eq!(projector(&server, "?stage=heats")["stage"]["state"], "finished");
}

#[test]
fn a_stages_page_has_its_standings_and_matches_and_a_team_sees_its_place() {
    let (server, logins) = course();
    let _bots = [&logins[0], &logins[1]].map(|login| login.bundled("tictactoe", "perfect"));
    crate::harness::eventually("both bots", || {
        let players = server.as_admin("GET", "players", "").json();
        let is_playing = |it: &&Value| it["room"].is_string() && it["house"] == false;
        (players["players"].as_array()?.iter().filter(is_playing).count() == 2).then_some(())
    });
    admin(&server, "stage heats --rounds 2 --game tictactoe").unwrap();
    assert!(server.get("/database/stage/heats").text().contains("not started"));
    admin(&server, "start heats").unwrap();
    finished(&server, "heats");
    assert!(server.get("/database").text().contains("database/stage/heats"));

    let page = server.get("/database/stage/HEATS").text();
    let lines = table(&page, "standings");
    assert!(
        lines[..2].iter().all(|it| it.starts_with("1 ") && it.contains(" 0.500 ")),
        "{lines:?}"
    );
    assert!(lines[0].contains('≈') && page.contains("their order may be luck"), "{lines:?}");
    assert!(
        lines[2].starts_with(&format!("3 {} absent from 2 rounds 0.000", logins[2].name)),
        "{lines:?}"
    );
    assert!(!page.contains("<b>") && !page.contains("Byron") && !page.contains("Dunn"));
    let second = &rows(page.split_once("Round 2").unwrap().1)[0];
    let id = second.split(' ').next().unwrap();
    assert!(server.get(&format!("/database/match/{id}")).text().contains("heats</a>, round 2"));

    let unknown = server.get("/database/stage/haets");
    assert!(unknown.status == 404 && unknown.text().contains("the nearest: heats"));

    admin(&server, "say '<i>Pizza'").unwrap();
    let team = Author::sign_in_with(&server, &logins[1].name, &logins[1].password);
    let me = team.get(&server, "/me").text();
    assert!(me.contains(">Owls<") && me.contains("Bo Chen") && !me.contains("Byron"));
    assert_eq!(table(&me, "stages"), ["heats finished 2 of 2 1 of 3 0.500 0"]);
    let refreshed = team.get(&server, "/me/bots").text();
    assert!(refreshed.contains("Pizza") && !refreshed.contains("<i>"));
}

#[test]
fn an_author_gives_the_seat_to_one_of_their_own_bots() {
    let server = Server::start(QUICK);
    let _bots = ["ada", "bob"].map(|account| named_bot(&server, account, "v2"));
    admin(&server, "stage heats --rounds 1 --entrants ada,bob").unwrap();
    let ada = Author::sign_in(&server, "ada");
    let choose = |bot: &str| ada.post(&server, &format!("action=choose_bot&bot={bot}")).status;
    let is_ready = || projector(&server, "")["entrants"][0]["ready"] == true;

    assert_eq!((choose("bob/v2"), is_ready()), (400, false));
    assert_eq!(server.post("/me", "action=choose_bot&bot=ada/v2").status, 403);
    assert_eq!((choose("ada/v2"), is_ready()), (303, true));
    assert!(ada.get(&server, "/me").text().contains("with the bot name <code>v2</code>"));
    assert_eq!((choose("ada"), is_ready()), (303, false));
}
