//! Reads matches and their results. A page's query walks an index and stops at its window's end.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use sqlx::{Row, any::AnyRow};

use super::{Query, Result, Store, Window, hosted::game_key, void::not_void};
use crate::base::{Timing, Unrated};

/// How many of a game's latest matches count as recent.
pub(super) const RECENT_MATCHES: u32 = 960;

/// A stored match, without its results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Match {
    #[serde(skip)]
    pub(crate) number: i64,
    pub(crate) game: String,
    pub(crate) variant: String,
    pub(crate) season: String,
    pub(crate) rules_version: i64,
    /// The id of its map and tables.
    pub(crate) world: Option<String>,
    pub(crate) room: String,
    pub(crate) options: Value,
    pub(crate) started_ms: i64,
    pub(crate) ended_ms: i64,
    pub(crate) ticks: i64,
    /// The name of the stage that it was played in, and the round, from 1.
    pub(crate) stage: Option<String>,
    pub(crate) round: Option<i64>,
    /// Why none of its results counts.
    pub(crate) void_reason: Option<String>,
    /// For a hosted match, the `--seed` that plays it again. JavaScript has no number that large.
    pub(crate) seed: Option<String>,
}

/// How one seat fared in a stored match.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SeatResult {
    pub(crate) rank: i64,
    pub(crate) name: String,
    pub(crate) seat: i64,
    pub(crate) score: i64,
    pub(crate) won: bool,
    pub(crate) forfeit: bool,
    pub(crate) rated: bool,
    pub(crate) unrated_reason: Option<Unrated>,
    /// The player's rating after the match, if it was rated.
    pub(crate) rating: Option<f64>,
    pub(crate) house: bool,
    /// A guest has none.
    pub(crate) player: Option<i64>,
    /// `None` for a result from before timing was kept.
    pub(crate) timing: Option<Timing>,
    /// Why it counts nowhere: its match's reason, or else its account's.
    pub(crate) void_reason: Option<String>,
    /// In a hosted match, the number of the version that played. A bundled bot's is 0.
    pub(crate) version: Option<i64>,
    /// The hash of that version's runtime.
    pub(crate) runtime: Option<String>,
}

/// A result, with the match that it is from.
pub(crate) type Played = (Match, SeatResult);

