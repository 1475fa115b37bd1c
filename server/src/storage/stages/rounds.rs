//! A stage's rounds. Each is stored whole or not at all, and only once, whichever pod played it.

use serde::{Deserialize, Serialize};
use sqlx::{Row, any::AnyRow};

use super::Stage;
use crate::{
    base::now_ms,
    storage::{
        Connection, MatchRecord, Result, Store,
        record::record_in,
        rows::{from_word, insert, row, word},
    },
};

/// What became of one entrant in one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Seated,
    Absent,
    /// It came, and was left over when the groups were full.
    Bye,
    /// It came, and too few others did for any match.
    Walkover,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attendance {
    pub round: u32,
    pub account: i64,
    pub status: Status,
}

/// One result in one of a stage's matches.
#[derive(Clone, Debug, Default)]
pub(crate) struct StageSeat {
    pub number: i64,
    pub round: u32,
    pub is_void_match: bool,
    /// A bundled bot has none.
    pub account: Option<i64>,
    pub name: String,
    pub rank: u32,
    pub score: i64,
    pub won: bool,
    /// Whether it had a move to make, and never sent any.
    pub is_absent: bool,
    pub answered: i64,
    pub late: i64,
}

impl StageSeat {
    fn read(row: &AnyRow) -> Result<Self> {
        let number = |column| row.try_get::<i64, _>(column);
        Ok(Self {
            number: number("number")?,
            round: number("round")? as u32,
            is_void_match: row.try_get::<Option<String>, _>("void_reason")?.is_some(),
            account: row.try_get("account")?,
            name: row.try_get("name")?,
            rank: number("rank")? as u32,
            score: number("score")?,
            won: number("won")? != 0,
            is_absent: number("answered")? == 0 && number("missed")? + number("forfeit")? > 0,
            answered: number("answered")?,
            late: number("late")?,
        })
    }
}

pub(super) async fn insert_attendance(
    connection: &mut Connection,
    stage: i64,
    attendance: &[Attendance],
) -> Result<()> {
    let rows = attendance.iter().map(|it| row![stage, it.round, it.account, word(it.status)]);
    let into = "attendance (stage, round, account, status)";
    insert(connection, into, rows.collect(), "").await.map(drop)
}

impl Store {
    /// Says when the round after those that `stage` has played is due or, with `None`, that it is
    /// starting. Returns `false` if the stage is no longer running, or is past that round.
    pub(crate) async fn set_next_round(&self, stage: &Stage, due_ms: Option<u64>) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE stages SET next_round_ms = $3 WHERE id = $1 AND played = $2 AND state = 'running'",
        );
        let query = query.bind(stage.id).bind(i64::from(stage.played));
        Ok(query.bind(due_ms.map(u64::cast_signed)).execute(&self.writer).await?.rows_affected()
            == 1)
    }

    /// Stores the round after those that `stage` has played. Returns `false`, having changed
    /// nothing, if that round is stored already or the stage is finished.
    pub(crate) async fn record_round(
        &self,
        stage: &Stage,
        attendance: &[Attendance],
        matches: &[MatchRecord],
    ) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let count = sqlx::query(
            "UPDATE stages SET played = played + 1, changed_ms = $3,
                state = CASE WHEN played + 1 < rounds THEN state ELSE 'finished' END
             WHERE id = $1 AND played = $2 AND state <> 'finished'",
        );
        let count = count.bind(stage.id).bind(i64::from(stage.played)).bind(now_ms().cast_signed());
        if count.execute(&mut transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        insert_attendance(&mut transaction, stage.id, attendance).await?;
        record_in(&mut transaction, matches).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Of the rounds that `stage` has played, in their order.
    pub(crate) async fn attendance(&self, stage: &Stage) -> Result<Vec<Attendance>> {
        let query = sqlx::query_as(
            "SELECT round, account, status FROM attendance WHERE stage = $1 AND round <= $2
             ORDER BY round, account",
        );
        let rows =
            query.bind(stage.id).bind(i64::from(stage.played)).fetch_all(&self.reader).await?;
        let read = |(round, account, status): (i64, _, _)| {
            Ok(Attendance { round: round as u32, account, status: from_word(status)? })
        };
        rows.into_iter().map(read).collect()
    }

    /// Of the rounds that `stage` has played, in order of round, match and seat.
    pub(crate) async fn stage_seats(&self, stage: &Stage) -> Result<Vec<StageSeat>> {
        let query = sqlx::query(
            "SELECT m.number, m.round, m.void_reason, p.account, r.name, r.rank, r.score, r.won,
                r.forfeit, r.answered, r.late, r.missed
             FROM matches m JOIN results r ON r.number = m.number
             LEFT JOIN players p ON p.id = r.player
             WHERE m.stage = $1 AND m.round <= $2 ORDER BY m.round, m.number, r.seat",
        );
        let rows =
            query.bind(stage.id).bind(i64::from(stage.played)).fetch_all(&self.reader).await?;
        rows.iter().map(StageSeat::read).collect()
    }
}
