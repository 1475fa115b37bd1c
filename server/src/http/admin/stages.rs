//! Sets up stages, gives them orders, and exports their grades.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};
use tracing::info;
use warp::reply::Response;

use super::{download::attachment, query};
use crate::{
    contest::{
        grades,
        stages::{Definition, Order},
    },
    http::{App, stages::Report},
    net::HttpError,
    storage::Stage,
};

/// A misspelt `name` must not send an order to some other stage.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Which {
    name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Words {
    text: String,
}

pub(super) async fn define(app: &App, definition: Definition) -> Result<Value, HttpError> {
    Ok(json!(Report::of(app.stages.define(definition).await?, app).await?))
}

pub(super) async fn order(app: &App, order: Order, which: Which) -> Result<Value, HttpError> {
    let (stage, changed) = app.stages.order(order, which.name.as_deref()).await?;
    let mut answer = json!(Report::of(stage, app).await?);
    answer["changed"] = changed.into();
    Ok(answer)
}

pub(super) async fn say(app: &App, Words { text }: Words) -> Result<Value, HttpError> {
    app.stages.say(&text).await?;
    Ok(json!({ "text": text.trim() }))
}

/// The stage that `?stage=` names.
async fn queried(app: &App, query: &str) -> Result<Stage, HttpError> {
    #[derive(Deserialize)]
    struct Request {
        stage: String,
    }
    app.stages.find(&query::parse::<Request>(query)?.stage).await
}

/// It also counts the people on the roster who will have no row in the grades.
pub(super) async fn show(app: &App, query: &str) -> Result<Value, HttpError> {
    let report = Report::of(queried(app, query).await?, app).await?;
    let entrants: HashSet<_> = report.standings.iter().map(|it| it.entrant.account).collect();
    let people = app.store.people().await?;
    let mut answer = json!(report);
    answer["people_left_out"] =
        people.iter().filter(|it| !entrants.contains(&it.account)).count().into();
    Ok(answer)
}

pub(super) async fn grades(app: &App, query: &str) -> Result<Response, HttpError> {
    let stage = queried(app, query).await?;
    if stage.played == 0 {
        return Err(HttpError::bad_request(format!("{} has played no round yet", stage.name)));
    }
    let standings = app.stages.results(&stage).await?.standings();
    let csv = grades::csv(&standings, &app.store.people().await?);
    info!(stage = stage.name, "the admin exported grades");
    let (pieces, response) =
        attachment(&format!("{}-grades.csv", stage.name), "text/csv; charset=utf-8");
    _ = pieces.send(Ok(csv.into())).await;
    Ok(response)
}
