//! What the page says of an author's bots.

use super::*;
use crate::{harness::eventually, storage::duel};

#[test]
fn the_table_has_only_the_accounts_own_bots_with_their_round_trip_and_lateness() {
    let server = Server::start(&[]);
    let (mut bot, _other) = (named_bot(&server, "ada", "v2"), server.account("adam"));
    bot.join(json!({ "game": "rogue", "room": "cave" }));
    let first = bot.until("tick");
    bot.until("tick");
    bot.act(&first, wait());
    bot.until_that(|tick| tick["results"][0]["late"].is_number());

    let listed = eventually("a round trip", || {
        bot.until("tick");
        let mut list = server.as_admin("GET", "players", "").json();
        Some(list["players"][0].take()).filter(|bot| bot["round_trip_ms"].is_number())
    });
    assert_eq!(json!([listed["account"], listed["actions"], listed["late"]]), json!(["ada", 1, 1]));
    let ada = Author::sign_in(&server, "ada");
    let [own, named] = &ada.bots(&server)[..] else { panic!("ada has two players") };
    assert_eq!(own, "ada not connected – – Watch");
    assert!(named.starts_with("ada/v2 connected rogue in cave "), "{named}");
    assert!(named.ends_with(" ms 1 of 1 Watch"), "{named}");

    drop(bot);
    eventually("the bot to go", || ada.bots(&server)[1].contains("not connected").then_some(()));
    let _again = named_bot(&server, "ada", "v2");
    assert!(ada.bots(&server)[1].contains("0 of 0"));
}

#[test]
fn the_page_has_each_bots_rank_and_its_matches_with_their_replays() {
    let server = Server::start(&["--pace", "lockstep"]);
    let (mut bot, mut rival) = (named_bot(&server, "ada", "v2"), server.account("bo"));
    let ada = Author::sign_in(&server, "ada");
    assert!(ada.get(&server, "/me").text().contains("have not finished a match"));

    let end = duel(&mut bot, &mut rival, json!({}));
    let id = end["match"].as_str().unwrap();
    let page = eventually("the replay", || {
        Some(ada.get(&server, "/me").text()).filter(|it| it.contains(&format!("watch?replay={id}")))
    });
    let rank = if end["standings"][0]["name"] == "ada/v2" { 1 } else { 2 };
    let [ranks, matches] = ["ranks", "matches"]
        .map(|table| rows(page.split_once(&format!("id=\"{table}\"")).unwrap().1));
    assert_eq!((ranks.len(), matches.len()), (1, 1));
    assert!(ranks[0].starts_with("ada/v2 Tic-tac-toe"), "{ranks:?}");
    assert!(ranks[0].contains(&format!("provisional {rank} ")), "{ranks:?}");
    assert!(matches[0].starts_with(id) && matches[0].contains("ada/v2"), "{matches:?}");
}
