//! Keeps replay files, as numbered chunks of bytes whose meaning it does not know.

use std::{collections::BTreeSet, time::Duration};

use bytes::Bytes;
use futures::Stream;

use super::{
    Result, Store, StoreError,
    rows::{insert, row},
};
use crate::base::now_ms;

/// Replays deleted in one transaction: few enough not to keep results waiting.
const PRUNE_BATCH: i64 = 200;

/// The next part of a match's replay file.
#[derive(Clone, Debug)]
pub(crate) struct ReplayChunk {
    /// The match's number.
    pub(crate) number: u64,
    /// From 0, without gaps.
    pub(crate) position: u32,
    pub(crate) data: Bytes,
    /// Whether this ends the file, which can then be read, provided that no chunk is missing.
    pub(crate) last: bool,
}

impl Store {
    /// Stores chunks of any number of replays in one transaction. Repeating a call is safe.
    pub(crate) async fn append_replays(&self, chunks: &[ReplayChunk]) -> Result<()> {
        let numbers: BTreeSet<_> = chunks.iter().map(|chunk| chunk.number).collect();
        let now = now_ms();
        let mut transaction = self.begin().await?;

        let rows = numbers.into_iter().map(|number| row![number, false, 0_i64, now]).collect();
        let then = "ON CONFLICT (number) DO UPDATE SET written_ms = excluded.written_ms";
        insert(&mut transaction, "replays (number, finished, bytes, written_ms)", rows, then)
            .await?;

        let rows = chunks.iter().map(|chunk| row![chunk.number, chunk.position, &*chunk.data]);
        let into = "replay_chunks (number, position, data)";
        insert(&mut transaction, into, rows.collect(), "ON CONFLICT DO NOTHING").await?;

        for chunk in chunks.iter().filter(|chunk| chunk.last) {
            sqlx::query(
                "UPDATE replays SET finished = 1,
                    bytes = (SELECT SUM(LENGTH(data)) FROM replay_chunks WHERE number = $1)
                 WHERE number = $1
                    AND $2 = (SELECT COUNT(*) FROM replay_chunks WHERE number = $1)",
            )
            .bind(chunk.number.cast_signed())
            .bind(i64::from(chunk.position) + 1)
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The length of a match's replay, if it is finished and still kept.
    pub(crate) async fn replay_size(&self, number: u64) -> Result<Option<u64>> {
        let query =
            sqlx::query_scalar("SELECT bytes FROM replays WHERE number = $1 AND finished = 1");
        let bytes = query.bind(number.cast_signed()).fetch_optional(&self.reader).await?;
        Ok(bytes.map(i64::cast_unsigned))
    }

    /// A finished replay's length and bytes. A slow reader holds one chunk and no connection.
    pub(crate) async fn replay(
        &self,
        number: u64,
    ) -> Result<Option<(u64, impl Stream<Item = Result<Bytes>> + Send + use<>)>> {
        let Some(size) = self.replay_size(number).await? else { return Ok(None) };
        let start = (self.clone(), 0, 0);
        let chunks =
            futures::stream::try_unfold(start, move |(store, position, sent)| async move {
                if sent >= size {
                    return Ok(None);
                }
                let data = store.replay_chunk(number, position).await?;
                let sent = sent + data.len() as u64;
                Ok(Some((data, (store, position + 1, sent))))
            });
        Ok(Some((size, chunks)))
    }

    async fn replay_chunk(&self, number: u64, position: i64) -> Result<Bytes> {
        let data: Option<Vec<u8>> = sqlx::query_scalar(
            "SELECT data FROM replay_chunks WHERE number = $1 AND position = $2",
        )
        .bind(number.cast_signed())
        .bind(position)
        .fetch_optional(&self.reader)
        .await?;
        data.map(Bytes::from).ok_or_else(|| StoreError::Rejected("the replay was pruned".into()))
    }

    /// Deletes the oldest finished replays until the rest fit in `max_bytes`. Returns how many.
    pub(crate) async fn prune_replays(&self, max_bytes: u64) -> Result<u64> {
        // Both ends are fixed first, so that pods which prune together delete the same replays.
        let newest_to_go: Option<(i64, i64)> = sqlx::query_as(
            "SELECT written_ms, number FROM (
                SELECT written_ms, number,
                    SUM(bytes) OVER (ORDER BY written_ms DESC, number DESC) AS kept
                FROM replays WHERE finished = 1
                    AND (SELECT SUM(bytes) FROM replays WHERE finished = 1) > $1
             ) AS newest WHERE kept > $1 ORDER BY written_ms DESC, number DESC LIMIT 1",
        )
        .bind(i64::try_from(max_bytes).unwrap_or(i64::MAX))
        .fetch_optional(&self.reader)
        .await?;
        match newest_to_go {
            Some(up_to) => self.delete_replays(true, up_to).await,
            None => Ok(0),
        }
    }

    /// Deletes unfinished replays that have had no chunk for `idle`, as a crash leaves them.
    pub(crate) async fn drop_unfinished_replays(&self, idle: Duration) -> Result<u64> {
        let before = now_ms().saturating_sub(idle.as_millis() as u64);
        self.delete_replays(false, (before.cast_signed(), i64::MAX)).await
    }

    /// Deletes the replays of one kind up to a time and number.
    async fn delete_replays(&self, finished: bool, up_to: (i64, i64)) -> Result<u64> {
        let mut deleted = 0;
        loop {
            let batch = sqlx::query(
                "DELETE FROM replays WHERE number IN (
                    SELECT number FROM replays
                    WHERE finished = $1 AND (written_ms, number) <= ($2, $3)
                    ORDER BY written_ms, number LIMIT $4)",
            )
            .bind(i64::from(finished))
            .bind(up_to.0)
            .bind(up_to.1)
            .bind(PRUNE_BATCH)
            .execute(&self.writer)
            .await?;
            deleted += batch.rows_affected();
            if batch.rows_affected() < PRUNE_BATCH as u64 {
                return Ok(deleted);
            }
        }
    }
}
