//! Results as JSON: `/api/leaderboard` and `/api/matches/{id}`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use warp::{
    Filter,
    reply::{Reply, Response},
};

use super::{App, query, with};
use crate::{
    base::match_number,
    net::{HttpError, Route, any_of, reply},
    storage::{Board, Match, SeatResult, Store},
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(with(app));
    any_of([
        warp::path!("api" / "leaderboard")
            .and(get())
            .and(query::raw())
            .then(leaderboard)
            .map(Reply::into_response)
            .boxed(),
        warp::path!("api" / "matches" / String)
            .and(get())
            .then(one_match)
            .map(Reply::into_response)
            .boxed(),
    ])
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ladder {
    #[default]
    Connected,
    Hosted,
}

#[derive(Deserialize)]
struct Params {
    game: Option<String>,
    #[serde(default)]
    ladder: Ladder,
    season: Option<String>,
    variant: Option<String>,
    limit: Option<String>,
    offset: Option<String>,
}

async fn leaderboard(app: Arc<App>, query: String) -> Result<Response, HttpError> {
    let params: Params = query::parse(&query)?;
    let rules =
        params.game.map_or(app.services.games.iter().next(), |name| app.services.games.get(&name));
    let game =
        rules.map(|rules| rules.info()).ok_or_else(|| query::unknown_game(&app.services.games))?;
    let window = query::window(params.limit.as_deref(), params.offset.as_deref())?;
    let season = params.season.as_deref().unwrap_or(&app.season);
    let board = Board::new(&game, season, params.variant.as_deref());
    let entries = match params.ladder {
        Ladder::Connected => app.store.leaderboard(board, window).await?,
        Ladder::Hosted => app.store.hosted_leaderboard(board, window).await?,
    };
    Ok(reply::json(&json!({
        "game": game.name,
        "season": season,
        "variant": board.variant,
        "ladder": params.ladder,
        "entries": entries,
    })))
}

#[derive(Serialize)]
struct MatchDocument {
    #[serde(rename = "match")]
    id: String,
    #[serde(flatten)]
    facts: Match,
    /// Whether anyone's result was.
    rated: bool,
    standings: Vec<SeatResult>,
    /// The replay's path, while one is kept.
    replay: Option<String>,
}

async fn one_match(id: String, app: Arc<App>) -> Result<Response, HttpError> {
    let (facts, standings) = find_match(&app.store, &id).await?;
    let id = format!("m{}", facts.number);
    let replay = app.store.replay_size(facts.number.cast_unsigned()).await?;
    let replay = replay.map(|_| format!("/api/matches/{id}/replay"));
    let rated = standings.iter().any(|result| result.rated);
    Ok(reply::json(&MatchDocument { id, facts, rated, standings, replay }))
}

pub(super) async fn find_match(
    store: &Store,
    id: &str,
) -> Result<(Match, Vec<SeatResult>), HttpError> {
    let unknown = || HttpError::not_found("no finished match has that id");
    store.find_match(match_number(id).ok_or_else(unknown)?).await?.ok_or_else(unknown)
}