/// Results with their matches, for rows that `$picked` selects from the results table.
/// Picking first keeps a deep page from joining every row that it skips.
macro_rules! with_matches {
    ($picked:expr, $order:literal) => {
        concat!(
            "SELECT m.*, r.seat, r.player, r.name, r.rank, r.score, r.won, r.forfeit, r.rating,
                r.unrated_reason, r.answered, r.late, r.missed, r.disconnected_ms, r.round_trip_ms,
                p.account, s.name AS stage_name, j.seed AS job_seed, v.runtime,
                COALESCE(v.number, r.version) AS version_number,
                COALESCE(m.void_reason, a.void_reason) AS seat_void_reason
             FROM (SELECT number, seat FROM results ",
            $picked,
            ") AS picked
             JOIN results r ON r.number = picked.number AND r.seat = picked.seat
             JOIN matches m ON m.number = r.number LEFT JOIN players p ON p.id = r.player
             LEFT JOIN accounts a ON a.id = p.account LEFT JOIN stages s ON s.id = m.stage
             LEFT JOIN versions v ON v.id = r.version
             LEFT JOIN jobs j ON j.id = m.number AND r.version IS NOT NULL
             ORDER BY ",
            $order
        )
    };
}

impl Match {
    /// The rule set that it was played with, unless that was the game's usual one.
    pub(crate) fn rules(&self) -> Option<&str> {
        crate::base::rule_set::of(&self.options)
    }
}

impl Store {
    /// Every season that has a match, even one that only guests played.
    pub(crate) async fn seasons_of_matches(&self) -> Result<BTreeSet<String>> {
        let query = sqlx::query_scalar("SELECT DISTINCT season FROM matches");
        Ok(query.fetch_all(&self.reader.for_bulk()).await?.into_iter().collect())
    }

    /// A match and its results, best first.
    pub(crate) async fn find_match(&self, number: i64) -> Result<Option<(Match, Vec<SeatResult>)>> {
        let query = sqlx::query(with_matches!("WHERE number = $1", "r.rank, r.seat"));
        Ok(by_match(self.played(query.bind(number)).await?).pop())
    }

    /// A game's matches between connected bots, newest first, each with its results.
    pub(crate) async fn latest_matches(
        &self,
        game: &str,
        season: &str,
        window: Window,
    ) -> Result<Vec<(Match, Vec<SeatResult>)>> {
        let sql = with_matches!(
            "WHERE number IN (SELECT number FROM matches WHERE game = $1 AND season = $2
                AND variant NOT LIKE 'hosted/%' ORDER BY ended_ms DESC, number DESC LIMIT $3 OFFSET $4)",
            "m.ended_ms DESC, m.number DESC, r.rank, r.seat"
        );
        Ok(by_match(self.played(windowed(sql, game, season, window)).await?))
    }

    /// The same for the hosted matches of one rule set.
    pub(crate) async fn latest_hosted_matches(
        &self,
        game: &str,
        rules: Option<&str>,
        season: &str,
        window: Window,
    ) -> Result<Vec<(Match, Vec<SeatResult>)>> {
        let sql = with_matches!(
            "WHERE number IN (SELECT id FROM jobs WHERE game = $1 AND season = $2
                AND state = 'done' AND EXISTS (SELECT 1 FROM job_seats s
                    JOIN versions v ON v.id = s.version WHERE s.job = jobs.id AND v.game = $5)
                ORDER BY id DESC LIMIT $3 OFFSET $4)",
            "m.number DESC, r.rank, r.seat"
        );
        let query = windowed(sql, game, season, window).bind(game_key(game, rules));
        Ok(by_match(self.played(query).await?))
    }

    /// The results of an account's hosted bots, or of one `version` of theirs, newest first.
    pub(crate) async fn hosted_history(
        &self,
        account: i64,
        version: Option<i64>,
        window: Window,
    ) -> Result<Vec<Played>> {
        let query = sqlx::query(with_matches!(
            "WHERE (number, seat) IN (SELECT s.job, s.seat FROM players p
                JOIN versions v ON v.player = p.id JOIN job_seats s ON s.version = v.id
                JOIN jobs j ON j.id = s.job
                WHERE p.account = $1 AND $2 IN (0, v.id) AND j.state = 'done'
                ORDER BY s.job DESC, s.seat LIMIT $3 OFFSET $4)",
            "r.number DESC, r.seat"
        ));
        let query = query.bind(account).bind(version.unwrap_or(0));
        self.played(query.bind(i64::from(window.limit)).bind(i64::from(window.offset))).await
    }

    /// Connected bots' highest scores in a game, less those that are void.
    pub(crate) async fn best_scores(
        &self,
        game: &str,
        season: &str,
        window: Window,
    ) -> Result<Vec<Played>> {
        let sql = with_matches!(
            concat!(
                "WHERE game = $1 AND season = $2 AND version IS NULL AND ",
                not_void!(),
                " ORDER BY score DESC, number, seat LIMIT $3 OFFSET $4"
            ),
            "r.score DESC, r.number, r.seat"
        );
        self.played(windowed(sql, game, season, window)).await
    }

    /// The highest scores in a game's last [`RECENT_MATCHES`].
    pub(crate) async fn best_recent_scores(
        &self,
        game: &str,
        season: &str,
        window: Window,
    ) -> Result<Vec<Played>> {
        // The range adds nothing to the meaning. Without it, PostgreSQL reads every result.
        let sql = concat!(
            "WITH recent AS (SELECT number FROM matches WHERE game = $1 AND season = $2
                AND void_reason IS NULL AND variant NOT LIKE 'hosted/%'
                ORDER BY ended_ms DESC, number DESC LIMIT $5) ",
            with_matches!(
                concat!(
                    "WHERE number IN (SELECT number FROM recent) AND number BETWEEN
                        (SELECT MIN(number) FROM recent) AND (SELECT MAX(number) FROM recent) AND ",
                    not_void!(),
                    " ORDER BY score DESC, number, seat LIMIT $3 OFFSET $4"
                ),
                "r.score DESC, r.number, r.seat"
            )
        );
        self.played(windowed(sql, game, season, window).bind(i64::from(RECENT_MATCHES))).await
    }

    /// A player's results in one game as a connected bot, newest first.
    pub(crate) async fn history(
        &self,
        player: i64,
        game: &str,
        season: &str,
        window: Window,
    ) -> Result<Vec<Played>> {
        let sql = with_matches!(
            "WHERE player = $5 AND game = $1 AND season = $2 AND version IS NULL
             ORDER BY ended_ms DESC, number DESC, seat DESC LIMIT $3 OFFSET $4",
            "r.ended_ms DESC, r.number DESC, r.seat DESC"
        );
        self.played(windowed(sql, game, season, window).bind(player)).await
    }

    /// The next `limit` results in order of match number and seat, for an export: of one game and
    /// one season, where those are given.
    pub(crate) async fn results_after(
        &self,
        last: (i64, i64),
        (game, season): (Option<&str>, Option<&str>),
        limit: u32,
    ) -> Result<Vec<Played>> {
        let query = sqlx::query(with_matches!(
            "WHERE (number, seat) > ($1, $2)
                AND ($4 IS NULL OR game = $4) AND ($5 IS NULL OR season = $5)
             ORDER BY number, seat LIMIT $3",
            "r.number, r.seat"
        ));
        let query = query.bind(last.0).bind(last.1).bind(i64::from(limit)).bind(game).bind(season);
        // Not kept prepared, so that PostgreSQL plans for the filters that are really given.
        read_played(&query.persistent(false).fetch_all(&self.reader.for_bulk()).await?)
    }

    /// Each world and set of options that a variant has been played with in a season.
    pub(crate) async fn conditions(
        &self,
        game: &str,
        season: &str,
        variant: &str,
    ) -> Result<Vec<(Option<String>, String)>> {
        let query = sqlx::query_as(
            "SELECT DISTINCT world, options FROM matches
             WHERE game = $1 AND season = $2 AND variant = $3",
        );
        Ok(query.bind(game).bind(season).bind(variant).fetch_all(&self.reader.for_bulk()).await?)
    }

    async fn played(&self, query: Query) -> Result<Vec<Played>> {
        read_played(&query.fetch_all(&self.reader).await?)
    }
}

