//! The cookie that holds a session's token, and the check that another site is not using it.

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use warp::http::{HeaderMap, header};

use crate::{accounts::Session, http::App};

const PREFIX: &str = "tenhertz_session=";

/// The session of whoever sent `headers`, if they are signed in.
pub(crate) async fn session(
    app: &App,
    headers: &HeaderMap,
) -> Result<Option<Session>, ErrorMessage> {
    let lines = headers.get_all(header::COOKIE).iter();
    // Another program on this host may have set cookies that are not text.
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let token = cookies.find_map(|it| str::from_utf8(it).ok()?.trim().strip_prefix(PREFIX));
    app.services.accounts.session(token.unwrap_or_default()).await
}

/// The `Set-Cookie` header that gives the sender of `form` a token, or takes its token away.
///
/// It names no `Path`, so the browser takes the folder that `/me` is in. That is the site's root,
/// also behind a proxy under a sub-path.
pub(super) fn set(token: Option<&str>, form: &HeaderMap) -> String {
    let is_https = text(form, "origin").is_some_and(|origin| origin.starts_with("https://"));
    let secure = if is_https { "; Secure" } else { "" };
    format!("{PREFIX}{}; HttpOnly; SameSite=Lax{secure}", token.unwrap_or("; Max-Age=0"))
}

/// Refuses a form or a WebSocket that another site's page has sent.
///
/// `SameSite` is not enough: to a browser, another port or a sibling subdomain is the same site.
/// Browsers leave `Sec-Fetch-Site` out over plain HTTP, but always give these requests an `Origin`.
pub(crate) fn check_origin(headers: &HeaderMap) -> Result<(), ErrorMessage> {
    let is_ours = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, "host"))
        }
        (None, None) => true,
    };
    let why = "that request came from another site. If it did not, tell the organiser that their \
        proxy must pass on the Host header";
    if is_ours { Ok(()) } else { Err(ErrorCode::BadCredentials.because(why)) }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
