//! The rows behind stages. `crate::contest` holds the rules.

mod entrants;
mod hosted;
mod rounds;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{Row, any::AnyRow};

pub(crate) use self::{
    entrants::Entrant,
    rounds::{Attendance, StageSeat, Status},
};
use super::{
    Connection, Result, Store,
    rows::{from_word, insert, row, word},
};
use crate::base::{now_ms, rule_set};
pub(super) use hosted::count_hosted_round;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StageState {
    /// It has not been started.
    Held,
    Running,
    Paused,
    Finished,
}

/// What orders a stage's standings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RankBy {
    /// The share of opponents beaten
    #[default]
    Points,
    /// The mean score
    Score,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Stage {
    #[serde(skip)]
    pub id: i64,
    #[serde(rename = "stage")]
    pub name: String,
    pub game: String,
    pub state: StageState,
    pub rounds: u32,
    /// The rounds that are stored.
    pub played: u32,
    /// With every default filled in, so that a change of the server's flags does not change them.
    pub options: Value,
    /// The most players in one match.
    pub seats: u32,
    pub against: Option<String>,
    pub rank_by: RankBy,
    /// Whether it plays submitted versions, and not connected bots.
    pub hosted: bool,
    /// When it starts by itself.
    pub at_ms: Option<i64>,
    /// When the round that it is waiting for is due.
    #[serde(skip)]
    pub next_round_ms: Option<i64>,
}

impl Stage {
    /// The rule set that it is played with, unless that is the game's usual one.
    pub fn rules(&self) -> Option<&str> {
        rule_set::of(&self.options)
    }

    fn read(row: &AnyRow) -> Result<Self> {
        let count = |column| row.try_get::<i64, _>(column).map(|count| count as u32);
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            game: row.try_get("game")?,
            state: from_word(row.try_get("state")?)?,
            rounds: count("rounds")?,
            played: count("played")?,
            options: serde_json::from_str(row.try_get("options")?).unwrap_or_default(),
            seats: count("seats")?,
            against: row.try_get("against")?,
            rank_by: from_word(row.try_get("rank_by")?)?,
            hosted: count("hosted")? != 0,
            at_ms: row.try_get("at_ms")?,
            next_round_ms: row.try_get("next_round_ms")?,
        })
    }
}

impl std::fmt::Display for StageState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&word(self))
    }
}

impl Store {
    /// Every stage, the oldest first.
    pub(crate) async fn stages(&self) -> Result<Vec<Stage>> {
        let rows = sqlx::query("SELECT * FROM stages ORDER BY id").fetch_all(&self.reader).await?;
        rows.iter().map(Stage::read).collect()
    }

    /// The stage that people are following: one that is running, or else the last to change.
    pub(crate) async fn current_stage(&self) -> Result<Option<Stage>> {
        let query = sqlx::query(
            "SELECT * FROM stages
             ORDER BY CASE state WHEN 'running' THEN id END NULLS LAST, changed_ms DESC, id DESC
             LIMIT 1",
        );
        query.fetch_optional(&self.reader).await?.as_ref().map(Stage::read).transpose()
    }

    /// The stages that are running, and the held ones that are to start by `now_ms`.
    pub(crate) async fn stages_due(&self, now_ms: u64) -> Result<Vec<Stage>> {
        let query = sqlx::query(
            "SELECT * FROM stages WHERE state = 'running' OR (state = 'held' AND at_ms <= $1)
             ORDER BY id",
        );
        let rows = query.bind(now_ms.cast_signed()).fetch_all(&self.lookup).await?;
        rows.iter().map(Stage::read).collect()
    }

