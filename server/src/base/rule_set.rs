//! A game may have several rule sets, each of which needs bots of its own. The option `rules` names
//! one, and is absent for the game's usual rules. Each is also a ranked variant of the same name.

use serde_json::{Value, json};

/// The rule set of options whose defaults have been filled in. `None` for the usual one.
pub(crate) fn of(options: &Value) -> Option<&str> {
    options["rules"].as_str()
}

/// The options that ask for a rule set, and nothing else.
pub(crate) fn options(rules: Option<&str>) -> Value {
    rules.map_or(Value::Null, |rules| json!({ "rules": rules }))
}

/// What people call a game under a rule set: `rogue`, or `rogue (shrines)`.
pub(crate) fn title(game: &str, rules: Option<&str>) -> String {
    rules.map_or_else(|| game.into(), |rules| format!("{game} ({rules})"))
}
