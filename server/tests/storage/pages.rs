//! The pages under `/database`.

use std::collections::BTreeMap;

use super::*;

/// Where each link and form on the page at `path` leads.
fn targets(path: &str, page: &str) -> Vec<String> {
    let attributes = ["href=\"", "action=\""].into_iter().flat_map(|name| page.split(name).skip(1));
    let resolve = |rest: &str| {
        let link = rest.split('"').next().unwrap().replace("&#38;", "&");
        assert!(link.starts_with('.'), "{path} has a link that is not relative: {link}");
        let mut folder: Vec<_> = path.split('?').next().unwrap().split('/').collect();
        folder.truncate(folder.len() - 1 - link.matches("../").count());
        assert!(!folder.is_empty(), "{link} leads from {path} to above the root");
        format!("{}/{}", folder.join("/"), link.trim_start_matches(['.', '/']))
    };
    attributes.map(resolve).collect()
}

/// Follows every link that stays under `/database`, and checks that all the others lead somewhere.
fn crawl(server: &Server, starts: &[&str]) -> BTreeMap<String, String> {
    let mut pages = BTreeMap::new();
    let mut queue: Vec<_> = starts.iter().map(|path| path.to_string()).collect();
    while let Some(path) = queue.pop() {
        if pages.contains_key(&path) {
            continue;
        }
        let reply = server.get(path.split('#').next().unwrap());
        assert_eq!(reply.status, 200, "{path}");
        if path.contains("/database") {
            queue.extend(targets(&path, &reply.text()));
        }
        pages.insert(path, reply.text());
    }
    pages.retain(|path, _| path.contains("/database") && !path.ends_with(".css"));
    pages
}

#[test]
fn every_link_leads_somewhere_and_a_users_text_stays_text() {
    let server = Server::start(&["--pace", "lockstep", "--season", "<i>\"1&2"]);
    let (mut ada, mut bo) = (server.account("ada"), server.guest("bo"));
    let ends = [(); 2].map(|()| stored(&server, duel(&mut ada, &mut bo, json!({}))));
    let number = &id(&ends[0])[1..];
    let old_round = format!("/database/round/{number}/");
    let starts = [
        "/database",
        "/database/?season=other",
        "/database/search?q=%22%3E%3Ci%3E",
        "/database/round/recent/",
        "/database/round/all",
        "/RogueCloudServer/database/user/1/",
        &old_round,
    ];
    let pages = crawl(&server, &starts);
    for (path, page) in &pages {
        assert!(!page.contains("<i>") && !page.contains("<script"), "{path}");
    }
    for path in [
        "/database",
        "/database/game/tictactoe/all",
        "/database/game/tictactoe/matches",
        &old_round,
    ] {
        assert!(pages[path].contains(">ada<") && pages[path].contains(">~bo<"), "{path}");
    }
    assert!(!pages["/database/game/tictactoe"].contains("~bo"));
    assert!(!pages["/database/?season=other"].contains("ada"));
    for path in ["/database/player/1", "/RogueCloudServer/database/user/1/"] {
        assert_eq!(pages[path].matches("<circle").count(), 2, "{path}");
        assert!(ends.iter().all(|end| pages[path].contains(id(end))), "{path}");
    }
    assert!(server.get("/database/search?q=AD").text().contains(">ada<"));
    assert!(server.get(&format!("/database/search?q=m{number}")).text().contains("/match/m"));
}

#[test]
fn pages_of_a_long_list_show_each_match_once() {
    let server = Server::start(&["--pace", "lockstep", "--max-messages-per-second", "100000"]);
    let (mut ada, mut bo) = (server.guest("ada"), server.guest("bo"));
    let ends: Vec<_> = (0..52).map(|_| duel(&mut ada, &mut bo, json!({}))).collect();
    stored(&server, ends[51].clone());
    let first = server.get("/database/game/tictactoe/matches").text();
    let second = server.get("/database/game/tictactoe/matches?page=2").text();
    assert!(first.contains("matches?page=2") && !second.contains("page=3"));
    for (index, end) in ends.iter().enumerate() {
        assert_eq!([&first, &second].map(|page| page.contains(id(end))), [index >= 2, index < 2]);
    }
    // Each match had a winner and a loser, so there are 52 equal scores and then 52 lower ones.
    for view in ["all", "recent"] {
        let page = server.get(&format!("/database/game/tictactoe/{view}?page=2")).text();
        assert_eq!(["rank-1\"", "rank-53\""].map(|rank| page.matches(rank).count()), [2, 48]);
    }
}

#[test]
fn what_is_not_there_gets_a_page_that_says_so() {
    let server = Server::start(&[]);
    for (path, status) in [
        ("user/99/", 404),
        ("player/x", 404),
        ("round/7/", 404),
        ("game/chess", 404),
        ("game/rogue/worst", 404),
        ("game/rogue?page=0", 400),
        ("game/rogue?page=4294967295", 400),
        ("search?q=%00", 400),
    ] {
        let reply = server.get(&format!("/database/{path}"));
        assert_eq!(reply.status, status, "{path}");
        assert!(reply.text().contains("Back to the leaderboard"), "{path}");
    }
}

#[test]
fn a_page_past_the_end_of_a_list_leads_back_to_the_first() {
    let server = Server::start(LOCKSTEP);
    stored(&server, duel(&mut server.account("ada"), &mut server.account("bo"), json!({})));
    for list in
        ["game/tictactoe", "game/tictactoe/all", "game/tictactoe/matches", "player/1", "search"]
    {
        let path = format!("/database/{list}?page=9");
        let page = server.get(&path).text();
        let (_, notice) = page.split_once("This list ends before page 9").expect(list);
        assert!(!notice.contains(" yet") && !notice.contains("page=8"), "{list}");
        assert!(server.get(&targets(&path, notice)[0]).text().contains(">ada<"), "{list}");
    }
}

#[test]
fn the_overview_ranks_the_same_players_as_the_whole_ranking() {
    let server = Server::start(&[]);
    for (name, options) in [("ada", json!({})), ("bo", json!({ "rows": 4 }))] {
        let mut player = server.account(name);
        player.join(json!({ "game": "minesweeper", "options": options }));
        player.until("tick");
        player.send(json!({ "type": "leave" }));
        stored(&server, player.until("end"));
    }
    for path in ["/database", "/database/game/minesweeper"] {
        let page = server.get(path).text();
        let ranking = page.split("<tbody>").nth(1).unwrap().split("</tbody>").next().unwrap();
        assert!(ranking.contains(">ada<") && !ranking.contains(">bo<"), "{path}");
    }
}
