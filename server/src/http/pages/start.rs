//! `/start`: the steps from this server's address to a ranked bot, and the starters to download.

use std::sync::Arc;

use askama::Template;
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::Value;
use tenhertz_shared::game::{Info, TICK_MS, Tick};
use warp::{
    Filter,
    http::{HeaderMap, StatusCode, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use super::address::public_url;
use crate::{
    http::{
        App,
        leaderboard::{Links, error_page, html},
        query,
        submissions::can_host,
        with,
    },
    net::{HttpError, Route},
    starters::{Facts, Game, Language, Starter},
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let request = warp::path::full().and(query::raw()).and(warp::header::headers_cloned());
    warp::path("start").and(warp::get()).and(request).and(with(app)).then(serve).boxed()
}

#[derive(Deserialize)]
struct Params {
    game: Option<String>,
    language: Option<String>,
}

#[derive(Template)]
#[template(
    path = "start.html",
    config = "resources/templates/askama.toml",
    whitespace = "preserve"
)]
struct Page<'a> {
    links: Links<'a>,
    starter: Starter,
    language: Facts,
    /// The name of the download, less `.zip`, and so of the folder that it is unpacked into.
    folder: String,
    games: Vec<Info>,
    languages: Vec<Facts>,
    /// In words, if it is fixed.
    match_length: Option<String>,
    /// Whether the starter is let in as it is.
    plays_as_guest: bool,
    needs_code: bool,
    may_register: bool,
    can_host: bool,
}

async fn serve(path: FullPath, query: String, headers: HeaderMap, app: Arc<App>) -> Response {
    let can_host = can_host(&app).await;
    let links = Links::from(path.as_str(), &app.season);
    let file = path.as_str().trim_start_matches("/start").trim_start_matches('/');
    let response = query::parse(&query).and_then(|Params { game, language }| {
        let language = match (file, language) {
            ("", None) => Language::default(),
            ("", Some(name)) => language_named(&name, "")?,
            (file, _) => language_named(file, ".zip")?,
        };
        let game = game.map_or(Ok(&Game::all()[0]), |name| game_named(&name))?;
        let starter = Starter { language, game, url: public_url(&headers), for_windows: false };
        if file.is_empty() {
            Ok(page(starter, links.clone(), &app, can_host))
        } else {
            download(&starter)
        }
    });
    let choose_again = vec![("Choose a starter".into(), "start".into())];
    let response = response.unwrap_or_else(|error| error_page(links, error, choose_again));
    // The address comes from the request, so no cache may hand this to another reader.
    with_header(response, header::CACHE_CONTROL, "no-store").into_response()
}

/// The language whose name, followed by `suffix`, is `text`.
fn language_named(text: &str, suffix: &str) -> Result<Language, HttpError> {
    let name = |language: &Language| format!("{}{suffix}", language.facts().name);
    let all = Language::value_variants();
    all.iter().copied().find(|language| name(language).eq_ignore_ascii_case(text)).ok_or_else(
        || {
            let names = all.iter().map(name).collect::<Vec<_>>().join(", ");
            HttpError::not_found(format!(
                "there is no starter in that language; choose from {names}"
            ))
        },
    )
}

fn game_named(name: &str) -> Result<&'static Game, HttpError> {
    Game::named(name).ok_or_else(|| {
        let names = Game::all().iter().map(|game| &*game.name).collect::<Vec<_>>().join(", ");
        HttpError::not_found(format!("there is no starter for that game; choose from {names}"))
    })
}

fn folder(starter: &Starter) -> String {
    format!("{}-{}", starter.game.name, starter.language.facts().name)
}

fn page(starter: Starter, links: Links, app: &App, can_host: bool) -> Response {
    let accounts = &app.services.accounts;
    let games = app.services.games.iter().map(|rules| rules.info());
    let rules = app.services.games.get(&starter.game.name);
    let ticks = rules.and_then(|rules| rules.plan(&Value::Null).ok()?.length);
    let page = Page {
        links,
        language: starter.language.facts(),
        folder: folder(&starter),
        starter,
        games: games.filter(|game| Game::named(game.name).is_some()).collect(),
        languages: Language::value_variants().iter().map(|language| language.facts()).collect(),
        match_length: ticks.map(in_words),
        plays_as_guest: accounts.allows_guests() && !accounts.needs_code(),
        needs_code: accounts.needs_code(),
        may_register: accounts.registration_is_open(),
        can_host,
    };
    html(StatusCode::OK, &page)
}

fn in_words(ticks: Tick) -> String {
    match ticks * TICK_MS / 1000 {
        seconds @ ..120 => format!("{seconds} seconds"),
        seconds => format!("{} minutes", seconds / 60),
    }
}

fn download(starter: &Starter) -> Result<Response, HttpError> {
    let failed = |error| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error}"));
    let zip = with_header(starter.zip().map_err(failed)?, header::CONTENT_TYPE, "application/zip");
    let disposition = format!("attachment; filename=\"{}.zip\"", folder(starter));
    Ok(with_header(zip, header::CONTENT_DISPOSITION, disposition).into_response())
}
