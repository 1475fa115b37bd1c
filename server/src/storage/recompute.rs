//! Computes a ladder's ratings and totals again, from its stored results.
//!
//! Each batch of matches is a short transaction, so new matches are stored in between, and are
//! reached in their turn. The last batch replaces the standings. Memory holds one batch, and one
//! standing for each of the ladder's players.

use std::time::Duration;

use sqlx::{Row, any::AnyRow};
use tenhertz_shared::game::{Placing, Seat};

use super::{
    Connection, Result, Store, StoreError,
    ladders::Ladder,
    rows::{Cell, row, with_values},
    standings::{Finish, MatchToCount, Standings},
};
use crate::base::{Unrated, now_ms};

const MATCHES_PER_BATCH: usize = 250;

/// What recomputing went through.
#[derive(Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Recomputed {
    pub(crate) matches: usize,
    /// Those of them that an earlier release stored, and may have rated by other rules.
    pub(crate) earlier_matches: usize,
}

/// A match's place in its ladder: its position, when it ended, and its number.
type Place = (i64, i64, i64);

/// One run through a ladder.
#[derive(Default)]
struct Pass {
    /// The ladder's count of corrections when it began.
    corrections: i64,
    reached: Place,
    standings: Standings,
    seen: Recomputed,
}

/// A stored match, with the rating that each seat has in the database.
struct Stored {
    place: Place,
    to_count: MatchToCount,
    ratings: Vec<Result<f64, Unrated>>,
}

impl Store {
    /// Recomputes each corrected ladder that no server has worked on for `idle`.
    pub(crate) async fn recompute_ladders(&self, idle: Option<Duration>) -> Result<Recomputed> {
        let before = idle.map_or(i64::MAX, |idle| now_ms() as i64 - idle.as_millis() as i64);
        let query =
            sqlx::query("SELECT * FROM ladders WHERE recomputed < corrections AND worked_ms <= $1");
        let mut all = Recomputed::default();
        for row in query.bind(before).fetch_all(&self.lookup).await? {
            let seen = self.recompute(&Ladder::read(&row)?).await?;
            all.matches += seen.matches;
            all.earlier_matches += seen.earlier_matches;
        }
        Ok(all)
    }

    async fn recompute(&self, ladder: &Ladder) -> Result<Recomputed> {
        let mut pass = Pass::default();
        loop {
            let mut transaction = self.writer.for_bulk().begin().await?;
            let lock = "UPDATE ladders SET worked_ms = $4
                WHERE game = $1 AND season = $2 AND variant = $3 AND recomputed < corrections
                RETURNING corrections, solo";
            let lock = on_ladder(lock, ladder).bind(now_ms().cast_signed());
            // Without a row, another server has finished the work.
            let Some(row) = lock.fetch_optional(&mut transaction).await? else {
                return Ok(pass.seen);
            };
            let (corrections, solo): (i64, i64) = (row.try_get(0)?, row.try_get(1)?);
            if corrections != pass.corrections {
                pass = Pass { corrections, reached: (-1, 0, 0), ..Pass::default() };
            }

            let batch = read_batch(&mut transaction, ladder, solo != 0, pass.reached).await?;
            let is_last = batch.len() < MATCHES_PER_BATCH;
            let rating = tokio::task::spawn_blocking(move || (pass.enter(batch), pass));
            let changed;
            (changed, pass) =
                rating.await.map_err(|error| StoreError::Rejected(error.to_string()))?;
            save_ratings(&mut transaction, changed).await?;
            if is_last {
                replace_standings(&mut transaction, ladder, pass.standings).await?;
                transaction.commit().await?;
                return Ok(pass.seen);
            }
            transaction.commit().await?;
        }
    }
}

impl Pass {
    /// Returns a row for each result whose rating has changed.
    fn enter(&mut self, batch: Vec<Stored>) -> Vec<Vec<Cell>> {
        let mut changed = Vec::new();
        for Stored { place, to_count, ratings } in batch {
            let (position, _, number) = place;
            let new_ratings = self.standings.enter(&to_count);
            for ((seat, old), new) in to_count.seats.iter().zip(ratings).zip(new_ratings) {
                if new != old {
                    let reason = new.err().map(Unrated::code);
                    changed.push(row![number, seat.placing.seat.0, new.ok(), reason]);
                }
            }
            self.reached = place;
            self.seen.matches += 1;
            self.seen.earlier_matches += usize::from(position == 0);
        }
        changed
    }
}

