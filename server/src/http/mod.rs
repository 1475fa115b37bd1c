//! The routes and the pages.

mod admin;
mod api;
mod credentials;
mod docs;
mod leaderboard;
mod legacy;
mod me;
mod operations;
mod pages;
mod query;
mod replays;
mod results;
mod runtimes;
mod schema;
mod sockets;
mod stages;
mod submissions;
pub(crate) mod tictactoe;

use std::{convert::Infallible, sync::Arc};

use tokio_util::task::TaskTracker;
use warp::Filter;

use crate::{
    accounts::Keys,
    contest::{corrections::Corrections, stages::Stages},
    ladder::Ladder,
    legacy::Legacy,
    net::{ConnectionLimiter, Route, any_of},
    sessions::Services,
    storage::Store,
};

/// What the routes share.
pub(crate) struct App {
    pub services: Arc<Services>,
    pub legacy: Legacy,
    pub stages: Arc<Stages>,
    pub ladder: Arc<Ladder>,
    pub store: Store,
    pub corrections: Arc<Corrections>,
    pub keys: Keys,
    /// The season that pages show unless asked for another.
    pub season: String,
    /// Whether watching needs no token.
    pub anyone_may_watch: bool,
    pub keeps_replays: bool,
    /// Counts open WebSockets.
    pub sockets: Arc<ConnectionLimiter>,
    /// Every socket's task, so that shutdown can wait for its last messages.
    pub socket_tasks: TaskTracker,
}

/// The routes that are for the operator's own network. The probes are both here and public.
pub(crate) fn internal_routes(app: &Arc<App>) -> Route {
    any_of([sockets::pod_route(app), operations::metrics_route(), operations::probes(app)])
}

/// The routes that anyone may ask for.
pub(crate) fn public_routes(app: &Arc<App>) -> Route {
    any_of([
        sockets::routes(app),
        api::routes(app),
        results::routes(app),
        stages::routes(app),
        submissions::routes(app),
        leaderboard::routes(app),
        credentials::routes(app),
        me::routes(app),
        docs::routes(app),
        admin::routes(app),
        legacy::routes(app),
        operations::probes(app),
        replays::routes(app),
        runtimes::routes(app),
        tictactoe::routes(app),
        pages::routes(app),
    ])
}

/// Hands a handler the app.
pub(crate) fn with(
    app: &Arc<App>,
) -> impl Filter<Extract = (Arc<App>,), Error = Infallible> + Clone + use<> {
    let app = app.clone();
    warp::any().map(move || app.clone())
}
