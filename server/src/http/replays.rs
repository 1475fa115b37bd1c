//! `/api/matches/{id}/replay`. A replay shows the seed, so a live match has none to serve.

use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use warp::{
    Filter,
    http::header,
    reply::{Reply, Response, with_header},
};

use super::{App, with};
use crate::{
    net::{HttpError, Route},
    replay,
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    warp::path!("api" / "matches" / String / "replay")
        .and(warp::get())
        .and(with(app))
        .then(download)
        .map(Reply::into_response)
        .boxed()
}

async fn download(id: String, app: Arc<App>) -> Result<Response, HttpError> {
    let Some(number) = id.strip_prefix('m').and_then(|digits| digits.parse().ok()) else {
        return Err(HttpError::not_found("no such match; an id looks like m1000000001"));
    };
    if !app.keeps_replays {
        return Err(HttpError::not_found("this server keeps no replays"));
    }
    let (length, chunks) = replay::fetch(&app.store, number).await?.ok_or_else(|| {
        HttpError::not_found("no replay: the match is unknown, still in play, or too old")
    })?;
    // warp wants a stream that is `Sync`, and a query in flight is not.
    let chunks = Mutex::new(Box::pin(chunks));
    let body =
        warp::reply::stream(futures::stream::poll_fn(move |cx| chunks.lock().poll_next_unpin(cx)));
    let saved_as = format!("attachment; filename=\"m{number}.{}\"", replay::EXTENSION);
    let body = with_header(body, header::CONTENT_DISPOSITION, saved_as);
    let body = with_header(body, header::CONTENT_TYPE, "application/gzip");
    Ok(with_header(body, header::CONTENT_LENGTH, length).into_response())
}
