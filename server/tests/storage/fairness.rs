//! What a result says about itself: its timing, its world, and why it is unrated.

use super::*;
use crate::harness::tenhertz;

#[test]
fn timing_is_in_the_api_on_the_page_and_in_the_export() {
    let server =
        Server::start(&["--pace", "lockstep", "--round", "1s", "--lockstep-deadline", "0"]);
    let mut ada = server.account("ada");
    // Reading on to an error answers the ping that followed `welcome`.
    ada.send(json!({ "type": "leave" }));
    ada.refused("not_playing");
    ada.join(json!({ "game": "rogue" }));
    for _ in 0..10 {
        let tick = ada.until("tick");
        ada.act(&tick, json!({ "do": "wait" }));
    }
    let result = stored(&server, ada.until("end"));
    let mut timing = result["standings"][0]["timing"].clone();
    let ping = timing["round_trip_ms"].take().as_f64().unwrap();
    assert!(ping > 0.0);
    let expected = json!({ "answered": 10, "late": 0, "missed": 0, "disconnected_ms": 0, "round_trip_ms": null });
    assert_eq!(timing, expected);

    let page = server.get(&format!("/database/match/{}", id(&result))).text();
    assert!(page.contains(">10</td>") && page.contains(&format!(">{ping:.1}</td>")), "{page}");
    let export = server.as_admin("GET", "export", "").text();
    let world = result["world"].as_str().unwrap();
    assert!(export.contains(&format!(",no_opponent,{world},10,0,0,0,{ping:?},,,,\n")), "{export}");
    let checked = String::from_utf8(tenhertz().arg("check").output().unwrap().stdout).unwrap();
    assert!(checked.contains(world), "{checked}");
}

#[test]
fn an_unrated_result_says_why_in_start_in_the_api_and_on_the_pages() {
    let server = Server::start(&["--pace", "lockstep", "--lockstep-deadline", "0"]);
    let (mut ada, mut bo) = (server.account("ada"), server.guest("bo"));
    bo.join(json!({ "game": "tictactoe" }));
    ada.join(json!({ "game": "tictactoe" }));
    let start = ada.until("start");
    assert_eq!(
        (&start["rated"], &start["unrated_reason"]),
        (&json!(false), &json!("guest_opponent"))
    );
    bo.send(json!({ "type": "leave" }));

    let result = stored(&server, ada.until("end"));
    let standings = result["standings"].as_array().unwrap();
    assert_eq!(column(standings, "unrated_reason"), ["guest_opponent", "guest"]);
    for path in [format!("match/{}", id(&result)), format!("player/{}", standings[0]["player"])] {
        let page = server.get(&format!("/database/{path}")).text();
        assert!(page.contains("unrated: an opponent was a guest"), "{page}");
    }
}

#[test]
fn a_players_page_gives_its_rank_and_a_chart_of_its_rating() {
    let server = Server::start(LOCKSTEP);
    let (mut ada, mut bo) = (server.account("ada"), server.account("bo"));
    let results = [(); 2].map(|()| stored(&server, duel(&mut ada, &mut bo, json!({}))));
    let second = &entries(&server, "game=tictactoe")[1];
    let page = server.get(&format!("/database/player/{}", second["player"])).text();
    let rating = (second["rating"].as_f64().unwrap() * 10.0).round() / 10.0;
    for part in [
        "<dt>Rank</dt><dd>2</dd>",
        "provisional",
        &format!("<title>{}: {rating}</title>", id(&results[1])),
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
}

#[cfg(unix)]
#[test]
fn a_round_cut_by_sigterm_is_unrated_and_other_conditions_get_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("kept.db").display().to_string();
    let start = |flags: &[&str]| Server::start(&[&["--database", &database], flags].concat());
    let mut server = start(&["--house-bots", "2"]);
    let mut ada = server.account("ada");
    ada.join(json!({ "game": "rogue" }));
    assert_eq!(ada.until("start")["rated"], true);
    server.signal(rustix::process::Signal::TERM);
    let end = ada.until("end");
    assert!(server.wait_for_exit().success());

    let same = start(&[]);
    let result = stored(&same, end);
    let own = result["standings"].as_array().unwrap().iter().find(|seat| seat["name"] == "ada");
    assert_eq!(
        (&result["rated"], &own.unwrap()["unrated_reason"]),
        (&json!(false), &json!("cut_short"))
    );

    let map = folder.path().join("strip.txt");
    std::fs::write(&map, "[legend]\n: = road town\n[map]\n:::\n").unwrap();
    let warns = |server: Server| server.log().contains("another world or round length");
    assert!(!warns(same) && !warns(start(&["--round", "1m", "--season", "new"])));
    assert!(warns(start(&["--round", "1m"])) && warns(start(&["--map", map.to_str().unwrap()])));
}
