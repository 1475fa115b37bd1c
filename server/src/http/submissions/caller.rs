//! Who is asking: a player or the admin by a bearer token, or an author who is signed in at `/me`.

use std::{net::IpAddr, sync::Arc};

use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;
use tenhertz_shared::wire::{ErrorCode, Hello, Role};
use warp::{
    http::{HeaderMap, Method, StatusCode},
    reply::Response,
};

use crate::{
    accounts::{Session, bearer_token},
    base::Identity,
    http::{App, me::cookie},
    net::{HttpError, reply},
    storage::Viewer,
};

pub(super) enum Caller {
    Admin,
    /// With its account.
    Player(Identity, i64),
    Browser(Session),
}

impl Caller {
    /// If a `bot` is named, a player's token must be that bot's.
    pub async fn of(
        app: &App,
        method: &Method,
        headers: &HeaderMap,
        bot: Option<&str>,
        address: IpAddr,
    ) -> Result<Self, HttpError> {
        let Some(token) = bearer_token(headers) else {
            if method != Method::GET {
                cookie::check_origin(headers)?;
            }
            let why = "sign in at /me, or send a player's token as `Authorization: Bearer TOKEN`";
            let session = cookie::session(app, headers).await?;
            return session.map(Self::Browser).ok_or(HttpError::new(StatusCode::UNAUTHORIZED, why));
        };
        match app.keys.role(token) {
            Some(Role::Admin) => return Ok(Self::Admin),
            Some(_) => return Err(forbidden("that token only lets you watch")),
            None => {}
        }
        let mut hello = Hello::default();
        (hello.token, hello.bot) = (Some(token.into()), bot.map(String::from));
        let player = match app.services.accounts.sign_in(&hello, address).await {
            Ok(signed_in) => signed_in.identity,
            Err(error) if error.code == ErrorCode::BadCredentials => {
                return Err(HttpError::with_code(StatusCode::UNAUTHORIZED, error));
            }
            Err(error) => return Err(error.into()),
        };
        let account = player.account.ok_or_else(no_guests)?;
        Ok(Self::Player(player, account))
    }

    pub fn viewer(&self) -> Viewer {
        self.account().map_or(Viewer::Admin, Viewer::Account)
    }

    /// The account on whose behalf something is to be done.
    pub fn account(&self) -> Result<i64, HttpError> {
        match self {
            Self::Admin => Err(admin_only_reads()),
            Self::Player(_, account) | Self::Browser(Session { account, .. }) => Ok(*account),
        }
    }

    /// The player that a new version is for. A token has settled that already.
    pub async fn player(&self, app: &App, bot: Option<&str>) -> Result<Identity, HttpError> {
        match self {
            Self::Admin => Err(admin_only_reads()),
            Self::Player(player, _) => Ok(player.clone()),
            Self::Browser(session) => Ok(app.services.accounts.player_of(session, bot).await?),
        }
    }
}

/// `POST /api/tokens`. It signs in as `hello` does, but a bot that is connected stays connected.
pub(super) async fn issue_token(
    app: Arc<App>,
    address: IpAddr,
    body: Bytes,
) -> Result<Response, HttpError> {
    #[derive(Deserialize)]
    struct Fields {
        name: Option<String>,
        password: Option<String>,
        token: Option<String>,
        bot: Option<String>,
        code: Option<String>,
    }
    // The parser's own message could quote the password.
    let fields: Fields = serde_json::from_slice(&body).map_err(|_| {
        HttpError::bad_request(r#"the body must be JSON, as in {"name":"ada","password":"…"}"#)
    })?;
    if fields.password.is_none() && fields.token.is_none() {
        return Err(no_guests());
    }
    let mut hello = Hello::default();
    Fields {
        name: hello.name,
        password: hello.password,
        token: hello.token,
        bot: hello.bot,
        code: hello.code,
    } = fields;
    let signed_in = app.services.accounts.sign_in(&hello, address).await?;
    signed_in.identity.account.ok_or_else(no_guests)?;
    Ok(reply::json(&json!({ "name": signed_in.identity.name, "token": signed_in.token })))
}

fn no_guests() -> HttpError {
    forbidden("a guest cannot hand in a bot; sign in with an account's name and password")
}

fn admin_only_reads() -> HttpError {
    forbidden("the admin's token only reads versions; use a player's token for this")
}

fn forbidden(why: &str) -> HttpError {
    HttpError::new(StatusCode::FORBIDDEN, why)
}
