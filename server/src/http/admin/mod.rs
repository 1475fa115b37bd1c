//! `/api/admin/...`: what an organiser can do to a running server.
//!
//! The token comes only in the `Authorization` header, which a browser never adds by itself and
//! which another site's page cannot set without a permission that we never give.

mod corrections;
mod download;
mod export;
mod players;
mod roster;
mod stages;

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use tenhertz_shared::wire::Role;
use warp::{
    Filter,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    reply::{Reply, Response},
};

use super::{App, query, with};
use crate::{
    contest::stages::Order,
    engine::RoomName,
    net::{HttpError, Route, reply},
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    warp::path!("api" / "admin" / String)
        .and(warp::method())
        .and(warp::header::headers_cloned())
        .and(query::raw())
        .and(warp::body::bytes())
        .and(with(app))
        .then(serve)
        .boxed()
}

async fn serve(
    action: String,
    method: Method,
    headers: HeaderMap,
    query: String,
    body: Bytes,
    app: Arc<App>,
) -> Response {
    let outcome = async {
        authorise(&app, &headers)?;
        perform(&app, &method, &action, &query, &body).await
    };
    let mut response = outcome.await.into_response();
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn authorise(app: &App, headers: &HeaderMap) -> Result<(), HttpError> {
    match app.keys.bearer_role(headers) {
        Some(Role::Admin) => Ok(()),
        Some(_) => Err(HttpError::new(StatusCode::FORBIDDEN, "that token only lets you watch")),
        None => {
            Err(HttpError::new(StatusCode::UNAUTHORIZED, "the admin token is missing or wrong"))
        }
    }
}

async fn perform(
    app: &App,
    method: &Method,
    action: &str,
    query: &str,
    body: &[u8],
) -> Result<Response, HttpError> {
    let name = || read::<Named>(body).map(|named| named.name);
    let answer = match (method.as_str(), action) {
        ("GET", "export") => return export::results(app, query).await,
        ("GET", "backup") => return download::backup(app).await,
        ("GET", "players") => players::list(app).await,
        ("GET", "watch-token") => players::watch_token(app),
        ("GET", "accounts") => roster::accounts(app).await?,
        ("GET", "stages") => json!({ "stages": app.store.stages().await? }),
        ("GET", "stage") => stages::show(app, query).await?,
        ("GET", "grades") => return stages::grades(app, query).await,
        ("POST", "stage") => stages::define(app, read(body)?).await?,
        ("POST", "start") => stages::order(app, Order::Start, read(body)?).await?,
        ("POST", "pause") => stages::order(app, Order::Pause, read(body)?).await?,
        ("POST", "resume") => stages::order(app, Order::Resume, read(body)?).await?,
        ("POST", "finish") => stages::order(app, Order::Finish, read(body)?).await?,
        ("POST", "say") => stages::say(app, read(body)?).await?,
        ("POST", "roster") => roster::import(app, query, body).await?,
        ("POST", "void") => corrections::void(app, read(body)?).await?,
        ("POST", "forget") => corrections::forget(app, read(body)?).await?,
        ("POST", "kick") => players::kick(app, &name()?).await?,
        ("POST", "ban") => players::ban(app, &name()?).await?,
        ("POST", "unban") => players::unban(app, &name()?).await?,
        ("POST", "reset-password") => players::reset_password(app, &name()?).await?,
        ("POST", "end-round") => end_round(app, read(body)?).await?,
        _ => {
            return Err(HttpError::not_found(format!("there is no admin route {method} {action}")));
        }
    };
    Ok(reply::json(&answer))
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// A misspelt `room` must not end the round in every world.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Where {
    room: Option<String>,
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, HttpError> {
    let json = if body.trim_ascii().is_empty() { b"{}" } else { body };
    serde_json::from_slice(json)
        .map_err(|error| HttpError::bad_request(format!("bad JSON body: {error}")))
}

/// Between two rounds there is nothing to end, which `changed` reports.
async fn end_round(app: &App, Where { room }: Where) -> Result<serde_json::Value, HttpError> {
    let fanout = app.services.fanout();
    let changed = fanout.end_round(room.clone()).await;
    if changed {
        tracing::info!(room, "the admin ended a round");
    } else if let Some(name) = room.as_deref().map(RoomName::new) {
        let (rooms, _) = fanout.rooms(usize::MAX).await;
        if !rooms.iter().any(|open| RoomName::new(&open.room) == name) {
            return Err(HttpError::not_found("nothing is being played in a room of that name"));
        }
    }
    Ok(json!({ "room": room, "changed": changed }))
}
