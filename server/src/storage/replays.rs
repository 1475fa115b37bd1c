//! Keeps replay files, as numbered chunks of bytes whose meaning it does not know.

use std::collections::BTreeSet;

use bytes::Bytes;
use futures::Stream;

use super::{
    Connection, Result, Retention, Store, StoreError,
    rows::{insert, row},
};
use crate::base::now_ms;

/// The next part of a match's replay file.
#[derive(Clone, Debug)]
pub(crate) struct ReplayChunk {
    /// The match's number.
    pub(crate) number: u64,
    /// From 0, without gaps.
    pub(crate) position: u32,
    pub(crate) data: Bytes,
    /// Set if this ends the file, which can then be read, provided that no chunk is missing.
    pub(crate) last: Option<Retention>,
}

impl Store {
    /// Stores chunks of any number of replays in one transaction. Repeating a call is safe.
    pub(crate) async fn append_replays(&self, chunks: &[ReplayChunk]) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        append_in(&mut transaction, chunks).await?;
        Ok(transaction.commit().await?)
    }

    /// The length of a match's replay, if it is finished, still kept, and not waiting to be rewritten.
    /// A stage's shows the seed of its whole round, so it is held back until that round is stored.
    pub(crate) async fn replay_size(&self, number: u64) -> Result<Option<u64>> {
        let query = sqlx::query_scalar(
            "SELECT bytes FROM replays WHERE number = $1 AND finished = 1
                AND (priority < 3 OR EXISTS (SELECT 1 FROM matches WHERE number = $1))
                AND NOT EXISTS (SELECT 1 FROM replays_to_rewrite WHERE number = $1)",
        );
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
}

/// Stores chunks as part of the caller's transaction.
pub(super) async fn append_in(connection: &mut Connection, chunks: &[ReplayChunk]) -> Result<()> {
    let numbers: BTreeSet<_> = chunks.iter().map(|chunk| chunk.number).collect();
    let now = now_ms();
    let rows = numbers.into_iter().map(|number| row![number, false, 0_i64, now]).collect();
    let then = "ON CONFLICT (number) DO UPDATE SET written_ms = excluded.written_ms";
    insert(connection, "replays (number, finished, bytes, written_ms)", rows, then).await?;

    let rows = chunks.iter().map(|chunk| row![chunk.number, chunk.position, &*chunk.data]);
    let into = "replay_chunks (number, position, data)";
    insert(connection, into, rows.collect(), "ON CONFLICT DO NOTHING").await?;

    for chunk in chunks {
        let Some(Retention { priority, players }) = &chunk.last else { continue };
        sqlx::query(
            "UPDATE replays SET finished = 1, priority = $3, players = $4,
                    bytes = (SELECT SUM(LENGTH(data)) FROM replay_chunks WHERE number = $1)
                 WHERE number = $1
                    AND $2 = (SELECT COUNT(*) FROM replay_chunks WHERE number = $1)",
        )
        .bind(chunk.number.cast_signed())
        .bind(i64::from(chunk.position) + 1)
        .bind(*priority as i64)
        .bind(players)
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}
