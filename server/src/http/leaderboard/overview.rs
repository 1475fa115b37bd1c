//! The pages that span all games: `/database` itself, and the search.

use askama::Template;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::{Header, Links, Pager, Visit, game::default_variant, html, show};
use crate::{
    base::match_number,
    net::HttpError,
    storage::{Board, Entry, Match, RankedPlayer, SeatResult, Stage, Window},
};

const RANKS_SHOWN: u32 = 10;
const MATCHES_SHOWN: u32 = 6;

#[derive(Template)]
#[template(path = "overview.html", config = "resources/templates/askama.toml")]
struct Overview<'a> {
    links: &'a Links<'a>,
    header: Header<'a>,
    /// Newest first.
    stages: Vec<Stage>,
    games: Vec<Summary>,
}

struct Summary {
    game: Info,
    /// Of connected bots, and of hosted ones. There is one for each rule set that has been played.
    rankings: Vec<Ranking>,
    hosted: Vec<Ranking>,
    latest: Vec<(Match, Vec<SeatResult>)>,
}

struct Ranking {
    rules: Option<&'static str>,
    /// The variant that is ranked, if there is a choice.
    variant: Option<&'static str>,
    entries: Vec<Entry>,
}

pub(super) async fn show(visit: &Visit<'_>) -> Result<Response, HttpError> {
    let Visit { store, season, links, .. } = visit;
    let mut games = Vec::new();
    for &game in &visit.games {
        let (mut rankings, mut hosted) = (Vec::new(), Vec::new());
        for rules in visit.rules.rule_sets(game.name) {
            let variant = rules.or(default_variant(&game));
            let (board, window) = (Board::new(&game, season, variant), Window::first(RANKS_SHOWN));
            let ranking = |entries| Ranking { rules, variant, entries };
            rankings.push(ranking(store.leaderboard(board, window).await?));
            hosted.push(ranking(store.hosted_leaderboard(board, window).await?));
        }
        rankings.retain(|ranking| ranking.rules.is_none() || !ranking.entries.is_empty());
        hosted.retain(|ranking| !ranking.entries.is_empty());
        let latest = store.latest_matches(game.name, season, Window::first(MATCHES_SHOWN)).await?;
        games.push(Summary { game, rankings, hosted, latest });
    }
    let header = visit.header(Some(""), |links| links.overview()).await?;
    let stages = store.stages().await?.into_iter().rev().collect();
    Ok(html(StatusCode::OK, &Overview { links, header, stages, games }))
}

#[derive(Template)]
#[template(path = "search.html", config = "resources/templates/askama.toml")]
struct Search<'a> {
    links: &'a Links<'a>,
    header: Header<'a>,
    found_match: Option<Match>,
    players: Vec<RankedPlayer>,
    pager: Pager,
}

pub(super) async fn search(visit: &Visit<'_>) -> Result<Response, HttpError> {
    let Visit { store, links, .. } = visit;
    let search = visit.params.q.as_deref().unwrap_or_default().trim();
    let here = |links: &Links| links.to("/search", &[("q", search)]);
    let found_match = match match_number(search) {
        Some(number) => store.find_match(number).await?.map(|(found, _)| found),
        None => None,
    };
    let mut pager = visit.pager()?;
    let players = pager.fit(store.find_players(search, pager.window()).await?, &here(links));
    let header = visit.header(None, here).await?;
    Ok(html(StatusCode::OK, &Search { links, header, found_match, players, pager }))
}
