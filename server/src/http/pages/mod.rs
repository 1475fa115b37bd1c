//! The pages for people: `/`, `/watch`, `/admin` and `/play/*`, and what they load.

mod address;
mod admin;
mod home;
mod projector;
mod start;

use std::sync::Arc;

use serde_json::json;
use tenhertz_shared::wire::Role;
use warp::{
    Filter,
    http::{HeaderMap, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use super::{
    App,
    leaderboard::{Links, error_page},
    query, with,
};
use crate::net::{
    HttpError, Route, any_of,
    files::{self, PageRequest, page},
    reply,
};
pub(super) use address::public_url;

pub(super) fn routes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(warp::header::headers_cloned()).and(with(app));
    any_of([
        warp::path::end().and(get()).then(home::show).boxed(),
        warp::path!("api" / "access").and(get()).map(access).boxed(),
        warp::path!("api" / "projector")
            .and(get())
            .and(query::raw())
            .then(projector::show)
            .map(Reply::into_response)
            .boxed(),
        warp::path!("admin")
            .and(warp::get())
            .and(warp::path::full())
            .and(with(app))
            .map(admin::show)
            .boxed(),
        warp::path!("play" / String)
            .and(warp::path::full())
            .and(page())
            .and(with(app))
            .map(play)
            .boxed(),
        start::routes(app),
        files::viewer_routes(),
    ])
}

fn play(game: String, path: FullPath, request: PageRequest, app: Arc<App>) -> Response {
    if files::has_play_page(&game) {
        return request.serve(&format!("play/{game}"));
    }
    let games = app.services.games.iter().map(|rules| rules.info());
    let playable = games.filter(|game| files::has_play_page(game.name));
    error_page(
        Links::from(path.as_str(), &app.season),
        HttpError::not_found("there is no such game. You can play these"),
        playable.map(|game| (game.title.into(), format!("play/{}", game.name))).collect(),
    )
}

/// What `/api/browser` would make of a bearer token. A browser hides the status of a refused
/// WebSocket from scripts, so the viewer could not otherwise tell a wrong token from an outage.
fn access(headers: HeaderMap, app: Arc<App>) -> Response {
    let earned = app.keys.bearer_role(&headers);
    let anyone = app.anyone_may_watch.then_some(Role::Watcher);
    let answer = json!({ "role": earned.or(anyone), "token_accepted": earned.is_some() });
    with_header(reply::json(&answer), header::CACHE_CONTROL, "no-store").into_response()
}
