//! The organiser's corrections: making results void, and forgetting people.
//!
//! Each order first commits a short transaction that says what is to be done, and then does the
//! long work. Whatever an interruption leaves of that work, [`Corrections::run`] finishes.

mod forget;
mod void;

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::{sync::Mutex, time::sleep};
use tracing::warn;

pub(crate) use forget::{ForgetOrder, Forgotten};
pub(crate) use void::{VoidOrder, Voided};

use crate::{
    sessions::Services,
    storage::{Account, Store, StoreError},
};

/// More than any account's name or person's id.
const LONGEST_NAME: usize = 256;

/// Also the longest that a replay is held back, if a name is forgotten while its match is in play.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// Rebuilding a SQLite file keeps results waiting, so a failure is not followed at once by another.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// A ladder that no server has worked on for this long was left half recomputed.
const ABANDONED_AFTER: Duration = Duration::from_secs(30);

/// What the name in an order stands for. It is needed only if the name fits two things.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Account,
    Match,
    Person,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CorrectionError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    #[error("the name fits both {0} and an account; say which with --kind {1} or --kind account")]
    Ambiguous(&'static str, &'static str),
    #[error("the order is stored, but {0}; the server will keep trying: {1}")]
    Unfinished(&'static str, StoreError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub(crate) struct Corrections {
    services: Arc<Services>,
    store: Store,
    /// Held while replays are rewritten and the file is rebuilt, so that neither is done twice.
    erasing: Mutex<()>,
}

impl Corrections {
    pub(crate) fn new(services: Arc<Services>, store: Store) -> Arc<Self> {
        Arc::new(Self { services, store, erasing: Mutex::new(()) })
    }

    /// Finishes what orders have left undone, on this pod or another. It never ends.
    pub(crate) async fn run(self: Arc<Self>) {
        loop {
            let recomputed = self.store.recompute_ladders(Some(ABANDONED_AFTER)).await;
            if let Err(error) = recomputed.and(self.finish_erasing().await) {
                // That the database is away is logged elsewhere.
                if self.store.ping().await.is_ok() {
                    warn!(%error, "cannot finish a correction");
                    sleep(RETRY_AFTER).await;
                }
            }
            sleep(CHECK_INTERVAL).await;
        }
    }

    /// A bot's name does not stand for its account here, since an order takes in all its bots.
    async fn account(&self, name: &str, kind: Option<Kind>) -> Result<Option<Account>, StoreError> {
        if kind.is_some_and(|kind| kind != Kind::Account) {
            return Ok(None);
        }
        match self.store.account(name).await? {
            None if !name.contains('/') => self.services.accounts.owner(name).await,
            found => Ok(found),
        }
    }
}

/// `text` without the spaces around it, if it is one line of at most `longest` characters.
fn line<'t>(what: &str, text: &'t str, longest: usize) -> Result<&'t str, CorrectionError> {
    let text = text.trim();
    if (1..=longest).contains(&text.chars().count()) && !text.contains(char::is_control) {
        return Ok(text);
    }
    Err(CorrectionError::Invalid(format!("{what} must be one line of 1 to {longest} characters")))
}