    /// Adds a held stage, in place of any held one of its name. Returns `false`, having changed
    /// nothing, if a stage of that name has been started.
    pub(crate) async fn put_stage(&self, stage: &Stage, entrants: &[Entrant]) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let into =
            "stages (key, name, game, options, rounds, seats, against, rank_by, hosted, at_ms,
            state, played, changed_ms)";
        let row = row![
            stage.name.to_lowercase(),
            &stage.name,
            &stage.game,
            stage.options.to_string(),
            stage.rounds,
            stage.seats,
            stage.against.as_ref(),
            word(stage.rank_by),
            stage.hosted,
            stage.at_ms,
            word(StageState::Held),
            0_i64,
            now_ms().cast_signed(),
        ];
        let then = "ON CONFLICT (key) DO UPDATE SET name = excluded.name, game = excluded.game,
            options = excluded.options, rounds = excluded.rounds, seats = excluded.seats,
            against = excluded.against, rank_by = excluded.rank_by, at_ms = excluded.at_ms,
            hosted = excluded.hosted, changed_ms = excluded.changed_ms
            WHERE stages.state = 'held' RETURNING id";
        let Some(row) = insert(&mut transaction, into, vec![row], then).await?.pop() else {
            return Ok(false);
        };
        set_entrants(&mut transaction, row.try_get(0)?, entrants).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Makes a stage run with these entrants, if it is still in the state that `stage` has.
    pub(crate) async fn run_stage(&self, stage: &Stage, entrants: &[Entrant]) -> Result<Started> {
        let mut transaction = self.writer.begin().await?;
        // Locks the stages, so that two pods cannot start two that clash.
        sqlx::query("UPDATE stages SET state = state WHERE id = (SELECT MIN(id) FROM stages)")
            .execute(&mut transaction)
            .await?;
        if !set_state(&mut transaction, stage, StageState::Running).await? {
            return Ok(Started::Already);
        }
        if stage.state == StageState::Held {
            set_entrants(&mut transaction, stage.id, entrants).await?;
        }
        match (stage.hosted, stage.state) {
            (true, StageState::Held) => hosted::freeze_versions(&mut transaction, stage).await?,
            (true, _) => hosted::reopen_jobs(&mut transaction, stage.id).await?,
            (false, _) => {}
        }
        // A connected bot can be in only one match, and a version in any number.
        let clash = sqlx::query_scalar(
            "SELECT name FROM stages s JOIN entrants e ON e.stage = s.id
             WHERE s.state = 'running' AND s.id <> $1 AND s.hosted = 0 AND $2 = 0
                AND e.account IN (SELECT account FROM entrants WHERE stage = $1) LIMIT 1",
        );
        let clash = clash.bind(stage.id).bind(i64::from(stage.hosted));
        if let Some(other) = clash.fetch_optional(&mut transaction).await? {
            return Ok(Started::Clash(other));
        }
        transaction.commit().await?;
        Ok(Started::Now)
    }

    /// Pauses or finishes a stage, if it is still in the state that `stage` has.
    pub(crate) async fn stop_stage(&self, stage: &Stage, state: StageState) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let changed = set_state(&mut transaction, stage, state).await?;
        transaction.commit().await?;
        if changed && state == StageState::Finished {
            // This has a transaction of its own, since a worker locks its job before the stage.
            hosted::cancel_jobs(self, stage.id).await?;
        }
        Ok(changed)
    }

    /// Leaves a held stage to be started by hand.
    pub(crate) async fn unschedule_stage(&self, id: i64) -> Result<()> {
        let query = sqlx::query("UPDATE stages SET at_ms = NULL WHERE id = $1 AND state = 'held'");
        query.bind(id).execute(&self.writer).await?;
        Ok(())
    }
}

/// What came of [`Store::run_stage`].
pub(crate) enum Started {
    Now,
    /// Someone else has just changed its state.
    Already,
    /// The running stage of this name has some of the same entrants, so nothing was changed.
    Clash(String),
}

async fn set_state(connection: &mut Connection, stage: &Stage, state: StageState) -> Result<bool> {
    let query = sqlx::query(
        "UPDATE stages SET state = $3, next_round_ms = NULL, changed_ms = $4
         WHERE id = $1 AND state = $2",
    );
    let query = query.bind(stage.id).bind(word(stage.state)).bind(word(state));
    Ok(query.bind(now_ms().cast_signed()).execute(connection).await?.rows_affected() == 1)
}

async fn set_entrants(connection: &mut Connection, stage: i64, entrants: &[Entrant]) -> Result<()> {
    sqlx::query("DELETE FROM entrants WHERE stage = $1")
        .bind(stage)
        .execute(&mut *connection)
        .await?;
    let rows = entrants.iter().map(|entrant| row![stage, entrant.account]).collect();
    insert(connection, "entrants (stage, account)", rows, "").await.map(drop)
}
