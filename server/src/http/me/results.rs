//! How an author's bots have done this season: their ranks, and their latest matches.

use std::cmp::Reverse;

use tenhertz_shared::game::Info;

use super::Bot;
use crate::{
    http::{App, leaderboard::with_entry},
    net::HttpError,
    storage::{Entry, Match, RankedPlayer, SeatResult, Totals, Window},
};

const MATCHES_SHOWN: u32 = 20;

pub(super) struct Results {
    pub ranks: Vec<Rank>,
    /// Newest first.
    pub matches: Vec<Played>,
}

/// One bot in one variant of one game.
pub(super) struct Rank {
    pub player: RankedPlayer,
    pub game: Info,
    pub totals: Totals,
    pub entry: Option<Entry>,
}

pub(super) struct Played {
    pub game: Info,
    pub of: Match,
    pub result: SeatResult,
    pub has_replay: bool,
}

impl Results {
    pub async fn of(app: &App, bots: &[Bot]) -> Result<Self, HttpError> {
        let App { store, season, .. } = app;
        let (mut ranks, mut history) = (Vec::new(), Vec::new());
        for Bot { player, .. } in bots {
            let mut all_totals = store.totals(player.id).await?;
            all_totals.retain(|totals| totals.season == *season);
            for game in app.services.games.iter().map(|rules| rules.info()) {
                let variants: Vec<_> =
                    all_totals.extract_if(.., |it| it.game == game.name).collect();
                for totals in variants {
                    let (totals, entry) = with_entry(store, &game, player, totals).await?;
                    ranks.push(Rank { player: player.clone(), game, totals, entry });
                }
                let window = Window::first(MATCHES_SHOWN);
                let latest = store.history(player.id, game.name, season, window).await?;
                history.extend(latest.into_iter().map(|(of, result)| (game, of, result)));
            }
        }
        history.sort_by_key(|(_, of, _)| Reverse((of.ended_ms, of.number)));
        history.truncate(MATCHES_SHOWN as usize);

        let mut matches = Vec::new();
        for (game, of, result) in history {
            let has_replay = store.replay_size(of.number.cast_unsigned()).await?.is_some();
            matches.push(Played { game, of, result, has_replay });
        }
        Ok(Self { ranks, matches })
    }
}
