//! What an author reads of their hosted bots: versions, the queue, and the reports of a match.
//!
//! Each query takes who is reading, so no caller can forget to ask whose the rows are.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sqlx::{Row, any::AnyRow};

use super::{JobKind, split_game_key};
use crate::{
    base::now_ms,
    storage::{Result, Store, Window, rows::from_word},
};

/// How long the queue still shows a challenge that could not be played.
const FAILURE_SHOWN_MS: i64 = 3_600_000;

#[derive(Clone, Copy)]
pub(crate) enum Viewer {
    Admin,
    Account(i64),
}

impl Viewer {
    /// What a query compares with `IN (0, account)`. No account has the id 0.
    fn key(self) -> i64 {
        match self {
            Self::Admin => 0,
            Self::Account(id) => id,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VersionState {
    Trial,
    Accepted,
    Rejected,
    Benched,
}

#[derive(Serialize)]
pub(crate) struct Version {
    pub id: i64,
    #[serde(skip)]
    pub account: i64,
    /// Its player's.
    pub name: String,
    pub game: String,
    /// The rule set that it plays, unless that is the game's usual one.
    pub rules: Option<String>,
    /// From 1, for each player, game and rule set.
    #[serde(rename = "version")]
    pub number: i64,
    pub language: String,
    pub runtime: Option<String>,
    pub bytes: i64,
    pub submitted_ms: i64,
    pub state: VersionState,
    /// Why it is rejected or benched.
    pub cause: Option<String>,
    pub active: bool,
    #[serde(serialize_with = "match_id")]
    pub trial: i64,
    /// These three are of the season that was asked for.
    pub rating: Option<f64>,
    pub deviation: Option<f64>,
    pub rated_games: i64,
}

impl Version {
    pub fn has_passed(&self) -> bool {
        matches!(self.state, VersionState::Accepted | VersionState::Benched)
    }

    /// What its source is saved as. The name is safe in a header and in a shell.
    pub fn file_name(&self) -> String {
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let rules = self.rules.as_ref().map(|rules| format!("-{rules}")).unwrap_or_default();
        format!("{name}-{}{rules}-v{}.zip", self.game, self.number)
    }
}

/// A match that one of an account's versions has yet to finish.
#[derive(Serialize)]
pub(crate) struct QueuedMatch {
    #[serde(rename = "match", serialize_with = "match_id")]
    pub number: i64,
    pub kind: JobKind,
    pub game: String,
    pub rules: Option<String>,
    pub name: String,
    pub version: i64,
    pub playing: bool,
    /// The waiting matches, of anyone, that will start before it.
    pub ahead: i64,
    /// The matches that workers are playing now, of anyone.
    pub in_play: i64,
    /// Why it was given up, if it was.
    pub failure: Option<String>,
}

/// One seat of a hosted match.
pub(crate) struct HostedSeat {
    pub seat: i64,
    pub bundled: Option<String>,
    /// `None` unless it is a version that the viewer may see.
    pub own: Option<OwnSeat>,
}

pub(crate) struct OwnSeat {
    /// By its id.
    pub version: i64,
    /// `None` until the match has been played, and again once the report is too old to keep.
    pub report: Option<Value>,
}

/// The versions that the viewer `$1` may see and `$rest` picks, with their ratings in the season
/// `$2`. Only the ladder's own variant is ever rated.
macro_rules! versions {
    ($rest:literal) => {
        concat!(
            "SELECT v.*, p.name, p.account, s.rating, s.sigma, s.rated_games
             FROM versions v JOIN players p ON p.id = v.player
             LEFT JOIN hosted_standings s ON s.version = v.id AND s.season = $2 AND s.rated_games > 0
             WHERE $1 IN (0, p.account) AND ",
            $rest
        )
    };
}

impl Store {
    pub(crate) async fn version(
        &self,
        viewer: Viewer,
        id: i64,
        season: &str,
    ) -> Result<Option<Version>> {
        let query = sqlx::query(versions!("v.id = $3")).bind(viewer.key()).bind(season).bind(id);
        query.fetch_optional(&self.reader).await?.as_ref().map(read_version).transpose()
    }

    /// Newest first.
    pub(crate) async fn versions(
        &self,
        viewer: Viewer,
        game: Option<&str>,
        season: &str,
        window: Window,
    ) -> Result<Vec<Version>> {
        let query = sqlx::query(versions!(
            "($3 IN ('', v.game) OR v.game LIKE $3 || '/%')
                ORDER BY v.id DESC LIMIT $4 OFFSET $5"
        ));
        let query = query.bind(viewer.key()).bind(season).bind(game.unwrap_or_default());
        let query = query.bind(i64::from(window.limit)).bind(i64::from(window.offset));
        query.fetch_all(&self.reader).await?.iter().map(read_version).collect()
    }

    /// An account's `newest` versions and all its active ones, newest first.
    pub(crate) async fn current_versions(
        &self,
        account: i64,
        season: &str,
        newest: u32,
    ) -> Result<Vec<Version>> {
        let query = sqlx::query(versions!(
            "p.account = $1 AND (v.active = 1 OR v.id IN (
                SELECT id FROM versions WHERE player IN (SELECT id FROM players WHERE account = $1)
                ORDER BY id DESC LIMIT $3))
             ORDER BY v.id DESC"
        ));
        let query = query.bind(account).bind(season).bind(i64::from(newest));
        query.fetch_all(&self.reader).await?.iter().map(read_version).collect()
    }

    /// An account's open matches in the order of the queue, and its challenges that lately failed.
    pub(crate) async fn queue_of(&self, account: i64) -> Result<Vec<QueuedMatch>> {
        let query = sqlx::query(
            "SELECT j.id, j.kind, v.game, j.state, j.cause, j.leased_until_ms, p.name, v.number,
                (SELECT COUNT(*) FROM jobs other WHERE other.state = 'open'
                    AND other.leased_until_ms <= $2
                    AND (other.priority, other.id) < (j.priority, j.id)) AS ahead,
                (SELECT COUNT(*) FROM jobs other WHERE other.state = 'open'
                    AND other.leased_until_ms > $2) AS in_play
             FROM jobs j JOIN job_seats s ON s.job = j.id
             JOIN versions v ON v.id = s.version JOIN players p ON p.id = v.player
             WHERE p.account = $1 AND j.id IN (SELECT id FROM jobs WHERE state = 'open' UNION ALL
                SELECT id FROM jobs WHERE challenger = $1 AND queued_ms > $3 AND state = 'failed')
             ORDER BY j.priority, j.id, s.seat",
        );
        let now = now_ms().cast_signed();
        let rows = query.bind(account).bind(now).bind(now - FAILURE_SHOWN_MS);
        rows.fetch_all(&self.reader).await?.iter().map(|row| read_queued(row, now)).collect()
    }

    /// In seat order. It is empty if the match is not a hosted one.
    pub(crate) async fn hosted_seats(
        &self,
        number: i64,
        viewer: Viewer,
    ) -> Result<Vec<HostedSeat>> {
        let query = sqlx::query_as(
            "SELECT s.seat, s.bundled, v.id, r.json FROM job_seats s
             LEFT JOIN versions v ON v.id = s.version
                AND $2 IN (0, (SELECT account FROM players WHERE id = v.player))
             LEFT JOIN reports r ON r.number = s.job AND r.seat = s.seat AND r.player = v.player
             WHERE s.job = $1 ORDER BY s.seat",
        );
        let rows = query.bind(number).bind(viewer.key()).fetch_all(&self.reader).await?;
        let seat = |(seat, bundled, version, json): (i64, _, Option<i64>, Option<String>)| {
            let report = json.and_then(|json| serde_json::from_str(&json).ok());
            HostedSeat { seat, bundled, own: version.map(|version| OwnSeat { version, report }) }
        };
        Ok(rows.into_iter().map(seat).collect())
    }
}

fn match_id<S: Serializer>(number: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("m{number}"))
}

