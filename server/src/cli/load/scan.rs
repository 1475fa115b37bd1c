//! Picks a few numbers out of a rogue tick without parsing it, which would cost the generator more
//! than the tick cost the server.
//!
//! It leans on how our server writes JSON: compact, with keys in a fixed order. A quote inside a
//! string is always escaped, so no player's name can pass for a key.

use tenhertz_shared::rogue::Pos;

/// The text after the first `key`.
pub(super) fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(key).map(|(_, rest)| rest)
}

/// The digits that `text` starts with, as a number.
pub(super) fn leading<N: std::str::FromStr>(text: &str) -> Option<N> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

/// A whole creature, or a patch of one: its text from the first key up to the end of its scalars.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(&text[..text.bytes().take_while(|byte| !matches!(byte, b'}' | b'[' | b'{')).count()])
    }

    pub fn number<N: std::str::FromStr>(self, key: &str) -> Option<N> {
        leading(after(self.0, key)?)
    }

    /// Where it is now, if it was last at `old`.
    pub fn moved_from(self, old: Pos) -> Pos {
        Pos::new(self.number(r#""x":"#).unwrap_or(old.x), self.number(r#""y":"#).unwrap_or(old.y))
    }

    pub fn is_dead(self) -> bool {
        self.0.contains(r#""hp":0"#)
    }

    fn is_whole_monster(self) -> bool {
        after(self.0, r#""kind":""#).is_some_and(|kind| !kind.starts_with("player\""))
            && self.0.contains(r#""hp":"#)
    }
}

/// The creature `id`, if this tick has news of it.
pub(super) fn creature(text: &str, id: u32) -> Option<Fields<'_>> {
    after(text, &format!(r#"{{"id":{id},"#)).map(Fields::of)
}

/// The living monsters that this tick gives whole: all in a view, and newcomers in a delta.
pub(super) fn monsters(text: &str) -> impl Iterator<Item = (u32, Pos)> {
    let list = after(text, r#""creatures":["#).and_then(|rest| rest.split(']').next());
    let creatures = list.unwrap_or_default().split('{').map(Fields::of);
    creatures
        .filter(|fields| fields.is_whole_monster() && !fields.is_dead())
        .filter_map(|fields| Some((fields.number(r#""id":"#)?, fields.moved_from(Pos::default()))))
}

/// Who attacked `me` on this tick, and did not miss.
pub(super) fn attacker(text: &str, me: u32) -> Option<u32> {
    let (before, _) = text.rsplit_once(&format!(r#","target":{me},"damage""#))?;
    leading(before.rsplit_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};
    use tenhertz_shared::rogue::View;

    use super::*;

    #[test]
    fn finds_what_a_parser_would_in_a_view_as_the_rules_write_it() {
        let creature_at = |id: u32, kind: &str, hp: i32| {
            json!({"id": id, "x": id, "y": 2, "kind": kind, "hp": hp, "max_hp": 90, "level": 1,
                "weapon": "fist", "score": 0, "deaths": 0, "revive_in": 0, "inventory": [],
                "equipment": {}, "effects": []})
        };
        let view: View = from_value(json!({
            "ticks_left": 5,
            "you": creature_at(7, "player", 50),
            "creatures": [creature_at(3, "player", 9), creature_at(4, "rat", 0), creature_at(70, "rat", 9)],
            "items": [{"id": 8, "x": 1, "y": 1, "kind": "axe"}],
            "events": [
                {"type": "hit", "x": 7, "y": 2, "by": 70, "target": 7, "damage": 1},
                {"type": "hit", "x": 70, "y": 2, "by": 3, "target": 70, "damage": 1},
            ],
        }))
        .unwrap();
        let text = serde_json::to_string(&view).unwrap();

        assert_eq!(monsters(&text).collect::<Vec<_>>(), [(70, Pos::new(70, 2))]);
        assert_eq!([7, 70, 3].map(|id| attacker(&text, id)), [Some(70), Some(3), None]);
        assert_eq!(
            [3, 4, 5].map(|id| creature(&text, id).map(Fields::is_dead)),
            [Some(false), Some(true), None]
        );
        assert_eq!(Fields::of(r#""y":9},{"x":1"#).moved_from(Pos::new(4, 4)), Pos::new(4, 9));
    }
}
