//! `/Credentials`: a form that registers an account or checks its password. It sets no cookie.

use std::{net::IpAddr, sync::Arc};

use askama::Template;
use bytes::Bytes;
use serde::Deserialize;
use warp::{
    Filter,
    http::{StatusCode, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use super::{
    App,
    leaderboard::{Links, html},
    with,
};
use crate::net::{HttpError, Route, any_of, peer};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let page = || warp::path!("Credentials").and(warp::path::full()).and(with(app));
    any_of([
        page().and(warp::get()).map(|path, app: Arc<App>| form(&path, &app, "", None)).boxed(),
        page().and(warp::post()).and(peer()).and(warp::body::bytes()).then(submit).boxed(),
    ])
}

#[derive(Deserialize)]
struct Fields {
    login: String,
    password: String,
    code: Option<String>,
}

/// The account's name and whether it is new, or why there is none.
type Outcome = Result<(String, bool), HttpError>;

#[derive(Template)]
#[template(path = "credentials.html", config = "resources/templates/askama.toml")]
struct Page<'a> {
    links: Links<'a>,
    login: &'a str,
    registration_is_open: bool,
    needs_code: bool,
    outcome: Option<Outcome>,
}

async fn submit(path: FullPath, app: Arc<App>, address: IpAddr, body: Bytes) -> Response {
    let Ok(Fields { login, password, code }) = serde_urlencoded::from_bytes(&body) else {
        let error = HttpError::bad_request("send a form with the fields login and password");
        return form(&path, &app, "", Some(Err(error)));
    };
    // A phone's keyboard adds a space after each word that it completes.
    let login = login.trim();
    let code = code.filter(|code| !code.is_empty());
    let outcome =
        app.services.accounts.check_or_register(login, &password, code.as_deref(), address).await;
    form(&path, &app, login, Some(outcome.map_err(HttpError::from)))
}

fn form(path: &FullPath, app: &App, login: &str, outcome: Option<Outcome>) -> Response {
    let status = match &outcome {
        Some(Err(error)) => error.status,
        _ => StatusCode::OK,
    };
    let links = Links::from(path.as_str(), &app.season);
    let accounts = &app.services.accounts;
    let (registration_is_open, needs_code) =
        (accounts.registration_is_open(), accounts.needs_code());
    let page = Page { links, login, registration_is_open, needs_code, outcome };
    with_header(html(status, &page), header::CACHE_CONTROL, "no-store").into_response()
}
