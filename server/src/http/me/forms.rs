//! What the forms on `/me` do. All are posted to `/me` itself, and name their `action`.

use std::net::IpAddr;

use bytes::Bytes;
use serde::Deserialize;
use tenhertz_shared::wire::ErrorCode;
use warp::{
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use super::{Feedback, Visit, contest, cookie};
use crate::{
    accounts::signed_out, cluster::PlayerFilter, http::submissions::find_version, net::HttpError,
    storage::Viewer,
};

/// It has no `Debug`, so that no password can reach a log.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Form {
    SignIn { login: String, password: String, then: Option<String> },
    SignOut,
    ChooseBot { bot: String },
    Activate { version: String },
    Challenge { version: String, opponent: String },
    ChangePassword { old: String, new: String, again: String },
}

pub(super) async fn submit(visit: Visit, address: IpAddr, body: Bytes) -> Response {
    let Ok(form) = serde_urlencoded::from_bytes(&body) else {
        let refusal = HttpError::bad_request("that form was incomplete; please fill it in again");
        return visit.page(Feedback { refusal: Some(refusal), ..Feedback::default() }).await;
    };
    match carry_out(&visit, &form, address).await {
        Ok(redirect) => redirect,
        Err(error) => {
            let (login, then) = match form {
                Form::SignIn { login, then, .. } => (login, then),
                _ => Default::default(),
            };
            visit.page(Feedback { done: None, refusal: Some(error), login, then }).await
        }
    }
}

async fn carry_out(visit: &Visit, form: &Form, address: IpAddr) -> Result<Response, HttpError> {
    cookie::check_origin(&visit.headers)?;
    let services = &visit.app.services;
    let accounts = &services.accounts;
    let session = cookie::session(&visit.app, &visit.headers).await?;
    match form {
        Form::SignIn { login, password, then } => {
            let token = accounts.open_session(login, password, address).await?;
            // These characters cannot lead anywhere but beneath `/me`.
            let is_plain =
                |path: &&String| path.chars().all(|c| c.is_ascii_alphanumeric() || c == '/');
            let then = then.as_ref().filter(is_plain).map_or(String::new(), |it| format!("/{it}"));
            Ok(with_cookie(visit, redirect(visit, &then), Some(&token)))
        }
        Form::SignOut => {
            if let Some(session) = session {
                accounts.close_session(&session).await?;
            }
            Ok(with_cookie(visit, redirect(visit, "?done=sign_out"), None))
        }
        Form::ChooseBot { bot } => {
            contest::choose_bot(&visit.app, &session.ok_or_else(signed_out)?, bot).await?;
            Ok(redirect(visit, "?done=choose_bot"))
        }
        Form::Activate { version } => {
            let account = session.ok_or_else(signed_out)?.account;
            let version = find_version(&visit.app, Viewer::Account(account), version).await?;
            visit.app.ladder.activate(account, version.id).await?;
            Ok(redirect(visit, "?done=activate"))
        }
        Form::Challenge { version, opponent } => {
            let account = session.ok_or_else(signed_out)?.account;
            let version = find_version(&visit.app, Viewer::Account(account), version).await?;
            visit.app.ladder.challenge(account, version.id, opponent).await?;
            Ok(redirect(visit, "?done=challenge"))
        }
        Form::ChangePassword { old, new, again } => {
            let session = session.ok_or_else(signed_out)?;
            if new != again {
                let why = "the new password was not the same both times, so nothing has changed";
                return Err(ErrorCode::BadMessage.because(why).into());
            }
            accounts.change_password(&session, old, new, address).await?;
            tracing::info!(name = session.name, "an account's password was changed");
            // Whoever knew the old password may hold one of the account's connections.
            let reason = ErrorCode::Kicked.because("the password has changed; use the new one");
            services.fanout().remove(PlayerFilter::Account(session.account), reason).await;
            // The password has changed even if this fails, and the page must say so.
            let token = accounts.open_session(&session.name, new, address).await.ok();
            Ok(with_cookie(visit, redirect(visit, "?done=change_password"), token.as_deref()))
        }
    }
}

/// Sends the browser back to `/me`, so that reloading the page does not repeat the form.
fn redirect(visit: &Visit, rest: &str) -> Response {
    let location = format!("{}me{rest}", visit.links().root);
    with_header(StatusCode::SEE_OTHER, header::LOCATION, location).into_response()
}

fn with_cookie(visit: &Visit, response: Response, token: Option<&str>) -> Response {
    with_header(response, header::SET_COOKIE, cookie::set(token, &visit.headers)).into_response()
}
