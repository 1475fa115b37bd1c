//! Stores finished matches, and moves the standings in the same transaction.

use std::collections::HashSet;

use serde_json::Value;
use sqlx::Row;
use tenhertz_shared::game::Placing;

use super::{
    Connection, Result, Store, StoreError, forget, ladders,
    locked::{LockedStandings, SeatOutcome},
    rows::{Cell, insert, row},
};
use crate::base::{Identity, Terms, Timing, Unrated};

/// A finished match.
#[derive(Clone, Debug)]
pub(crate) struct MatchRecord {
    /// Shown as `m` and this number.
    pub(crate) number: u64,
    pub(crate) game: String,
    pub(crate) variant: String,
    pub(crate) terms: Terms,
    pub(crate) rules_version: u32,
    pub(crate) world: Option<String>,
    pub(crate) room: String,
    pub(crate) options: Value,
    pub(crate) seed: u64,
    /// Whether the game is ranked by win rate.
    pub(crate) solo: bool,
    pub(crate) started_ms: u64,
    pub(crate) ended_ms: u64,
    pub(crate) ticks: u64,
    pub(crate) seats: Vec<SeatRecord>,
}

/// How one seat fared.
#[derive(Clone, Debug)]
pub(crate) struct SeatRecord {
    pub(crate) who: Identity,
    pub(crate) placing: Placing,
    /// Why it cannot be rated. With `None`, that still depends on its opponents.
    pub(crate) unrated: Option<Unrated>,
    /// Whether it made enough moves to count as an opponent.
    pub(crate) played: bool,
    pub(crate) timing: Timing,
    /// In a hosted match, the id of the version that played, or [`super::BUNDLED_VERSION`].
    pub(crate) version: Option<i64>,
}

impl Store {
    /// Stores all of `records` whose numbers are new, in order, or none of them. Repeating a call is safe.
    ///
    /// If the error is not transient, some record can never be stored: store each alone to find it.
    pub(crate) async fn record_all(&self, records: &[MatchRecord]) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        record_in(&mut transaction, records).await?;
        Ok(transaction.commit().await?)
    }
}

/// The same, as part of the caller's transaction.
pub(super) async fn record_in(transaction: &mut Connection, records: &[MatchRecord]) -> Result<()> {
    let positions = ladders::lock(transaction, records).await?;
    let records = &*forget::anonymise(transaction, records).await?;
    let fresh = insert_matches(transaction, records, positions).await?;
    let mut locked = LockedStandings::lock(transaction, &fresh).await?;
    // Rating a large round would hold up every session on this thread.
    let fresh: Vec<_> = fresh.into_iter().cloned().collect();
    let rating = tokio::task::spawn_blocking(move || {
        let results = fresh.iter().flat_map(|record| result_rows(record, locked.enter(record)));
        (results.collect(), locked)
    });
    let (results, locked) =
        rating.await.map_err(|error| StoreError::Rejected(error.to_string()))?;
    let into = "results (number, seat, game, season, ended_ms, player, name, rank, score,
            won, forfeit, rating, unrated_reason, answered, late, missed, disconnected_ms,
            round_trip_ms, played, version)";
    insert(transaction, into, results, "").await?;
    locked.save(transaction).await
}

/// Returns the records that were not there before.
async fn insert_matches<'r>(
    connection: &mut Connection,
    records: &'r [MatchRecord],
    positions: Vec<i64>,
) -> Result<Vec<&'r MatchRecord>> {
    let into =
        "matches (position, number, game, variant, season, rules_version, room, options, seed,
        started_ms, ended_ms, ticks, admission, purpose, world, stage, round)";
    let rows = records.iter().zip(positions).map(match_row).collect();
    let inserted =
        insert(connection, into, rows, "ON CONFLICT DO NOTHING RETURNING number").await?;
    let numbers = inserted.iter().map(|row| row.try_get(0).map(i64::cast_unsigned));
    let mut fresh = numbers.collect::<Result<HashSet<_>, _>>()?;
    Ok(records.iter().filter(|record| fresh.remove(&record.number)).collect())
}

fn match_row((record, position): (&MatchRecord, i64)) -> Vec<Cell> {
    row![
        position,
        record.number,
        &record.game,
        &record.variant,
        &*record.terms.season,
        record.rules_version,
        &record.room,
        record.options.to_string(),
        record.seed,
        record.started_ms,
        record.ended_ms,
        record.ticks,
        record.terms.admission.name(),
        record.terms.purpose.name(),
        record.world.as_ref(),
        record.terms.stage.as_ref().map(|stage| stage.id),
        record.terms.stage.as_ref().map(|stage| stage.round),
    ]
}

fn result_rows(
    record: &MatchRecord,
    outcomes: Vec<SeatOutcome>,
) -> impl Iterator<Item = Vec<Cell>> {
    record.seats.iter().zip(outcomes).map(|(seat, SeatOutcome { player, rating })| {
        let SeatRecord { placing, timing, .. } = seat;
        row![
            record.number,
            placing.seat.0,
            &record.game,
            &*record.terms.season,
            record.ended_ms,
            player,
            &seat.who.name,
            placing.rank,
            placing.score,
            placing.won,
            placing.forfeit,
            rating.ok(),
            rating.err().map(Unrated::code),
            timing.answered,
            timing.late,
            timing.missed,
            timing.disconnected_ms,
            timing.round_trip_ms,
            seat.played,
            seat.version,
        ]
    })
}