fn read_played(rows: &[AnyRow]) -> Result<Vec<Played>> {
    rows.iter().map(|row| Ok((read_match(row)?, read_result(row)?))).collect()
}

fn windowed(sql: &'static str, game: &str, season: &str, window: Window) -> Query {
    let query = sqlx::query(sql).bind(game).bind(season);
    query.bind(i64::from(window.limit)).bind(i64::from(window.offset))
}

/// Gathers neighbouring results of one match.
fn by_match(played: Vec<Played>) -> Vec<(Match, Vec<SeatResult>)> {
    let mut matches: Vec<(Match, Vec<SeatResult>)> = Vec::new();
    for (of, result) in played {
        match matches.last_mut() {
            Some((last, results)) if last.number == of.number => results.push(result),
            _ => matches.push((of, vec![result])),
        }
    }
    matches
}

fn read_match(row: &AnyRow) -> Result<Match> {
    Ok(Match {
        number: row.try_get("number")?,
        game: row.try_get("game")?,
        variant: row.try_get("variant")?,
        season: row.try_get("season")?,
        rules_version: row.try_get("rules_version")?,
        world: row.try_get("world")?,
        room: row.try_get("room")?,
        options: serde_json::from_str(&row.try_get::<String, _>("options")?).unwrap_or_default(),
        started_ms: row.try_get("started_ms")?,
        ended_ms: row.try_get("ended_ms")?,
        ticks: row.try_get("ticks")?,
        stage: row.try_get("stage_name")?,
        round: row.try_get("round")?,
        void_reason: row.try_get("void_reason")?,
        seed: row.try_get::<Option<i64>, _>("job_seed")?.map(|it| it.cast_unsigned().to_string()),
    })
}

fn read_result(row: &AnyRow) -> Result<SeatResult> {
    let player: Option<i64> = row.try_get("player")?;
    let rating: Option<f64> = row.try_get("rating")?;
    Ok(SeatResult {
        rank: row.try_get("rank")?,
        name: row.try_get("name")?,
        seat: row.try_get("seat")?,
        score: row.try_get("score")?,
        won: row.try_get::<i64, _>("won")? != 0,
        forfeit: row.try_get::<i64, _>("forfeit")? != 0,
        rated: rating.is_some(),
        unrated_reason: rating
            .is_none()
            .then_some(Unrated::from_code(row.try_get("unrated_reason")?)),
        rating,
        house: player.is_some() && row.try_get::<Option<i64>, _>("account")?.is_none(),
        player,
        timing: read_timing(row)?,
        void_reason: row.try_get("seat_void_reason")?,
        version: row.try_get("version_number")?,
        runtime: row.try_get("runtime")?,
    })
}

fn read_timing(row: &AnyRow) -> Result<Option<Timing>> {
    let Some(answered) = row.try_get::<Option<i64>, _>("answered")? else { return Ok(None) };
    let count = |column| row.try_get(column).map(i64::cast_unsigned);
    Ok(Some(Timing {
        answered: answered.cast_unsigned(),
        late: count("late")?,
        missed: count("missed")?,
        disconnected_ms: count("disconnected_ms")?,
        round_trip_ms: row.try_get("round_trip_ms")?,
    }))
}
