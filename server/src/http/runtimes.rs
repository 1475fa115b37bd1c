//! `/api/runtimes`, so that a bot can be played at home on the same runtime as here.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Weak},
};

use bytes::Bytes;
use serde_json::json;
use tokio::sync::Mutex;
use warp::{
    Filter,
    http::header,
    reply::{Reply, Response, with_header},
};

use super::{App, with};
use crate::net::{HttpError, Route, any_of, reply};

const CHUNK_BYTES: usize = 64 << 10;

/// The runtimes that are being sent, by hash. All the downloads of one share a copy, which is freed
/// when the last ends. The lock also keeps a crowd from reading the database all at once.
type InUse = Mutex<HashMap<String, Weak<Vec<u8>>>>;

pub(super) fn routes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(with(app));
    let in_use = Arc::new(InUse::default());
    any_of([
        warp::path!("api" / "runtimes").and(get()).then(list).map(Reply::into_response).boxed(),
        warp::path!("api" / "runtimes" / String)
            .and(get())
            .then(move |hash, app| download(hash, app, in_use.clone()))
            .map(Reply::into_response)
            .boxed(),
    ])
}

async fn list(app: Arc<App>) -> Result<Response, HttpError> {
    Ok(reply::json(&json!({ "runtimes": app.store.runtimes().await? })))
}

async fn download(hash: String, app: Arc<App>, in_use: Arc<InUse>) -> Result<Response, HttpError> {
    let mut in_use = in_use.lock().await;
    let data = match in_use.get(&hash).and_then(Weak::upgrade) {
        Some(data) => data,
        None => Arc::new(app.store.runtime(&hash).await?.ok_or_else(|| {
            HttpError::not_found("no such runtime; /api/runtimes lists their hashes")
        })?),
    };
    in_use.insert(hash, Arc::downgrade(&data));

    let length = data.len();
    let chunks = (0..length).step_by(CHUNK_BYTES).map(move |start| {
        Ok::<_, Infallible>(Bytes::copy_from_slice(&data[start..length.min(start + CHUNK_BYTES)]))
    });
    let body = warp::reply::stream(futures::stream::iter(chunks));
    let body = with_header(body, header::CONTENT_TYPE, "application/wasm");
    let body = with_header(body, header::CACHE_CONTROL, "public, max-age=31536000, immutable");
    Ok(with_header(body, header::CONTENT_LENGTH, length).into_response())
}
