//! The protocol core, driven by text alone.

use serde_json::{Value, json, value::RawValue};
use tenhertz_sdk::{Bot, Client, Context, Error, Event, Update, shared::wire::Start};

/// Answers with all that it has been told, and remarks on ticks from 100 on.
#[derive(Default)]
pub struct Echo {
    starts: usize,
    seen: Vec<String>,
}

impl Bot for Echo {
    fn game(&self) -> &str {
        "echo"
    }

    fn start(&mut self, _: &Start, map: Option<&str>) -> Result<(), Error> {
        self.starts += 1;
        self.seen = map.into_iter().map(String::from).collect();
        Ok(())
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        let (Update::View(json) | Update::Delta(json)) = update;
        self.seen.push(json.into());
        Ok(())
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        if context.tick >= 100 {
            context.say("late");
        }
        let action = json!({"seen": self.seen, "results": context.results.len()});
        serde_json::value::to_raw_value(&action).ok()
    }
}

pub fn start(game: &str, id: &str, setup: Value) -> Value {
    json!({"type": "start", "room": "r1", "game": game, "match": id, "seat": 0,
        "players": ["ada"], "rated": false, "setup": setup})
}

pub fn end(id: &str) -> Value {
    json!({"type": "end", "match": id, "standings": [], "stored": true})
}

pub fn view(tick: u64) -> Value {
    json!({"type": "tick", "tick": tick, "view": tick, "results": []})
}

pub fn delta(base: u64) -> Value {
    let results = [json!({"tick": base, "ok": true})];
    json!({"type": "tick", "tick": base + 1, "base": base, "delta": base + 1, "results": results})
}

fn started() -> Client<Echo> {
    let mut client = Client::new(Echo::default(), |path| Ok(format!("map at {path}").into()));
    exchange(&mut client, [start("echo", "m1", json!({"map": "/m"}))]);
    client
}

fn exchange(client: &mut Client<Echo>, messages: impl IntoIterator<Item = Value>) -> Vec<Value> {
    for message in messages {
        client.receive(&message.to_string()).unwrap();
    }
    client.respond().iter().map(|text| text.parse().unwrap()).collect()
}

#[test]
fn a_bot_that_is_behind_sees_every_tick_and_answers_the_newest() {
    let mut client = started();
    let action = json!({"seen": ["map at /m", "5", "6", "7"], "results": 2});
    assert_eq!(
        exchange(&mut client, [view(5), delta(5), delta(6)]),
        [json!({"type": "act", "tick": 7, "action": action})]
    );
    assert!(client.respond().is_empty());
}

#[test]
fn a_delta_without_its_base_is_refused_until_a_whole_view_comes() {
    let mut client = started();
    exchange(&mut client, [view(5)]);
    for base in [6, 5] {
        let refused = client.receive(&delta(base).to_string());
        assert!(matches!(refused, Err(Error::MissingBase { base: named }) if named == base));
    }
    assert!(client.respond().is_empty());
    let answers = exchange(&mut client, [view(9), delta(9)]);
    assert_eq!(answers[0]["action"]["seen"], json!(["map at /m", "5", "9", "10"]));
}

#[test]
fn a_reconnection_keeps_the_bots_memory_and_a_new_match_does_not() {
    let mut client = started();
    exchange(&mut client, [start("echo", "m1", json!({}))]);
    assert_eq!(client.bot().starts, 1);
    exchange(&mut client, [start("echo", "m2", json!({}))]);
    assert_eq!(client.bot().starts, 2);
}

#[test]
fn it_acts_neither_out_of_turn_nor_after_the_end() {
    let mut waiting = view(1);
    waiting["your_turn"] = false.into();
    assert!(exchange(&mut started(), [waiting]).is_empty());
    assert!(exchange(&mut started(), [view(1), end("m1")]).is_empty());
}

#[test]
fn a_note_goes_before_the_action_and_only_when_it_changes() {
    let mut client = started();
    let mut kinds = |tick| -> Vec<_> {
        exchange(&mut client, [view(tick)]).iter().map(|sent| sent["type"].clone()).collect()
    };
    assert_eq!([kinds(99), kinds(100), kinds(101)].concat(), ["act", "debug", "act", "act"]);
}

#[test]
fn other_games_and_unknown_messages_are_ignored() {
    let mut client = started();
    for message in [json!({"type": "weather"}), start("chess", "m2", json!({})), view(1), end("m2")]
    {
        assert_eq!(client.receive(&message.to_string()).unwrap(), Event::Ignored);
    }
    assert!(client.respond().is_empty());
}
