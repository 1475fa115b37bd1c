//! `/me`: an author's own page, with their connected and hosted bots, stages, results and password.
//!
//! Each section of the page has a template in `resources/templates/me/`, and each of its forms is a
//! variant of `forms::Form`.

mod bots;
mod contest;
pub(super) mod cookie;
mod forms;
mod hosted;
mod report;
mod results;

use std::sync::Arc;

use askama::Template;
use serde::Deserialize;
use warp::{
    Filter,
    http::{HeaderMap, StatusCode, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use super::{
    App,
    leaderboard::{Links, error_page, html, show},
    query, with,
};
use crate::{
    accounts::Session,
    net::{HttpError, Route, any_of, peer},
    storage::VersionState,
};
pub(super) use bots::watch;
use bots::{Bot, Now};
use contest::{Contest, Place};
use hosted::Hosted;
use results::{Played, Results};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let visit = || {
        let parts = with(app).and(warp::path::full()).and(warp::header::headers_cloned());
        parts.map(|app, path, headers| Visit { app, path, headers })
    };
    let form = warp::post().and(visit()).and(peer()).and(warp::body::bytes());
    let routes = any_of([
        warp::path!("me").and(warp::get()).and(visit()).and(query::raw()).then(show).boxed(),
        warp::path!("me").and(form).then(forms::submit).boxed(),
        warp::path!("me" / "bots")
            .and(warp::get())
            .and(visit())
            .then(bots::table)
            .map(Reply::into_response)
            .boxed(),
        warp::path!("me" / "hosted")
            .and(warp::get())
            .and(visit())
            .then(hosted::fragment)
            .map(Reply::into_response)
            .boxed(),
        warp::path("me").and(warp::get()).and(visit()).and(query::raw()).then(show_beneath).boxed(),
    ]);
    routes.map(|page| with_header(page, header::CACHE_CONTROL, "no-store").into_response()).boxed()
}

/// One request.
struct Visit {
    app: Arc<App>,
    path: FullPath,
    headers: HeaderMap,
}

#[derive(Default, Deserialize)]
struct Params {
    /// The `action` of the form that has just been carried out.
    done: Option<String>,
}

/// What the page says of the form that led to it.
#[derive(Default)]
struct Feedback {
    done: Option<String>,
    refusal: Option<HttpError>,
    /// The name that was typed, if signing in failed.
    login: String,
    then: Option<String>,
}

#[derive(Template)]
#[template(path = "me/sign_in.html", config = "resources/templates/askama.toml")]
struct SignInPage<'a> {
    links: Links<'a>,
    feedback: Feedback,
    registration_is_open: bool,
    /// The page beneath `/me/` that signing in leads to.
    then: String,
}

#[derive(Template)]
#[template(path = "me/page.html", config = "resources/templates/askama.toml")]
struct AccountPage<'a> {
    links: Links<'a>,
    feedback: Feedback,
    name: &'a str,
    now: Now,
    hosted: Hosted,
    contest: Contest,
    results: Results,
}

async fn show(visit: Visit, query: String) -> Response {
    let Params { done } = query::parse(&query).unwrap_or_default();
    visit.page(Feedback { done, ..Feedback::default() }).await
}

/// One of the pages beneath `/me`, or the form for signing in.
async fn show_beneath(visit: Visit, query: String) -> Response {
    let page = async {
        let Some(session) = visit.session().await? else {
            return Ok(visit.page(Feedback::default()).await);
        };
        let segments = Vec::from_iter(visit.path.as_str().trim_end_matches('/').split('/').skip(2));
        match segments[..] {
            ["versions"] => hosted::all(&visit, &session, &query).await,
            ["versions", id] => hosted::one(&visit, &session, id, &query).await,
            ["matches", id] => report::show(&visit, &session, id).await,
            _ => Err(HttpError::not_found("there is no such page")),
        }
    };
    page.await.unwrap_or_else(|error| error_page(visit.links(), error, Vec::new()))
}

impl Visit {
    fn links(&self) -> Links<'_> {
        Links::from(self.path.as_str(), &self.app.season)
    }

    async fn session(&self) -> Result<Option<Session>, HttpError> {
        Ok(cookie::session(&self.app, &self.headers).await?)
    }

    /// The account's page, or the form for signing in.
    async fn page(&self, feedback: Feedback) -> Response {
        let (app, links) = (&*self.app, self.links());
        let status = feedback.refusal.as_ref().map_or(StatusCode::OK, |refusal| refusal.status);
        let page = async {
            let Some(session) = self.session().await? else {
                let registration_is_open = app.services.accounts.registration_is_open();
                let then = self.path.as_str().strip_prefix("/me/").or(feedback.then.as_deref());
                let then = then.unwrap_or_default().to_owned();
                let page = SignInPage { links, feedback, registration_is_open, then };
                return Ok(html(status, &page));
            };
            let now = Now::of(app, &session).await?;
            let contest = Contest::of(app, session.account).await?;
            let results = Results::of(app, &now.bots).await?;
            let (name, hosted) = (&session.name, Hosted::of(app, session.account).await?);
            Ok(html(status, &AccountPage { links, feedback, name, now, hosted, contest, results }))
        };
        page.await.unwrap_or_else(|error| error_page(self.links(), error, Vec::new()))
    }
}
