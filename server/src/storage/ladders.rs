//! A ladder is the matches of one game, season and variant, whose ratings depend on each other.
//!
//! A rating depends on the order of the matches. So a transaction that stores matches first locks
//! their ladders, and notes each match's position, from which ratings can be computed again.

use std::collections::BTreeMap;

use sqlx::{Executor, Row, any::AnyRow};

use super::{
    Connection, MatchRecord, Result,
    rows::{insert, row},
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ladder {
    pub game: String,
    pub season: String,
    pub variant: String,
}

impl Ladder {
    pub fn of(record: &MatchRecord) -> Self {
        let (game, variant) = (record.game.clone(), record.variant.clone());
        Self { game, season: record.terms.season.to_string(), variant }
    }

    pub fn is_hosted(&self) -> bool {
        super::hosted::is_hosted(&self.variant)
    }

    pub fn read(row: &AnyRow) -> Result<Self> {
        let (game, season) = (row.try_get("game")?, row.try_get("season")?);
        Ok(Self { game, season, variant: row.try_get("variant")? })
    }
}

/// Locks the ladders of `records`, in key order so that no two pods deadlock. Returns each
/// record's position in its ladder. Positions rise, with gaps.
pub(super) async fn lock(connection: &mut Connection, records: &[MatchRecord]) -> Result<Vec<i64>> {
    let count = records.len() as i64;
    let ladders: BTreeMap<_, _> = records.iter().map(|it| (Ladder::of(it), it.solo)).collect();
    let rows =
        ladders.into_iter().map(|(it, solo)| row![it.game, it.season, it.variant, solo, count]);
    let into = "ladders (game, season, variant, solo, last_position)";
    let then = "ON CONFLICT (game, season, variant) DO UPDATE SET solo = excluded.solo,
            last_position = ladders.last_position + excluded.last_position
        RETURNING game, season, variant, last_position";
    let mut before = BTreeMap::new();
    for row in insert(connection, into, rows.collect(), then).await? {
        before.insert(Ladder::read(&row)?, row.try_get::<i64, _>("last_position")? - count);
    }
    Ok(records.iter().zip(1..).map(|(record, nth)| before[&Ladder::of(record)] + nth).collect())
}

/// Waits for the matches that are being stored, and keeps more from being stored until the
/// transaction ends. On SQLite, every writing transaction does that.
pub(super) async fn lock_all(connection: &mut Connection) -> Result<()> {
    if connection.is_postgres() {
        connection.execute("LOCK TABLE ladders IN EXCLUSIVE MODE").await?;
    }
    Ok(())
}
