//! HTTP: our own accept loop, the upgrade to WebSockets, and the routes.

mod admin;
mod api;
mod credentials;
mod leaderboard;
mod operations;
mod pages;
mod query;
mod replays;
mod results;
mod schema;
mod sockets;
pub(crate) mod tictactoe;

use std::{convert::Infallible, sync::Arc};

use warp::Filter;

use crate::{
    app::App,
    net::{Route, any_of},
};

/// Every route of the server.
pub(crate) fn routes(app: &Arc<App>) -> Route {
    any_of([
        sockets::routes(app),
        api::routes(app),
        results::routes(app),
        leaderboard::routes(app),
        credentials::routes(app),
        admin::routes(app),
        crate::legacy::routes(app),
        operations::routes(app),
        replays::routes(app),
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
