//! `/database`: the leaderboard and the pages beneath it, as plain HTML that needs no script.

mod chart;
mod game;
mod links;
mod overview;
mod player;
mod result;
pub(super) mod show;
mod stage;

use std::sync::Arc;

use askama::Template;
use serde::Deserialize;
use tenhertz_shared::game::Info;
use warp::{
    Filter, Reply,
    http::StatusCode,
    path::FullPath,
    reply::{self, Response},
};

use super::{App, query};
use crate::{
    contest::stages::Stages,
    games::Games,
    net::{HttpError, Route},
    storage::Store,
};
pub(super) use chart::Chart;
use game::View;
use links::Choice;
pub(super) use links::{Links, Pager};
pub(super) use player::with_entry;
pub(super) use show::timestamp;

pub(super) fn routes(app: &Arc<App>) -> Route {
    let app = app.clone();
    warp::path("database")
        .and(warp::get())
        .and(warp::path::full())
        .and(query::raw())
        .then(move |path, query| serve(app.clone(), path, query))
        .boxed()
}

/// What any of these pages may be asked for.
#[derive(Default, Deserialize)]
struct Params {
    season: Option<String>,
    game: Option<String>,
    variant: Option<String>,
    q: Option<String>,
    page: Option<String>,
}

/// One request for a page.
struct Visit<'a> {
    store: &'a Store,
    stages: &'a Stages,
    games: Vec<Info>,
    rules: &'a Games,
    season: &'a str,
    params: &'a Params,
    links: Links<'a>,
}

/// The top of the pages that list things.
struct Header<'a> {
    search: &'a str,
    seasons: Vec<Choice>,
    tabs: Vec<Choice>,
}

async fn serve(app: Arc<App>, path: FullPath, query: String) -> Response {
    let links = Links::from(path.as_str(), &app.season);
    let page = async {
        let params: Params = query::parse(&query)?;
        let season = params.season.as_deref().unwrap_or(&app.season);
        let games = app.services.games.iter().map(|rules| rules.info()).collect();
        let links = links.in_season(season);
        let (store, stages, rules) = (&app.store, &*app.stages, &app.services.games);
        Visit { store, stages, games, rules, season, params: &params, links }
            .page(path.as_str())
            .await
    };
    page.await.unwrap_or_else(|error| error_page(links, error, Vec::new()))
}

impl<'a> Visit<'a> {
    async fn page(&self, path: &str) -> Result<Response, HttpError> {
        let segments: Vec<_> = path.trim_end_matches('/').split('/').skip(2).collect();
        match segments[..] {
            [] => overview::show(self).await,
            ["search"] => overview::search(self).await,
            ["game", name] => game::show(self, self.game(name)?, View::Ranking).await,
            ["game", name, view] => game::show(self, self.game(name)?, View::named(view)?).await,
            ["player", id] => player::show(self, id).await,
            ["match", id] => result::show(self, id).await,
            ["stage", name] => stage::show(self, name).await,
            // Rogue Cloud's paths. Its game is the first one here.
            ["round"] => game::show(self, self.games[0], View::Matches).await,
            ["round", view @ ("all" | "recent")] => {
                game::show(self, self.games[0], View::named(view)?).await
            }
            ["round", id] => result::show(self, id).await,
            ["user", id] => player::show_account(self, id).await,
            _ => Err(no_such_page()),
        }
    }

    fn find_game(&self, name: &str) -> Option<Info> {
        self.games.iter().find(|game| game.name == name).copied()
    }

    fn game(&self, name: &str) -> Result<Info, HttpError> {
        self.find_game(name).ok_or_else(|| HttpError::not_found("this server has no such game"))
    }

    fn pager(&self) -> Result<Pager, HttpError> {
        Pager::at(query::number("page", self.params.page.as_deref())?)
    }

    /// `game` is the open tab, if any; `here` is where a change of season leads.
    async fn header(
        &self,
        game: Option<&str>,
        here: impl Fn(&Links) -> String,
    ) -> Result<Header<'a>, HttpError> {
        let overview = Choice::new("Overview", self.links.overview(), game == Some(""));
        let games = self.games.iter().map(|info| {
            Choice::new(info.title, self.links.game(info.name, ""), game == Some(info.name))
        });
        Ok(Header {
            search: self.params.q.as_deref().unwrap_or_default(),
            seasons: self.links.seasons(self.store.seasons().await?, here),
            tabs: std::iter::once(overview).chain(games).collect(),
        })
    }
}

fn no_such_page() -> HttpError {
    HttpError::not_found("there is no such page")
}

#[derive(Template)]
#[template(path = "error.html", config = "resources/templates/askama.toml")]
struct ErrorPage<'a> {
    links: Links<'a>,
    title: &'a str,
    message: String,
    instead: Vec<(String, String)>,
}

/// An error for a person to read. `instead` has the title and the path, from the site's root, of
/// each page that they may have meant.
pub(super) fn error_page(
    links: Links,
    error: HttpError,
    instead: Vec<(String, String)>,
) -> Response {
    let title = error.status.canonical_reason().unwrap_or_default();
    html(error.status, &ErrorPage { links, title, message: error.message, instead })
}

pub(super) fn html(status: StatusCode, page: &impl Template) -> Response {
    let body = page.render().expect("the templates call nothing that can fail");
    reply::with_status(reply::html(body), status).into_response()
}
