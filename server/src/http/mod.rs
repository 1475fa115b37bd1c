//! HTTP: our own accept loop, the upgrade to WebSockets, and the routes.

mod accept;
mod admin;
mod api;
mod credentials;
mod database;
mod gate;
mod operations;
pub(crate) mod pages;
mod query;
mod replays;
pub(crate) mod reply;
mod request;
mod results;
mod schema;
mod sockets;
pub(crate) mod tictactoe;
mod upgrade;

use std::{convert::Infallible, sync::Arc};

use warp::{Filter, filters::BoxedFilter, reply::Response};

pub(crate) use accept::{listen, serve};
pub(crate) use gate::{Gate, Pass};
pub(crate) use request::peer;
pub(crate) use upgrade::{Upgrade, upgrade};

use crate::app::App;

/// Some routes. They are boxed, which keeps warp's types, and so the build, small.
pub(crate) type Route = BoxedFilter<(Response,)>;

/// Every route of the server.
pub(crate) fn routes(app: &Arc<App>) -> Route {
    any_of([
        sockets::routes(app),
        api::routes(app),
        results::routes(app),
        database::routes(app),
        credentials::routes(app),
        admin::routes(app),
        crate::legacy::routes(app),
        operations::routes(app),
        replays::routes(app),
        tictactoe::routes(app),
        pages::routes(app),
    ])
}

/// The first of `routes` that takes a request.
pub(crate) fn any_of(routes: impl IntoIterator<Item = Route>) -> Route {
    let either = |one: Route, other: Route| one.or(other).unify().boxed();
    routes.into_iter().reduce(either).expect("there is a route")
}

/// Hands a handler the app.
pub(crate) fn with(
    app: &Arc<App>,
) -> impl Filter<Extract = (Arc<App>,), Error = Infallible> + Clone + use<> {
    let app = app.clone();
    warp::any().map(move || app.clone())
}
