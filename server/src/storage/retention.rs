//! Decides which replays to delete.

use std::{collections::BTreeSet, time::Duration};

use sha2::{Digest, Sha256};
use sqlx::AssertSqlSafe;

use super::{Result, Store, rows::number_list};
use crate::base::now_ms;

/// Replays deleted in one transaction: few enough not to keep results waiting.
const DELETE_BATCH: usize = 200;
/// The newest matches between house bots alone that are kept.
const HOUSE_REPLAYS_KEPT: i64 = 5;

/// What decides how long a replay is kept.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Retention {
    pub priority: Priority,
    /// Equal for the matches of the same accounts, which share one allowance of space.
    pub players: String,
}

impl Retention {
    /// Guests cost nothing to make, so all matches between guests count as the same players'.
    pub fn new(priority: Priority, accounts: impl Iterator<Item = i64>) -> Self {
        let accounts = format!("{:?}", BTreeSet::from_iter(accounts));
        Self { priority, players: hex::encode(&Sha256::digest(accounts)[..8]) }
    }
}

/// A lower one is deleted first. The database has these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    HouseOnly = 0,
    Unrated = 1,
    Rated = 2,
    /// It is kept for good, and takes none of the space that is allowed for replays.
    Stage = 3,
}

impl Store {
    /// Deletes finished replays that are not worth keeping, or do not fit. Returns how many.
    pub(crate) async fn prune_replays(&self, max_bytes: u64) -> Result<usize> {
        let house_only = sqlx::query_scalar(
            "SELECT number FROM (
                SELECT number, ROW_NUMBER() OVER (ORDER BY written_ms DESC, number DESC) AS age
                FROM replays WHERE priority = 0
             ) AS house WHERE age > $1",
        );
        let house_only = house_only.bind(HOUSE_REPLAYS_KEPT).fetch_all(&self.reader).await?;
        let deleted = self.delete_replays(&house_only).await?;
        Ok(deleted + self.delete_replays(&self.replays_over(max_bytes).await?).await?)
    }

    /// The replays to delete if all of them take more than `max_bytes`.
    ///
    /// First go those that take their players past a quarter of the space, then the rest by
    /// priority, and the oldest first among equals. A twentieth more than is needed goes, so that
    /// this sort of the whole table is seldom run.
    async fn replays_over(&self, max_bytes: u64) -> Result<Vec<i64>> {
        let max_bytes = i64::try_from(max_bytes).unwrap_or(i64::MAX);
        let total = "SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM replays WHERE finished = 1 AND priority < 3";
        if sqlx::query_scalar::<_, i64>(total).fetch_one(&self.reader.for_bulk()).await?
            <= max_bytes
        {
            return Ok(Vec::new());
        }
        let query = sqlx::query_scalar(
            "SELECT number FROM (
                SELECT number, SUM(bytes) OVER (ORDER BY
                    CASE WHEN theirs > $2 AND players IS NOT NULL THEN 1 ELSE 0 END,
                    priority DESC, written_ms DESC, number DESC) AS kept
                FROM (
                    SELECT number, bytes, priority, players, written_ms, SUM(bytes) OVER
                        (PARTITION BY players ORDER BY priority DESC, written_ms DESC, number DESC)
                        AS theirs
                    FROM replays WHERE finished = 1 AND priority < 3
                ) AS by_players
             ) AS ordered WHERE kept > $1",
        );
        Ok(query
            .bind(max_bytes - max_bytes / 20)
            .bind(max_bytes / 4)
            .fetch_all(&self.reader.for_bulk())
            .await?)
    }

    /// Deletes replays that have had no chunk for `idle` and are of no use: unfinished ones, as a
    /// crash leaves them, and those of a stage's round that was cut.
    pub(crate) async fn drop_unfinished_replays(&self, idle: Duration) -> Result<usize> {
        let before = now_ms().saturating_sub(idle.as_millis() as u64).cast_signed();
        let query = sqlx::query_scalar(
            "SELECT number FROM replays WHERE finished = 0 AND written_ms <= $1
             UNION SELECT number FROM replays WHERE priority = 3 AND written_ms <= $1
                AND NOT EXISTS (SELECT 1 FROM matches WHERE matches.number = replays.number)",
        );
        self.delete_replays(&query.bind(before).fetch_all(&self.reader).await?).await
    }

    async fn delete_replays(&self, numbers: &[i64]) -> Result<usize> {
        for batch in numbers.chunks(DELETE_BATCH) {
            let list = number_list(batch.iter().copied());
            let sql = AssertSqlSafe(format!("DELETE FROM replays WHERE number IN ({list})"));
            sqlx::query(sql).persistent(false).execute(&self.writer.for_bulk()).await?;
        }
        Ok(numbers.len())
    }
}
