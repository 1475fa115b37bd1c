//! Everything that outlives the process: accounts, results, ratings and replays.
//!
//! SQLite and PostgreSQL run the same queries, through sqlx's `Any` driver. Nothing here knows
//! any one game.

mod accounts;
mod announcements;
mod connect;
mod error;
mod forget;
mod history;
mod hosted;
mod ladders;
mod leaderboard;
mod leases;
mod locked;
mod meetings;
mod pool;
mod postgres_url;
mod rating;
mod recompute;
mod record;
mod replays;
mod retention;
mod rewrites;
mod roster;
mod rows;
mod runtimes;
mod schema;
mod stages;
mod standings;
#[cfg(test)]
pub(crate) mod tests;
mod transfer;
mod void;

use std::{path::Path, sync::Arc, time::Duration};

use sqlx::Connection as _;
use tokio::time::timeout;

pub(crate) use accounts::{Account, PasswordHashes, RankedPlayer};
pub(crate) use announcements::Announcement;
use connect::Location;
pub use connect::describe;
pub(crate) use connect::sqlite_file;
pub(crate) use error::{OpenError, StoreError};
pub(crate) use forget::neutral_name;
pub(crate) use history::{Match, Played, SeatResult};
pub(crate) use hosted::*;
pub(crate) use leaderboard::{Board, Entry, Totals, Window};
pub(crate) use leases::{Leases, Pod};
use pool::{Connection, Pool};
pub(crate) use recompute::Recomputed;
pub(crate) use record::{MatchRecord, SeatRecord};
pub(crate) use replays::ReplayChunk;
pub(crate) use retention::{Priority, Retention};
pub(crate) use rewrites::Rewritten;
pub(crate) use roster::{AccountSummary, Enrolment, NewTeam, Person};
pub(crate) use runtimes::{RuntimeSummary, read_runtime};
pub(crate) use stages::{
    Attendance, Entrant, RankBy, Stage, StageSeat, StageState, Started, Status,
};
pub(crate) use transfer::{backup, copy, scratch_file_beside};
pub(crate) use void::Voidable;

type Result<T, E = StoreError> = std::result::Result<T, E>;
type Query = sqlx::query::Query<'static, sqlx::Any, sqlx::any::AnyArguments>;

/// Shorter than the time that a readiness probe waits.
const PING_TIMEOUT: Duration = Duration::from_secs(2);
/// The time to bring the tables up to date, which may rewrite the largest.
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(600);

/// A handle to the database. Clones share its connections.
///
/// The pools are not `UnwindSafe`, so neither is this, which keeps it off the game thread.
#[derive(Clone)]
pub struct Store {
    location: Arc<Location>,
    /// Three pools, so that a crowd reading pages cannot delay a sign-in or a result.
    reader: Pool,
    /// For reading one row by its key, while a player waits.
    lookup: Pool,
    writer: Pool,
    /// An in-memory database lasts only while some connection to it is open.
    _anchor: Option<Arc<tokio::sync::Mutex<sqlx::AnyConnection>>>,
    instance: u64,
    secret: [u8; 32],
}

impl Store {
    /// Opens a SQLite path, `:memory:` or a `postgres://` URL, and brings its tables up to date.
    pub(crate) async fn open(location: &str) -> Result<Self, OpenError> {
        let location = Arc::new(Location::parse(location)?);
        location.create_privately();
        let mut connection = location.connect().await?;
        let prepared = timeout(MIGRATION_TIMEOUT, schema::prepare(&location, &mut connection))
            .await
            .map_err(|_| location.refused(error::NO_ANSWER))?;
        let anchor = if location.is_memory() {
            Some(Arc::new(connection.into()))
        } else {
            // Closing, unlike dropping, waits for SQLite to clear away its side files.
            _ = connection.close().await;
            None
        };
        let (instance, secret) = prepared.map_err(|cause| location.refused(cause))?;
        let pool = |size, seconds| Pool::new(&location, size, Duration::from_secs(seconds));
        let [reader, lookup, writer] = if location.is_postgres() {
            [pool(3, 5), pool(2, 5), pool(3, 5)]
        } else if location.is_memory() {
            std::array::repeat(pool(1, 15))
        } else {
            // SQLite takes one writer at a time. The pool's queue is fair; its own lock is not.
            [pool(3, 10), pool(2, 10), pool(1, 15)]
        };
        Ok(Self { location, reader, lookup, writer, _anchor: anchor, instance, secret })
    }

    /// The same database through one connection, so that it can have many workers.
    pub(crate) fn with_one_connection(self) -> Self {
        let [reader, lookup, writer] =
            std::array::repeat(Pool::new(&self.location, 1, Duration::from_secs(15)));
        Self { reader, lookup, writer, ..self }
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
        let query = sqlx::query("SELECT starts FROM tenhertz").fetch_one(&self.lookup);
        timeout(PING_TIMEOUT, query).await??;
        Ok(())
    }

    /// Closes every connection, which folds SQLite's write-ahead log into the database file.
    pub(crate) async fn close(&self) {
        for pool in [&self.reader, &self.lookup, &self.writer] {
            pool.close().await;
        }
    }
}
