//! The update for the old client's viewer page. Bots never read it.

use serde::{Deserialize, Serialize};

use super::Encoded;

/// The page keeps what it last had for any field that is left out.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::legacy) struct UiUpdate {
    pub game_ticks: i64,
    pub current_player_score: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round_state: Option<RoundState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_round_scores: Option<Vec<Encoded<Score>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_player_rank: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<Vec<Stats>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_player_best_total_score: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_player_best_total_rank: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inventory: Option<Vec<Stack>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equipment: Option<Vec<Stack>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combat_events: Option<Vec<Blow>>,
    /// The page shows these as markup, so names in them must be escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_event_html: Option<Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub(in crate::legacy) enum RoundState {
    Active { round_id: i64, time_left_in_seconds: i32 },
    Inactive { next_round_id: i64, next_round_start_in_secs: i32 },
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Score {
    pub username: String,
    pub score: i64,
    pub rank: i64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::legacy) struct Stats {
    pub username: String,
    pub actions_per_second: f64,
    /// In milliseconds.
    pub average_time_between_actions: i64,
    pub number_of_times_died: i32,
    pub pass_last_health_check: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Stack {
    pub name: String,
    pub quantity: i32,
}

/// A number that the page floats over a tile.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::legacy) struct Blow {
    pub x: i32,
    pub y: i32,
    pub frame: i64,
    pub damage: i32,
}

/// The page pastes every name into its markup, between tags and never inside one.
pub fn escape(text: &str) -> String {
    if !text.contains(['&', '<', '>']) {
        return text.to_owned();
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_become_markup() {
        assert_eq!(super::escape("<i>Tom & co"), "&lt;i&gt;Tom &amp; co");
    }
}
