//! Erases people and accounts from the tables. [`super::rewrites`] deals with replays.
//!
//! A forgotten account keeps its row and its players' rows, so that others' results stay whole.

use std::borrow::Cow;

use sqlx::{AssertSqlSafe, Executor};

use super::{
    Connection, MatchRecord, Result, Store, StoreError, ladders, rewrites, rows::number_list,
};
use crate::base::{Identity, Redactor};

/// Rows of free text that are read at once.
const TEXTS_PER_BATCH: i64 = 2000;

/// Where people can write a name: each table, with its key, its column and the rows to look at.
const FREE_TEXTS: [(&str, &str, &str, &str); 4] = [
    ("announcements", "id", "text", "text <> ''"),
    ("accounts", "id", "void_reason", "void_reason IS NOT NULL"),
    ("matches", "number", "void_reason", "void_reason IS NOT NULL"),
    ("matches", "number", "room", "COALESCE(admission, '') <> 'public'"),
];

/// Makes account `$1` anonymous and unusable, under the name `$2`.
const ERASE_ACCOUNT: &str = "UPDATE accounts SET key = $2, name = $2, exact_hash = NULL,
    folded_hash = '', team = NULL, stage_player = NULL, banned = 1, generation = generation + 1,
    created_ms = 0, forgotten = 1 WHERE id = $1";

/// Names the players of account `$1` after `$2`.
const RENAME_PLAYERS: [&str; 2] = [
    "UPDATE players SET key = CASE WHEN key LIKE '%/%' THEN $2 || '/' || id ELSE $2 END,
        name = CASE WHEN key LIKE '%/%' THEN $2 || '/' || id ELSE $2 END
     WHERE account = $1",
    "UPDATE results SET name = CASE WHEN name LIKE '%/%' THEN $2 || '/' || player ELSE $2 END
     WHERE player IN (SELECT id FROM players WHERE account = $1)",
];

/// Deletes what belongs to account `$1`.
const DELETE_BELONGINGS: [&str; 6] = [
    "DELETE FROM sources WHERE version IN
        (SELECT v.id FROM versions v JOIN players p ON p.id = v.player WHERE p.account = $1)",
    "DELETE FROM reports WHERE player IN (SELECT id FROM players WHERE account = $1)",
    "UPDATE versions SET state = 'rejected', cause = NULL, active = 0, bytes = 0, submitted_ms = 0
     WHERE player IN (SELECT id FROM players WHERE account = $1)",
    "DELETE FROM people WHERE account = $1",
    "DELETE FROM tokens WHERE player IN (SELECT id FROM players WHERE account = $1)",
    "DELETE FROM leases WHERE key IN (SELECT 'player ' || key FROM players WHERE account = $1)",
];

/// What a forgotten account is called. No one can register or sign in with a `~`.
pub(crate) fn neutral_name(account: i64) -> String {
    format!("forgotten~{account}")
}

impl Store {
    /// Takes names out of announcements, reasons and rooms' names. Repeating a call is safe.
    pub(crate) async fn redact(&self, redactor: &Redactor) -> Result<()> {
        for (table, key, column, wanted) in FREE_TEXTS {
            let read = format!(
                "SELECT {key}, {column} FROM {table} WHERE {key} > $1 AND {wanted}
                 ORDER BY {key} LIMIT {TEXTS_PER_BATCH}"
            );
            let write =
                format!("UPDATE {table} SET {column} = $3 WHERE {key} = $1 AND {column} = $2");
            let mut after = i64::MIN;
            loop {
                let query = sqlx::query_as(AssertSqlSafe(&*read)).bind(after);
                let texts: Vec<(i64, String)> = query.fetch_all(&self.reader.for_bulk()).await?;
                let Some((last, _)) = texts.last() else { break };
                after = *last;
                let changed = |(id, old): (i64, String)| Some((id, redactor.apply(&old)?, old));
                let changes: Vec<_> = texts.into_iter().filter_map(changed).collect();
                if changes.is_empty() {
                    continue;
                }
                let mut transaction = self.writer.begin().await?;
                for (id, new, old) in &changes {
                    let query = sqlx::query(AssertSqlSafe(&*write)).bind(id).bind(old).bind(new);
                    query.execute(&mut transaction).await?;
                }
                if column == "room" {
                    rewrites::request(&mut transaction, changes.iter().map(|it| it.0)).await?;
                }
                transaction.commit().await?;
            }
        }
        self.drop_leases_of_rooms(redactor).await
    }

    /// A room's lease outlasts the room by some seconds. If it is still open, its pod claims it again.
    async fn drop_leases_of_rooms(&self, redactor: &Redactor) -> Result<()> {
        let rooms = sqlx::query_scalar("SELECT SUBSTR(key, 6) FROM leases WHERE key LIKE 'room %'");
        let rooms: Vec<String> = rooms.fetch_all(&self.reader).await?;
        for room in rooms.iter().filter(|room| redactor.apply(room).is_some()) {
            let delete = sqlx::query("DELETE FROM leases WHERE key = 'room ' || $1");
            delete.bind(room).execute(&self.writer).await?;
        }
        Ok(())
    }

