//! `/admin`. The page itself holds nothing secret: its script asks `/api/admin/` with the token.

use std::sync::Arc;

use askama::Template;
use tenhertz_sdk::bots;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, path::FullPath, reply::Response};

use crate::http::{
    App,
    leaderboard::{Links, html},
};

#[derive(Template)]
#[template(path = "admin/page.html", config = "resources/templates/askama.toml")]
struct AdminPage<'a> {
    links: Links<'a>,
    games: Vec<Info>,
    bots: &'static [bots::Entry],
}

pub(super) fn show(path: FullPath, app: Arc<App>) -> Response {
    let links = Links::from(path.as_str(), &app.season);
    let games = app.services.games.iter().map(|rules| rules.info()).collect();
    html(StatusCode::OK, &AdminPage { links, games, bots: bots::catalog() })
}
