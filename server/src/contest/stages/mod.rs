//! A stage is a fixed set of entrants who play a fixed number of rounds under equal conditions.
//!
//! The database holds all of a stage's state. The admin's [orders] only change rows. On every pod
//! the [supervisor] reads those rows and opens lobbies, and on one pod it plays each [round]. So a
//! restart, or another pod, carries on from the last round that was stored. A [hosted] stage has no
//! lobby, and its rounds are played by workers.

mod definition;
mod hosted;
mod orders;
mod results;
mod round;
mod supervisor;

use std::{sync::Arc, time::Duration};

use tokio::sync::Notify;
use tokio_util::task::TaskTracker;

pub use self::definition::is_definition;
pub(crate) use self::{
    definition::Definition,
    orders::Order,
    results::{Results, Standing},
};
use crate::{
    base::near,
    bots::House,
    ladder::Ladder,
    net::HttpError,
    sessions::Services,
    storage::{Entrant, Stage, StageState, Store, StoreError},
};

pub(crate) struct Stages {
    services: Arc<Services>,
    store: Store,
    house: Arc<House>,
    ladder: Arc<Ladder>,
    /// The break before a round.
    pause: Duration,
    /// How much longer a round waits for entrants who are missing.
    wait: Duration,
    /// Wakes the supervisor, so that it need not wait for its next look at the database.
    changed: Notify,
    rounds: TaskTracker,
}

impl Stages {
    pub fn new(
        store: Store,
        house: Arc<House>,
        ladder: Arc<Ladder>,
        pause: Duration,
        wait: Duration,
    ) -> Arc<Self> {
        let (services, changed, rounds) =
            (house.services.clone(), Notify::new(), TaskTracker::new());
        Arc::new(Self { services, store, house, ladder, pause, wait, changed, rounds })
    }

    /// The stage of this name, in any letter case.
    pub async fn find(&self, name: &str) -> Result<Stage, HttpError> {
        let stages = self.store.stages().await?;
        let found = stages.iter().find(|stage| stage.name.eq_ignore_ascii_case(name.trim()));
        found.cloned().ok_or_else(|| {
            HttpError::not_found(near::unknown("stage", name, stages.iter().map(|it| &it.name)))
        })
    }

    /// Until it starts, a stage that was given no entrants has the roster's teams as they now are.
    pub async fn entrants(&self, stage: &Stage) -> Result<Vec<Entrant>, StoreError> {
        let entrants = self.store.entrants(stage.id).await?;
        if entrants.is_empty() && stage.state == StageState::Held {
            return self.store.roster_entrants().await;
        }
        Ok(entrants)
    }

    pub async fn results(&self, stage: &Stage) -> Result<Results, StoreError> {
        Ok(Results {
            rank_by: stage.rank_by,
            entrants: self.entrants(stage).await?,
            attendance: self.store.attendance(stage).await?,
            seats: self.store.stage_seats(stage).await?,
        })
    }

    /// Waits until any round that has been played to its end is stored.
    pub async fn flushed(&self) {
        self.rounds.close();
        self.rounds.wait().await;
    }
}
