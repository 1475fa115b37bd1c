//! One player's page: its totals, charts of its rating and scores, and its history, a game at a time.

use askama::Template;
use tenhertz_shared::game::Info;
use warp::{http::StatusCode, reply::Response};

use super::{Choice, Links, Pager, Visit, chart::Chart, html, show};
use crate::{
    net::HttpError,
    storage::{Board, Entry, Played, RankedPlayer, Store, Totals},
};

/// A line on a hosted ladder, with that ladder's rule set.
type HostedEntry = (Option<&'static str>, Entry);

#[derive(Template)]
#[template(path = "player.html", config = "resources/templates/askama.toml")]
struct PlayerPage<'a> {
    links: &'a Links<'a>,
    player: &'a RankedPlayer,
    /// The account and all its bots.
    family: Vec<Choice>,
    seasons: Vec<Choice>,
    tabs: Vec<Choice>,
    game: Info,
    /// For each variant.
    totals: Vec<(Totals, Option<Entry>)>,
    hosted: Vec<HostedEntry>,
    /// With the variant that it is for.
    rating_chart: Option<(String, Chart)>,
    score_chart: Option<Chart>,
    /// The rule set that those scores are from, unless it is the usual one.
    score_rules: Option<String>,
    history: Vec<Played>,
    pager: Pager,
}

pub(super) async fn show(visit: &Visit<'_>, id: &str) -> Result<Response, HttpError> {
    let player = visit.store.player(id.parse().map_err(|_| unknown())?).await?;
    page(visit, &player.ok_or_else(unknown)?).await
}

/// An account's page is that of its first player, which is the account itself.
pub(super) async fn show_account(visit: &Visit<'_>, id: &str) -> Result<Response, HttpError> {
    let players = visit.store.players_of(id.parse().map_err(|_| unknown())?).await?;
    page(visit, players.first().ok_or_else(unknown)?).await
}

fn unknown() -> HttpError {
    HttpError::not_found("there is no such player")
}

async fn page(visit: &Visit<'_>, player: &RankedPlayer) -> Result<Response, HttpError> {
    let Visit { store, season, links, .. } = visit;
    let mut totals = store.totals(player.id).await?;
    let played_in = totals.iter().map(|totals| totals.season.clone()).collect();
    totals.retain(|totals| totals.season == *season);
    let most_played = totals.iter().find_map(|totals| visit.find_game(&totals.game));
    let game = match (&visit.params.game, most_played) {
        (Some(name), _) => visit.game(name)?,
        (None, Some(game)) => game,
        (None, None) => first_hosted_game(visit, player).await?.unwrap_or(visit.games[0]),
    };
    let hosted = hosted_entries(visit, &game, player).await?;
    totals.retain(|totals| totals.game == game.name);

    let mut ranked = Vec::new();
    for totals in totals {
        ranked.push(with_entry(store, &game, player, totals).await?);
    }

    let link = |game| links.to(format_args!("/player/{}", player.id), &[("game", game)]);
    let mut pager = visit.pager()?;
    let history = store.history(player.id, game.name, season, pager.window()).await?;
    let history = pager.fit(history, &link(game.name));
    let family = match player.account {
        Some(account) => store.players_of(account).await?,
        None => Vec::new(),
    };

    let relative =
        |each: &RankedPlayer| Choice::new(&each.name, links.player(each.id), each.id == player.id);
    let tab = |each: &Info| Choice::new(each.title, link(each.name), each.name == game.name);
    // The scores of two rule sets cannot be compared, so the chart keeps to the last one played.
    let rules = history.first().and_then(|(of, _)| of.rules());
    let counted = history.iter().filter(|(of, it)| it.void_reason.is_none() && of.rules() == rules);
    let page = PlayerPage {
        links,
        player,
        family: family.iter().map(relative).collect(),
        seasons: links.seasons(played_in, |links| links.player(player.id)),
        tabs: visit.games.iter().map(tab).collect(),
        game,
        totals: ranked,
        hosted,
        rating_chart: rating_chart(&game, &history),
        score_chart: Chart::of(counted.map(|(of, result)| (of.number, result.score as f64))),
        score_rules: rules.map(String::from),
        history,
        pager,
    };
    Ok(html(StatusCode::OK, &page))
}

async fn hosted_entries(
    visit: &Visit<'_>,
    game: &Info,
    player: &RankedPlayer,
) -> Result<Vec<HostedEntry>, HttpError> {
    let mut entries = Vec::new();
    for rules in visit.rules.rule_sets(game.name) {
        let entry = visit.store.hosted_entry_of(Board::new(game, visit.season, rules), player.id);
        entries.extend(entry.await?.map(|entry| (rules, entry)));
    }
    Ok(entries)
}

async fn first_hosted_game(
    visit: &Visit<'_>,
    player: &RankedPlayer,
) -> Result<Option<Info>, HttpError> {
    for game in &visit.games {
        if !hosted_entries(visit, game, player).await?.is_empty() {
            return Ok(Some(*game));
        }
    }
    Ok(None)
}

/// A player's totals in one variant, with its line in that ranking if it is rated and not banned.
pub(crate) async fn with_entry(
    store: &Store,
    game: &Info,
    player: &RankedPlayer,
    totals: Totals,
) -> Result<(Totals, Option<Entry>), HttpError> {
    let board = Board::new(game, &totals.season, Some(&totals.variant));
    let entry = store.entry_of(board, player.id).await?;
    Ok((totals, entry.filter(|entry| entry.rating.is_some())))
}

/// Each variant has a rating of its own, so the chart keeps to the one that was last rated.
fn rating_chart(game: &Info, history: &[Played]) -> Option<(String, Chart)> {
    let variant = &history.iter().find(|(_, result)| result.rated)?.0.variant;
    let scale = if game.solo { 100.0 } else { 1.0 };
    let of_variant = history.iter().filter(|(of, _)| of.variant == *variant);
    let points = of_variant.filter_map(|(of, result)| Some((of.number, result.rating? * scale)));
    Some((variant.clone(), Chart::of(points)?))
}
