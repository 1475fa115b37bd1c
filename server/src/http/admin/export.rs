//! Every result, a row a seat, as CSV or JSON. It is read and sent in batches, however many there are.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tracing::info;
use warp::reply::Response;

use super::{
    download::{Pieces, attachment},
    query,
};
use crate::{
    base::{Unrated, near, spreadsheet::inert},
    http::{App, leaderboard::timestamp},
    net::HttpError,
    storage::{Played, Store},
};

const BATCH: u32 = 1000;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Csv,
    Json,
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    format: Format,
    game: Option<String>,
    season: Option<String>,
}

/// The names of [`Row`]'s fields. An export without rows has them too.
const CSV_HEADER: &str = "match,game,variant,season,rules_version,room,started,ended,\
    name,seat,rank,score,won,forfeit,rated,rating,\
    unrated_reason,world,answered,late,missed,disconnected_ms,round_trip_ms,\
    stage,round,void_reason,version\n";

#[derive(Serialize)]
struct Row<'a> {
    #[serde(rename = "match")]
    id: String,
    game: Cow<'a, str>,
    variant: Cow<'a, str>,
    season: Cow<'a, str>,
    rules_version: i64,
    room: Cow<'a, str>,
    started: String,
    ended: String,
    name: Cow<'a, str>,
    seat: i64,
    rank: i64,
    score: i64,
    won: bool,
    forfeit: bool,
    rated: bool,
    rating: Option<f64>,
    unrated_reason: Option<Unrated>,
    world: Option<&'a str>,
    answered: Option<u64>,
    late: Option<u64>,
    missed: Option<u64>,
    disconnected_ms: Option<u64>,
    round_trip_ms: Option<f64>,
    stage: Option<Cow<'a, str>>,
    round: Option<i64>,
    void_reason: Option<Cow<'a, str>>,
    version: Option<i64>,
}

impl<'a> Row<'a> {
    fn new((of, result): &'a Played, text: fn(&'a str) -> Cow<'a, str>) -> Self {
        Self {
            id: format!("m{}", of.number),
            game: text(&of.game),
            variant: text(&of.variant),
            season: text(&of.season),
            rules_version: of.rules_version,
            room: text(&of.room),
            started: timestamp(&of.started_ms),
            ended: timestamp(&of.ended_ms),
            name: text(&result.name),
            seat: result.seat,
            rank: result.rank,
            score: result.score,
            won: result.won,
            forfeit: result.forfeit,
            rated: result.rated,
            rating: result.rating,
            unrated_reason: result.unrated_reason,
            world: of.world.as_deref(),
            answered: result.timing.map(|timing| timing.answered),
            late: result.timing.map(|timing| timing.late),
            missed: result.timing.map(|timing| timing.missed),
            disconnected_ms: result.timing.map(|timing| timing.disconnected_ms),
            round_trip_ms: result.timing.and_then(|timing| timing.round_trip_ms),
            stage: of.stage.as_deref().map(text),
            round: of.round,
            void_reason: result.void_reason.as_deref().map(text),
            version: result.version,
        }
    }
}

pub(super) async fn results(app: &App, query: &str) -> Result<Response, HttpError> {
    let request: Request = query::parse(query)?;
    check_names(app, &request).await?;
    // Once the body has begun, it is too late for a status that explains.
    app.store.ping().await?;
    info!(game = request.game, season = request.season, "the admin exported results");
    let (pieces, response) = match request.format {
        Format::Csv => attachment("results.csv", "text/csv; charset=utf-8"),
        Format::Json => attachment("results.json", "application/json"),
    };
    let store = app.store.clone();
    tokio::spawn(async move {
        if let Err(error) = send_all(&store, &request, &pieces).await {
            _ = pieces.send(Err(error.into())).await;
        }
    });
    Ok(response)
}

/// A mistyped game or season must not pass for one without results.
async fn check_names(app: &App, Request { game, season, .. }: &Request) -> Result<(), HttpError> {
    let games = &app.services.games;
    if let Some(game) = game.as_deref().filter(|game| games.get(game).is_none()) {
        return Err(HttpError::not_found(near::unknown("game", game, games.names())));
    }
    if let Some(season) = season.as_ref().filter(|season| **season != app.season) {
        let mut seasons = app.store.seasons_of_matches().await?;
        seasons.insert(app.season.clone());
        if !seasons.contains(season) {
            return Err(HttpError::not_found(near::unknown("season", season, seasons)));
        }
    }
    Ok(())
}

async fn send_all(store: &Store, request: &Request, pieces: &Pieces) -> anyhow::Result<()> {
    let (opening, closing) = match request.format {
        Format::Csv => (CSV_HEADER, ""),
        Format::Json => ("{\"results\":[", "\n]}\n"),
    };
    pieces.send(Ok(opening.into())).await?;
    let (mut after, mut separator) = ((i64::MIN, 0), "\n");
    let wanted = (request.game.as_deref(), request.season.as_deref());
    loop {
        let batch = store.results_after(after, wanted, BATCH).await?;
        let Some((of, result)) = batch.last() else { break };
        after = (of.number, result.seat);
        let piece = match request.format {
            Format::Csv => csv_rows(&batch)?,
            Format::Json => json_rows(&batch, &mut separator)?,
        };
        pieces.send(Ok(piece.into())).await?;
    }
    Ok(pieces.send(Ok(closing.into())).await?)
}

fn csv_rows(rows: &[Played]) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for played in rows {
        writer.serialize(Row::new(played, inert))?;
    }
    Ok(writer.into_inner()?)
}

fn json_rows(rows: &[Played], separator: &mut &str) -> anyhow::Result<Vec<u8>> {
    let mut piece = Vec::new();
    for played in rows {
        piece.extend_from_slice(std::mem::replace(separator, ",\n").as_bytes());
        serde_json::to_writer(&mut piece, &Row::new(played, Cow::Borrowed))?;
    }
    Ok(piece)
}
