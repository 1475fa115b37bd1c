//! Holds the examples in `docs/protocol.md` to the wire types, the schema and a live server.
//!
//! An example is a `→` or `←` line, with its indented continuation, in a `jsonl` block. The words
//! after `jsonl` say what it is.

use std::{collections::BTreeSet, fmt::Debug};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tenhertz_shared::{
    minesweeper, rogue, tictactoe,
    wire::{ActResult, ClientMessage, ServerMessage, WatchMessage, WatchRequest},
};

use crate::{
    contest::{QUICK, admin, finished, stage_when},
    harness::{Server, eventually},
    storage::duel,
};

struct Example {
    kind: &'static str,
    /// A game, or a route.
    subject: &'static str,
    is_sent: bool,
    json: Value,
}

fn examples() -> Vec<Example> {
    let blocks = include_str!("../../docs/protocol.md").split("```jsonl ").skip(1);
    let in_block = |block: &'static str| {
        let (label, body) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let (kind, subject) = label.trim().split_once(' ').unwrap_or((label.trim(), ""));
        let texts = body.split(['→', '←']).skip(1);
        body.matches(['→', '←']).zip(texts).map(move |(arrow, text)| {
            let json = serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"));
            Example { kind, subject, is_sent: arrow == "→", json }
        })
    };
    blocks.flat_map(in_block).collect()
}

fn parse<T: DeserializeOwned>(json: &Value) -> T {
    serde_json::from_str(&json.to_string()).unwrap_or_else(|error| panic!("{error}: {json}"))
}

#[track_caller]
fn round_trip<T: DeserializeOwned + Serialize>(json: &Value) {
    assert_eq!(&json!(parse::<T>(json)), json);
}

/// Checks the parts of a message that belong to its game.
fn check_parts<Setup, View, WatchView, Action>(example: &Example)
where
    Setup: DeserializeOwned + Serialize,
    View: DeserializeOwned + Serialize,
    WatchView: DeserializeOwned + Serialize,
    Action: DeserializeOwned + Serialize,
{
    let part = |key| example.json.get(key);
    if let Some(mut setup) = part("setup").cloned() {
        for common in ["variant", "rules_version", "tick_ms"] {
            assert!(setup.as_object_mut().unwrap().remove(common).is_some(), "no {common}");
        }
        round_trip::<Setup>(&setup);
    }
    match (part("view"), example.kind) {
        (Some(view), "watcher") => round_trip::<WatchView>(view),
        (Some(view), _) => round_trip::<View>(view),
        (None, _) => part("action").into_iter().for_each(round_trip::<Action>),
    }
}

#[test]
fn every_example_survives_the_wire_types() {
    for example in examples() {
        let mut json = example.json.clone();
        match (example.kind, example.is_sent) {
            ("player", true) => round_trip::<ClientMessage>(&json),
            ("player", false) => round_trip::<ServerMessage>(&json),
            ("watcher", true) => round_trip::<WatchRequest>(&json),
            ("watcher", false) => {
                if json["type"] == "tick" {
                    json["results"] = json!([]);
                }
                round_trip::<WatchMessage>(&json);
            }
            ("event", _) => round_trip::<rogue::Event>(&json),
            ("result", _) => round_trip::<ActResult>(&json),
            ("map", _) => round_trip::<rogue::TerrainDocument>(&json),
            ("GET", _) => continue,
            (other, _) => panic!("no example is of the kind {other}"),
        }
        use {minesweeper as m, rogue as r, tictactoe as t};
        match example.subject {
            "rogue" => check_parts::<r::Setup, r::View, r::WatchView, r::Action>(&example),
            "tictactoe" => check_parts::<t::Setup, t::View, t::WatchView, t::Action>(&example),
            "minesweeper" => check_parts::<m::Setup, m::View, m::WatchView, m::Action>(&example),
            none => assert_eq!(none, ""),
        }
    }
}

/// Whether all that `part` says is in `whole`. Lists are in any order.
fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), _) => part.iter().all(|(key, value)| is_within(value, &whole[key])),
        (Value::Array(part), Value::Array(whole)) => {
            part.iter().all(|entry| whole.iter().any(|other| is_within(entry, other)))
        }
        _ => part == whole,
    }
}

