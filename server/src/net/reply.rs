//! Responses that many routes give.

use serde::Serialize;
use serde_json::json;
use tenhertz_shared::wire::ErrorMessage;
use warp::{
    http::StatusCode,
    reply::{Reply, Response},
};

use crate::base::telemetry;

pub(crate) fn json(value: &impl Serialize) -> Response {
    warp::reply::json(value).into_response()
}

pub(crate) fn text(status: StatusCode, text: impl Into<String>) -> Response {
    warp::reply::with_status(text.into(), status).into_response()
}

/// `{"error":true,"message":…}`.
pub(crate) fn error(status: StatusCode, message: impl AsRef<str>) -> Response {
    let body = json(&json!({ "error": true, "message": message.as_ref() }));
    warp::reply::with_status(body, status).into_response()
}

/// An [`error`] that also has a `code`, and is counted under it.
pub(crate) fn refusal(
    status: StatusCode,
    ErrorMessage { code, message, .. }: ErrorMessage,
) -> Response {
    telemetry::count_refusal(code);
    let body = json(&json!({ "error": true, "code": code, "message": message }));
    warp::reply::with_status(body, status).into_response()
}
