//! The queue of replays that may hold a forgotten name, and the replacing of their chunks.

use std::collections::BTreeSet;

use sqlx::AssertSqlSafe;

use super::{
    Connection, Result, Store,
    forget::count_erasure,
    rows::{insert, number_list, row},
};
use crate::base::{now_ms, random_bytes};

/// A request whose replay has not come in this time is for a match that will never have one.
const REPLAY_DUE_WITHIN_MS: u64 = 60 * 60 * 1000;

/// A finished replay that is waiting to be rewritten.
pub(crate) struct Rewrite {
    pub(crate) number: i64,
    /// The name that its room has now, if its match is stored.
    pub(crate) room: Option<String>,
    request: i64,
}

/// What to do with a replay that has been read through.
pub(crate) enum Rewritten {
    Unchanged,
    Chunks(Vec<Vec<u8>>),
    /// It cannot be read, so it is deleted.
    Unreadable,
}

pub(super) async fn request(
    connection: &mut Connection,
    numbers: impl IntoIterator<Item = i64>,
) -> Result<()> {
    let (request, now) = (i64::from_le_bytes(random_bytes()), now_ms());
    let rows = BTreeSet::from_iter(numbers).into_iter().map(|number| row![number, request, now]);
    let into = "replays_to_rewrite (number, request, requested_ms)";
    let then = "ON CONFLICT (number) DO UPDATE SET request = excluded.request";
    insert(connection, into, rows.collect(), then).await.map(drop)
}

impl Store {
    /// One of the replays that are waiting, chosen at random so that pods share the work.
    pub(crate) async fn next_rewrite(&self) -> Result<Option<Rewrite>> {
        let query = sqlx::query_as(
            "SELECT w.number, (SELECT room FROM matches m WHERE m.number = w.number), w.request
             FROM replays_to_rewrite w
             WHERE (SELECT finished FROM replays y WHERE y.number = w.number) = 1
             ORDER BY RANDOM() LIMIT 1",
        );
        let found = query.fetch_optional(&self.reader).await?;
        Ok(found.map(|(number, room, request)| Rewrite { number, room, request }))
    }

    /// The whole file, and the ids of the accounts that are to be taken out of it.
    pub(crate) async fn read_to_rewrite(&self, rewrite: &Rewrite) -> Result<(Vec<u8>, Vec<i64>)> {
        let reader = self.reader.for_bulk();
        let chunks = sqlx::query_scalar(
            "SELECT data FROM replay_chunks WHERE number = $1 ORDER BY position",
        );
        let chunks: Vec<Vec<u8>> = chunks.bind(rewrite.number).fetch_all(&reader).await?;
        let forgotten = sqlx::query_scalar("SELECT id FROM accounts WHERE forgotten = 1");
        Ok((chunks.concat(), forgotten.fetch_all(&reader).await?))
    }

    /// Returns `false`, and does nothing, if another pod has been quicker, or if another name has
    /// been forgotten since the replay was read.
    pub(crate) async fn finish_rewrite(
        &self,
        rewrite: &Rewrite,
        outcome: Rewritten,
    ) -> Result<bool> {
        let Rewrite { number, request, .. } = *rewrite;
        let mut transaction = self.writer.for_bulk().begin().await?;
        let done = sqlx::query("DELETE FROM replays_to_rewrite WHERE number = $1 AND request = $2");
        if done.bind(number).bind(request).execute(&mut transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        match outcome {
            Rewritten::Unchanged => return Ok(transaction.commit().await.map(|()| true)?),
            Rewritten::Chunks(chunks) => replace_chunks(&mut transaction, number, chunks).await?,
            Rewritten::Unreadable => {
                let delete = sqlx::query("DELETE FROM replays WHERE number = $1");
                delete.bind(number).execute(&mut transaction).await?;
            }
        }
        count_erasure(&mut transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Drops the requests whose replay has been deleted, as an unfinished one is, or never came.
    pub(crate) async fn drop_stale_rewrites(&self) -> Result<()> {
        let stale = sqlx::query_scalar(
            "SELECT number FROM replays_to_rewrite w WHERE requested_ms < $1
                AND NOT EXISTS (SELECT 1 FROM replays y WHERE y.number = w.number)",
        );
        let before = now_ms().saturating_sub(REPLAY_DUE_WITHIN_MS).cast_signed();
        let stale: Vec<i64> = stale.bind(before).fetch_all(&self.reader).await?;
        if stale.is_empty() {
            return Ok(());
        }
        let mut transaction = self.writer.begin().await?;
        let sql =
            format!("DELETE FROM replays_to_rewrite WHERE number IN ({})", number_list(stale));
        sqlx::query(AssertSqlSafe(sql)).persistent(false).execute(&mut transaction).await?;
        count_erasure(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

async fn replace_chunks(
    connection: &mut Connection,
    number: i64,
    chunks: Vec<Vec<u8>>,
) -> Result<()> {
    let bytes = chunks.iter().map(Vec::len).sum::<usize>() as i64;
    let resize = sqlx::query("UPDATE replays SET bytes = $2 WHERE number = $1");
    // It may have been pruned meanwhile.
    if resize.bind(number).bind(bytes).execute(&mut *connection).await?.rows_affected() == 0 {
        return Ok(());
    }
    let delete = sqlx::query("DELETE FROM replay_chunks WHERE number = $1");
    delete.bind(number).execute(&mut *connection).await?;
    let rows = chunks.into_iter().zip(0_i64..).map(|(data, position)| row![number, position, data]);
    insert(connection, "replay_chunks (number, position, data)", rows.collect(), "").await.map(drop)
}