/// Deltas have no way back to JSON, so each is applied, and must then show in the view.
fn check_deltas<View, Delta, E>(kind: &str, apply: fn(&mut View, Delta) -> Result<(), E>)
where
    View: DeserializeOwned + Serialize,
    Delta: DeserializeOwned,
    E: Debug,
{
    let (mut view, mut applied) = (None, 0);
    let in_rogue = |example: &Example| (example.kind, example.subject) == (kind, "rogue");
    for Example { mut json, .. } in examples().into_iter().filter(in_rogue) {
        view = json.get("view").map(parse::<View>).or(view);
        let Some(delta) = json.get_mut("delta") else { continue };
        apply(view.as_mut().unwrap(), parse(delta)).unwrap();
        let after = json!(view);
        let gone = delta.as_object_mut().unwrap().remove("gone").unwrap_or(json!([]));
        assert!(is_within(delta, &after), "{delta} is not in {after}");
        for id in gone.as_array().unwrap() {
            assert!(!is_within(&json!([{ "id": id }]), &after["creatures"]));
        }
        applied += 1;
    }
    assert!(applied > 0);
}

#[test]
fn every_delta_applies_to_the_view_before_it() {
    check_deltas("player", rogue::View::apply);
    check_deltas("watcher", rogue::WatchView::apply);
}

/// The variants of one of the schema's enums, found at `pointer` within each.
fn variants(definition: &Value, pointer: &str) -> BTreeSet<String> {
    let choices = definition["oneOf"].as_array().unwrap().iter();
    choices.map(|choice| choice.pointer(pointer).unwrap().as_str().unwrap().into()).collect()
}

#[test]
fn everything_in_the_schema_has_an_example() {
    let (schema, examples) = (Server::start(&[]).get("/api/schema").json(), examples());
    let shown = |wanted: &dyn Fn(&Example) -> bool, pointer| -> BTreeSet<String> {
        let values =
            examples.iter().filter(|it| wanted(it)).filter_map(|it| it.json.pointer(pointer));
        values.map(|value| value.as_str().unwrap().into()).collect()
    };
    let defined = |name: &str, pointer| variants(&schema["$defs"][name], pointer);

    for (name, kind, is_sent) in [
        ("ClientMessage", "player", true),
        ("ServerMessage", "player", false),
        ("WatchRequest", "watcher", true),
        ("WatchMessage", "watcher", false),
    ] {
        let types = shown(&|it| (it.kind, it.is_sent) == (kind, is_sent), "/type");
        assert_eq!(types, defined(name, "/properties/type/const"));
    }
    let codes = shown(&|it| it.json["type"] == "error", "/code");
    assert_eq!(codes, defined("ErrorCode", "/const"));
    assert_eq!(shown(&|it| it.kind == "event", "/type"), defined("EventKind", "/const"));
    for (game, parts) in schema["games"].as_object().unwrap() {
        let action = schema.pointer(&parts["action"]["$ref"].as_str().unwrap()[1..]).unwrap();
        let verbs = shown(&|it| it.subject == game, "/action/do");
        assert_eq!(verbs, variants(action, "/properties/do/const"));
    }

    let refused = examples.iter().map(|it| &it.json).filter(|json| json["ok"] == false);
    let reasons = refused.map(|json| (json["reason"].as_str().unwrap(), json["message"].clone()));
    assert_eq!(reasons.collect::<Value>(), schema["reasons"]);
}

/// A document's keys and types, without its values. A list stands for its first entry.
fn shape(json: &Value) -> Value {
    match json {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, shape(value))).collect(),
        Value::Array(entries) => entries.iter().take(1).map(shape).collect(),
        Value::String(_) => "string".into(),
        Value::Number(_) => "number".into(),
        Value::Bool(_) => "boolean".into(),
        Value::Null => Value::Null,
    }
}

#[test]
fn every_route_answers_in_the_shape_shown() {
    let server = Server::start(&[QUICK, &["--lockstep-deadline", "10m"]].concat());
    let [mut ada, mut bob] = ["ada", "bob"].map(|name| server.account(name));
    // A match and a stage are played out, and a last match stays in play.
    duel(&mut ada, &mut bob, json!({}));
    admin(&server, "stage heats --game tictactoe --rounds 2 --entrants ada,bob").unwrap();
    admin(&server, "start heats").unwrap();
    stage_when(&server, "heats", |stage| stage["starts_in_ms"].is_number());
    (0..2).for_each(|_| drop(duel(&mut ada, &mut bob, json!({}))));
    finished(&server, "heats");
    ada.join(json!({ "game": "tictactoe" }));
    bob.join(json!({ "game": "tictactoe" }));
    bob.until("start");
    let routes: Vec<_> = examples().into_iter().filter(|it| it.kind == "GET").collect();
    assert!(!routes.is_empty());
    for Example { subject: route, json, .. } in routes {
        // The result and its replay are stored a little after the match.
        eventually(&format!("{route} to look like {json}"), || {
            (shape(&server.get(route).json()) == shape(&json)).then_some(())
        });
    }
}
