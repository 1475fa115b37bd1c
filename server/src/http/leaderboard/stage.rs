//! One stage's page: its standings, and the matches of its rounds.

use askama::Template;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::{Links, Pager, Visit, html, show};
use crate::{
    contest::stages::Standing,
    net::HttpError,
    storage::{RankBy, Stage, StageSeat},
};

#[derive(Template)]
#[template(path = "stage.html", config = "resources/templates/askama.toml")]
struct StagePage<'a> {
    links: &'a Links<'a>,
    stage: Stage,
    game: Option<Info>,
    by_score: bool,
    standings: Vec<Standing>,
    has_overlaps: bool,
    has_byes: bool,
    /// Each round's matches, and each match's seats with the best first.
    rounds: Vec<&'a [Vec<StageSeat>]>,
    pager: Pager,
}

pub(super) async fn show(visit: &Visit<'_>, name: &str) -> Result<Response, HttpError> {
    let stage = visit.stages.find(name).await?;
    let results = visit.stages.results(&stage).await?;
    let standings = results.standings();

    let mut pager = visit.pager()?;
    let in_window = results.matches().skip(pager.skipped).take(pager.window().limit as usize);
    let mut matches =
        pager.fit(in_window.map(<[_]>::to_vec).collect(), &visit.links.stage(&stage.name));
    matches.iter_mut().for_each(|seats| seats.sort_by_key(|seat| seat.rank));

    let page = StagePage {
        links: &visit.links,
        game: visit.find_game(&stage.game),
        by_score: stage.rank_by == RankBy::Score,
        has_overlaps: standings.iter().any(|line| line.overlaps_next),
        has_byes: standings.iter().any(|line| line.byes > 0),
        rounds: matches.chunk_by(|a, b| a[0].round == b[0].round).collect(),
        stage,
        standings,
        pager,
    };
    Ok(html(StatusCode::OK, &page))
}
