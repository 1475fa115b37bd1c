//! Closes a job. Its match, replay and reports, and what they mean for its versions and its stage,
//! are one transaction, which only the first worker to finish can commit.

use super::{Job, JobKind, JobSeat, versions::activate};
use crate::storage::{
    Connection, MatchRecord, ReplayChunk, Result, Store, record::record_in, replays::append_in,
    stages::count_hosted_round,
};

/// A version that fails in this many ladder matches in a row is benched.
const CRASHES_TO_BENCH: i64 = 3;
/// A player's newest reports that are kept, besides those of trials and stages.
const REPORTS_KEPT: i64 = 200;

pub(crate) struct JobResult {
    pub record: MatchRecord,
    /// Empty if none is kept.
    pub replay: Vec<ReplayChunk>,
    pub reports: Vec<SeatReport>,
}

/// How one version behaved.
pub(crate) struct SeatReport {
    pub seat: usize,
    pub version: i64,
    pub json: String,
    /// What ended it early, in one line.
    pub failure: Option<String>,
}

impl Store {
    /// Returns `false`, having changed nothing, if the job is closed already.
    pub(crate) async fn finish_job(&self, job: &Job, result: &JobResult) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let close = sqlx::query(
            "UPDATE jobs SET state = 'done', cause = NULL WHERE id = $1 AND state = 'open'",
        );
        if close.bind(job.id).execute(&mut transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        if let Some(round) = &job.stage {
            count_hosted_round(&mut transaction, round.id, round.round).await?;
        }
        record_in(&mut transaction, std::slice::from_ref(&result.record)).await?;
        append_in(&mut transaction, &result.replay).await?;
        for report in &result.reports {
            let (version, failure) = (report.version, report.failure.as_deref());
            if !keep_report(&mut transaction, job.id, report).await? {
                continue;
            }
            match job.kind {
                JobKind::Trial => end_trial(&mut transaction, version, failure).await?,
                JobKind::Ladder => count_crash(&mut transaction, version, failure).await?,
                JobKind::Stage | JobKind::Challenge => {}
            }
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// Gives up a job that cannot be played. A trial's version is rejected. A stage is paused, and
    /// resuming it opens the job again.
    pub(crate) async fn fail_job(&self, job: &Job, cause: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let close = sqlx::query(
            "UPDATE jobs SET state = 'failed', cause = $2 WHERE id = $1 AND state = 'open'",
        );
        if close.bind(job.id).bind(cause).execute(&mut transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        if let (JobKind::Trial, [(JobSeat::Version(version), _), ..]) = (job.kind, &job.seats[..]) {
            let cause = format!("the server could not finish its trial match: {cause}");
            end_trial(&mut transaction, *version, Some(&cause)).await?;
        }
        if let Some(round) = &job.stage {
            let pause = sqlx::query(
                "UPDATE stages SET state = 'paused' WHERE id = $1 AND state = 'running'",
            );
            pause.bind(round.id).execute(&mut transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Returns `false`, having kept nothing, if the version's account has been forgotten.
async fn keep_report(
    connection: &mut Connection,
    number: i64,
    report: &SeatReport,
) -> Result<bool> {
    let keep = sqlx::query_scalar(
        "INSERT INTO reports (number, seat, player, json)
         SELECT $1, $2, player, $4 FROM versions JOIN sources ON version = id WHERE id = $3
         RETURNING player",
    );
    let keep = keep.bind(number).bind(report.seat as i64).bind(report.version).bind(&report.json);
    let Some(player): Option<i64> = keep.fetch_optional(&mut *connection).await? else {
        return Ok(false);
    };
    let prune = sqlx::query(
        "WITH usual AS (SELECT number FROM reports JOIN jobs ON id = number
            WHERE player = $1 AND kind IN ('ladder', 'challenge'))
         DELETE FROM reports WHERE player = $1 AND number IN (SELECT number FROM usual)
            AND number <= (SELECT number FROM usual ORDER BY number DESC LIMIT 1 OFFSET $2)",
    );
    prune.bind(player).bind(REPORTS_KEPT).execute(connection).await?;
    Ok(true)
}

/// An accepted version becomes the active one, unless a later one's trial was quicker.
async fn end_trial(connection: &mut Connection, version: i64, failure: Option<&str>) -> Result<()> {
    if let Some(cause) = failure {
        let reject =
            sqlx::query("UPDATE versions SET state = 'rejected', cause = $2 WHERE id = $1");
        reject.bind(version).bind(cause).execute(connection).await?;
        return Ok(());
    }
    let accept = sqlx::query_scalar(
        "UPDATE versions SET state = 'accepted' WHERE id = $1
         RETURNING (SELECT COUNT(*) FROM versions later WHERE later.player = versions.player
            AND later.game = versions.game AND later.id > $1 AND later.active = 1)",
    );
    let later: i64 = accept.bind(version).fetch_one(&mut *connection).await?;
    if later == 0 { activate(connection, version).await } else { Ok(()) }
}

async fn count_crash(
    connection: &mut Connection,
    version: i64,
    failure: Option<&str>,
) -> Result<()> {
    let Some(failure) = failure else {
        let reset = sqlx::query("UPDATE versions SET crashes = 0 WHERE id = $1 AND crashes > 0");
        reset.bind(version).execute(connection).await?;
        return Ok(());
    };
    let count = sqlx::query(
        "UPDATE versions SET crashes = crashes + 1,
            state = CASE WHEN crashes + 1 < $2 THEN state ELSE 'benched' END,
            cause = CASE WHEN crashes + 1 < $2 THEN cause ELSE $3 END
         WHERE id = $1",
    );
    let cause =
        format!("it failed in {CRASHES_TO_BENCH} matches in a row, the last time with: {failure}");
    count.bind(version).bind(CRASHES_TO_BENCH).bind(cause).execute(connection).await?;
    Ok(())
}
