//! `/`: what is being played, and a bot to copy with this server's address filled in.

use std::sync::Arc;

use askama::Template;
use tenhertz_sdk::ServerUrl;
use tenhertz_shared::{game::Info, wire::RoomSummary};
use warp::{
    http::{HeaderMap, StatusCode},
    reply::{Reply, Response},
};

use crate::{
    http::App,
    net::{HttpError, files::has_play_page},
};

/// How many of a game's players are named.
const NAMED: usize = 6;

#[derive(Template)]
#[template(path = "home.html", config = "resources/templates/askama.toml", whitespace = "preserve")]
struct Home<'a> {
    url: ServerUrl,
    games: Vec<GameCard<'a>>,
    guests: bool,
    needs_code: bool,
}

struct GameCard<'a> {
    info: Info,
    /// The fullest.
    room: Option<&'a str>,
    rooms: usize,
    players: usize,
    names: Vec<&'a str>,
    playable: bool,
}

impl<'a> GameCard<'a> {
    fn new(info: Info, all_rooms: &'a [RoomSummary]) -> Self {
        let rooms = || all_rooms.iter().filter(|room| room.game == info.name);
        let players = || rooms().flat_map(|room| &room.players).map(String::as_str);
        Self {
            info,
            room: rooms().next().map(|room| room.room.as_str()),
            rooms: rooms().count(),
            players: players().count(),
            names: players().take(NAMED).collect(),
            playable: has_play_page(info.name),
        }
    }
}

pub(super) async fn show(headers: HeaderMap, app: Arc<App>) -> Response {
    let (rooms, _) = app.services.fanout().rooms(usize::MAX).await;
    let home = Home {
        url: public_url(&headers),
        games: app.services.games.iter().map(|rules| GameCard::new(rules.info(), &rooms)).collect(),
        guests: app.services.accounts.allows_guests(),
        needs_code: app.services.accounts.needs_code(),
    };
    match home.render() {
        Ok(html) => warp::reply::html(html).into_response(),
        Err(error) => {
            HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response()
        }
    }
}

/// The address by which the reader reached us. It goes into code that they will run, so it keeps
/// to characters that mean nothing in a string or a shell.
fn public_url(headers: &HeaderMap) -> ServerUrl {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:/[]".contains(c);
    let header = |name| headers.get(name)?.to_str().ok().filter(|text| text.chars().all(is_plain));
    let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
    let prefix = header("x-forwarded-prefix").filter(|path| path.starts_with('/')).unwrap_or("");
    let told = header("host").and_then(|host| format!("{scheme}://{host}{prefix}").parse().ok());
    told.unwrap_or_else(|| ServerUrl::DEFAULT.parse().expect("the default is a URL"))
}
