//! An author's bots as they are now: their table, the announcements above it, and a live view.

use std::{sync::Arc, time::Duration};

use askama::Template;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage, Role};
use warp::{
    http::{HeaderMap, StatusCode},
    reply::Response,
};

use super::{Visit, cookie};
use crate::{
    accounts::{Session, signed_out},
    cluster::PlayerSummary,
    http::{
        App,
        leaderboard::{Links, html, show},
    },
    net::{HttpError, Socket},
    protocol::WatchOptions,
    sessions::watcher,
    storage::{Announcement, RankedPlayer, StoreError},
};

/// How often a live view checks that its author is still signed in.
const SESSION_CHECK_INTERVAL: Duration = Duration::from_secs(2);

const ANNOUNCEMENTS_SHOWN: u32 = 3;

/// The account itself, or one of its named bots.
pub(super) struct Bot {
    pub player: RankedPlayer,
    /// `None` if no pod has it.
    pub live: Option<PlayerSummary>,
}

/// The part of the page that its script keeps up to date.
pub(super) struct Now {
    pub bots: Vec<Bot>,
    /// Newest first.
    pub announcements: Vec<Announcement>,
}

impl Now {
    pub async fn of(app: &App, session: &Session) -> Result<Self, StoreError> {
        let announcements = app.store.announcements(ANNOUNCEMENTS_SHOWN).await?;
        Ok(Self { bots: list(app, session).await?, announcements })
    }
}

#[derive(Template)]
#[template(path = "me/bots.html", config = "resources/templates/askama.toml")]
struct Table<'a> {
    links: Links<'a>,
    now: Now,
}

async fn list(app: &App, session: &Session) -> Result<Vec<Bot>, StoreError> {
    let players = app.store.players_of(session.account).await?;
    let mut live = app.services.fanout().players_of(session.account).await;
    let bot = |player: RankedPlayer| {
        let live = live.extract_if(.., |summary| summary.name == player.name).next();
        Bot { player, live }
    };
    Ok(players.into_iter().map(bot).collect())
}

/// `/me/bots`: just the announcements and the table, for the page's script.
pub(super) async fn table(visit: Visit) -> Result<Response, HttpError> {
    let now = Now::of(&visit.app, &visit.session().await?.ok_or_else(signed_out)?).await?;
    Ok(html(StatusCode::OK, &Table { links: Links::from("/me", &visit.app.season), now }))
}

/// Serves `/api/browser?bot=NAME`. A refusal comes over the socket, where a page can read it.
pub(crate) async fn watch(app: Arc<App>, socket: Socket, headers: HeaderMap, name: String) {
    let key = name.to_lowercase();
    let session = match authorise(&app, &headers, &key).await {
        Ok(session) => session,
        Err(refusal) => return socket.close(refusal.into()).await,
    };
    let expired = async {
        // While the database is away, the view goes on.
        while !matches!(app.services.accounts.session(&session.token).await, Ok(None)) {
            tokio::time::sleep(SESSION_CHECK_INTERVAL).await;
        }
        signed_out()
    };
    let options = WatchOptions { role: Role::Watcher, room: None, delta: false, bot: Some(key) };
    watcher::serve(&app.services, socket, options, expired).await;
}

async fn authorise(app: &App, headers: &HeaderMap, key: &str) -> Result<Session, ErrorMessage> {
    cookie::check_origin(headers)?;
    let session = cookie::session(app, headers).await?.ok_or_else(signed_out)?;
    let own = app.store.players_of(session.account).await?;
    if own.iter().any(|player| player.name.to_lowercase() == key) {
        Ok(session)
    } else {
        Err(ErrorCode::BadCredentials.because("you have no bot of that name"))
    }
}
