//! One game's tab: its ranking, its best scores, its matches and its hosted ladder.

use askama::Template;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::{Choice, Header, Links, Pager, Visit, html, no_such_page, show};
use crate::{
    net::HttpError,
    storage::{Board, Entry, Match, Played, SeatResult, Window},
};

const HOSTED_MATCHES_SHOWN: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Ranking,
    AllTime,
    Recent,
    Matches,
    Hosted,
}

impl View {
    const ALL: [Self; 5] =
        [Self::Ranking, Self::AllTime, Self::Recent, Self::Matches, Self::Hosted];

    pub(super) fn named(name: &str) -> Result<Self, HttpError> {
        let named = |view: &Self| view.path().strip_prefix('/') == Some(name);
        Self::ALL.into_iter().find(named).ok_or_else(no_such_page)
    }

    fn path(self) -> &'static str {
        match self {
            Self::Ranking => "",
            Self::AllTime => "/all",
            Self::Recent => "/recent",
            Self::Matches => "/matches",
            Self::Hosted => "/hosted",
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Ranking => "Ranking",
            Self::AllTime => "All-time best",
            Self::Recent => "Recent best",
            Self::Matches => "Matches",
            Self::Hosted => "Hosted ladder",
        }
    }
}

#[derive(Template)]
#[template(path = "game.html", config = "resources/templates/askama.toml")]
struct GamePage<'a> {
    links: &'a Links<'a>,
    header: Header<'a>,
    game: Info,
    views: Vec<Choice>,
    listing: Listing,
    pager: Pager,
}

enum Listing {
    /// With the variants to choose from.
    Ranking(Vec<Choice>, Vec<Entry>),
    /// Each with its rank.
    Scores(Vec<(usize, Played)>),
    Matches(Vec<(Match, Vec<SeatResult>)>),
    /// With the rule sets to choose from, and its latest matches.
    Hosted(Vec<Choice>, Vec<Entry>, Vec<(Match, Vec<SeatResult>)>),
}

pub(super) async fn show(visit: &Visit<'_>, game: Info, view: View) -> Result<Response, HttpError> {
    let Visit { store, season, links, .. } = visit;
    // The two rankings keep the chosen variant.
    let variant = |view| {
        visit.params.variant.as_deref().filter(|_| matches!(view, View::Ranking | View::Hosted))
    };
    let link = |links: &Links, view: View| links.ladder(game.name, view.path(), variant(view));
    let mut pager = visit.pager()?;
    let (here, window) = (link(links, view), pager.window());
    let listing = match view {
        View::Ranking => ranking(visit, &game, &mut pager).await?,
        View::AllTime | View::Recent => scores(visit, &game, view, &mut pager).await?,
        View::Matches => Listing::Matches(
            pager.fit(store.latest_matches(game.name, season, window).await?, &here),
        ),
        View::Hosted => hosted(visit, &game, &mut pager).await?,
    };
    let header = visit.header(Some(game.name), |links| link(links, view)).await?;
    let views =
        View::ALL.map(|each| Choice::new(each.label(), link(links, each), each == view)).into();
    Ok(html(StatusCode::OK, &GamePage { links, header, game, views, listing, pager }))
}

/// Where there is a choice of variants, a ranking shows exactly one, and this unless asked.
pub(super) fn default_variant(game: &Info) -> Option<&'static str> {
    game.variants.first().copied().filter(|_| game.variants.len() > 1)
}

async fn ranking(visit: &Visit<'_>, game: &Info, pager: &mut Pager) -> Result<Listing, HttpError> {
    let link =
        |variant| visit.links.to(format_args!("/game/{}", game.name), &[("variant", variant)]);
    let chosen = visit.params.variant.as_deref().or(default_variant(game));
    let entries =
        visit.store.leaderboard(Board::new(game, visit.season, chosen), pager.window()).await?;
    let here = chosen.map_or_else(|| visit.links.game(game.name, ""), link);
    let choice = |&variant| Choice::new(variant, link(variant), chosen == Some(variant));
    Ok(Listing::Ranking(game.variants.iter().map(choice).collect(), pager.fit(entries, &here)))
}

async fn hosted(visit: &Visit<'_>, game: &Info, pager: &mut Pager) -> Result<Listing, HttpError> {
    let Visit { store, season, links, .. } = visit;
    let all = visit.rules.rule_sets(game.name);
    let chosen = visit.params.variant.as_deref().filter(|asked| all.contains(&Some(asked)));
    let link = |rules| links.ladder(game.name, View::Hosted.path(), rules);
    let choice = |&rules| {
        let board = Board::new(game, season, rules);
        Choice::new(board.variant, link(rules), rules == chosen)
    };
    let entries =
        store.hosted_leaderboard(Board::new(game, season, chosen), pager.window()).await?;
    let latest = Window::first(HOSTED_MATCHES_SHOWN);
    let latest = store.latest_hosted_matches(game.name, chosen, season, latest).await?;
    Ok(Listing::Hosted(all.iter().map(choice).collect(), pager.fit(entries, &link(chosen)), latest))
}

async fn scores(
    visit: &Visit<'_>,
    game: &Info,
    view: View,
    pager: &mut Pager,
) -> Result<Listing, HttpError> {
    let Visit { store, season, links, .. } = visit;
    let is_recent = view == View::Recent;
    let scores = if is_recent {
        store.best_recent_scores(game.name, season, pager.window()).await?
    } else {
        store.best_scores(game.name, season, pager.window()).await?
    };
    let scores = pager.fit(scores, &links.game(game.name, view.path()));
    // Equal scores share a rank, and those at the top of this page may begin on an earlier one.
    let above_first = match scores.first() {
        Some((_, first)) if pager.skipped > 0 => {
            store.scores_above(game.name, season, first.score, is_recent).await? as usize
        }
        _ => 0,
    };
    let rank = |(_, result): &Played| match scores.partition_point(|(_, r)| r.score > result.score)
    {
        0 => above_first + 1,
        above => pager.skipped + above + 1,
    };
    let ranks: Vec<_> = scores.iter().map(rank).collect();
    Ok(Listing::Scores(ranks.into_iter().zip(scores).collect()))
}
