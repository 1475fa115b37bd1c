//! The queue of hosted matches. Each is a job, which a worker holds by lease while it plays.
//!
//! Leases go by the workers' own clocks. If those disagree, a match may be played twice, but it is
//! still stored once.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    base::{Identity, StageRound, now_ms},
    storage::{
        Connection, Result, Store,
        rows::{from_word, insert, row, word},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobKind {
    /// A new version's first match, which decides whether it is accepted.
    Trial,
    Stage,
    /// An unrated match that an author has asked for.
    Challenge,
    Ladder,
}

/// All that a match is played with, besides its bots and its seed.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub game: String,
    pub season: String,
    /// The one that its result is stored under.
    pub variant: String,
    /// With every default filled in.
    pub options: Value,
    /// The id of the map and tables, which [`Store::keep_world`] has been given.
    pub world: Option<String>,
    pub keeps_replay: bool,
}

/// Who has a seat.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum JobSeat {
    /// By its id.
    Version(i64),
    /// By its name.
    Bundled(String),
}

pub(crate) struct NewJob {
    pub kind: JobKind,
    /// Whether it is some version's first on the ladder, for which its author is waiting.
    pub is_first: bool,
    pub setting: Setting,
    pub seed: u64,
    pub seats: Vec<JobSeat>,
}

impl NewJob {
    /// The lowest is played first.
    fn priority(&self) -> i64 {
        match self.kind {
            JobKind::Trial => 0,
            JobKind::Ladder if self.is_first => 1,
            JobKind::Stage => 2,
            JobKind::Challenge => 3,
            JobKind::Ladder => 4,
        }
    }

    /// Returns its id.
    pub(in crate::storage) async fn insert(
        &self,
        connection: &mut Connection,
        stage_round: Option<(i64, u32)>,
        challenger: Option<i64>,
    ) -> Result<i64> {
        let Setting { game, season, variant, options, world, keeps_replay } = &self.setting;
        let (stage, round) = stage_round.unzip();
        let into =
            "jobs (kind, priority, game, season, variant, options, world, keeps_replay, seed,
            stage, round, challenger, queued_ms, state)";
        let job = row![
            word(self.kind),
            self.priority(),
            game,
            season,
            variant,
            options.to_string(),
            world.as_ref(),
            *keeps_replay,
            self.seed,
            stage,
            round,
            challenger,
            now_ms(),
            "open",
        ];
        let id = insert(connection, into, vec![job], "RETURNING id").await?[0].try_get(0)?;
        let seats = self.seats.iter().zip(0_i64..).map(|(who, seat)| match who {
            JobSeat::Version(version) => row![id, seat, *version, None::<String>],
            JobSeat::Bundled(name) => row![id, seat, None::<i64>, name],
        });
        insert(connection, "job_seats (job, seat, version, bundled)", seats.collect(), "").await?;
        Ok(id)
    }
}

/// A job that a worker has claimed.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// It is also the match's number.
    pub id: i64,
    pub kind: JobKind,
    /// From 1. A later claim of the same job ends this one's lease.
    pub attempt: i64,
    pub setting: Setting,
    pub seed: u64,
    pub stage: Option<StageRound>,
    /// Why the attempt before gave no result, if its worker lived to say.
    pub cause: Option<String>,
    pub seats: Vec<(JobSeat, Identity)>,
}

/// The open jobs of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct QueueLength {
    pub playing: usize,
    pub waiting: usize,
}

