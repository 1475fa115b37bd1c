//! The HTTP calls that an old client makes before it opens its socket.

use std::{net::IpAddr, sync::Arc};

use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;
use tenhertz_shared::wire::ErrorCode;
use warp::{
    Filter,
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use super::{App, with};
use crate::{
    base::telemetry,
    legacy::VERSION,
    net::{Route, any_of, peer, reply},
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    // The name in the path is ignored, as in the original. It may even hold slashes.
    let user = warp::path!("database" / "user" / "name" / ..).and(warp::put());
    any_of([
        warp::path!("services" / "apiVersion" / String / "supported")
            .and(warp::get())
            .map(supported)
            .boxed(),
        warp::path!("services" / "apiVersion")
            .and(warp::get())
            .map(|| reply::json(&[VERSION]))
            .boxed(),
        user.and(with(app)).and(peer()).and(warp::body::bytes()).then(register).boxed(),
        warp::path!("WorldView").and(warp::get()).map(world_view).boxed(),
    ])
}

/// The client retries a 404 or a 500, and takes any other status as final.
fn supported(version: String) -> Response {
    if version == VERSION { StatusCode::OK } else { StatusCode::METHOD_NOT_ALLOWED }.into_response()
}

#[derive(Deserialize)]
struct User {
    username: String,
    password: String,
}

/// Creates an account, or checks its password.
async fn register(app: Arc<App>, peer: IpAddr, body: Bytes) -> Response {
    let Ok(User { username, password }) = serde_json::from_slice(&body) else {
        return reply::text(StatusCode::BAD_REQUEST, r#"send {"username":"...","password":"..."}"#);
    };
    if password.trim().is_empty() {
        return reply::text(StatusCode::INTERNAL_SERVER_ERROR, "the password is empty");
    }
    let error = match app.services.accounts.sign_in_legacy(&username, &password, true, peer).await {
        Ok(who) => return reply::json(&json!({ "userId": who.account })),
        Err(error) => error,
    };
    telemetry::count_refusal(error.code);
    // These are the statuses whose text the client shows its user. Others it fails to parse.
    let status = match error.code {
        ErrorCode::BadCredentials | ErrorCode::Banned | ErrorCode::RateLimited => {
            StatusCode::FORBIDDEN
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    reply::text(status, error.message)
}

/// The original's admin page, whose place the viewer takes.
fn world_view() -> Response {
    with_header(StatusCode::SEE_OTHER, header::LOCATION, "watch").into_response()
}
