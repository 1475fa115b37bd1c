//! An author's live view, which needs no token and shows just what one bot sees.

use super::*;

#[test]
fn an_author_follows_a_bot_from_game_to_game_and_sees_what_it_sees() {
    let server = Server::start(&["--pace", "lockstep"]);
    let (mut bot, mut rival) = (named_bot(&server, "ada", "v2"), server.account("bo"));
    let mut author = Author::sign_in(&server, "ada").watch(&server, "ADA/v2&room=r1&delta=true");
    let slow = json!({ "turn_ticks": 6000 });
    for join in [
        json!({ "game": "minesweeper", "options": { "first_click": "any", "turn_ticks": 6000 } }),
        json!({ "game": "tictactoe", "options": slow }),
    ] {
        bot.join(join.clone());
        if join["game"] == "tictactoe" {
            rival.join(join);
        }
        assert_eq!(author.expect("start"), bot.until("start"));
        assert_eq!(author.expect("tick"), bot.until("tick"));
        bot.send(json!({ "type": "leave" }));
        author.until("closed");
    }
    bot.join(json!({ "game": "rogue" }));
    assert_eq!(author.expect("start"), bot.until("start"));
    assert_eq!(author.expect("tick")["view"]["you"]["name"], "ada/v2");
}

#[test]
fn in_a_shared_world_an_author_gets_only_its_own_bots_views_and_notes() {
    let server = Server::start(&[]);
    let (mut rival, mut bot) = (server.account("bo"), server.account("ada"));
    for (player, text) in [(&mut rival, "theirs"), (&mut bot, "mine")] {
        player.join(json!({ "game": "rogue" }));
        player.until("tick");
        player.send(json!({ "type": "debug", "text": text, "marks": [{ "x": 1, "y": 2 }] }));
    }
    // The admin and the rival's author read the same frames, and none may get another's copy.
    let mut admin = server.watch("");
    admin.until_that(|message| message["text"] == "theirs");
    let mut other = Author::sign_in(&server, "bo").watch(&server, "bo");
    let mut author = Author::sign_in(&server, "ada").watch(&server, "ada");
    let note = author.until("debug");
    assert_eq!(json!([note["text"], note["marks"][0]["y"]]), json!(["mine", 2]));
    for _ in 0..3 {
        let seen = author.expect("tick");
        assert_eq!(seen, bot.until_that(|tick| tick["tick"] == seen["tick"]));
        assert_eq!(other.until("tick")["view"]["you"]["name"], "bo");
    }

    author.send(json!({ "type": "watch", "room": "r1" }));
    author.refused("bad_message");
    server.as_admin("POST", "end-round", "{}");
    assert_eq!(author.until("end"), bot.until("end"));
    assert_eq!(author.until("start"), bot.until("start"));
    bot.send(json!({ "type": "leave" }));
    author.until("closed");
}

#[test]
fn no_one_watches_a_bot_that_is_not_their_own() {
    let server = Server::start(&["--watch", "public"]);
    let _players = [server.account("ada"), named_bot(&server, "adam", "v2"), server.guest("ada")];
    let ada = Author::sign_in(&server, "ada");
    for bot in ["adam", "adam/v2", "~ada", "ada/v2", "house/simple", ""] {
        assert!(ada.watch(&server, bot).closed_with("bad_credentials").contains("no bot"), "{bot}");
    }
    let mut stranger = Client::connect(server.address, "/api/browser?bot=ada");
    assert!(stranger.closed_with("bad_credentials").contains("not signed in"));
}
