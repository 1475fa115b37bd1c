//! Watchers and the admin, who see every pod through any one.

use serde_json::{Value, json};

use super::{site::*, *};
use crate::{
    harness::{eventually, request},
    me::Author,
};

fn column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|line| line[field].clone()).collect()
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_watcher_lists_and_follows_the_rooms_of_other_pods() {
    let _postgres = share_postgres();
    let mut site = Site::start(&[]);
    let [a, b, c] = &mut site.pods;
    let (mut ada, mut bob, mut eve) = (a.guest("ada"), c.guest("bob"), b.guest("eve"));
    meet(&mut ada, &mut bob, "den");
    enter(&mut eve, in_room(rogue(), "cave"));
    for pod in [&*a, b, c] {
        assert_eq!(column(&pod.get("/api/rooms").json()["rooms"], "room"), ["den", "cave"]);
    }

    let mut watcher = c.watch("&delta=true");
    assert_eq!(column(&watcher.expect("rooms")["rooms"], "room"), ["den", "cave"]);
    assert_eq!(watcher.until("start")["room"], "den");
    assert_eq!(finish([&mut ada, &mut bob]), watcher.until("end"));
    assert_eq!(watcher.until("closed")["room"], "den");

    watcher.send(json!({ "type": "watch", "room": "cave" }));
    assert_eq!(watcher.until("start")["room"], "cave");
    assert!(watcher.until("tick")["view"].is_object());
    watcher.until_that(|message| message["delta"].is_object());
    b.kill();
    assert_eq!(watcher.until("closed")["room"], "cave");
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_relayed_public_watcher_sees_no_more_than_a_direct_one() {
    let _postgres = share_postgres();
    let site = Site::start(&["--watch", "public"]);
    let [a, b, _] = &site.pods;
    let mut ada = a.guest("ada");
    let options = json!({ "first_click": "any", "turn_ticks": 6000 });
    enter(&mut ada, json!({ "game": "minesweeper", "options": options }));
    ada.send(json!({ "type": "debug", "text": "private" }));
    let public = |pod: &Server| Client::connect(pod.address, "/api/browser").until("tick");
    assert_eq!(public(b), public(a));
    assert_eq!(b.watch("").until("tick"), a.watch("").until("tick"));
    assert_ne!(b.watch("").until("tick"), public(b));
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn the_admins_orders_reach_every_pod() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let mut players = [a.account("ada"), b.guest("bob"), b.account("eve")];
    let rooms = players.each_mut().map(|player| enter(player, rogue())["room"].clone());
    let list = &admin(c, "players", Value::Null)["players"];
    assert_eq!(column(list, "name"), ["ada", "eve", "~bob"]);

    admin(c, "end-round", json!({ "room": rooms[0] }));
    let [ada, bob, eve] = &mut players;
    ada.until("end");
    take_a_turn(bob);
    admin(c, "end-round", json!({}));
    bob.until("end");

    assert_eq!(admin(c, "kick", json!({ "name": "~bob" }))["removed"], 1);
    bob.closed_with("kicked");
    assert_eq!(admin(c, "ban", json!({ "name": "eve" }))["removed"], 1);
    eve.closed_with("banned");
    let mut again = a.connect();
    again.send_hello(json!({ "token": eve.welcome["token"] }));
    again.closed_with("banned");
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn pods_that_are_given_no_admin_token_agree_on_one() {
    let _postgres = share_postgres();
    let site = Site::start(&["--admin-token", ""]);
    let mut server = crate::harness::tenhertz();
    server.args(["--listen", "127.0.0.1:0", "--house-bots", "0", "--database", &site.database]);
    let mut server = server.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap()));
    let link = lines.map_while(Result::ok).find(|line| line.contains("#token="));
    server.kill().and_then(|()| server.wait()).unwrap();

    let bearer = format!("Bearer {}", link.unwrap().split_once("#token=").unwrap().1);
    for pod in &site.pods {
        let url = pod.url("/api/admin/watch-token");
        assert_eq!(request("GET", &url, &[("authorization", &bearer)], &[]).status, 200);
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn an_author_finds_and_watches_a_bot_through_any_pod() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut bo, mut ada) = (a.account("bo"), b.account("ada"));
    enter(&mut bo, in_room(rogue(), "cave"));
    let start = enter(&mut ada, in_room(rogue(), "cave"));
    ada.send(json!({ "type": "debug", "text": "mine" }));

    let author = Author::sign_in(b, "ada");
    eventually("the round trip to reach the host", || {
        take_a_turn(&mut ada);
        let [row] = &author.bots(c)[..] else { panic!("ada has one bot") };
        (row.starts_with("ada connected rogue in cave") && row.contains(" ms ")).then_some(())
    });
    let mut view = author.watch(c, "ada");
    assert_eq!(view.expect("start"), start);
    assert_eq!(view.until("debug")["text"], "mine");
    let seen = view.expect("tick");
    assert_eq!(seen["view"], ada.until_that(|tick| tick["tick"] == seen["tick"])["view"]);

    ada.send(json!({ "type": "leave" }));
    view.until("closed");
    let start = enter(&mut ada, json!({ "game": "minesweeper" }));
    assert_eq!(view.until("start"), start);

    author.post(a, "action=change_password&old=correct+horse&new=a&again=a");
    ada.closed_with("kicked");
    view.closed_with("bad_credentials");
}
