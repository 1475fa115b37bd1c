//! Reads the standings: who is ranked where, and who there is to look up.

use serde::Serialize;
use sqlx::{Row, any::AnyRow};
use tenhertz_shared::game::Info;

use super::{RankedPlayer, Result, Store, history::RECENT_MATCHES, hosted_variant, void::not_void};

/// A rating is provisional until it has this many rated games.
const ESTABLISHED_GAMES: i64 = 10;

/// A stretch of a long list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub(crate) limit: u32,
    pub(crate) offset: u32,
}

impl Window {
    pub(crate) fn first(limit: u32) -> Self {
        Self { limit, offset: 0 }
    }
}

/// Which ranking to read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Board<'a> {
    pub(crate) game: &'a str,
    pub(crate) season: &'a str,
    /// The variant whose rating is shown.
    pub(crate) variant: &'a str,
    /// Whether the other variants' players and results are listed and counted too.
    pub(crate) all_variants: bool,
}

impl<'a> Board<'a> {
    /// With no `variant`, all results are counted, and the rating is that of the game's first.
    pub(crate) fn new(game: &Info, season: &'a str, variant: Option<&'a str>) -> Self {
        let rated = variant.or(game.variants.first().copied()).unwrap_or_default();
        Self { game: game.name, season, variant: rated, all_variants: variant.is_none() }
    }
}

/// One line of a leaderboard.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Entry {
    /// From 1: by rating, then the unrated by best score. Equals share a rank.
    pub(crate) rank: i64,
    pub(crate) name: String,
    pub(crate) rating: Option<f64>,
    /// How unsure the strength behind the rating is. A solo game has none.
    pub(crate) deviation: Option<f64>,
    /// Whether the rating rests on too few games to be trusted.
    pub(crate) provisional: bool,
    pub(crate) games: i64,
    pub(crate) rated_games: i64,
    /// In the board's own variant. It is 0 for a player who has not played that.
    pub(crate) best_score: i64,
    pub(crate) wins: i64,
    pub(crate) house: bool,
    pub(crate) player: i64,
    /// On a hosted ladder, the number of the version that is ranked. A bundled bot's is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<i64>,
}

/// One player's totals in one game, season and variant.
#[derive(Clone, Debug)]
pub(crate) struct Totals {
    pub(crate) game: String,
    pub(crate) season: String,
    pub(crate) variant: String,
    pub(crate) games: i64,
    pub(crate) wins: i64,
    pub(crate) best_score: i64,
    pub(crate) rating: Option<f64>,
}

/// Ranks the players whose totals `$totals` selects.
macro_rules! ranking {
    ($totals:literal) => {
        concat!(
            "SELECT * FROM (
                SELECT totals.*, p.name, p.account, RANK() OVER (ORDER BY rating DESC NULLS LAST,
                    CASE WHEN rating IS NULL THEN best_score END DESC NULLS LAST) AS rank
                FROM (",
            $totals,
            ") AS totals JOIN players p ON p.id = totals.player
                LEFT JOIN accounts a ON a.id = p.account WHERE COALESCE(a.banned, 0) = 0
             ) AS ranked WHERE $7 IN (0, player)
             ORDER BY rank, best_score DESC, wins DESC, player LIMIT $5 OFFSET $6"
        )
    };
}

const CONNECTED_RANKING: &str = ranking!(
    "SELECT player, CAST(NULL AS BIGINT) AS version,
        CAST(SUM(games) AS BIGINT) AS games, CAST(SUM(wins) AS BIGINT) AS wins,
        MAX(CASE WHEN variant = $3 THEN rating END) AS rating,
        MAX(CASE WHEN variant = $3 THEN sigma END) AS sigma,
        MAX(CASE WHEN variant = $3 THEN rated_games END) AS rated_games,
        MAX(CASE WHEN variant = $3 THEN best_score END) AS best_score
     FROM standings WHERE game = $1 AND season = $2 AND (variant = $3 OR $4 = 1)
     GROUP BY player"
);

const HOSTED_RANKING: &str = ranking!(
    "SELECT s.player, COALESCE(v.number, 0) AS version,
        s.games, s.wins, s.rating, s.sigma, s.rated_games, s.best_score
     FROM hosted_standings s LEFT JOIN versions v ON v.id = s.version
     WHERE s.game = $1 AND s.season = $2 AND s.variant = $3
        AND (s.version = 0 OR v.active = 1 AND v.state = 'accepted')"
);

impl Store {
    /// Part of the ranking of connected bots. Banned accounts are not in it.
    pub(crate) async fn leaderboard(&self, board: Board<'_>, window: Window) -> Result<Vec<Entry>> {
        self.ranking(CONNECTED_RANKING, board, window, None).await
    }

    /// One player's line of that ranking, if it has one.
    pub(crate) async fn entry_of(&self, board: Board<'_>, player: i64) -> Result<Option<Entry>> {
        Ok(self.ranking(CONNECTED_RANKING, board, Window::first(1), Some(player)).await?.pop())
    }

    /// Part of the hosted ladder of the board's variant: each active version, and the bundled bots.
    pub(crate) async fn hosted_leaderboard(
        &self,
        board: Board<'_>,
        window: Window,
    ) -> Result<Vec<Entry>> {
        let variant = &hosted_variant(board.variant);
        self.ranking(HOSTED_RANKING, Board { variant, ..board }, window, None).await
    }

