//! `/`: the games, what is being played, and a bot to copy with this server's address filled in.

use std::sync::Arc;

use askama::Template;
use tenhertz_sdk::ServerUrl;
use tenhertz_shared::{game::Info, wire::RoomSummary};
use warp::{
    http::{HeaderMap, StatusCode},
    reply::Response,
};

use super::address::public_url;
use crate::{
    games::Games,
    http::{
        App,
        leaderboard::{Links, html},
        submissions::can_host,
    },
    net::files::has_play_page,
    starters::Game,
};

/// How many of a game's players are named.
const NAMED: usize = 6;

#[derive(Template)]
#[template(path = "home.html", config = "resources/templates/askama.toml", whitespace = "preserve")]
struct Home<'a> {
    links: Links<'a>,
    url: ServerUrl,
    games: Vec<GameCard<'a>>,
    guests: bool,
    needs_code: bool,
    anyone_may_watch: bool,
    can_host: bool,
}

struct GameCard<'a> {
    info: Info,
    /// What it is, in a line, if it has starters.
    summary: Option<&'static str>,
    /// Those besides its usual one.
    rule_sets: Vec<&'static str>,
    /// The fullest.
    room: Option<&'a str>,
    rooms: usize,
    players: usize,
    names: Vec<&'a str>,
    playable: bool,
}

impl<'a> GameCard<'a> {
    fn new(info: Info, games: &Games, all_rooms: &'a [RoomSummary]) -> Self {
        let rooms = || all_rooms.iter().filter(|room| room.game == info.name);
        let players = || rooms().flat_map(|room| &room.players).map(String::as_str);
        Self {
            info,
            summary: Game::named(info.name).map(|game| game.summary.as_str()),
            rule_sets: games.rule_sets(info.name).into_iter().flatten().collect(),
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
    let games = &app.services.games;
    let home = Home {
        links: Links::from("/", &app.season),
        url: public_url(&headers),
        games: games.iter().map(|rules| GameCard::new(rules.info(), games, &rooms)).collect(),
        guests: app.services.accounts.allows_guests(),
        needs_code: app.services.accounts.needs_code(),
        anyone_may_watch: app.anyone_may_watch,
        can_host: can_host(&app).await,
    };
    html(StatusCode::OK, &home)
}
