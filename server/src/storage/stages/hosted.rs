//! What is particular to a hosted stage: its versions are frozen, and its matches are jobs.

use super::{Attendance, Stage, rounds::insert_attendance};
use crate::{
    base::now_ms,
    storage::{Connection, NewJob, Result, Store, hosted::game_key},
};

/// Gives each entrant its active version: that of the bot chosen for stages or, if that has none,
/// the account's own, or else the newest of its other bots'.
const FREEZE: &str = "UPDATE entrants SET version = (
        SELECT v.id FROM versions v JOIN players p ON p.id = v.player
        JOIN accounts a ON a.id = p.account
        WHERE a.id = entrants.account AND v.game = $2 AND v.active = 1
        ORDER BY CASE WHEN p.id = a.stage_player THEN 0 WHEN p.key = a.key THEN 1 ELSE 2 END,
            v.id DESC LIMIT 1)
    WHERE stage = $1";

pub(super) async fn freeze_versions(connection: &mut Connection, stage: &Stage) -> Result<()> {
    let game = game_key(&stage.game, stage.rules());
    sqlx::query(FREEZE).bind(stage.id).bind(game).execute(connection).await?;
    Ok(())
}

/// Gives the jobs that were given up a new set of attempts.
pub(super) async fn reopen_jobs(connection: &mut Connection, stage: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'open', attempts = 0, leased_until_ms = 0
         WHERE stage = $1 AND state = 'failed'",
    );
    query.bind(stage).execute(connection).await?;
    Ok(())
}

pub(super) async fn cancel_jobs(store: &Store, stage: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'failed', cause = 'the stage was finished early'
         WHERE stage = $1 AND state = 'open'",
    );
    query.bind(stage).execute(&store.writer).await?;
    Ok(())
}

/// Counts `round` as played, if all its jobs are done.
pub(in crate::storage) async fn count_hosted_round(
    connection: &mut Connection,
    stage: i64,
    round: u32,
) -> Result<()> {
    // The lock makes the workers of a round's last two matches look in turn.
    let lock = sqlx::query("UPDATE stages SET changed_ms = $2 WHERE id = $1");
    lock.bind(stage).bind(now_ms().cast_signed()).execute(&mut *connection).await?;
    let count = sqlx::query(
        "UPDATE stages SET played = $2, state = CASE WHEN $2 < rounds THEN state ELSE 'finished' END
         WHERE id = $1 AND played = $2 - 1 AND state <> 'finished'
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE stage = $1 AND round = $2 AND state <> 'done')",
    );
    count.bind(stage).bind(i64::from(round)).execute(connection).await?;
    Ok(())
}

/// Whether the round after those that `stage` has played is in the queue.
const IS_QUEUED: &str = "SELECT 1 FROM jobs WHERE stage = $1 AND round = $2 + 1 LIMIT 1";

impl Store {
    pub(crate) async fn is_round_queued(&self, stage: &Stage) -> Result<bool> {
        let query = sqlx::query(IS_QUEUED).bind(stage.id).bind(i64::from(stage.played));
        Ok(query.fetch_optional(&self.lookup).await?.is_some())
    }

    /// Queues the round after those that `stage` has played. Returns `false`, having changed
    /// nothing, if another pod has, or if the stage is no longer running.
    pub(crate) async fn queue_round(
        &self,
        stage: &Stage,
        attendance: &[Attendance],
        jobs: &[NewJob],
    ) -> Result<bool> {
        let (mut transaction, played) = (self.writer.begin().await?, i64::from(stage.played));
        let lock = sqlx::query(
            "UPDATE stages SET state = state WHERE id = $1 AND played = $2 AND state = 'running'",
        );
        let locked = lock.bind(stage.id).bind(played).execute(&mut transaction).await?;
        let queued = sqlx::query(IS_QUEUED).bind(stage.id).bind(played);
        if locked.rows_affected() == 0 || queued.fetch_optional(&mut transaction).await?.is_some() {
            return Ok(false);
        }
        let round = stage.played + 1;
        insert_attendance(&mut transaction, stage.id, attendance).await?;
        for job in jobs {
            job.insert(&mut transaction, Some((stage.id, round)), None).await?;
        }
        // A round of walkovers has no job.
        count_hosted_round(&mut transaction, stage.id, round).await?;
        transaction.commit().await?;
        Ok(true)
    }
}
