//! What an operator's tools ask: health, readiness and metrics.

use std::sync::Arc;

use warp::{
    Filter,
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use super::{App, with};
use crate::{
    base::telemetry,
    net::{Route, any_of, reply},
};

pub(super) fn probes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(with(app));
    any_of([
        warp::path!("RogueCloudServerHealth").and(get()).map(health).boxed(),
        warp::path!("ready").and(get()).then(ready).boxed(),
    ])
}

pub(super) fn metrics_route() -> Route {
    warp::path!("metrics").and(warp::get()).map(metrics).boxed()
}

fn health(app: Arc<App>) -> Response {
    verdict((!app.services.hub.is_ticking()).then_some("the game loop has stalled"))
}

async fn ready(app: Arc<App>) -> Response {
    if !app.services.hub.is_ticking() {
        return health(app);
    }
    if let Err(refusal) = app.services.hub.check_capacity() {
        return verdict(Some(&refusal.message));
    }
    let has_database = app.services.hub.is_storing() && app.store.ping().await.is_ok();
    verdict((!has_database).then_some("the database cannot be used"))
}

fn verdict(trouble: Option<&str>) -> Response {
    match trouble {
        None => reply::text(StatusCode::OK, "ok\n"),
        Some(trouble) => reply::text(StatusCode::SERVICE_UNAVAILABLE, format!("{trouble}\n")),
    }
}

fn metrics() -> Response {
    let format = "text/plain; version=0.0.4; charset=utf-8";
    with_header(telemetry::render(), header::CONTENT_TYPE, format).into_response()
}
