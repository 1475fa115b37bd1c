//! Reads the query strings of the routes that ask the database, and sorts out how they can fail.

use serde::de::DeserializeOwned;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use warp::{Filter, filters::BoxedFilter, http::StatusCode, reply::Response};

use crate::{games::Games, storage::StoreError};

const LONGEST_QUERY: usize = 2048;

/// Why a request gets no answer.
#[derive(Debug)]
pub(super) struct Problem {
    pub(super) status: StatusCode,
    pub(super) message: String,
}

impl Problem {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(super) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(super) fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(super) fn unknown_game(games: &Games) -> Self {
        Self::not_found(format!("no such game; this server has {}", games.names().join(", ")))
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        ErrorMessage::from(error).into()
    }
}

impl From<ErrorMessage> for Problem {
    fn from(error: ErrorMessage) -> Self {
        use ErrorCode::*;
        let status = match error.code {
            BadCredentials | Banned => StatusCode::FORBIDDEN,
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ServerFull | Unavailable | ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error.message)
    }
}

/// The query string, which is empty if there is none.
pub(super) fn raw() -> BoxedFilter<(String,)> {
    warp::query::raw().or(warp::any().map(String::new)).unify().boxed()
}

/// Reads a query string. An empty value, as a form sends for a blank field, counts as none.
pub(super) fn parse<T: DeserializeOwned>(query: &str) -> Result<T, Problem> {
    // PostgreSQL cannot even compare text that holds a NUL.
    if query.len() > LONGEST_QUERY || query.contains("%00") {
        let message = format!("a query may have up to {LONGEST_QUERY} bytes, and no NUL");
        return Err(Problem::bad_request(message));
    }
    let given: Vec<_> = query
        .split('&')
        .filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()))
        .collect();
    serde_urlencoded::from_str(&given.join("&"))
        .map_err(|error| Problem::bad_request(format!("bad query: {error}")))
}

/// Reads the number in the parameter `name`, if there is one.
pub(super) fn number(name: &str, text: Option<&str>) -> Result<Option<u32>, Problem> {
    let bad =
        |_| Problem::bad_request(format!("{name} must be a whole number from 0 to {}", u32::MAX));
    text.map(str::parse).transpose().map_err(bad)
}

/// The number in a match's id: `m12`, or just `12`.
pub(super) fn match_number(id: &str) -> Option<i64> {
    id.strip_prefix(['m', 'M']).unwrap_or(id).parse().ok()
}

/// An API route's answer, or its problem as JSON.
pub(super) fn or_error(outcome: Result<Response, Problem>) -> Response {
    outcome.unwrap_or_else(|Problem { status, message }| crate::net::reply::error(status, message))
}