impl Store {
    /// Keeps a map and its tables for workers to read. Repeating a call is safe.
    pub(crate) async fn keep_world(&self, id: &str, world: &Value) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO worlds (id, json) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        query.bind(id).bind(world.to_string()).execute(&self.writer).await?;
        Ok(())
    }

    /// As JSON.
    pub(crate) async fn world(&self, id: &str) -> Result<String> {
        let query = sqlx::query_scalar("SELECT json FROM worlds WHERE id = $1");
        Ok(query.bind(id).fetch_one(&self.reader).await?)
    }

    pub(crate) async fn queue_jobs(&self, jobs: &[NewJob]) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        for job in jobs {
            job.insert(&mut transaction, None, None).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// By game. A game with no open job is left out.
    pub(crate) async fn queue_lengths(&self) -> Result<HashMap<String, QueueLength>> {
        let query = sqlx::query_as(
            "SELECT game, COUNT(*), COUNT(CASE WHEN leased_until_ms > $1 THEN 1 END)
             FROM jobs WHERE state = 'open' GROUP BY game",
        );
        let rows: Vec<(String, i64, i64)> =
            query.bind(now_ms().cast_signed()).fetch_all(&self.reader).await?;
        let length = |(game, open, playing): (_, i64, i64)| {
            (game, QueueLength { playing: playing as usize, waiting: (open - playing) as usize })
        };
        Ok(rows.into_iter().map(length).collect())
    }

    /// Takes the first job that no one holds, for the time of `lease`.
    pub(crate) async fn claim_job(&self, lease: Duration) -> Result<Option<Job>> {
        let mut transaction = self.writer.begin().await?;
        // SQLite has one writer at a time, and so no locks on rows.
        let skip_locked = if transaction.is_postgres() { "FOR UPDATE SKIP LOCKED" } else { "" };
        let claim = sqlx::query(AssertSqlSafe(format!(
            "UPDATE jobs SET attempts = attempts + 1, leased_until_ms = $2 WHERE id = (
                SELECT id FROM jobs WHERE state = 'open' AND leased_until_ms <= $1
                ORDER BY priority, id LIMIT 1 {skip_locked})
             RETURNING *, (SELECT name FROM stages WHERE stages.id = jobs.stage) AS stage_name"
        )));
        let claim = claim.bind(after(Duration::ZERO)).bind(after(lease));
        let Some(row) = claim.fetch_optional(&mut transaction).await? else { return Ok(None) };
        let seats = sqlx::query(
            "SELECT s.version, s.bundled, p.account, p.name FROM job_seats s
             LEFT JOIN versions v ON v.id = s.version LEFT JOIN players p ON p.id = v.player
             WHERE s.job = $1 ORDER BY s.seat",
        );
        let seats = seats.bind(row.try_get::<i64, _>("id")?).fetch_all(&mut transaction).await?;
        let job = read_job(&row, read_seats(&seats)?)?;
        transaction.commit().await?;
        Ok(Some(job))
    }

    /// Holds `job` for the time of `lease` from now. Returns `false` if it is no longer ours.
    pub(crate) async fn renew_job(&self, job: &Job, lease: Duration) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE jobs SET leased_until_ms = $3 WHERE id = $1 AND attempts = $2 AND state = 'open'",
        );
        let query = query.bind(job.id).bind(job.attempt).bind(after(lease));
        Ok(query.execute(&self.writer).await?.rows_affected() == 1)
    }

    /// Gives `job` back as if it had not been claimed, because its worker is stopping.
    pub(crate) async fn release_job(&self, job: &Job) -> Result<()> {
        let query = sqlx::query(
            "UPDATE jobs SET attempts = $2 - 1, leased_until_ms = 0 WHERE id = $1 AND attempts = $2",
        );
        query.bind(job.id).bind(job.attempt).execute(&self.writer).await?;
        Ok(())
    }

    /// Notes why this attempt gave no result, and lets `job` be claimed again after `delay`.
    pub(crate) async fn retry_job(&self, job: &Job, cause: &str, delay: Duration) -> Result<()> {
        let query = sqlx::query(
            "UPDATE jobs SET cause = $3, leased_until_ms = $4 WHERE id = $1 AND attempts = $2",
        );
        let query = query.bind(job.id).bind(job.attempt).bind(cause).bind(after(delay));
        query.execute(&self.writer).await?;
        Ok(())
    }
}

/// The time that is `wait` from now, as the database has times.
fn after(wait: Duration) -> i64 {
    now_ms().cast_signed() + wait.as_millis() as i64
}

fn read_job(row: &AnyRow, seats: Vec<(JobSeat, Identity)>) -> Result<Job> {
    let stage = match row.try_get("stage")? {
        Some(id) => Some(StageRound {
            id,
            name: Arc::from(row.try_get::<String, _>("stage_name")?),
            round: row.try_get::<i64, _>("round")? as u32,
        }),
        None => None,
    };
    let setting = Setting {
        game: row.try_get("game")?,
        season: row.try_get("season")?,
        variant: row.try_get("variant")?,
        options: serde_json::from_str(row.try_get("options")?).unwrap_or_default(),
        world: row.try_get("world")?,
        keeps_replay: row.try_get::<i64, _>("keeps_replay")? != 0,
    };
    Ok(Job {
        id: row.try_get("id")?,
        kind: from_word(row.try_get("kind")?)?,
        attempt: row.try_get("attempts")?,
        setting,
        seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
        stage,
        cause: row.try_get("cause")?,
        seats,
    })
}

/// A second copy of a bundled bot is called `simple-2`.
fn read_seats(rows: &[AnyRow]) -> Result<Vec<(JobSeat, Identity)>> {
    let mut seats: Vec<(JobSeat, Identity)> = Vec::new();
    for row in rows {
        seats.push(match row.try_get::<Option<String>, _>("bundled")? {
            Some(bot) => {
                let seat = JobSeat::Bundled(bot.clone());
                let name = match seats.iter().filter(|(other, _)| *other == seat).count() {
                    0 => bot.clone(),
                    earlier => format!("{bot}-{}", earlier + 1),
                };
                (seat, Identity::of_house(&bot, &name))
            }
            None => (
                JobSeat::Version(row.try_get("version")?),
                Identity::of_account(row.try_get("account")?, row.try_get("name")?),
            ),
        });
    }
    Ok(seats)
}