    /// One player's line of that ladder, if it has one.
    pub(crate) async fn hosted_entry_of(
        &self,
        board: Board<'_>,
        player: i64,
    ) -> Result<Option<Entry>> {
        let (variant, window) = (&hosted_variant(board.variant), Window::first(1));
        Ok(self
            .ranking(HOSTED_RANKING, Board { variant, ..board }, window, Some(player))
            .await?
            .pop())
    }

    async fn ranking(
        &self,
        sql: &'static str,
        board: Board<'_>,
        window: Window,
        only: Option<i64>,
    ) -> Result<Vec<Entry>> {
        let query = sqlx::query(sql)
            .bind(board.game)
            .bind(board.season)
            .bind(board.variant)
            .bind(i64::from(board.all_variants))
            .bind(i64::from(window.limit))
            .bind(i64::from(window.offset))
            .bind(only.unwrap_or(0));
        query.fetch_all(&self.reader).await?.iter().map(read_entry).collect()
    }

    /// How many of a game's scores beat `score`: of all time, or only in its `recent` matches.
    pub(crate) async fn scores_above(
        &self,
        game: &str,
        season: &str,
        score: i64,
        recent: bool,
    ) -> Result<i64> {
        let query = sqlx::query_scalar(if recent {
            concat!(
                "SELECT COUNT(*) FROM results WHERE score > $3 AND number IN (
                    SELECT number FROM matches WHERE game = $1 AND season = $2
                    AND void_reason IS NULL AND variant NOT LIKE 'hosted/%'
                    ORDER BY ended_ms DESC, number DESC LIMIT $4) AND ",
                not_void!()
            )
        } else {
            concat!(
                "SELECT COUNT(*) FROM results WHERE game = $1 AND season = $2 AND score > $3
                    AND version IS NULL AND ",
                not_void!()
            )
        });
        let query = query.bind(game).bind(season).bind(score);
        let query = if recent { query.bind(i64::from(RECENT_MATCHES)) } else { query };
        Ok(query.fetch_one(&self.reader).await?)
    }

    /// The seasons in which anyone has been ranked, even if only by results that are now void.
    pub(crate) async fn seasons(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT season FROM standings UNION SELECT season FROM hosted_standings
             UNION SELECT season FROM ladders WHERE corrections > 0 ORDER BY season",
        );
        Ok(query.fetch_all(&self.reader).await?)
    }

    /// Everything that a player has been ranked in, the most played first.
    pub(crate) async fn totals(&self, player: i64) -> Result<Vec<Totals>> {
        let query = sqlx::query("SELECT * FROM standings WHERE player = $1 ORDER BY games DESC");
        query.bind(player).fetch_all(&self.reader).await?.iter().map(read_totals).collect()
    }

    pub(crate) async fn player(&self, id: i64) -> Result<Option<RankedPlayer>> {
        let query = sqlx::query("SELECT * FROM players WHERE id = $1").bind(id);
        query.fetch_optional(&self.reader).await?.as_ref().map(RankedPlayer::read).transpose()
    }

    /// An account itself, and then its bots. It is empty if there is no such account.
    pub(crate) async fn players_of(&self, account: i64) -> Result<Vec<RankedPlayer>> {
        let query = sqlx::query("SELECT * FROM players WHERE account = $1 ORDER BY id");
        query.bind(account).fetch_all(&self.reader).await?.iter().map(RankedPlayer::read).collect()
    }

    /// The players whose names hold `search`, in any letter case.
    pub(crate) async fn find_players(
        &self,
        search: &str,
        window: Window,
    ) -> Result<Vec<RankedPlayer>> {
        let query = sqlx::query(
            "SELECT * FROM players WHERE key LIKE $1 ESCAPE '*' ORDER BY key LIMIT $2 OFFSET $3",
        )
        .bind(containing(search))
        .bind(i64::from(window.limit))
        .bind(i64::from(window.offset));
        query.fetch_all(&self.reader).await?.iter().map(RankedPlayer::read).collect()
    }
}

fn read_entry(row: &AnyRow) -> Result<Entry> {
    let count = |column| row.try_get::<Option<i64>, _>(column).map(Option::unwrap_or_default);
    let rated_games = count("rated_games")?;
    Ok(Entry {
        rank: row.try_get("rank")?,
        name: row.try_get("name")?,
        rating: row.try_get("rating")?,
        deviation: row.try_get("sigma")?,
        provisional: (1..ESTABLISHED_GAMES).contains(&rated_games),
        games: row.try_get("games")?,
        rated_games,
        best_score: count("best_score")?,
        wins: row.try_get("wins")?,
        house: row.try_get::<Option<i64>, _>("account")?.is_none(),
        player: row.try_get("player")?,
        version: row.try_get("version")?,
    })
}

fn read_totals(row: &AnyRow) -> Result<Totals> {
    Ok(Totals {
        game: row.try_get("game")?,
        season: row.try_get("season")?,
        variant: row.try_get("variant")?,
        games: row.try_get("games")?,
        wins: row.try_get("wins")?,
        best_score: row.try_get("best_score")?,
        rating: row.try_get("rating")?,
    })
}

/// A `LIKE` pattern, with `*` as its escape, in which `text` stands only for itself.
fn containing(text: &str) -> String {
    let text = text.trim().to_lowercase();
    format!("%{}%", text.replace('*', "**").replace('%', "*%").replace('_', "*_"))
}
