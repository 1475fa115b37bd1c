//! `/api/client` for players, `/api/browser` for watchers, and `/api/pod` for other pods.

use std::{future, net::IpAddr, sync::Arc};

use serde::Deserialize;
use tenhertz_shared::wire::{ErrorCode, Role};
use warp::{
    Filter,
    http::{HeaderMap, HeaderValue, StatusCode, header::SEC_WEBSOCKET_PROTOCOL},
    reply::{Reply, Response},
};

use super::{App, me, with};
use crate::{
    cluster::{self, PeerCall},
    legacy,
    net::{CloseReason, HttpError, Route, Socket, Upgrade, any_of, peer, upgrade},
    protocol::{WatchOptions, encode},
    sessions::{host, native, watcher},
};

/// The subprotocol that a watcher offers beside its token, for the server to select.
const WATCH_PROTOCOL: &str = "tenhertz.watch";
/// Starts a subprotocol that holds a token in hex. A page can set no other header on a WebSocket,
/// and a token in the URL would reach the logs of proxies.
const TOKEN_PROTOCOL: &str = "tenhertz.token.";

#[derive(Deserialize)]
struct WatchQuery {
    token: Option<String>,
    room: Option<String>,
    #[serde(default)]
    delta: bool,
    /// One of the signed-in author's own bots, in place of the three above.
    bot: Option<String>,
}

pub(super) fn routes(app: &Arc<App>) -> Route {
    let socket = || upgrade().and(peer()).and(with(app));
    any_of([
        warp::path!("api" / "client").and(socket()).map(player).boxed(),
        warp::path!("api" / "browser").and(warp::query()).and(socket()).map(browser).boxed(),
    ])
}

pub(super) fn pod_route(app: &Arc<App>) -> Route {
    warp::path!("api" / "pod").and(upgrade()).and(with(app)).map(pod).boxed()
}

fn player(upgrade: Upgrade, peer: IpAddr, app: Arc<App>) -> Response {
    admit(upgrade, peer, app, move |app, socket| serve_player(app, socket, peer))
}

fn browser(query: WatchQuery, upgrade: Upgrade, peer: IpAddr, app: Arc<App>) -> Response {
    if let Some(bot) = query.bot {
        let headers = upgrade.headers.clone();
        return admit(upgrade, peer, app, move |app, socket| me::watch(app, socket, headers, bot));
    }
    let anyone = app.anyone_may_watch.then_some(Role::Watcher);
    let token = offered_token(&upgrade.headers).or(query.token);
    let Some(role) = token.and_then(|token| app.keys.role(&token)).or(anyone) else {
        let why = "watching needs ?token=, with the admin's token or a watch-only one";
        return HttpError::with_code(
            StatusCode::UNAUTHORIZED,
            ErrorCode::BadCredentials.because(why),
        )
        .into_response();
    };
    let room = query.room.filter(|room| !room.is_empty());
    let options = WatchOptions { role, room, delta: query.delta, bot: None };
    let is_offered = subprotocols(&upgrade.headers).any(|name| name == WATCH_PROTOCOL);
    let mut response = admit(upgrade, peer, app, move |app, socket| async move {
        watcher::serve(&app.services, socket, options, future::pending()).await;
    });
    if is_offered {
        let selected = HeaderValue::from_static(WATCH_PROTOCOL);
        response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, selected);
    }
    response
}

fn subprotocols(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lists = headers.get_all(SEC_WEBSOCKET_PROTOCOL).iter().flat_map(HeaderValue::to_str);
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

fn offered_token(headers: &HeaderMap) -> Option<String> {
    let digits = subprotocols(headers).find_map(|name| name.strip_prefix(TOKEN_PROTOCOL))?;
    String::from_utf8(hex::decode(digits).ok()?).ok()
}

/// The calling pod has already counted its client's connection, and limits its messages.
fn pod(upgrade: Upgrade, app: Arc<App>) -> Response {
    let Some(cluster) = &app.services.cluster else {
        return HttpError::not_found("this server is not one of several").into_response();
    };
    let ticket = upgrade.headers.get(cluster::HEADER).and_then(|value| value.to_str().ok());
    let call = match cluster.check_ticket(ticket.unwrap_or_default()) {
        Ok(call) => call,
        Err(why) => {
            return HttpError::with_code(
                StatusCode::UNAUTHORIZED,
                ErrorCode::BadCredentials.because(why),
            )
            .into_response();
        }
    };
    let limits = app.services.limits.clone().without_rate_limit();
    upgrade.accept(&limits, None, move |socket| {
        app.socket_tasks.track_future(serve_peer(app.clone(), socket, call))
    })
}

/// A socket over the limits is still upgraded, since few clients show the body of an HTTP refusal.
fn admit<F: Future<Output = ()> + Send + 'static>(
    upgrade: Upgrade,
    peer: IpAddr,
    app: Arc<App>,
    session: impl FnOnce(Arc<App>, Socket) -> F + Send + 'static,
) -> Response {
    let (limits, tracker) = (&app.services.clone().limits, app.socket_tasks.clone());
    match app.sockets.acquire(peer) {
        Ok(permit) => upgrade
            .accept(limits, Some(permit), move |socket| tracker.track_future(session(app, socket))),
        Err(refusal) => upgrade.accept(limits, None, |socket| socket.close(refusal.into())),
    }
}

/// Serves a socket at `/api/client`, in the protocol that its first message speaks.
async fn serve_player(app: Arc<App>, mut socket: Socket, peer: IpAddr) {
    let limit = app.services.limits.hello_timeout;
    let first = tokio::time::timeout(limit, socket.recv()).await.unwrap_or_else(|_| {
        let why = format!("send `hello` within {}", humantime::format_duration(limit));
        Err(ErrorCode::Timeout.because(why).into())
    });
    let reason = match first {
        // Boxed, so that a native player's task need not have space for it.
        Ok(first) if legacy::is_spoken_by(&first) => {
            Box::pin(legacy::serve(&app.legacy, &mut socket, first, peer)).await
        }
        Ok(first) => native::serve(&app.services, &mut socket, first, peer).await,
        Err(reason) => reason,
    };
    socket.close(reason).await;
}

/// Serves a call from another pod.
async fn serve_peer(app: Arc<App>, mut socket: Socket, call: PeerCall) {
    let services = &app.services;
    let reason = match call {
        PeerCall::Play { who, delta, is_moving, edge } => {
            host::serve_relayed(services, &mut socket, who, delta, is_moving, edge).await
        }
        PeerCall::PlayLegacy { who, connect } => {
            legacy::serve_relayed(&app.legacy, &mut socket, who, connect).await
        }
        PeerCall::Watch(options) | PeerCall::WatchBot(options) => {
            watcher::serve_relayed(services, &mut socket, options).await
        }
        PeerCall::Ask(request) => {
            let answer = services.fanout().answer(request).await;
            socket.send_json(encode::json(&answer)).await.err().unwrap_or(CloseReason::Normal)
        }
    };
    socket.close(reason).await;
}
