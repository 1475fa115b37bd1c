//! The JSON of a table, as people and their scripts write it, with errors in their words.

use std::fmt;

use schemars::JsonSchema;
use serde::{
    Serialize,
    de::{DeserializeOwned, Deserializer, MapAccess, Visitor, value::MapDeserializer},
};
use serde_json::{Value, value::RawValue};

use super::fault::place_of;
use crate::mismatch;

/// The entries of a JSON object, in order. A map would silently drop one of two with the same name.
pub(super) fn entries(text: &str) -> serde_json::Result<Vec<(String, &RawValue)>> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object of kinds by name")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    let mut reader = serde_json::Deserializer::from_str(text);
    let entries = reader.deserialize_map(Entries)?;
    reader.end().map(|()| entries)
}

/// Where `error` is in `text`, and what to change there.
pub(super) fn syntax_fault(text: &str, error: &serde_json::Error) -> ((usize, usize), String) {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(&text[..0]);
    // Serde counts columns in bytes.
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    let message = match rest.chars().next() {
        _ if text.trim().is_empty() => "the file is empty; a table with no kinds is `{}`".into(),
        _ if error.is_eof() => "the file ends too soon; a `}`, `]` or `\"` is missing".into(),
        _ if error.is_data() => "a table is one object of kinds by name, inside `{` and `}`".into(),
        Some('/' | '#') => "JSON has no comments; remove this one".into(),
        Some('\'' | '‘' | '’' | '“' | '”' | '„') => {
            "JSON takes only straight double quotes".into()
        }
        Some(space) if space.is_whitespace() && !space.is_ascii() => {
            format!("{space:?} looks like a space, but is not one; type it again")
        }
        _ if cause(error) == "expected value" => {
            let word = rest.split([' ', ',', '}', ']']).next().filter(|word| !word.is_empty());
            format!(
                "expected a number, text in quotes, `[` or `{{`, not {:.40?}",
                word.unwrap_or(rest)
            )
        }
        _ => cause(error),
    };
    (place_of(rest, text), message)
}

/// Reads one kind. A whole number may be written as `10.0`, as a script's arithmetic leaves it.
pub(super) fn kind<Kind: DeserializeOwned + JsonSchema>(entry: &RawValue) -> Result<Kind, String> {
    serde_json::from_str(entry.get()).or_else(|_| {
        let fields = entries(entry.get()).map_err(|_| "a kind is an object, inside `{` and `}`")?;
        let fields = fields.into_iter().map(|(name, json)| {
            let value = serde_json::from_str(json.get()).map_err(|error| cause(&error))?;
            Ok((name, with_whole_numbers(value)))
        });
        let fields: Vec<_> = fields.collect::<Result<_, String>>()?;
        Kind::deserialize(MapDeserializer::new(fields.iter().cloned())).map_err(|error| {
            mismatch::explain::<Kind>(&Value::from_iter(fields)).unwrap_or_else(|| cause(&error))
        })
    })
}

/// The fields of `entry` that had no part in making `kind`.
pub(super) fn unknown_fields(entry: &RawValue, kind: impl Serialize) -> Vec<(String, &RawValue)> {
    let known = serde_json::to_value(kind).expect("a kind has a JSON form");
    let mut fields = entries(entry.get()).unwrap_or_default();
    fields.retain(|(name, _)| known.get(name).is_none());
    fields
}

fn with_whole_numbers(value: Value) -> Value {
    match (value.as_f64(), value) {
        (Some(number), _) if number == number as i64 as f64 => (number as i64).into(),
        (_, Value::Array(items)) => items.into_iter().map(with_whole_numbers).collect(),
        (_, other) => other,
    }
}

/// The message of `error`, without the position that it ends in.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string().replace(char::is_control, " ");
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}
