//! What can go wrong with the database, sorted by what the caller should do about it.

use sqlx::error::DatabaseError;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

/// The database cannot be used. The text is one line, and holds no password.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct OpenError(pub(super) String);

/// A read or write failed. A failed write changed nothing, unless only its answer was lost.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum StoreError {
    /// The database is locked, full or away. Try again.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    /// The data itself is at fault, and can never be stored or read.
    #[error("the database refused the data: {0}")]
    Rejected(String),
}

impl StoreError {
    /// Whether the same call may work later.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }
}

/// Anything unrecognised counts as transient, since retrying loses nothing.
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{ColumnDecode, Database, Decode, Encode};
        let lasting = match &error {
            Database(error) => blames_the_data(error.as_ref()),
            ColumnDecode { .. } | Decode(_) | Encode(_) => true,
            _ => false,
        };
        if lasting { Self::Rejected(cause(&error)) } else { Self::Unavailable(cause(&error)) }
    }
}

impl From<tokio::time::error::Elapsed> for StoreError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::Unavailable(NO_ANSWER.into())
    }
}

/// The cause goes to the log: a client can do nothing with it.
impl From<StoreError> for ErrorMessage {
    fn from(error: StoreError) -> Self {
        tracing::warn!(%error, "a request needed the database");
        ErrorCode::Unavailable
            .because("the server cannot use its database just now; try again soon")
    }
}

pub(super) const NO_ANSWER: &str = "it did not answer in time";

/// The reason for `error`, without sqlx's preamble.
pub(super) fn cause(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) => error.to_string(),
        other => other.to_string(),
    }
}

fn blames_the_data(error: &dyn DatabaseError) -> bool {
    let Some(code) = error.code() else { return false };
    if error.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
        // The low byte is the primary code: SQLITE_TOOBIG, SQLITE_CONSTRAINT or SQLITE_MISMATCH.
        code.parse::<u32>().is_ok_and(|code| matches!(code & 0xff, 18..=20))
    } else {
        // SQLSTATE classes: data exception, constraint violation, program limit exceeded.
        matches!(code.get(..2), Some("22" | "23" | "54"))
    }
}
