//! Makes results void, and forgets people.

use serde::Serialize;
use serde_json::{Value, json};
use warp::http::StatusCode;

use crate::{
    contest::corrections::{CorrectionError, ForgetOrder, VoidOrder},
    http::App,
    net::HttpError,
};

pub(super) async fn void(app: &App, order: VoidOrder) -> Result<Value, HttpError> {
    let corrections = app.corrections.clone();
    to_its_end(async move { corrections.void(order).await }).await
}

pub(super) async fn forget(app: &App, order: ForgetOrder) -> Result<Value, HttpError> {
    let corrections = app.corrections.clone();
    to_its_end(async move { corrections.forget(order).await }).await
}

/// Carries out `order` in a task of its own, which goes on if the admin hangs up.
async fn to_its_end<T: Serialize + Send + 'static>(
    order: impl Future<Output = Result<T, CorrectionError>> + Send + 'static,
) -> Result<Value, HttpError> {
    let broke_off = |_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "the order broke off");
    let error = match tokio::spawn(order).await.map_err(broke_off)? {
        Ok(answer) => return Ok(json!(answer)),
        Err(error) => error,
    };
    let status = match error {
        CorrectionError::Store(error) => return Err(error.into()),
        CorrectionError::Invalid(_) => StatusCode::BAD_REQUEST,
        CorrectionError::Unknown(_) => StatusCode::NOT_FOUND,
        CorrectionError::Ambiguous(..) => StatusCode::CONFLICT,
        CorrectionError::Unfinished(..) => StatusCode::SERVICE_UNAVAILABLE,
    };
    Err(HttpError::new(status, error.to_string()))
}
