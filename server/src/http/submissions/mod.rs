//! `/api/submissions`: handing in a hosted bot, and what its author may then read and ask for.

mod caller;
mod uploads;

use std::{net::IpAddr, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use warp::{
    Filter,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    path::Tail,
    reply::{Reply, Response, with_header, with_status},
};

use super::{App, query, with};
use crate::{
    base::match_number,
    bots::sandbox::{self, Language, Source},
    ladder,
    net::{HttpError, Route, Upload, any_of, peer, reply, upload},
    starters::Game,
    storage::{Played, Version, Viewer},
};
use caller::Caller;
use uploads::Uploads;

/// The front page must not wait for a database that is away.
const RUNTIME_LOOKUP_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn routes(app: &Arc<App>) -> Route {
    let request = || {
        let parts = with(app).and(warp::method()).and(warp::header::headers_cloned());
        parts.and(peer()).and(query::raw()).then(Request::read)
    };
    let uploads = Arc::new(Uploads::default());
    let routes = any_of([
        warp::path!("api" / "tokens")
            .and(warp::post())
            .and(with(app))
            .and(peer())
            .and(warp::body::bytes())
            .then(caller::issue_token)
            .map(Reply::into_response)
            .boxed(),
        warp::path!("api" / "submissions")
            .and(upload())
            .and(request())
            .then(move |body, request| submit(request, body, uploads.clone()))
            .map(Reply::into_response)
            .boxed(),
        warp::path!("api" / "submissions" / ..)
            .and(warp::path::tail())
            .and(request())
            .then(serve)
            .map(Reply::into_response)
            .boxed(),
        warp::path!("api" / "matches" / String / "reports")
            .and(warp::get())
            .and(request())
            .then(reports)
            .map(Reply::into_response)
            .boxed(),
    ]);
    routes.map(private).boxed()
}

fn private(mut response: Response) -> Response {
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    with_header(response, header::CACHE_CONTROL, "no-store").into_response()
}

/// Whether the pages should offer to take a bot: the build has the sandbox, and there is a runtime.
pub(super) async fn can_host(app: &App) -> bool {
    let has_runtime = async {
        for language in [Language::Python, Language::Javascript] {
            if let Ok(Some(_)) = app.store.newest_runtime(language.name()).await {
                return true;
            }
        }
        false
    };
    sandbox::ensure_built_in().is_ok()
        && tokio::time::timeout(RUNTIME_LOOKUP_TIMEOUT, has_runtime).await == Ok(true)
}

/// A version, if `viewer` may see it. Another account's is treated as if it did not exist.
pub(super) async fn find_version(
    app: &App,
    viewer: Viewer,
    id: &str,
) -> Result<Version, HttpError> {
    let unknown = || HttpError::not_found("you have no such version");
    let id = id.parse().map_err(|_| unknown())?;
    app.store.version(viewer, id, &app.season).await?.ok_or_else(unknown)
}

struct Request {
    app: Arc<App>,
    method: Method,
    caller: Caller,
    params: Params,
}

impl Request {
    async fn read(
        app: Arc<App>,
        method: Method,
        headers: HeaderMap,
        address: IpAddr,
        query: String,
    ) -> Result<Self, HttpError> {
        let params: Params = query::parse(&query)?;
        let caller = Caller::of(&app, &method, &headers, params.bot.as_deref(), address).await?;
        Ok(Self { app, method, caller, params })
    }
}

/// What any of these routes may be asked for.
#[derive(Deserialize)]
struct Params {
    game: Option<String>,
    rules: Option<String>,
    bot: Option<String>,
    /// Of the file that is the body.
    name: Option<String>,
    opponent: Option<String>,
    limit: Option<String>,
    offset: Option<String>,
}

async fn submit(
    request: Result<Request, HttpError>,
    body: Upload,
    uploads: Arc<Uploads>,
) -> Result<Response, HttpError> {
    ladder::ensure_built_in()?;
    let Request { app, caller, params, .. } = request?;
    let source = uploads.receive(caller.account()?, body, params.name).await?;
    let game = params.game.or_else(|| game_of(&source)).ok_or_else(|| {
        let games = app.services.games.names().join(", ");
        HttpError::bad_request(format!(
            "cannot tell which game this bot plays; choose from {games}"
        ))
    })?;
    let player = caller.player(&app, params.bot.as_deref()).await?;
    let id = app.ladder.submit(&player, &game, params.rules.as_deref(), source).await?;
    let version = find_version(&app, caller.viewer(), &id.to_string()).await?;
    let document = with_trial(&app, caller.viewer(), &version).await?;
    Ok(with_status(reply::json(&document), StatusCode::CREATED).into_response())
}

fn game_of(source: &Source) -> Option<String> {
    Some(Game::played_by(source.code()?)?.name.clone())
}

async fn serve(path: Tail, request: Result<Request, HttpError>) -> Result<Response, HttpError> {
    let Request { app, method, caller, params } = request?;
    let viewer = caller.viewer();
    let window = query::window(params.limit.as_deref(), params.offset.as_deref())?;
    let (id, action) = path.as_str().split_once('/').unwrap_or((path.as_str(), ""));
    let version = || find_version(&app, viewer, id);
    let answer = match (method.as_str(), action) {
        ("GET", "") if id.is_empty() => {
            let game = params.game.as_deref();
            if game.is_some_and(|game| app.services.games.get(game).is_none()) {
                return Err(query::unknown_game(&app.services.games));
            }
            json!({ "submissions": app.store.versions(viewer, game, &app.season, window).await? })
        }
        ("GET", "") => with_trial(&app, viewer, &version().await?).await?,
        ("GET", "source") => return source(&app, &version().await?).await,
        ("GET", "matches") => {
            let version = version().await?;
            let played =
                app.store.hosted_history(version.account, Some(version.id), window).await?;
            let line = |(of, result): &Played| {
                let id = format!("m{}", of.number);
                json!({ "match": id, "ended_ms": of.ended_ms, "result": result })
            };
            json!({ "matches": Vec::from_iter(played.iter().map(line)) })
        }
        ("POST", "activate") => {
            app.ladder.activate(caller.account()?, version().await?.id).await?;
            json!(version().await?)
        }
        ("POST", "challenge") => {
            let missing = || HttpError::bad_request("name the opponent, as in ?opponent=ada");
            let (id, opponent) = (version().await?.id, params.opponent.ok_or_else(missing)?);
            let number = app.ladder.challenge(caller.account()?, id, &opponent).await?;
            json!({ "match": format!("m{number}") })
        }
        _ => {
            return Err(HttpError::not_found(format!("there is nothing to {method} at this path")));
        }
    };
    Ok(reply::json(&answer))
}

/// A version with its trial's place in the queue, or else with its report of that match.
async fn with_trial(app: &App, viewer: Viewer, version: &Version) -> Result<Value, HttpError> {
    let queue = app.store.queue_of(version.account).await?;
    let seats = app.store.hosted_seats(version.trial, viewer).await?;
    let report = seats.iter().find_map(|seat| seat.own.as_ref()?.report.as_ref());
    let mut document = json!(version);
    document["queue"] = json!(queue.iter().find(|job| job.number == version.trial));
    document["report"] = json!(report);
    Ok(document)
}

async fn source(app: &App, version: &Version) -> Result<Response, HttpError> {
    let (_, _, zip) = app.store.program(version.id).await?;
    let zip = zip.ok_or_else(|| HttpError::not_found("this version's source has been erased"))?;
    let saved_as = format!("attachment; filename=\"{}\"", version.file_name());
    let zip = with_header(zip, header::CONTENT_TYPE, "application/zip");
    Ok(with_header(zip, header::CONTENT_DISPOSITION, saved_as).into_response())
}

async fn reports(id: String, request: Result<Request, HttpError>) -> Result<Response, HttpError> {
    let Request { app, caller, .. } = request?;
    let none = || HttpError::not_found("no report of yours is kept for that match");
    let number = match_number(&id).ok_or_else(none)?;
    let mut reports = Vec::new();
    for seat in app.store.hosted_seats(number, caller.viewer()).await? {
        if let Some(own) = seat.own.filter(|own| own.report.is_some()) {
            reports.push(json!({ "seat": seat.seat, "id": own.version, "report": own.report }));
        }
    }
    if reports.is_empty() {
        return Err(none());
    }
    Ok(reply::json(&json!({ "match": format!("m{number}"), "reports": reports })))
}
