//! A tournament's results, as JSON has them.

use serde::Serialize;

use super::{
    conduct::Conduct, fuel::FuelSummary, paired::PairedResult, rows::GameRow, stats::MeanStats,
};

/// It holds no times, so equal seeds give equal bytes.
#[derive(Serialize)]
pub(crate) struct Results {
    pub(super) game: &'static str,
    pub games: usize,
    pub(super) seed: u64,
    pub(super) bots: Vec<BotResult>,
    pub(super) comparisons: Vec<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) paired: Option<PairedResult>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// In the order of the games.
    pub(super) rows: Vec<GameRow>,
    /// Whether the bots played in groups, and so are best compared by their points.
    #[serde(skip)]
    pub(super) in_groups: bool,
    #[serde(skip)]
    pub(super) is_solo: bool,
}

/// A bot as it was named, with all its copies.
#[derive(Serialize)]
pub(super) struct BotResult {
    pub name: String,
    pub copies: usize,
    /// Its name in the table.
    #[serde(skip)]
    pub title: String,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub mean_score: f64,
    pub mean_score_interval: Option<[f64; 2]>,
    /// As a stage would give.
    pub points: f64,
    pub points_interval: [f64; 2],
    /// Those of its losses.
    pub forfeits: usize,
    #[serde(flatten)]
    pub conduct: Conduct,
    /// For a sandboxed bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel: Option<FuelSummary>,
    pub stats: MeanStats,
    pub worst_game: Option<WorstGame>,
}

#[derive(Clone, Serialize)]
pub(super) struct WorstGame {
    /// From 1.
    pub game: usize,
    pub rank: u32,
    pub score: i64,
    pub won: bool,
    pub forfeit: bool,
    pub replay: Option<String>,
}

/// Two bots, over the games that both played.
#[derive(Serialize)]
pub(super) struct Comparison {
    /// Indexes into the list of bots.
    pub bots: [usize; 2],
    /// How often each finished ahead of the other.
    pub ahead: [usize; 2],
    /// For the first's share of the games in which either did.
    pub interval: [f64; 2],
    /// Whether that excludes a half.
    pub significant: bool,
    #[serde(skip)]
    pub both_forfeited: usize,
    #[serde(skip)]
    pub games: usize,
}

impl Results {
    /// Whether games were counted, and no bot came to any of them.
    pub fn no_bot_started(&self) -> bool {
        self.games > 0 && self.bots.iter().all(|bot| !bot.conduct.started)
    }
}