/// `sql`, with the ladder's game, season and variant as `$1`, `$2` and `$3`.
fn on_ladder(sql: &'static str, ladder: &Ladder) -> super::Query {
    sqlx::query(sql).bind(&ladder.game).bind(&ladder.season).bind(&ladder.variant)
}

async fn read_batch(
    connection: &mut Connection,
    ladder: &Ladder,
    solo: bool,
    (position, ended_ms, number): Place,
) -> Result<Vec<Stored>> {
    // The outer joins keep a match that has no seats, and fix the order in which tables are read.
    let sql = "SELECT m.position, m.ended_ms, m.number, r.seat, r.player, r.version, p.account,
            r.rank, r.score, r.won, r.forfeit, r.played, r.rating, r.unrated_reason,
            COALESCE(m.void_reason, a.void_reason) AS void_reason
        FROM (SELECT position, ended_ms, number, void_reason FROM matches
            WHERE game = $1 AND season = $2 AND variant = $3
                AND (position, ended_ms, number) > ($4, $5, $6)
            ORDER BY position, ended_ms, number LIMIT $7) AS m
        LEFT JOIN results r ON r.number = m.number
        LEFT JOIN players p ON p.id = r.player LEFT JOIN accounts a ON a.id = p.account
        ORDER BY m.position, m.ended_ms, m.number";
    let query = on_ladder(sql, ladder).bind(position).bind(ended_ms).bind(number);
    let mut batch: Vec<Stored> = Vec::new();
    for row in query.bind(MATCHES_PER_BATCH as i64).fetch_all(connection).await? {
        let place: Place = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
        if batch.last().is_none_or(|last| last.place != place) {
            let (ladder, ended_ms) = (ladder.clone(), place.1.cast_unsigned());
            let to_count = MatchToCount { ladder, solo, ended_ms, seats: Vec::new() };
            batch.push(Stored { place, to_count, ratings: Vec::new() });
        }
        if let (Some(stored), Some((seat, rating))) = (batch.last_mut(), read_seat(&row)?) {
            stored.to_count.seats.push(seat);
            stored.ratings.push(rating);
        }
    }
    Ok(batch)
}

fn read_seat(row: &AnyRow) -> Result<Option<(Finish, Result<f64, Unrated>)>> {
    let Some(seat) = row.try_get::<Option<i64>, _>("seat")? else { return Ok(None) };
    let flag = |column| row.try_get::<i64, _>(column).map(|flag| flag != 0);
    let (rank, score) = (row.try_get::<i64, _>("rank")? as u32, row.try_get("score")?);
    let rating = match row.try_get("rating")? {
        Some(rating) => Ok(rating),
        None => Err(Unrated::from_code(row.try_get("unrated_reason")?)),
    };
    let finish = Finish {
        player: row.try_get("player")?,
        version: row.try_get("version")?,
        account: row.try_get("account")?,
        placing: Placing::new(Seat::at(seat as usize), rank, score, flag("won")?, flag("forfeit")?),
        // These two reasons come from counting the match. Any other was given before that.
        unrated: rating.err().filter(|why| !matches!(why, Unrated::NoOpponent | Unrated::Void)),
        played: flag("played")?,
        void: row.try_get::<Option<String>, _>("void_reason")?.is_some(),
    };
    Ok(Some((finish, rating)))
}

async fn save_ratings(connection: &mut Connection, rows: Vec<Vec<Cell>>) -> Result<()> {
    // PostgreSQL takes a column of nulls for text.
    let update = ") UPDATE results
        SET rating = CAST(changed.rating AS DOUBLE PRECISION), unrated_reason = changed.reason
        FROM changed WHERE results.number = changed.number AND results.seat = changed.seat";
    let changed = "WITH changed (number, seat, rating, reason) AS (";
    with_values(connection, changed, rows, update).await.map(drop)
}

async fn replace_standings(
    connection: &mut Connection,
    ladder: &Ladder,
    standings: Standings,
) -> Result<()> {
    for sql in [
        "DELETE FROM standings WHERE game = $1 AND season = $2 AND variant = $3",
        "DELETE FROM hosted_standings WHERE game = $1 AND season = $2 AND variant = $3",
        "UPDATE ladders SET recomputed = corrections
         WHERE game = $1 AND season = $2 AND variant = $3",
    ] {
        on_ladder(sql, ladder).execute(&mut *connection).await?;
    }
    standings.save(connection).await
}
