//! Says which field of a JSON value does not fit its type, in the words of whoever wrote the JSON.
//!
//! Serde names Rust's types, and cannot name a field of a tagged enum at all, since it buffers
//! those. This reads the type's schema instead. It only explains: serde decides what is accepted.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

/// As much of a value as a message quotes.
const QUOTED_CHARS_MAX: usize = 40;

/// Why `value` is no `T`, if a field has the wrong type or an unknown word.
pub(crate) fn explain<T: JsonSchema>(value: &Value) -> Option<String> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    mismatch(settings.into_generator().root_schema_for::<T>().as_value(), value, "it")
}

/// `place` is the subject of the sentence.
fn mismatch(schema: &Value, value: &Value, place: &str) -> Option<String> {
    if let Some(some) = schema["anyOf"].get(0) {
        // An `Option`.
        return mismatch(some, value, place).filter(|_| !value.is_null());
    }
    if let Some(expected) = unmet(schema, value) {
        return Some(unexpected(place, &expected, value));
    }
    if let Some(items) = value.as_array() {
        return items.iter().enumerate().find_map(|(index, item)| {
            let schema = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            mismatch(schema, item, &format!("`{}[{index}]`", place.trim_matches('`')))
        });
    }
    let mut fields = schema["properties"].as_object().into_iter().flatten();
    variant_mismatch(list(&schema["oneOf"]), value).or_else(|| {
        fields.find_map(|(name, field)| mismatch(field, value.get(name)?, &format!("`{name}`")))
    })
}

/// Checks `value` against the variant that its tag names.
fn variant_mismatch(variants: &[Value], value: &Value) -> Option<String> {
    let mut fields = variants.first()?["properties"].as_object()?.iter();
    let (tag, _) = fields.find(|(_, field)| field["const"].is_string())?;
    let tag_of = |variant: &Value| variant["properties"][tag]["const"].clone();
    if let Some(variant) = variants.iter().find(|variant| tag_of(variant) == value[tag]) {
        return mismatch(variant, value, "it");
    }
    let expected = one_of(&variants.iter().map(tag_of).collect::<Vec<_>>());
    Some(match value.get(tag) {
        Some(given) => unexpected(&format!("`{tag}`"), &expected, given),
        None => format!("missing field `{tag}`, which is {expected}"),
    })
}

/// What `schema` asks of `value` itself, if that is not so.
fn unmet(schema: &Value, value: &Value) -> Option<String> {
    if value.is_null() && list(&schema["type"]).contains(&"null".into()) {
        return None;
    }
    let variants = list(&schema["oneOf"]);
    let words = words(schema);
    if !words.is_empty() {
        return (!words.contains(value)).then(|| one_of(&words));
    }
    let kind = &variants.first().unwrap_or(schema)["type"];
    let (fits, expected) = match kind.get(0).unwrap_or(kind).as_str()? {
        "integer" => return unmet_integer(schema, value),
        "string" => (value.is_string(), "text in quotes".into()),
        "boolean" => (value.is_boolean(), "true or false".into()),
        "object" => (value.is_object(), "an object".into()),
        "array" => match schema["maxItems"].as_u64() {
            Some(length) => (list(value).len() as u64 == length, format!("a list of {length}")),
            None => (value.is_array(), "a list".into()),
        },
        _ => return None,
    };
    (!fits).then_some(expected)
}

fn unmet_integer(schema: &Value, value: &Value) -> Option<String> {
    let Some(number) = value.as_number().and_then(serde_json::Number::as_i128) else {
        return Some("a whole number".into());
    };
    let most: i128 = match schema["format"].as_str()? {
        "uint8" => u8::MAX.into(),
        "int32" => i32::MAX.into(),
        "uint32" => u32::MAX.into(),
        "int64" => i64::MAX.into(),
        _ => u64::MAX.into(),
    };
    match number {
        ..0 if schema["minimum"] == 0 => Some("0 or more".into()),
        _ => (!(-most - 1..=most).contains(&number)).then(|| "a smaller number".into()),
    }
}

/// The values of an enum that has no fields.
fn words(schema: &Value) -> Vec<Value> {
    let own = list(&schema["enum"]).iter().chain(schema.get("const")).filter(|w| w.is_string());
    own.cloned().chain(list(&schema["oneOf"]).iter().flat_map(words)).collect()
}

fn one_of(words: &[Value]) -> String {
    let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
    format!("one of `{}`", words.join("`, `"))
}

fn unexpected(place: &str, expected: &str, value: &Value) -> String {
    let text = value.to_string().replace(char::is_control, " ");
    let quoted: String = text.chars().take(QUOTED_CHARS_MAX).collect();
    format!("{place} is {quoted}; expected {expected}")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        game::AnyRules,
        minesweeper::Minesweeper,
        rogue::{Action, Options},
        tictactoe::TicTacToe,
    };

    #[test]
    fn a_bad_action_of_rogue_names_its_field() {
        let dirs = "`north`, `south`, `east`, `west`";
        for (action, expected) in [
            (
                json!({"do": "step", "dir": "up"}),
                &*format!(r#"`dir` is "up"; expected one of {dirs}"#),
            ),
            (json!({"do": "attack", "target": 5.0}), "`target` is 5.0; expected a whole number"),
            (json!({"do": "attack", "target": null}), "`target` is null; expected a whole number"),
            (json!({"do": "drink", "item": -1}), "`item` is -1; expected 0 or more"),
            (
                json!({"do": "drop", "item": 1_u64 << 32}),
                "`item` is 4294967296; expected a smaller",
            ),
            (json!({"do": "run"}), "`do` is \"run\"; expected one of `step`, `attack`, "),
            (json!({"dir": "north"}), "missing field `do`, which is one of `step`, "),
            (json!("wait"), r#"it is "wait"; expected an object"#),
        ] {
            let said = super::explain::<Action>(&action).unwrap();
            assert!(said.starts_with(expected), "{said}");
        }
        assert_eq!(super::explain::<Action>(&json!({"do": "step", "dir": "east"})), None);
        assert_eq!(super::explain::<Options>(&json!({"round_ticks": null})), None);
    }

    #[test]
    fn every_game_explains_its_actions_and_options() {
        let action = |rules: &dyn AnyRules, json| rules.parse_action(json).unwrap_err().to_string();
        let options = |rules: &dyn AnyRules, value| rules.plan(&value).unwrap_err().0;
        for (said, expected) in [
            (
                action(&TicTacToe, r#"{"do":"mark","row":0,"col":"1"}"#),
                "`col` is \"1\"; expected a whole",
            ),
            (action(&TicTacToe, r#"{"do":"mark","row":0}"#), "missing field `col`"),
            (
                action(&Minesweeper, r#"{"do":"open","cells":[1,2]}"#),
                "`cells[0]` is 1; expected a list of 2",
            ),
            (action(&Minesweeper, r#"{"do":"flag","cells":[[1,0.5]]}"#), "`cells[0][1]` is 0.5"),
            (options(&TicTacToe, json!({"size": "four"})), "`size` is \"four\""),
            (
                options(&Minesweeper, json!({"first_click": 1})),
                "`first_click` is 1; expected one of `any`",
            ),
        ] {
            assert!(said.contains(expected), "{said}");
        }
    }
}
