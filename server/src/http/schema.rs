//! The JSON Schema of the protocol, made from its types and from each game's.

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};
use tenhertz_shared::{
    game::Refusal,
    wire::{ClientMessage, ServerMessage, WatchMessage, WatchRequest},
};

use crate::games::Games;

/// A schema that any message matches. Its `games` holds the parts that each game fills in.
pub(super) fn of(games: &Games) -> Value {
    let mut generator = SchemaGenerator::default();
    let messages = [
        generator.subschema_for::<ClientMessage>(),
        generator.subschema_for::<ServerMessage>(),
        generator.subschema_for::<WatchRequest>(),
        generator.subschema_for::<WatchMessage>(),
    ];
    let mut parts = Map::new();
    let mut reasons = Map::new();
    for rules in games.iter() {
        let schemas = rules.schemas(&mut generator).into_iter();
        parts.insert(rules.info().name.into(), schemas.collect());
        for refusal in Refusal::COMMON.iter().chain(rules.info().refusals) {
            reasons.entry(refusal.reason).or_insert(refusal.message.into());
        }
    }
    let mut definitions = generator.take_definitions(true);
    definitions["ActResult"]["properties"]["reason"] = json!({
        "description": "Why the action was not played.",
        "enum": reasons.keys().collect::<Vec<_>>(),
    });
    json!({
        "$schema": generator.settings().meta_schema,
        "title": "A tenhertz message",
        "anyOf": messages,
        "games": parts,
        "reasons": reasons,
        "$defs": definitions,
    })
}
