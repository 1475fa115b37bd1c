//! Versions: adding one, choosing which one plays, and reading those that do.

use sqlx::{Row, any::AnyRow};

use super::{JobSeat, NewJob, game_key, split_game_key};
use crate::{
    base::{now_ms, rule_set},
    storage::{
        Board, Connection, Result, Store,
        rating::Skill,
        rows::{insert, row},
    },
};

const HOUR_MS: u64 = 3_600_000;

pub(crate) struct NewVersion<'a> {
    pub account: i64,
    /// The name of the account, or of its bot.
    pub player: &'a str,
    pub language: String,
    pub runtime: Option<String>,
    pub zip: Vec<u8>,
}

/// What one account may use.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub uploads_per_hour: usize,
    pub challenges_per_hour: usize,
    pub source_bytes: u64,
}

/// Why nothing was added.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum OverLimit {
    /// The hour's allowance is used up for this many more milliseconds.
    Rate(u64),
    Space,
    /// The account has just been banned or forgotten.
    Closed,
}

/// A version, as its author may give orders about it.
pub(crate) struct OwnVersion {
    pub game: String,
    pub rules: Option<String>,
    /// Whether it has passed its trial.
    pub has_passed: bool,
}

/// A bot that the ladder may seat.
#[derive(Clone, Debug)]
pub(crate) struct ActiveVersion {
    pub id: i64,
    pub account: i64,
    /// Its player's.
    pub name: String,
    /// Its matches on the ladder.
    pub games: usize,
    /// The mean and the deviation of its strength.
    pub mean: f64,
    pub deviation: f64,
    /// Whether it has a seat in an open job of the ladder's.
    pub is_queued: bool,
}

impl Store {
    /// Adds a version, and its `trial` with the version in the first seat. Returns its id.
    pub(crate) async fn add_version(
        &self,
        new: NewVersion<'_>,
        mut trial: NewJob,
        allowance: Allowance,
    ) -> Result<Result<i64, OverLimit>> {
        let mut transaction = self.writer.begin().await?;
        let uploads = "SELECT submitted_ms FROM versions v JOIN players p ON p.id = v.player
            WHERE p.account = $1 AND submitted_ms > $2 ORDER BY submitted_ms DESC";
        let most = allowance.uploads_per_hour;
        if let Some(over) = check_rate(&mut transaction, new.account, uploads, most).await? {
            return Ok(Err(over));
        }
        let used = sqlx::query_scalar(
            "SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT)
             FROM versions v JOIN players p ON p.id = v.player WHERE p.account = $1",
        );
        let used: i64 = used.bind(new.account).fetch_one(&mut transaction).await?;
        let bytes = new.zip.len() as u64;
        if used.cast_unsigned() + bytes > allowance.source_bytes {
            return Ok(Err(OverLimit::Space));
        }

        let game = &game_key(&trial.setting.game, rule_set::of(&trial.setting.options));
        let last = sqlx::query_as(
            "SELECT id, (SELECT COUNT(*) FROM versions WHERE player = players.id AND game = $2)
             FROM players WHERE key = $1",
        );
        let last = last.bind(new.player.to_lowercase()).bind(game);
        let (player, count): (i64, i64) = last.fetch_one(&mut transaction).await?;
        let into = "versions (player, game, number, language, runtime, bytes, submitted_ms, state)";
        let version =
            row![player, game, count + 1, new.language, new.runtime, bytes, now_ms(), "trial"];
        let inserted = insert(&mut transaction, into, vec![version], "RETURNING id").await?;
        let id: i64 = inserted[0].try_get(0)?;
        insert(&mut transaction, "sources (version, zip)", vec![row![id, new.zip]], "").await?;

        trial.seats.insert(0, JobSeat::Version(id));
        let job = trial.insert(&mut transaction, None, None).await?;
        let link = sqlx::query("UPDATE versions SET trial = $2 WHERE id = $1").bind(id).bind(job);
        link.execute(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Ok(id))
    }

    /// Queues a match that `account` has asked for. Returns its number.
    pub(crate) async fn add_challenge(
        &self,
        account: i64,
        job: &NewJob,
        allowance: Allowance,
    ) -> Result<Result<i64, OverLimit>> {
        let mut transaction = self.writer.begin().await?;
        let challenges = "SELECT queued_ms FROM jobs WHERE challenger = $1 AND queued_ms > $2
            ORDER BY queued_ms DESC";
        let most = allowance.challenges_per_hour;
        if let Some(over) = check_rate(&mut transaction, account, challenges, most).await? {
            return Ok(Err(over));
        }
        let id = job.insert(&mut transaction, None, Some(account)).await?;
        transaction.commit().await?;
        Ok(Ok(id))
    }

    /// `None` if there is no such version, or it is another account's.
    pub(crate) async fn own_version(&self, account: i64, id: i64) -> Result<Option<OwnVersion>> {
        let query = sqlx::query_as(
            "SELECT v.game, v.state FROM versions v JOIN players p ON p.id = v.player
             WHERE v.id = $1 AND p.account = $2",
        );
        let row: Option<(String, String)> =
            query.bind(id).bind(account).fetch_optional(&self.reader).await?;
        Ok(row.map(|(key, state)| {
            let (game, rules) = split_game_key(&key);
            OwnVersion { game, rules, has_passed: matches!(&*state, "accepted" | "benched") }
        }))
    }

