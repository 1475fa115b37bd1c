//! The people who take part, and their teams. A team is an account.
//!
//! An import reads the file, plans what must change, hashes the new teams' passwords, and then
//! stores everything in one transaction. The first two steps are pure functions.

mod columns;
mod logins;
mod plan;
mod read;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    accounts::Accounts,
    storage::{NewTeam, Store, StoreError},
};
pub(crate) use columns::Columns;
pub(crate) use logins::{Login, logins_csv, passwords_in};
use plan::Plan;
pub(crate) use read::BYTES_MAX;
use read::Roster;

/// What an import did. It holds passwords, so it has no `Debug`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Imported {
    /// What was read and what changed, in lines for the admin.
    pub report: Vec<String>,
    /// Everyone who is now on the roster. Only the accounts that were just made have a password.
    pub logins: Vec<Login>,
}

/// Why an import changed nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ImportError {
    #[error("{0}; nothing was changed")]
    Faulty(String),
    #[error("an account was made during the import, so nothing was changed; import it again")]
    NameTaken,
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Adds the people in `file` to the roster, and moves those whose team has changed.
pub(crate) async fn import(
    store: &Store,
    accounts: &Accounts,
    file: &[u8],
    columns: &Columns,
) -> Result<Imported, ImportError> {
    let roster = Roster::read(file, columns).map_err(ImportError::Faulty)?;
    // Accounts are read first. If another import ends in between, this one finds its names taken.
    let (existing, people) = (store.all_accounts().await?, store.people().await?);
    let plan = Plan::new(&roster, &people, &existing).map_err(ImportError::Faulty)?;

    let (mut teams, mut passwords) = (Vec::new(), HashMap::new());
    // One hash at a time, so that a bot that signs in meanwhile waits for one at the most.
    for (name, team) in plan.new_accounts {
        let (password, hashes) = accounts.new_password().await;
        passwords.insert(name.clone(), password);
        teams.push(NewTeam { name, team, hashes });
    }
    let people = store.enrol(&teams, &plan.people).await?.ok_or(ImportError::NameTaken)?;
    let logins = people.iter().map(|person| Login::new(person, &passwords)).collect();
    Ok(Imported { report: plan.report, logins })
}

/// Whether `file` can be imported into an empty database. It is for the fuzz target.
pub fn is_importable(file: &[u8]) -> bool {
    Roster::read(file, &Columns::default()).and_then(|roster| Plan::new(&roster, &[], &[])).is_ok()
}
