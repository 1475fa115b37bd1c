//! `/api/projector`: the current stage, who is ready, and the latest announcements.
//!
//! A projector asks every second, so this leaves out the standings, which take work to find.

use std::{collections::HashSet, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};
use warp::{
    http::{HeaderMap, StatusCode, header},
    reply::{Reply, Response, with_header},
};

use crate::{
    base::now_ms,
    http::{App, query, stages::starts_in_ms},
    net::{HttpError, reply},
    storage::{Entrant, Stage, StageState},
};

const ANNOUNCEMENTS_SHOWN: u32 = 3;

#[derive(Deserialize)]
struct Params {
    /// The stage to show in place of the current one.
    stage: Option<String>,
}

pub(super) async fn show(
    headers: HeaderMap,
    app: Arc<App>,
    query: String,
) -> Result<Response, HttpError> {
    if !app.anyone_may_watch && app.keys.bearer_role(&headers).is_none() {
        let why = "this needs the admin's token or a watch-only one";
        let refusal = HttpError::new(StatusCode::UNAUTHORIZED, why);
        return Ok(with_header(refusal, header::WWW_AUTHENTICATE, "Bearer").into_response());
    }
    let stage = match query::parse::<Params>(&query)?.stage {
        Some(name) => Some(app.stages.find(&name).await?),
        None => app.store.current_stage().await?,
    };
    let entrants = match &stage {
        Some(stage) => entrants(&app, stage).await?,
        None => Vec::new(),
    };
    let answer = json!({
        "stage": stage,
        "starts_in_ms": stage.as_ref().and_then(starts_in_ms),
        "entrants": entrants,
        "announcements": app.store.announcements(ANNOUNCEMENTS_SHOWN).await?,
        "now_ms": now_ms(),
    });
    Ok(with_header(reply::json(&answer), header::CACHE_CONTROL, "no-store").into_response())
}

/// Those who will play if they come. One is ready if the player that has its seat is connected.
async fn entrants(app: &App, stage: &Stage) -> Result<Vec<Value>, HttpError> {
    if stage.hosted {
        return hosted_entrants(app, stage).await;
    }
    let mut players = app.services.fanout().players().await;
    players.retain(|player| player.connected);
    let mut entrants = app.stages.entrants(stage).await?;
    if entrants.is_empty() {
        entrants = app.stages.default_entrants(stage).await?;
    }
    let connected: HashSet<_> = players.iter().map(|player| player.name.to_lowercase()).collect();
    let line = |Entrant { name, team, player, .. }: &Entrant| {
        let ready = connected.contains(&player.to_lowercase());
        json!({ "name": name, "team": team, "ready": ready })
    };
    Ok(entrants.iter().filter(|entrant| entrant.void_reason.is_none()).map(line).collect())
}

/// The same for a hosted stage, in which one is ready if it has a version.
async fn hosted_entrants(app: &App, stage: &Stage) -> Result<Vec<Value>, HttpError> {
    let is_frozen = stage.state != StageState::Held;
    let handed_in = if is_frozen { Vec::new() } else { app.store.hosted_entrants(stage).await? };
    let accounts: HashSet<_> = handed_in.iter().map(|entrant| entrant.account).collect();
    let mut entrants = app.stages.entrants(stage).await?;
    if entrants.is_empty() {
        entrants = handed_in;
    }
    let line = |Entrant { account, name, team, version, .. }: &Entrant| {
        let ready = version.is_some() || accounts.contains(account);
        json!({ "name": name, "team": team, "ready": ready })
    };
    Ok(entrants.iter().filter(|entrant| entrant.void_reason.is_none()).map(line).collect())
}
