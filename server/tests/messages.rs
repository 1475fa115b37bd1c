//! Properties of the native protocol's message parser.

use proptest::prelude::*;
use serde_json::{Value, json};
use tenhertz::internals::parsers::{Request, request};
use tenhertz_shared::wire::ErrorCode;

const MAX_NESTING: usize = 4;

/// Any JSON, with strings full of what could be mistaken for structure.
fn value() -> impl Strategy<Value = Value> {
    let text = r#"[\[\]{}"\\aé]{0,6}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(6, 40, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn code(text: &str) -> Option<ErrorCode> {
    request(text, MAX_NESTING).err().map(|error| error.code)
}

proptest! {
    #[test]
    fn an_action_passes_untouched_unless_it_nests_too_deeply(
        tick: Option<u64>, inner in value(), spaced: bool,
    ) {
        let message = json!({ "type": "act", "tick": tick, "action": [inner], "unknown": 1 });
        let text = if spaced { format!("\r\n {message:#} ") } else { message.to_string() };
        match request(&text, MAX_NESTING) {
            Ok(Request::Act { tick: read, action }) => {
                prop_assert!(depth(&message) <= MAX_NESTING);
                prop_assert_eq!(read, tick);
                prop_assert_eq!(&serde_json::from_str::<Value>(action).unwrap(), &message["action"]);
            }
            Ok(_) => prop_assert!(false, "{text} was read as another message"),
            Err(error) => {
                prop_assert!(depth(&message) > MAX_NESTING);
                prop_assert_eq!(error.code, ErrorCode::TooLarge);
            }
        }
    }

    #[test]
    fn a_message_that_is_cut_short_is_a_bad_message(text: String, cut: prop::sample::Index) {
        let whole = json!({ "type": "debug", "text": text, "marks": [{ "x": 1, "y": 2 }] }).to_string();
        prop_assert_eq!(code(&whole), None);
        let start = &whole[..whole.floor_char_boundary(cut.index(whole.len()))];
        prop_assert_eq!(code(start), Some(ErrorCode::BadMessage));
    }

    #[test]
    fn a_broken_hello_never_repeats_its_password(
        field in "name|token|code|bot|delta|protocol|password|tick|type",
        wrong in value(),
        misplaced: bool,
    ) {
        let mut hello = json!({ "type": "hello", "protocol": 1, "password": "swordfish" });
        hello[&field] = if misplaced { json!(["swordfish"]) } else { wrong };
        if let Err(error) = request(&hello.to_string(), MAX_NESTING) {
            prop_assert!(!error.message.contains("swordfish"), "{error}");
        }
    }

    #[test]
    fn an_error_is_short_however_long_the_message(
        kind in "join|debug|act|x{5000}",
        field in "game|room|opponents|text|marks|tick",
        filler in "[a-z]{5000}",
    ) {
        let message = json!({ "type": kind, field: filler });
        if let Err(error) = request(&message.to_string(), MAX_NESTING) {
            prop_assert!(error.message.len() < 500, "{error}");
        }
    }
}
