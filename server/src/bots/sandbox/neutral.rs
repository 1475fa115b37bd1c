//! Takes names and ids out of a guest's messages.
//!
//! Reading a longer name takes more fuel, and fuel can decide a match. So a guest must be sent the
//! same bytes at home as on a server.

use std::{collections::HashMap, mem};

use serde_json::json;
use tenhertz_shared::wire::ServerMessage;

use crate::protocol::encode;

const MATCH_ID: &str = "m1";
const ROOM: &str = "r1";
/// A frame has a player's name only in such a field, and has nothing else there: a monster has a
/// `kind`. A quote inside a JSON string is escaped, so no text can pass for the field.
const NAME_FIELD: &str = r#""name":""#;

/// For one match.
#[derive(Default)]
pub(super) struct Neutraliser {
    /// By real name, as JSON writes it between its quotes.
    names: HashMap<String, String>,
}

impl Neutraliser {
    pub fn apply(&mut self, json: Vec<u8>) -> String {
        let text = String::from_utf8(json).expect("we write UTF-8");
        if text.starts_with(r#"{"type":"tick","#) {
            return self.in_fields(text);
        }
        let mut message = serde_json::from_str(&text).expect("we wrote it");
        match &mut message {
            ServerMessage::Start(start) => {
                for (seat, name) in start.players.iter_mut().enumerate() {
                    let real = json!(mem::replace(name, neutral_name(seat))).to_string();
                    self.names.insert(real[1..real.len() - 1].into(), name.clone());
                }
                (start.room, start.match_id) = (ROOM.into(), MATCH_ID.into());
                (start.rated, start.unrated_reason) = (true, None);
            }
            ServerMessage::End(end) => {
                end.standings.iter_mut().for_each(|it| it.name = neutral_name(it.seat.index()));
                end.match_id = MATCH_ID.into();
            }
            _ => {}
        }
        String::from_utf8(encode::json(&message)).expect("we write UTF-8")
    }

    /// In one pass, since one player's real name may be another's neutral one.
    fn in_fields(&self, text: String) -> String {
        let mut pieces = text.split(NAME_FIELD);
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(closing_quote(piece));
            out.extend([NAME_FIELD, self.names.get(name).map_or(name, String::as_str), rest]);
        }
        out
    }
}

/// Where the JSON string ends that `text` is the inside of.
fn closing_quote(text: &str) -> usize {
    let mut is_escaped = false;
    let is_end = |byte: u8| {
        let was_escaped = mem::take(&mut is_escaped);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.bytes().position(is_end).unwrap_or(0)
}

fn neutral_name(seat: usize) -> String {
    format!("player{seat}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_players_are_renamed_whatever_they_are_called() {
        let mut neutraliser = Neutraliser::default();
        let start = r#"{"type":"start","room":"r9","game":"rogue","match":"m77","seat":0,
            "players":["player1","rat","a\"b"],"rated":false,"unrated_reason":"stage","setup":{}}"#;
        assert_eq!(
            neutraliser.apply(start.into()),
            r#"{"type":"start","room":"r1","game":"rogue","match":"m1","seat":0,"players":["player0","player1","player2"],"rated":true,"setup":{}}"#
        );
        let tick = |first: &str, second: &str| {
            format!(
                r#"{{"type":"tick","view":[{{"name":"{first}"}},{{"kind":"rat"}},{{"name":"{second}"}}],"message":"\"name\":\"rat\""}}"#
            )
        };
        assert_eq!(neutraliser.apply(tick("player1", "rat").into()), tick("player0", "player1"));
        assert_eq!(neutraliser.apply(tick("a\\\"b", "rat").into()), tick("player2", "player1"));
    }
}
