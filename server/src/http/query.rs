//! Reads the query strings of the routes that ask the database.

use serde::de::DeserializeOwned;
use warp::{Filter, filters::BoxedFilter};

use crate::{games::Games, net::HttpError, storage::Window};

const LONGEST_QUERY: usize = 2048;
const DEFAULT_LIMIT: u32 = 100;
const HIGHEST_LIMIT: u32 = 1000;

/// The query string, which is empty if there is none.
pub(super) fn raw() -> BoxedFilter<(String,)> {
    warp::query::raw().or(warp::any().map(String::new)).unify().boxed()
}

/// Reads a query string. An empty value, as a form sends for a blank field, counts as none.
pub(super) fn parse<T: DeserializeOwned>(query: &str) -> Result<T, HttpError> {
    // PostgreSQL cannot even compare text that holds a NUL.
    if query.len() > LONGEST_QUERY || query.contains("%00") {
        let message = format!("a query may have up to {LONGEST_QUERY} bytes, and no NUL");
        return Err(HttpError::bad_request(message));
    }
    let given: Vec<_> = query
        .split('&')
        .filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()))
        .collect();
    serde_urlencoded::from_str(&given.join("&"))
        .map_err(|error| HttpError::bad_request(format!("bad query: {error}")))
}

/// Reads the number in the parameter `name`, if there is one.
pub(super) fn number(name: &str, text: Option<&str>) -> Result<Option<u32>, HttpError> {
    let bad =
        |_| HttpError::bad_request(format!("{name} must be a whole number from 0 to {}", u32::MAX));
    text.map(str::parse).transpose().map_err(bad)
}

/// Reads the parameters `limit` and `offset` of a long list.
pub(super) fn window(limit: Option<&str>, offset: Option<&str>) -> Result<Window, HttpError> {
    let limit = number("limit", limit)?.unwrap_or(DEFAULT_LIMIT).min(HIGHEST_LIMIT);
    Ok(Window { limit, offset: number("offset", offset)?.unwrap_or(0) })
}

pub(super) fn unknown_game(games: &Games) -> HttpError {
    HttpError::not_found(format!("no such game; this server has {}", games.names().join(", ")))
}