    /// Takes a person off the roster.
    pub(crate) async fn forget_person(&self, id: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        sqlx::query("DELETE FROM people WHERE id = $1").bind(id).execute(&mut transaction).await?;
        count_erasure(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Makes an account anonymous, frees its name, and asks for its replays to be rewritten.
    pub(crate) async fn forget_account(&self, account: i64) -> Result<()> {
        let mut transaction = self.writer.for_bulk().begin().await?;
        let name = neutral_name(account);
        // The account is locked before the ladders, as it is when a stage's round is stored.
        sqlx::query(ERASE_ACCOUNT).bind(account).bind(&name).execute(&mut transaction).await?;
        ladders::lock_all(&mut transaction).await?;
        for sql in DELETE_BELONGINGS {
            sqlx::query(sql).bind(account).execute(&mut transaction).await?;
        }
        for sql in RENAME_PLAYERS {
            sqlx::query(sql).bind(account).bind(&name).execute(&mut transaction).await?;
        }
        // A replay without a stored match is of one that is in play, and anyone may be in it.
        let replays = sqlx::query_scalar(
            "SELECT y.number FROM players p JOIN results r ON r.player = p.id
                JOIN replays y ON y.number = r.number WHERE p.account = $1
             UNION SELECT number FROM replays y
                WHERE NOT EXISTS (SELECT 1 FROM matches m WHERE m.number = y.number)
                OR finished = 0",
        );
        let replays: Vec<i64> = replays.bind(account).fetch_all(&mut transaction).await?;
        rewrites::request(&mut transaction, replays).await?;
        count_erasure(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Rebuilds a SQLite file and empties its write-ahead log, if either may still hold what has
    /// been erased. Nothing can be stored meanwhile.
    pub(crate) async fn wipe_unused_space(&self) -> Result<()> {
        if self.file().is_none() {
            return Ok(());
        }
        let count = sqlx::query_scalar("SELECT erasures FROM tenhertz");
        let erasures: i64 = count.fetch_one(&self.lookup).await?;
        if erasures == 0 {
            return Ok(());
        }
        let writer = self.writer.for_bulk();
        writer.execute("VACUUM").await?;
        let checkpoint = sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)");
        if checkpoint.fetch_one(&writer).await? != 0 {
            return Err(StoreError::Unavailable("a reader is using its write-ahead log".into()));
        }
        let done = sqlx::query("UPDATE tenhertz SET erasures = 0 WHERE erasures = $1");
        done.bind(erasures).execute(&writer).await?;
        Ok(())
    }
}

pub(super) async fn count_erasure(connection: &mut Connection) -> Result<()> {
    connection.execute("UPDATE tenhertz SET erasures = erasures + 1").await?;
    Ok(())
}

/// `records` without the names of accounts that were forgotten while their matches were in play or
/// waiting to be stored. Their replays are to be rewritten.
pub(super) async fn anonymise<'r>(
    connection: &mut Connection,
    records: &'r [MatchRecord],
) -> Result<Cow<'r, [MatchRecord]>> {
    let seats = records.iter().flat_map(|record| &record.seats);
    let forgotten = among(connection, seats.filter_map(|seat| seat.who.account)).await?;
    if forgotten.is_empty() {
        return Ok(records.into());
    }
    let (mut records, mut replays) = (records.to_vec(), Vec::new());
    for record in &mut records {
        for seat in &mut record.seats {
            let Some(account) = seat.who.account.filter(|id| forgotten.contains(id)) else {
                continue;
            };
            let mut name = neutral_name(account);
            let redactor = Redactor::new(seat.who.account_name().map(Into::into), name.clone());
            if let Some(room) = redactor.apply(&record.room) {
                record.room = room;
            }
            // Nothing is left to tell which of the account's bots this was.
            if seat.who.bot.is_some() {
                name += &format!("/seat-{}", seat.placing.seat.0);
            }
            seat.who = Identity::of_account(account, name);
            replays.push(record.number.cast_signed());
        }
    }
    rewrites::request(connection, replays).await?;
    Ok(records.into())
}

/// Those of `accounts` that are forgotten.
async fn among(
    connection: &mut Connection,
    accounts: impl Iterator<Item = i64>,
) -> Result<Vec<i64>> {
    let list = number_list(accounts);
    let sql = format!("SELECT id FROM accounts WHERE forgotten = 1 AND id IN ({list})");
    Ok(sqlx::query_scalar(AssertSqlSafe(sql)).persistent(false).fetch_all(connection).await?)
}
