//! `/api/matches/{id}/replay`. A replay shows the seed, so a live match has none to serve.

use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use warp::{
    Filter,
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use super::with;
use crate::{
    app::App,
    net::{Route, reply},
    replay,
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    warp::path!("api" / "matches" / String / "replay")
        .and(warp::get())
        .and(with(app))
        .then(download)
        .boxed()
}

async fn download(id: String, app: Arc<App>) -> Response {
    let missing = |why| reply::error(StatusCode::NOT_FOUND, why);
    let Some(number) = id.strip_prefix('m').and_then(|digits| digits.parse().ok()) else {
        return missing("no such match; an id looks like m1000000001");
    };
    if app.config.max_replay_megabytes == 0 {
        return missing("this server keeps no replays");
    }
    let (length, chunks) = match replay::fetch(&app.store, number).await {
        Ok(Some(replay)) => replay,
        Ok(None) => return missing("no replay: the match is unknown, still in play, or too old"),
        Err(_) => {
            return reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                "the database is away; try again later",
            );
        }
    };
    // warp wants a stream that is `Sync`, and a query in flight is not.
    let chunks = Mutex::new(Box::pin(chunks));
    let body =
        warp::reply::stream(futures::stream::poll_fn(move |cx| chunks.lock().poll_next_unpin(cx)));
    let saved_as = format!("attachment; filename=\"m{number}.{}\"", replay::EXTENSION);
    let body = with_header(body, header::CONTENT_DISPOSITION, saved_as);
    let body = with_header(body, header::CONTENT_TYPE, "application/gzip");
    with_header(body, header::CONTENT_LENGTH, length).into_response()
}
