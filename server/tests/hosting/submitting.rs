//! Handing in bots to a real server, with `tenhertz submit` and with plain HTTP.

use std::{
    fs,
    io::{Cursor, Read},
};

use serde_json::{Value, json};

use crate::{
    harness::{ADMIN_TOKEN, Reply, eventually, request},
    site::{PASSWORD, Site, run, submit, succeed},
};

const GAMES: [&str; 3] = ["rogue", "tictactoe", "minesweeper"];

#[test]
fn the_unchanged_starters_are_ranked_with_no_client_connected() {
    let site = Site::start("1");
    let authors = [("ada", "python"), ("bob", "javascript")];
    let entries = || authors.iter().flat_map(|author| GAMES.map(|game| (*author, game)));
    for ((name, language), game) in entries() {
        let printed = succeed(&mut submit(&site.starter(name, language, game)));
        assert!(printed.contains(&format!("version 1 of {name} for {game}")), "{printed}");
    }
    for ((name, _), game) in entries() {
        let rated = || site.hosted_entry(game, name).filter(|entry| entry["rating"].is_number());
        assert_eq!(eventually("a rating", rated)["version"], 1);
    }
    assert_eq!(site.server.metric("tenhertz_connections"), 0.0);

    // None of that shows among the connected bots.
    assert_eq!(site.server.get("/api/leaderboard?game=rogue").json()["entries"], json!([]));
    let player = site.hosted_entry("rogue", "ada").unwrap()["player"].clone();
    let lists = ["/game/rogue/all", "/game/rogue/recent", "/round", &format!("/player/{player}")];
    for list in lists {
        let page = site.server.get(&format!("/database{list}"));
        assert!(page.status == 200 && !page.text().contains("/match/m"), "{list}");
    }
    assert!(site.server.get("/database/game/rogue/hosted").text().contains("/match/m"));
    assert_eq!(site.server.get("/api/leaderboard?ladder=hostde").status, 400);
}

#[test]
fn a_broken_version_is_explained_and_the_last_good_one_plays_on() {
    let site = Site::start("1");
    let folder = site.starter("ada", "python", "tictactoe");
    let mut live = site.server.account("ada");
    succeed(&mut submit(&folder));
    let good = fs::read_to_string(folder.join("bot.py")).unwrap();

    fs::write(folder.join("brain.py"), "x = 1\ndef broken(:\n").unwrap();
    let broken = good.replace("import random", "print('hello\\x1b[2J')\nimport brain");
    fs::write(folder.join("bot.py"), broken).unwrap();
    let (succeeded, printed) = run(&mut submit(&folder));
    assert!(!succeeded);
    for part in ["version 2 of ada", "SyntaxError", "brain.py, line 2", "| hello [2J"] {
        assert!(printed.contains(part), "{printed}");
    }
    let token = site.token("ada");
    let states = || {
        let versions = site.get(&token, "/api/submissions")["submissions"].clone();
        let state = |it: &Value| json!([it["version"], it["state"], it["active"]]);
        Value::from_iter(versions.as_array().unwrap().iter().map(state))
    };
    assert_eq!(states(), json!([[2, "rejected", false], [1, "accepted", true]]));
    assert_eq!(site.call(&token, "POST", "/api/submissions/2/activate", &[]).status, 409);

    // A bare file, with no name, is a version too. The first can then be made active again.
    let bare = site.call(&token, "POST", "/api/submissions?game=tictactoe", good.as_bytes());
    assert_eq!((bare.status, &bare.json()["language"]), (201, &json!("python")));
    eventually("version 3", || {
        site.hosted_entry("tictactoe", "ada").filter(|it| it["version"] == 3)
    });
    assert_eq!(site.call(&token, "POST", "/api/submissions/1/activate", &[]).status, 200);
    assert_eq!(site.hosted_entry("tictactoe", "ada").unwrap()["version"], 1);

    // Signing in to hand these in has left the connected bot alone.
    live.join(json!({ "game": "rogue" }));
    live.until("tick");
}

