//! Accounts as stages see them.

use sqlx::{Row, any::AnyRow};

use super::Stage;
use crate::storage::{Result, Store, hosted::game_key};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Entrant {
    #[serde(skip)]
    pub account: i64,
    /// The account's.
    pub name: String,
    /// The team's name on the roster.
    pub team: Option<String>,
    /// The name of the player that has its seat: `ada`, or `ada/bot`.
    pub player: String,
    pub void_reason: Option<String>,
    /// In a hosted stage that has started, the number of the version that plays for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
    /// That version's id, unless the account is banned.
    #[serde(skip)]
    pub playable_version: Option<i64>,
}

impl Entrant {
    /// What pages call it. It is never a person's name from the roster.
    pub fn title(&self) -> &str {
        self.team.as_deref().unwrap_or(&self.name)
    }
}

/// The accounts that `$filter` selects, the oldest first. `$version` selects the id of one's version.
macro_rules! entrants {
    ($filter:literal) => {
        entrants!($filter, "NULL")
    };
    ($filter:literal, $version:literal) => {
        sqlx::query(concat!(
            "SELECT a.id, a.name, a.team, a.void_reason, COALESCE(p.name, a.name) AS player,
                v.number AS version, CASE WHEN a.banned = 0 THEN v.id END AS playable_version
             FROM accounts a LEFT JOIN versions v ON v.id = ",
            $version,
            " LEFT JOIN players p ON p.id = COALESCE(v.player, a.stage_player) ",
            $filter,
            " ORDER BY a.id"
        ))
    };
}

fn read(rows: Vec<AnyRow>) -> Result<Vec<Entrant>> {
    let read_one = |row: &AnyRow| {
        Ok(Entrant {
            account: row.try_get("id")?,
            name: row.try_get("name")?,
            team: row.try_get("team")?,
            player: row.try_get("player")?,
            void_reason: row.try_get("void_reason")?,
            version: row.try_get("version")?,
            playable_version: row.try_get("playable_version")?,
        })
    };
    rows.iter().map(read_one).collect()
}

impl Store {
    pub(crate) async fn entrants(&self, stage: i64) -> Result<Vec<Entrant>> {
        let query = entrants!(
            "WHERE a.id IN (SELECT account FROM entrants WHERE stage = $1)",
            "(SELECT version FROM entrants WHERE stage = $1 AND account = a.id)"
        );
        read(query.bind(stage).fetch_all(&self.lookup).await?)
    }

    /// The accounts that have someone on the roster.
    pub(crate) async fn roster_entrants(&self) -> Result<Vec<Entrant>> {
        read(entrants!("WHERE a.id IN (SELECT account FROM people)").fetch_all(&self.reader).await?)
    }

    /// The accounts that have an active version for the game and the rule set of `stage`.
    pub(crate) async fn hosted_entrants(&self, stage: &Stage) -> Result<Vec<Entrant>> {
        let query = entrants!(
            "WHERE a.banned = 0 AND a.id IN (SELECT account FROM versions
                JOIN players ON players.id = player WHERE game = $1 AND active = 1)"
        );
        read(query.bind(game_key(&stage.game, stage.rules())).fetch_all(&self.reader).await?)
    }

    pub(crate) async fn entrant(&self, account: i64) -> Result<Option<Entrant>> {
        Ok(read(entrants!("WHERE a.id = $1").bind(account).fetch_all(&self.reader).await?)?.pop())
    }

    /// Gives the account's seat in stages to one of its players or, with `None`, to itself.
    pub(crate) async fn set_stage_player(&self, account: i64, player: Option<i64>) -> Result<()> {
        let query = sqlx::query("UPDATE accounts SET stage_player = $2 WHERE id = $1");
        query.bind(account).bind(player).execute(&self.writer).await?;
        Ok(())
    }

    /// Every account that has not been forgotten.
    pub(crate) async fn possible_entrants(&self) -> Result<Vec<Entrant>> {
        read(entrants!("WHERE a.forgotten = 0").fetch_all(&self.reader.for_bulk()).await?)
    }
}
