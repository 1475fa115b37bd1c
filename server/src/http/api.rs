//! What is being played: `/api/rooms`, `/api/maps/{id}` and `/api/schema`.

use std::sync::Arc;

use serde_json::json;
use warp::{
    Filter,
    http::header,
    reply::{Reply, Response, with_header},
};

use super::{App, schema, with};
use crate::net::{HttpError, Route, any_of, reply};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(with(app));
    any_of([
        warp::path!("api" / "rooms").and(get()).then(rooms).boxed(),
        warp::path!("api" / "maps" / String).and(get()).map(map).boxed(),
        warp::path!("api" / "schema")
            .and(get())
            .map(|app: Arc<App>| reply::json(&schema::of(&app.services.games)))
            .boxed(),
    ])
}

async fn rooms(app: Arc<App>) -> Response {
    reply::json(&json!({ "rooms": app.services.fanout().rooms(usize::MAX).await.0 }))
}

fn map(id: String, app: Arc<App>) -> Response {
    let Some(map) = app.services.games.map(&id) else {
        return HttpError::not_found("no such map; use the path in `setup.map`").into_response();
    };
    let json = with_header(map.to_string(), header::CONTENT_TYPE, "application/json");
    with_header(json, header::CACHE_CONTROL, "public, max-age=31536000, immutable").into_response()
}
