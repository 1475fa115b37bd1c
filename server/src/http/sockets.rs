//! `/api/client` for players, `/api/browser` for watchers, and `/api/pod` for other pods.

use std::{net::IpAddr, sync::Arc};

use serde::Deserialize;
use tenhertz_shared::wire::{ErrorCode, Role};
use warp::{
    Filter,
    http::StatusCode,
    reply::{Reply, Response},
};

use super::with;
use crate::{
    app::App,
    cluster,
    config::Watch,
    net::{HttpError, Route, Socket, Upgrade, any_of, peer, upgrade},
    protocol::WatchOptions,
    sessions,
};

#[derive(Deserialize)]
struct WatchQuery {
    token: Option<String>,
    room: Option<String>,
    #[serde(default)]
    delta: bool,
}

pub(super) fn routes(app: &Arc<App>) -> Route {
    let socket = || upgrade().and(peer()).and(with(app));
    any_of([
        warp::path!("api" / "client").and(socket()).map(player).boxed(),
        warp::path!("api" / "browser").and(warp::query()).and(socket()).map(watcher).boxed(),
        warp::path!("api" / "pod").and(upgrade()).and(with(app)).map(pod).boxed(),
    ])
}

fn player(upgrade: Upgrade, peer: IpAddr, app: Arc<App>) -> Response {
    admit(upgrade, peer, app, move |app, socket| sessions::serve_player(app, socket, peer))
}

fn watcher(query: WatchQuery, upgrade: Upgrade, peer: IpAddr, app: Arc<App>) -> Response {
    let anyone = (app.config.watch == Watch::Public).then_some(Role::Watcher);
    let Some(role) = query.token.and_then(|token| app.keys.role(&token)).or(anyone) else {
        let why = "watching needs ?token=, with the admin's token or a watch-only one";
        return HttpError::with_code(
            StatusCode::UNAUTHORIZED,
            ErrorCode::BadCredentials.because(why),
        )
        .into_response();
    };
    let options =
        WatchOptions { role, room: query.room.filter(|room| !room.is_empty()), delta: query.delta };
    admit(upgrade, peer, app, move |app, socket| sessions::watcher::serve(app, socket, options))
}

/// The calling pod has already counted its client's connection, and limits its messages.
fn pod(upgrade: Upgrade, app: Arc<App>) -> Response {
    let Some(cluster) = &app.cluster else {
        return HttpError::not_found("this server is not one of several").into_response();
    };
    let ticket = upgrade.headers.get(cluster::HEADER).and_then(|value| value.to_str().ok());
    let purpose = match cluster.check_ticket(ticket.unwrap_or_default()) {
        Ok(purpose) => purpose,
        Err(why) => {
            return HttpError::with_code(
                StatusCode::UNAUTHORIZED,
                ErrorCode::BadCredentials.because(why),
            )
            .into_response();
        }
    };
    let limits = app.config.limits.clone().without_rate_limit();
    upgrade.accept(&limits, None, move |socket| {
        app.hub.sessions.track_future(cluster::serve_peer(app.clone(), socket, purpose))
    })
}

/// A socket over the limits is still upgraded, since few clients show the body of an HTTP refusal.
fn admit<F: Future<Output = ()> + Send + 'static>(
    upgrade: Upgrade,
    peer: IpAddr,
    app: Arc<App>,
    session: impl FnOnce(Arc<App>, Socket) -> F + Send + 'static,
) -> Response {
    let (limits, tracker) = (&app.clone().config.limits, app.hub.sessions.clone());
    match app.sockets.acquire(peer) {
        Ok(permit) => upgrade
            .accept(limits, Some(permit), move |socket| tracker.track_future(session(app, socket))),
        Err(refusal) => upgrade.accept(limits, None, |socket| socket.close(refusal.into())),
    }
}
