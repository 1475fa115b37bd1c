//! `/api/stages`, and each stage with its standings at `/api/stages/{name}`.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use warp::{
    Filter,
    reply::{Reply, Response},
};

use super::{App, with};
use crate::{
    base::now_ms,
    contest::stages::Standing,
    net::{HttpError, Route, any_of, reply},
    storage::{Stage, StageState},
};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let get = || warp::get().and(with(app));
    any_of([
        warp::path!("api" / "stages").and(get()).then(list).map(Reply::into_response).boxed(),
        warp::path!("api" / "stages" / String)
            .and(get())
            .then(one)
            .map(Reply::into_response)
            .boxed(),
    ])
}

/// A stage, as it stands.
#[derive(Serialize)]
pub(super) struct Report {
    #[serde(flatten)]
    pub stage: Stage,
    /// Between rounds, the time left of the break. It stays at 0 while entrants are waited for.
    /// A hosted stage has no breaks.
    pub starts_in_ms: Option<i64>,
    pub standings: Vec<Standing>,
}

impl Report {
    pub async fn of(stage: Stage, app: &App) -> Result<Self, HttpError> {
        let starts_in_ms = starts_in_ms(&stage);
        Ok(Self { standings: app.stages.results(&stage).await?.standings(), starts_in_ms, stage })
    }
}

pub(super) fn starts_in_ms(stage: &Stage) -> Option<i64> {
    let due = stage.next_round_ms.filter(|_| stage.state == StageState::Running && !stage.hosted);
    due.map(|due| (due - now_ms().cast_signed()).max(0))
}

async fn list(app: Arc<App>) -> Result<Response, HttpError> {
    Ok(reply::json(&json!({ "stages": app.store.stages().await? })))
}

async fn one(name: String, app: Arc<App>) -> Result<Response, HttpError> {
    Ok(reply::json(&Report::of(app.stages.find(&name).await?, &app).await?))
}
