//! `/me/matches/{id}`: what an author's hosted bot printed and spent in one match.

use askama::Template;
use serde_json::Value;
use tenhertz_sdk::{ServerUrl, bots};
use warp::{http::StatusCode, reply::Response};

use super::Visit;
use crate::{
    accounts::Session,
    bots::sandbox::{FUEL_PER_TICK, Report},
    http::{
        leaderboard::{Chart, Links, html},
        pages::public_url,
        results::find_match,
        submissions::find_version,
    },
    net::HttpError,
    storage::{Match, SeatResult, Version, Viewer},
};

/// Below this peak, a chart in millions would be a flat line.
const CHART_IN_MILLIONS_FROM: u64 = 5_000_000;

#[derive(Template)]
#[template(path = "me/report.html", config = "resources/templates/askama.toml")]
struct ReportPage<'a> {
    links: Links<'a>,
    of: &'a Match,
    results: &'a [SeatResult],
    has_replay: bool,
    own: Vec<OwnBot>,
    command: String,
    /// Whether the command has every bot that played.
    is_exact: bool,
    url: ServerUrl,
}

struct OwnBot {
    version: Version,
    /// `None` if it is too old to be kept.
    report: Option<Report>,
}

pub(super) async fn show(
    visit: &Visit,
    session: &Session,
    id: &str,
) -> Result<Response, HttpError> {
    let (app, viewer) = (&*visit.app, Viewer::Account(session.account));
    let (of, results) = find_match(&app.store, id).await?;
    let stand_in = bots::catalog().iter().find(|bot| bot.game == of.game).map(|bot| bot.name);
    let (mut own, mut bots, mut is_exact) = (Vec::new(), Vec::new(), true);
    for seat in app.store.hosted_seats(of.number, viewer).await? {
        if let Some(seat) = seat.own {
            let version = find_version(app, viewer, &seat.version.to_string()).await?;
            bots.push(format!("sandbox:{}", version.file_name()));
            let report = seat.report.and_then(|report| serde_json::from_value(report).ok());
            own.push(OwnBot { version, report });
        } else {
            is_exact &= seat.bundled.is_some();
            bots.extend(seat.bundled.or(stand_in.map(String::from)));
        }
    }
    if own.is_empty() {
        return Err(HttpError::not_found("no hosted bot of yours played in that match"));
    }
    let page = ReportPage {
        links: visit.links(),
        has_replay: app.store.replay_size(of.number.cast_unsigned()).await?.is_some(),
        command: home_command(&of, &bots, &own),
        of: &of,
        results: &results,
        own,
        is_exact,
        url: public_url(&visit.headers),
    };
    Ok(html(StatusCode::OK, &page))
}

/// The command that plays a match again. `bots` are in seat order.
fn home_command(of: &Match, bots: &[String], own: &[OwnBot]) -> String {
    let (game, bots, seed) = (&of.game, bots.join(" "), of.seed.as_deref().unwrap_or_default());
    let mut command = format!("tenhertz match {game} {bots} --seed {seed} --games 1");
    if let Some(options) = options_word(&of.options) {
        command += &format!(" --options {options}");
    }
    for OwnBot { version, .. } in own {
        if let Some(hash) = version.runtime.as_ref().filter(|hash| !command.contains(*hash)) {
            command += &format!(" --runtime {}={hash}", version.language);
        }
    }
    command
}

/// Pairs such as `"size=4,players=3"` mean the same in every shell, so JSON is the last resort.
fn options_word(options: &Value) -> Option<String> {
    let pair = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        is_plain.then(|| format!("{key}={text}"))
    };
    let given = options.as_object()?.iter().filter(|(_, value)| !value.is_null());
    match given.map(pair).collect::<Option<Vec<_>>>() {
        Some(pairs) => (!pairs.is_empty()).then(|| format!("\"{}\"", pairs.join(","))),
        None => Some(shell_words::quote(&options.to_string()).into_owned()),
    }
}

/// The median and the most of a report's decisions.
fn median_and_peak(report: &Report) -> Option<(u64, u64)> {
    let mut fuel = Vec::from_iter(report.fuel.iter().map(|(_, fuel)| *fuel));
    fuel.sort_unstable();
    Some((*fuel.get(fuel.len() / 2)?, *fuel.last()?))
}

/// With the name of its unit.
fn fuel_chart(report: &Report) -> Option<(Chart, &'static str)> {
    let (unit, name) = match median_and_peak(report)? {
        (_, CHART_IN_MILLIONS_FROM..) => (1e6, "millions"),
        _ => (1e3, "thousands"),
    };
    let points = report.fuel.iter().map(|&(tick, fuel)| (tick.cast_signed(), fuel as f64 / unit));
    Some((Chart::by_tick(&Vec::from_iter(points))?, name))
}

fn millions(fuel: &u64) -> String {
    format!("{:.2} M", *fuel as f64 / 1e6)
}
