//! One match's page.

use askama::Template;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::{Links, Visit, html, show};
use crate::{
    http::results::find_match,
    net::HttpError,
    storage::{Match, SeatResult},
};

#[derive(Template)]
#[template(path = "match.html", config = "resources/templates/askama.toml")]
struct MatchPage<'a> {
    links: Links<'a>,
    of: &'a Match,
    /// A result outlives its game's place on the server.
    game: Option<Info>,
    results: Vec<SeatResult>,
    has_replay: bool,
}

pub(super) async fn show(visit: &Visit<'_>, id: &str) -> Result<Response, HttpError> {
    let (of, results) = find_match(visit.store, id).await?;
    let has_replay = visit.store.replay_size(of.number.cast_unsigned()).await?.is_some();
    let (links, game) = (visit.links.in_season(&of.season), visit.find_game(&of.game));
    Ok(html(StatusCode::OK, &MatchPage { links, of: &of, game, results, has_replay }))
}
