//! Imports a roster, and lists the accounts with their people.

use std::collections::HashMap;

use serde_json::{Value, json};
use tracing::info;
use warp::http::StatusCode;

use super::query;
use crate::{
    contest::roster::{self, ImportError, Imported, logins_csv},
    http::App,
    net::HttpError,
};

/// `file` is the roster as it was saved. The query may name its columns.
pub(super) async fn import(app: &App, query: &str, file: &[u8]) -> Result<Value, HttpError> {
    let columns = query::parse(query)?;
    let imported = roster::import(&app.store, &app.services.accounts, file, &columns).await;
    let Imported { report, logins } = imported.map_err(|error| match error {
        ImportError::Faulty(_) => HttpError::bad_request(error.to_string()),
        ImportError::NameTaken => HttpError::new(StatusCode::CONFLICT, error.to_string()),
        ImportError::Store(error) => error.into(),
    })?;
    // The report has people's names, which the log must not keep.
    info!(people = logins.len(), "the admin imported a roster");
    Ok(json!({ "report": report, "csv": logins_csv(&logins), "logins": logins }))
}

pub(super) async fn accounts(app: &App) -> Result<Value, HttpError> {
    let mut people: HashMap<i64, Vec<Value>> = HashMap::new();
    for person in app.store.people().await? {
        let entry = json!({ "id": person.id, "name": person.name });
        people.entry(person.account).or_default().push(entry);
    }
    let accounts = app.store.all_accounts().await?.into_iter().map(|account| {
        let people = people.remove(&account.id).unwrap_or_default();
        json!({ "name": account.name, "team": account.team, "banned": account.banned, "people": people })
    });
    info!("the admin listed the accounts");
    Ok(json!({ "accounts": accounts.collect::<Vec<_>>() }))
}
