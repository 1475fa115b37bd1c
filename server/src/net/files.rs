//! The files of `resources/web`, embedded in the binary. No request ever reaches the disk.

use std::{borrow::Cow, collections::HashSet};

use bytes::Bytes;
use rust_embed::RustEmbed;
use warp::{
    Filter,
    filters::{BoxedFilter, path::FullPath},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    path::Tail,
    reply::{Reply, Response, with_header},
};

use super::{HttpError, Route, any_of, reply};

#[derive(RustEmbed)]
#[folder = "resources/web"]
struct Files;

/// `/resources/*` and `/TileList`.
pub(crate) fn routes() -> Route {
    let resource = |tail: Tail, headers: HeaderMap| match tail.as_str() {
        // A page's relative links hold only at its own route.
        path if path.ends_with(".html") => missing(),
        path => file::<Files>(path, &headers).unwrap_or_else(missing),
    };
    let tail = warp::path::tail().and(warp::get()).and(warp::header::headers_cloned());
    any_of([
        warp::path("resources").and(tail).map(resource).boxed(),
        warp::path!("TileList").and(warp::get()).map(tile_list).boxed(),
    ])
}

/// The viewer and its files, which need no running server to show a replay.
pub(crate) fn viewer_routes() -> Route {
    let viewer = |request: PageRequest| request.serve("watch");
    any_of([warp::path!("watch").and(page()).map(viewer).boxed(), routes()])
}

/// A request for one of the pages in `resources/web/pages`.
pub(crate) struct PageRequest {
    path: FullPath,
    query: String,
    headers: HeaderMap,
}

pub(crate) fn page() -> BoxedFilter<(PageRequest,)> {
    let query = warp::query::raw().map(|query| format!("?{query}"));
    let query = query.or(warp::any().map(String::new)).unify();
    let parts = warp::get().and(warp::path::full()).and(query).and(warp::header::headers_cloned());
    parts.map(|path, query, headers| PageRequest { path, query, headers }).boxed()
}

impl PageRequest {
    /// Answers with `pages/NAME.html`.
    pub fn serve(self, name: &str) -> Response {
        // After a final slash the page's relative links would point one folder too deep.
        let Some((_, last)) = self.path.as_str().strip_suffix('/').and_then(|p| p.rsplit_once('/'))
        else {
            return file::<Files>(&format!("pages/{name}.html"), &self.headers)
                .unwrap_or_else(missing);
        };
        let location = format!("../{last}{}", self.query);
        with_header(StatusCode::FOUND, header::LOCATION, location).into_response()
    }
}

/// Answers with a file of the embedded `Folder`, if it has one at `path`.
pub(crate) fn file<Folder: RustEmbed>(path: &str, request: &HeaderMap) -> Option<Response> {
    let (file, content_type) = (Folder::get(path)?, content_type(path)?);
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    // `contains`, since the header is a list, and a proxy that compresses marks each tag as weak.
    let cached = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    let mut response = match file.data {
        _ if cached.is_some_and(|tags| tags.contains(&tag)) => {
            StatusCode::NOT_MODIFIED.into_response()
        }
        Cow::Borrowed(bytes) => Response::new(Bytes::from_static(bytes).into()),
        Cow::Owned(bytes) => Response::new(bytes.into()),
    };
    response.headers_mut().extend([
        (header::CONTENT_TYPE, HeaderValue::from_static(content_type)),
        (header::ETAG, tag.parse().expect("hex fits in a header")),
        // Asking each time keeps an upgraded server from meeting its old scripts.
        (header::CACHE_CONTROL, HeaderValue::from_static("no-cache")),
    ]);
    Some(response)
}

fn missing() -> Response {
    HttpError::not_found("there is no such file").into_response()
}

fn content_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        // Some browsers save `text/markdown` instead of showing it.
        "md" => "text/plain; charset=utf-8",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}

/// Each tile number once, with the name of the first tile that has it.
fn tile_list() -> Response {
    let manifest = Files::get("tiles/tiles.json").expect("the manifest is embedded");
    let mut tiles: Vec<(u32, String)> =
        serde_json::from_slice(&manifest.data).expect("the manifest is a list of pairs");
    let mut seen = HashSet::new();
    tiles.retain(|(number, _)| seen.insert(*number));
    reply::json(&tiles)
}

/// Whether people can play `game` by hand, at `/play/GAME`.
pub(crate) fn has_play_page(game: &str) -> bool {
    Files::get(&format!("pages/play/{game}.html")).is_some()
}

#[cfg(test)]
mod tests {
    use tenhertz_shared::rogue::{ITEM_SPRITES, MONSTER_SPRITES, PLAYER_KIND};

    use super::*;

    #[test]
    fn every_embedded_file_has_a_content_type() {
        for path in Files::iter() {
            assert!(content_type(&path).is_some(), "{path}");
        }
    }

    #[test]
    fn every_sprite_that_the_rules_name_is_drawn() {
        let manifest = Files::get("tiles/tiles.json").unwrap();
        let tiles: Vec<(u32, String)> = serde_json::from_slice(&manifest.data).unwrap();
        for sprite in MONSTER_SPRITES.iter().chain(ITEM_SPRITES).chain(&[PLAYER_KIND]) {
            assert!(tiles.iter().any(|(_, name)| name == sprite), "{sprite}");
        }
    }
}