#[test]
fn only_its_account_and_the_admin_read_a_version() {
    let site = Site::start("1");
    let folder = site.starter("ada", "python", "tictactoe");
    let code = fs::read_to_string(folder.join("bot.py")).unwrap();
    let code = code.replace("import random", "import random\nprint('<b>a secret</b>')");
    fs::write(folder.join("bot.py"), &code).unwrap();
    succeed(submit(&folder).args(["--bot", "v2"]));
    succeed(&mut submit(&site.starter("bob", "python", "tictactoe")));
    let (ada, bob) = (site.token("ada"), site.token("bob"));

    let challenge = site.call(&bob, "POST", "/api/submissions/2/challenge?opponent=ada/v2", &[]);
    let id = challenge.json()["match"].as_str().unwrap().to_owned();
    assert_eq!(site.played(&id)["standings"][0]["version"], 1);

    // Bob played in that match, and still sees only his own side of it.
    let (reports, page) = (format!("/api/matches/{id}/reports"), format!("/me/matches/{id}"));
    for (token, count, has_secret) in [(&*ada, 1, true), (&bob, 1, false), (ADMIN_TOKEN, 2, true)] {
        let reports = &site.get(token, &reports)["reports"];
        assert_eq!(reports.as_array().unwrap().len(), count);
        assert_eq!(reports.to_string().contains("a secret"), has_secret);
    }
    let (adas_cookie, bobs_cookie) = (site.cookie("ada"), site.cookie("bob"));
    assert!(site.page(&adas_cookie, &page).text().contains("&#60;b&#62;a secret"));
    let bobs_page = site.page(&bobs_cookie, &page);
    assert!(bobs_page.status == 200 && !bobs_page.text().contains("a secret"));

    let trial = site.get(&ada, "/api/submissions/1")["trial"].as_str().unwrap().to_owned();
    let trial = format!("/api/matches/{trial}/reports");
    for path in
        ["/api/submissions/1", "/api/submissions/1/source", "/api/submissions/1/matches", &trial]
    {
        let status = |token| site.call(token, "GET", path, &[]).status;
        assert_eq!([&*ada, ADMIN_TOKEN, &bob, "t.0"].map(status), [200, 200, 404, 401], "{path}");
        assert_eq!(
            (site.server.get(path).status, site.page(&bobs_cookie, path).status),
            (401, 404)
        );
    }
    assert_eq!(site.page(&bobs_cookie, "/me/versions/1").status, 404);
    assert_eq!(site.call(&bob, "POST", "/api/submissions/1/activate", &[]).status, 404);
    assert_eq!(site.get(&bob, "/api/submissions")["submissions"].as_array().unwrap().len(), 1);

    let stored = site.call(&ada, "GET", "/api/submissions/1/source", &[]).bytes;
    let mut zip = zip::ZipArchive::new(Cursor::new(stored)).unwrap();
    let mut everything = String::new();
    for index in 0..zip.len() {
        zip.by_index(index).unwrap().read_to_string(&mut everything).unwrap();
    }
    assert!(everything.contains(&code) && !everything.contains(PASSWORD));
}

#[test]
fn a_refused_upload_gets_its_reason_and_stores_nothing() {
    const PATH: &str = "/api/submissions?game=rogue";
    let site = Site::start("0");
    let (token, bot, large) = (site.token("ada"), b"import tenhertz\n", vec![b'#'; 20 << 20]);
    let refused = |reply: Reply, status, words: &str| {
        assert!(reply.status == status && reply.text().contains(words), "{}", reply.text());
    };
    refused(site.call(&token, "POST", PATH, &large), 413, "larger than 16 MiB");
    refused(site.server.post(PATH, &large), 401, "Bearer");
    refused(site.call(&token, "POST", PATH, b"PK\x03\x04"), 400, "the zip cannot be read");
    refused(site.call(&token, "POST", "/api/submissions", bot), 400, "which game");
    refused(site.call(&token, "POST", "/api/submissions?game=rouge", bot), 404, "rogue");
    refused(site.call(ADMIN_TOKEN, "POST", PATH, bot), 403, "a player's token");
    let guest = site.server.guest("eve");
    refused(site.call(guest.welcome["token"].as_str().unwrap(), "POST", PATH, bot), 403, "a guest");
    let elsewhere = [("cookie", &*site.cookie("ada")), ("origin", "http://127.0.0.1:1")];
    refused(request("POST", &site.server.url(PATH), &elsewhere, bot), 403, "another site");
    assert_eq!(site.get(&token, "/api/submissions")["submissions"], json!([]));

    // With no worker, good ones wait in line.
    for ahead in [0, 1] {
        let queue = &site.call(&token, "POST", PATH, bot).json()["queue"];
        assert_eq!((&queue["ahead"], &queue["in_play"]), (&json!(ahead), &json!(0)));
    }
}
