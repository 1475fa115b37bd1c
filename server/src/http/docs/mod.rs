//! `/docs` and `/llms.txt`: the manual, from the Markdown in `docs/`, embedded in the binary.

mod markdown;

use std::sync::Arc;

use askama::Template;
use rust_embed::RustEmbed;
use warp::{
    Filter,
    http::{HeaderMap, StatusCode},
    path::{FullPath, Tail},
    reply::Response,
};

use super::{
    App,
    leaderboard::{Links, error_page, html},
    with,
};
use crate::net::{HttpError, Route, any_of, files, reply};
use markdown::Document;

/// The page that `/docs` shows. It lists the others, in groups under `##` headings.
const FRONT_PAGE: &str = "README";

#[derive(RustEmbed)]
#[folder = "docs"]
struct Manual;

#[derive(Template)]
#[template(path = "docs.html", config = "resources/templates/askama.toml")]
struct Page<'a> {
    links: Links<'a>,
    name: &'a str,
    document: Document,
}

pub(super) fn routes(app: &Arc<App>) -> Route {
    let request = warp::get().and(warp::path::full()).and(warp::header::headers_cloned());
    any_of([
        warp::path("docs").and(warp::path::tail()).and(request).and(with(app)).map(serve).boxed(),
        warp::path!("llms.txt").and(warp::get()).map(index_for_assistants).boxed(),
    ])
}

/// A page's source, a picture, or a page.
fn serve(tail: Tail, path: FullPath, headers: HeaderMap, app: Arc<App>) -> Response {
    if let Some(file) = files::file::<Manual>(tail.as_str(), &headers) {
        return file;
    }
    let links = Links::from(path.as_str(), &app.season);
    let name = match tail.as_str().trim_end_matches('/') {
        "" => FRONT_PAGE,
        name => name,
    };
    let Some(source) = source(name) else {
        let error = HttpError::not_found("the manual has no such page. It has these");
        return error_page(links, error, pages());
    };
    let document = markdown::render(&source, &format!("{}docs/", links.root));
    html(StatusCode::OK, &Page { links, name, document })
}

fn source(name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&Manual::get(&format!("{name}.md"))?.data).into_owned())
}

/// The title and the path of each page.
fn pages() -> Vec<(String, String)> {
    let page = |file: &str| {
        let name = file.strip_suffix(".md")?;
        Some((markdown::title(&source(name)?), format!("docs/{name}")))
    };
    Manual::iter().filter_map(|file| page(&file)).collect()
}

/// The llms.txt format is a title, a quoted summary, and lists of links under `##` headings.
fn index_for_assistants() -> Response {
    let front = source(FRONT_PAGE).expect("the front page is embedded");
    let groups = &front[front.find("\n## ").expect("the front page has groups")..];
    let (summary, groups) = (env!("CARGO_PKG_DESCRIPTION"), groups.replace("](", "](docs/"));
    reply::text(StatusCode::OK, format!("# tenhertz\n\n> {summary}.\n{groups}"))
}
