//! Everything that outlives the process: accounts, results, ratings and replays.
//!
//! SQLite and PostgreSQL run the same queries, through sqlx's `Any` driver. Only `connect`,
//! `schema`, `rows`, `leases` and `transfer` know which one is in use. Nothing here knows any one game.

mod accounts;
mod connect;
mod error;
mod history;
mod leaderboard;
mod leases;
mod meetings;
mod rating;
mod record;
mod replays;
mod retention;
mod rows;
mod schema;
mod standings;
#[cfg(test)]
pub(crate) mod tests;
mod transfer;

use std::{path::Path, sync::Arc, time::Duration};

use sqlx::{Any, AnyPool, Connection};

pub(crate) use accounts::{Account, PasswordHashes, RankedPlayer};
use connect::Location;
pub(crate) use error::{OpenError, StoreError};
pub(crate) use history::{Match, Played, SeatResult};
pub(crate) use leaderboard::{Board, Entry, Totals, Window};
pub(crate) use leases::{Leases, Pod};
pub(crate) use record::{MatchRecord, SeatRecord};
pub(crate) use replays::ReplayChunk;
pub(crate) use retention::{Priority, Retention};
pub(crate) use transfer::{backup, copy, scratch_file_beside};

type Result<T, E = StoreError> = std::result::Result<T, E>;
type Transaction = sqlx::Transaction<'static, Any>;

/// Shorter than the time that a readiness probe waits.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// A handle to the database. Clones share its connections.
///
/// The pools are not `UnwindSafe`, so neither is this, which keeps it off the game thread.
#[derive(Clone)]
pub struct Store {
    location: Arc<Location>,
    reader: AnyPool,
    writer: AnyPool,
    /// An in-memory database lasts only while some connection to it is open.
    _anchor: Option<Arc<tokio::sync::Mutex<sqlx::AnyConnection>>>,
    instance: u64,
    secret: [u8; 32],
}

impl Store {
    /// Opens a SQLite path, `:memory:` or a `postgres://` URL, and brings its tables up to date.
    pub(crate) async fn open(location: &str) -> Result<Self, OpenError> {
        let location = Location::parse(location)?;
        let mut connection = location.connect().await?;
        let prepared = schema::prepare(&location, &mut connection).await;
        let anchor = if location.is_memory() {
            Some(Arc::new(connection.into()))
        } else {
            // Closing, unlike dropping, waits for SQLite to clear away its side files.
            _ = connection.close().await;
            None
        };
        let (instance, secret) = prepared.map_err(|cause| location.refused(cause))?;
        let (reader, writer) = location.pools();
        Ok(Self { location: Arc::new(location), reader, writer, _anchor: anchor, instance, secret })
    }

    /// A number, from 1, that no earlier or concurrent start on this database has had.
    pub(crate) fn instance(&self) -> u64 {
        self.instance
    }

    /// Random bytes made with the database, and so the same on every pod and after a restart.
    pub(crate) fn secret(&self) -> &[u8; 32] {
        &self.secret
    }

    /// The SQLite file, if that is what the database is.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.location.file()
    }

    /// Whether the database answers.
    pub(crate) async fn ping(&self) -> Result<()> {
        let query = sqlx::query("SELECT starts FROM tenhertz").fetch_one(&self.reader);
        tokio::time::timeout(PING_TIMEOUT, query).await??;
        Ok(())
    }

    /// Closes every connection, which folds SQLite's write-ahead log into the database file.
    pub(crate) async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }

    /// Starts a transaction that will write.
    async fn begin(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with(self.location.begin_writing()).await?)
    }
}