fn read_version(row: &AnyRow) -> Result<Version> {
    let (game, rules) = split_game_key(row.try_get("game")?);
    Ok(Version {
        id: row.try_get("id")?,
        account: row.try_get("account")?,
        name: row.try_get("name")?,
        game,
        rules,
        number: row.try_get("number")?,
        language: row.try_get("language")?,
        runtime: row.try_get("runtime")?,
        bytes: row.try_get("bytes")?,
        submitted_ms: row.try_get("submitted_ms")?,
        state: from_word(row.try_get("state")?)?,
        cause: row.try_get("cause")?,
        active: row.try_get::<i64, _>("active")? != 0,
        trial: row.try_get("trial")?,
        rating: row.try_get("rating")?,
        deviation: row.try_get("sigma")?,
        rated_games: row.try_get::<Option<i64>, _>("rated_games")?.unwrap_or(0),
    })
}

fn read_queued(row: &AnyRow, now_ms: i64) -> Result<QueuedMatch> {
    let is_open = row.try_get::<String, _>("state")? == "open";
    let (game, rules) = split_game_key(row.try_get("game")?);
    Ok(QueuedMatch {
        number: row.try_get("id")?,
        kind: from_word(row.try_get("kind")?)?,
        game,
        rules,
        name: row.try_get("name")?,
        version: row.try_get("number")?,
        playing: is_open && row.try_get::<i64, _>("leased_until_ms")? > now_ms,
        ahead: row.try_get("ahead")?,
        in_play: row.try_get("in_play")?,
        failure: if is_open { None } else { row.try_get("cause")? },
    })
}
