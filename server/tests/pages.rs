//! The pages and their files, as far as no browser is needed. `browser/` has the rest.

use serde_json::json;

use crate::harness::{ADMIN_TOKEN, Server, request};

#[test]
fn the_front_page_says_who_plays_and_gives_a_bot_for_this_address() {
    let server = Server::start(&["--join-code", "open-sesame"]);
    let mut ada = server.connect().hello(json!({ "name": "ada", "code": "open-sesame" }));
    ada.join(json!({ "game": "minesweeper", "options": { "turn_ticks": 6000 } }));
    ada.until("tick");

    let page = crate::harness::eventually("the room to be listed", || {
        Some(server.get("/").text()).filter(|page| page.contains("~ada"))
    });
    assert!(page.contains(&format!("ws://{}/api/client", server.address)), "{page}");
    assert!(page.contains("\nhello[\"code\"] = \"the join code\"\nwith connect("), "{page}");
    assert!(!page.contains("open-sesame"));
}

#[test]
fn the_front_page_takes_a_proxys_address_only_if_it_is_plain() {
    let server = Server::start(&[]);
    let page = |prefix| {
        let proxy = [
            ("host", "arena.test"),
            ("x-forwarded-proto", "https"),
            ("x-forwarded-prefix", prefix),
        ];
        request("GET", &server.url("/"), &proxy, &[]).text()
    };
    assert!(page("/play").contains("wss://arena.test/play/api/client"));
    assert!(page("/$(id)\"").contains("wss://arena.test/api/client"));
}

#[test]
fn every_page_is_html_with_a_policy_and_has_one_address() {
    let server = Server::start(&[]);
    for path in ["/", "/watch", "/admin", "/play/rogue", "/play/tictactoe", "/play/minesweeper"] {
        let reply = server.get(path);
        assert_eq!(reply.status, 200, "{path}");
        assert_eq!(reply.headers["content-type"], "text/html; charset=utf-8");
        assert!(reply.headers.contains_key("content-security-policy"));
    }
    assert_eq!(server.get("/watch/?room=r1").headers["location"], "../watch?room=r1");
    assert_eq!(server.get("/play/chess").status, 404);
}

#[test]
fn every_listed_tile_is_a_png() {
    let server = Server::start(&[]);
    let tiles: Vec<(u32, String)> = serde_json::from_value(server.get("/TileList").json()).unwrap();
    let numbers: std::collections::HashSet<_> = tiles.iter().map(|(number, _)| number).collect();
    assert!(numbers.len() == tiles.len() && tiles.len() > 50);
    for number in numbers {
        let reply = server.get(&format!("/resources/tiles/{number}.png"));
        assert_eq!(reply.headers["content-type"], "image/png", "{number}");
        assert!(reply.bytes.starts_with(b"\x89PNG"));
    }
}

#[test]
fn a_file_that_a_browser_holds_is_not_sent_again() {
    let server = Server::start(&[]);
    let first = server.get("/resources/site.css");
    let tag = first.headers["etag"].to_str().unwrap();
    let ask =
        |tags| request("GET", &server.url("/resources/site.css"), &[("if-none-match", tags)], &[]);
    assert_eq!(ask(tag).status, 304);
    let weak = format!("\"old\", W/{tag}");
    assert_eq!(ask(&weak).status, 304);
    assert_eq!(ask("\"old\"").bytes, first.bytes);
}

#[test]
fn nothing_but_the_embedded_files_is_served() {
    let server = Server::start(&[]);
    for path in [
        "",
        "tiles",
        "nothing.png",
        "../monsters.json",
        "..%2fmonsters.json",
        "%2e%2e/templates/home.html",
        "../../tenhertz.db",
        "pages/watch.html",
        "site.css%00.png",
    ] {
        assert_eq!(server.get(&format!("/resources/{path}")).status, 404, "{path}");
    }
}

#[test]
fn a_page_can_ask_what_its_token_is_good_for() {
    let ask = |server: &Server, token: &str| {
        let bearer = format!("Bearer {token}");
        request("GET", &server.url("/api/access"), &[("authorization", &bearer)], &[]).json()
    };
    let (private, public) = (Server::start(&[]), Server::start(&["--watch", "public"]));
    assert_eq!(ask(&private, ADMIN_TOKEN), json!({ "role": "admin", "token_accepted": true }));
    assert_eq!(ask(&private, "guess"), json!({ "role": null, "token_accepted": false }));
    assert_eq!(ask(&public, "guess"), json!({ "role": "watcher", "token_accepted": false }));
}

#[test]
fn rogue_clouds_client_draws_an_obstacle_only_where_there_is_one() {
    // The numbers that it draws as a wall, water, a fence, a tree or a grave.
    let obstacles = [104, 234, 1966, 2115, 2183, 2189, 4082];
    let server = Server::start(&[]);
    let tiles: Vec<(u32, String)> =
        serde_json::from_value(server.get("/resources/tiles/tiles.json").json()).unwrap();
    let mut ada = server.guest("ada");
    ada.join(serde_json::json!({ "game": "rogue" }));
    let map = server.get(ada.until("start")["setup"]["map"].as_str().unwrap()).json();
    for tile in map["legend"].as_object().unwrap().values() {
        let (number, name) = tiles.iter().find(|(_, name)| tile["terrain"] == **name).unwrap();
        assert_eq!(tile["walkable"], !obstacles.contains(number), "{name}");
    }
}
