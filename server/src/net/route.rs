//! The type of a route, and how routes are joined.

use warp::{Filter, filters::BoxedFilter, reply::Response};

/// Some routes. They are boxed, which keeps warp's types, and so the build, small.
pub(crate) type Route = BoxedFilter<(Response,)>;

/// The first of `routes` that takes a request.
pub(crate) fn any_of(routes: impl IntoIterator<Item = Route>) -> Route {
    let either = |one: Route, other: Route| one.or(other).unify().boxed();
    routes.into_iter().reduce(either).expect("there is a route")
}
