//! Responses that many routes give.

use serde::Serialize;
use warp::{
    http::StatusCode,
    reply::{Reply, Response},
};

pub(crate) fn json(value: &impl Serialize) -> Response {
    warp::reply::json(value).into_response()
}

pub(crate) fn text(status: StatusCode, text: impl Into<String>) -> Response {
    warp::reply::with_status(text.into(), status).into_response()
}
