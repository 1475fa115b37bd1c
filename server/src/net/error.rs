//! The one type for a request that fails.

use serde::Serialize;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use warp::{
    http::StatusCode,
    reply::{Reply, Response},
};

use crate::{base::telemetry, storage::StoreError};

/// As a response it is `{"error":true,"message":…}`. If it has a `code`, it is counted under that.
#[derive(Debug, Serialize)]
pub(crate) struct HttpError {
    #[serde(skip)]
    pub status: StatusCode,
    error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<ErrorCode>,
    pub message: String,
}

impl HttpError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, error: true, code: None, message: message.into() }
    }

    pub fn with_code(status: StatusCode, error: ErrorMessage) -> Self {
        Self { code: Some(error.code), ..Self::new(status, error.message) }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }
}

impl From<StoreError> for HttpError {
    fn from(error: StoreError) -> Self {
        ErrorMessage::from(error).into()
    }
}

impl From<ErrorMessage> for HttpError {
    fn from(error: ErrorMessage) -> Self {
        use ErrorCode::*;
        let status = match error.code {
            BadCredentials | Banned => StatusCode::FORBIDDEN,
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ServerFull | Unavailable | ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::with_code(status, error)
    }
}

impl Reply for HttpError {
    fn into_response(self) -> Response {
        self.code.into_iter().for_each(telemetry::count_refusal);
        warp::reply::with_status(warp::reply::json(&self), self.status).into_response()
    }
}
