//! An author's hosted bots: their part of `/me`, the list of all versions, and each version's page.

use askama::Template;
use serde::Deserialize;
use tenhertz_sdk::bots;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::Visit;
use crate::{
    accounts::{Session, signed_out},
    base::rule_set,
    bots::sandbox::Source,
    http::{
        App,
        leaderboard::{Links, Pager, html, show},
        query,
        submissions::{can_host, find_version},
    },
    net::HttpError,
    storage::{Played, QueuedMatch, Version, VersionState, Viewer, Window},
};

const VERSIONS_SHOWN: u32 = 8;
const MATCHES_SHOWN: u32 = 8;

/// The games of the server, by name. A version outlives its game's place there.
pub(super) struct GameList(pub Vec<Info>);

impl GameList {
    fn of(app: &App) -> Self {
        Self(app.services.games.iter().map(|rules| rules.info()).collect())
    }

    pub fn find(&self, name: &str) -> Option<&Info> {
        self.0.iter().find(|game| game.name == name)
    }

    pub fn title<'a>(&self, name: &'a str) -> &'a str {
        self.find(name).map_or(name, |game| game.title)
    }

    pub fn title_with(&self, name: &str, rules: Option<&str>) -> String {
        rule_set::title(self.title(name), rules)
    }

    pub fn rating(&self, name: &str, rating: &Option<f64>) -> String {
        match self.find(name) {
            Some(game) if rating.is_some() => show::rating(game, rating),
            _ => "–".into(),
        }
    }
}

/// The section of `/me`. Its script keeps all but the file picker up to date.
pub(super) struct Hosted {
    pub can_host: bool,
    pub upload_bytes_max: usize,
    pub games: GameList,
    /// Each rule set that is not its game's usual one, with the name of that game.
    pub rule_sets: Vec<(&'static str, &'static str)>,
    /// Newest first.
    pub versions: Vec<Version>,
    pub queue: Vec<QueuedMatch>,
    pub matches: Vec<Played>,
}

impl Hosted {
    pub async fn of(app: &App, account: i64) -> Result<Self, HttpError> {
        let (store, games) = (&app.store, &app.services.games);
        let of_game = |game| games.rule_sets(game).into_iter().flatten().map(move |it| (game, it));
        Ok(Self {
            can_host: can_host(app).await,
            upload_bytes_max: Source::UPLOAD_BYTES_MAX,
            games: GameList::of(app),
            rule_sets: games.iter().flat_map(|rules| of_game(rules.info().name)).collect(),
            versions: store.current_versions(account, &app.season, VERSIONS_SHOWN).await?,
            queue: store.queue_of(account).await?,
            matches: store.hosted_history(account, None, Window::first(MATCHES_SHOWN)).await?,
        })
    }

    /// The newest version, and any other that is active but benched.
    pub fn news(&self) -> impl Iterator<Item = &Version> {
        let (newest, older) = self.versions.split_at(self.versions.len().min(1));
        newest
            .iter()
            .chain(older.iter().filter(|it| it.active && it.state == VersionState::Benched))
    }

    /// The versions that can play a challenge, the active ones first.
    pub fn challengers(&self) -> Vec<&Version> {
        let has_opponents = |game: &str| self.games.find(game).is_some_and(|game| !game.solo);
        let mut able = Vec::from_iter(
            self.versions.iter().filter(|it| it.has_passed() && has_opponents(&it.game)),
        );
        able.sort_by_key(|version| !version.active);
        able
    }

    /// The bundled bots that one of the challengers could meet, each with its game.
    pub fn bundled_opponents(&self) -> Vec<&'static bots::Entry> {
        let challengers = self.challengers();
        let can_meet = |bot: &&bots::Entry| challengers.iter().any(|it| it.game == bot.game);
        bots::catalog().iter().filter(can_meet).collect()
    }
}

#[derive(Template)]
#[template(path = "me/hosted_now.html", config = "resources/templates/askama.toml")]
struct Fragment<'a> {
    links: Links<'a>,
    hosted: Hosted,
}

/// `/me/hosted`: just the parts that change, for the page's script.
pub(super) async fn fragment(visit: Visit) -> Result<Response, HttpError> {
    let session = visit.session().await?.ok_or_else(signed_out)?;
    let hosted = Hosted::of(&visit.app, session.account).await?;
    Ok(html(StatusCode::OK, &Fragment { links: Links::from("/me", &visit.app.season), hosted }))
}

#[derive(Template)]
#[template(path = "me/versions.html", config = "resources/templates/askama.toml")]
struct VersionsPage<'a> {
    links: Links<'a>,
    games: GameList,
    versions: Vec<Version>,
    pager: Pager,
}

/// `/me/versions`.
pub(super) async fn all(
    visit: &Visit,
    session: &Session,
    query: &str,
) -> Result<Response, HttpError> {
    let (app, links, mut pager) = (&*visit.app, visit.links(), pager(query)?);
    let viewer = Viewer::Account(session.account);
    let versions = app.store.versions(viewer, None, &app.season, pager.window()).await?;
    let versions = pager.fit(versions, &format!("{}me/versions", links.root));
    Ok(html(StatusCode::OK, &VersionsPage { links, games: GameList::of(app), versions, pager }))
}

#[derive(Template)]
#[template(path = "me/version.html", config = "resources/templates/askama.toml")]
struct VersionPage<'a> {
    links: Links<'a>,
    games: GameList,
    version: Version,
    matches: Vec<Played>,
    pager: Pager,
}

/// `/me/versions/{id}`.
pub(super) async fn one(
    visit: &Visit,
    session: &Session,
    id: &str,
    query: &str,
) -> Result<Response, HttpError> {
    let (app, links, mut pager) = (&*visit.app, visit.links(), pager(query)?);
    let version = find_version(app, Viewer::Account(session.account), id).await?;
    let matches =
        app.store.hosted_history(session.account, Some(version.id), pager.window()).await?;
    let matches = pager.fit(matches, &format!("{}me/versions/{}", links.root, version.id));
    let page = VersionPage { links, games: GameList::of(app), version, matches, pager };
    Ok(html(StatusCode::OK, &page))
}

fn pager(query: &str) -> Result<Pager, HttpError> {
    #[derive(Deserialize)]
    struct Params {
        page: Option<String>,
    }
    Pager::at(query::number("page", query::parse::<Params>(query)?.page.as_deref())?)
}