    /// Makes a version that has passed its trial the one that plays. A benched one plays again.
    pub(crate) async fn activate_version(&self, id: i64) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        activate(&mut transaction, id).await?;
        let unbench = sqlx::query(
            "UPDATE versions SET state = 'accepted', cause = NULL, crashes = 0
             WHERE id = $1 AND state = 'benched'",
        );
        unbench.bind(id).execute(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// A version's language, its runtime's hash, and its source, unless that has been erased.
    pub(crate) async fn program(
        &self,
        id: i64,
    ) -> Result<(String, Option<String>, Option<Vec<u8>>)> {
        let query = sqlx::query_as(
            "SELECT language, runtime, zip FROM versions LEFT JOIN sources ON version = id
             WHERE id = $1",
        );
        Ok(query.bind(id).fetch_one(&self.reader).await?)
    }

    /// The versions that may play on a hosted ladder. One that is not yet rated has the strength
    /// that it will start from.
    pub(crate) async fn active_versions(
        &self,
        board: Board<'_>,
        rules: Option<&str>,
    ) -> Result<Vec<ActiveVersion>> {
        let query = sqlx::query(
            "SELECT v.id, p.account, p.name, s.games, s.sigma,
                (SELECT mu FROM hosted_standings WHERE game = $1 AND season = $2 AND variant = $3
                    AND player = v.player AND version <= v.id AND mu IS NOT NULL
                    ORDER BY version DESC LIMIT 1) AS mu,
                CAST(CASE WHEN v.id IN (SELECT version FROM jobs JOIN job_seats ON job = jobs.id
                    WHERE state = 'open' AND kind = 'ladder') THEN 1 ELSE 0 END AS BIGINT) AS queued
             FROM versions v JOIN players p ON p.id = v.player JOIN accounts a ON a.id = p.account
             LEFT JOIN hosted_standings s ON s.game = $1 AND s.season = $2 AND s.variant = $3
                AND s.player = v.player AND s.version = v.id
             WHERE v.game = $4 AND v.active = 1 AND v.state = 'accepted'
                AND a.banned = 0 AND a.void_reason IS NULL
             ORDER BY v.id",
        );
        let query = query.bind(board.game).bind(board.season).bind(board.variant);
        let query = query.bind(game_key(board.game, rules));
        query.fetch_all(&self.reader).await?.iter().map(read_active).collect()
    }

    /// The mean strength of the bundled bot that is ranked as `name` on a hosted ladder.
    pub(crate) async fn bundled_mean(&self, board: Board<'_>, name: &str) -> Result<f64> {
        let query = sqlx::query_scalar(
            "SELECT mu FROM hosted_standings JOIN players ON id = player
             WHERE game = $1 AND season = $2 AND variant = $3 AND key = $4 AND mu IS NOT NULL",
        );
        let query = query.bind(board.game).bind(board.season).bind(board.variant).bind(name);
        Ok(query.fetch_optional(&self.reader).await?.unwrap_or(Skill::new().rating))
    }
}

/// One statement changes all of the player's versions, so two at once leave one of them active.
pub(super) async fn activate(connection: &mut Connection, id: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE versions SET active = CASE WHEN id = $1 THEN 1 ELSE 0 END
         WHERE (player, game) IN (SELECT player, game FROM versions WHERE id = $1)",
    );
    query.bind(id).execute(connection).await?;
    Ok(())
}

/// Locks `account`, so that requests through several pods are counted in turn. `times` selects when
/// the account `$1` has done the thing since `$2`, the latest first.
async fn check_rate(
    connection: &mut Connection,
    account: i64,
    times: &'static str,
    most: usize,
) -> Result<Option<OverLimit>> {
    let lock = sqlx::query("UPDATE accounts SET banned = banned WHERE id = $1 AND banned = 0");
    if lock.bind(account).execute(&mut *connection).await?.rows_affected() == 0 {
        return Ok(Some(OverLimit::Closed));
    }
    let since = (now_ms() - HOUR_MS).cast_signed();
    let times: Vec<i64> =
        sqlx::query_scalar(times).bind(account).bind(since).fetch_all(connection).await?;
    Ok(times.get(most - 1).map(|oldest| OverLimit::Rate((oldest - since).cast_unsigned())))
}

fn read_active(row: &AnyRow) -> Result<ActiveVersion> {
    let newcomer = Skill::new();
    Ok(ActiveVersion {
        id: row.try_get("id")?,
        account: row.try_get("account")?,
        name: row.try_get("name")?,
        games: row.try_get::<Option<i64>, _>("games")?.unwrap_or(0) as usize,
        mean: row.try_get::<Option<f64>, _>("mu")?.unwrap_or(newcomer.rating),
        deviation: row.try_get::<Option<f64>, _>("sigma")?.unwrap_or(newcomer.uncertainty),
        is_queued: row.try_get::<i64, _>("queued")? != 0,
    })
}
