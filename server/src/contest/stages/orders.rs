//! The admin's orders to a stage, and announcements.

use std::collections::HashSet;

use tracing::info;
use warp::http::StatusCode;

use super::Stages;
use crate::{
    base::rule_set,
    net::HttpError,
    storage::{Entrant, Stage, StageState, Started},
};

const LONGEST_ANNOUNCEMENT: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Start,
    Pause,
    Resume,
    /// Ends it with the rounds that are stored.
    Finish,
}

impl Stages {
    /// Carries out an order to the stage called `name` or, with none, to the only one that it can
    /// be meant for. Returns the stage as it then is, and whether this changed it.
    pub async fn order(
        &self,
        order: Order,
        name: Option<&str>,
    ) -> Result<(Stage, bool), HttpError> {
        use {Order::*, StageState::*};
        let stage = match name {
            Some(name) => self.find(name).await?,
            None if order == Resume => self.only(Paused).await?,
            None if order == Pause => self.only(Running).await?,
            None => return Err(HttpError::bad_request("give the stage's `name`")),
        };
        let changed = match (order, stage.state) {
            (Start | Resume, Running) | (Pause, Paused) | (Finish, Finished) => false,
            (Start, Held | Paused) | (Resume, Paused) => self.start(&stage).await?,
            (Pause, Running) => self.store.stop_stage(&stage, Paused).await?,
            (Finish, Running | Paused) => self.store.stop_stage(&stage, Finished).await?,
            (_, Held) => return Err(conflict(format!("{} has not been started", stage.name))),
            (_, Finished) => return Err(conflict(format!("{} is finished", stage.name))),
        };
        info!(stage = stage.name, ?order, changed, "the admin gave an order to a stage");
        self.changed.notify_one();
        Ok((self.find(&stage.name).await?, changed))
    }

    async fn only(&self, state: StageState) -> Result<Stage, HttpError> {
        let mut stages = self.store.stages().await?;
        stages.retain(|stage| stage.state == state);
        match &stages[..] {
            [] => Err(conflict(format!("no stage is {state}"))),
            [stage] => Ok(stage.clone()),
            _ => {
                let names: Vec<_> = stages.iter().map(|stage| stage.name.as_str()).collect();
                Err(HttpError::bad_request(format!("name the stage: {}", names.join(", "))))
            }
        }
    }

    /// Makes a held or paused stage run. Returns `false` if someone else just has.
    pub(super) async fn start(&self, stage: &Stage) -> Result<bool, HttpError> {
        let mut entrants = self.entrants(stage).await?;
        if entrants.is_empty() {
            entrants = self.default_entrants(stage).await?;
        }
        if stage.state == StageState::Held {
            self.check_entrants(stage, &entrants)?;
            self.check_versions(stage, &entrants).await?;
        }
        match self.store.run_stage(stage, &entrants).await? {
            Started::Now => Ok(true),
            Started::Already => Ok(false),
            Started::Clash(other) => Err(conflict(format!(
                "{other} is running with some of the same entrants; let it finish, or pause it"
            ))),
        }
    }

    /// A hosted stage that no one has handed in a bot for would be all absences.
    async fn check_versions(&self, stage: &Stage, entrants: &[Entrant]) -> Result<(), HttpError> {
        if !stage.hosted {
            return Ok(());
        }
        let ready = self.store.hosted_entrants(stage).await?;
        if ready.iter().any(|ready| entrants.iter().any(|it| it.account == ready.account)) {
            return Ok(());
        }
        let (name, game) = (&stage.name, rule_set::title(&stage.game, stage.rules()));
        Err(HttpError::bad_request(format!("no entrant of {name} has handed in a bot for {game}")))
    }

    /// The entrants of a stage that was given none, on a server with no roster: the accounts that
    /// are connected or, for a hosted stage, those that have an active version.
    pub async fn default_entrants(&self, stage: &Stage) -> Result<Vec<Entrant>, HttpError> {
        if stage.hosted {
            return Ok(self.store.hosted_entrants(stage).await?);
        }
        let players = self.services.fanout().players().await.into_iter();
        let names: HashSet<_> =
            players.filter(|it| it.connected).flat_map(|it| it.account).collect();
        let mut accounts = self.store.possible_entrants().await?;
        accounts.retain(|account| names.contains(&account.name));
        Ok(accounts)
    }

    /// Announces `text` on every pod.
    pub async fn say(&self, text: &str) -> Result<(), HttpError> {
        let text = text.trim();
        let length = text.chars().count();
        if !(1..=LONGEST_ANNOUNCEMENT).contains(&length) || text.contains(char::is_control) {
            return Err(HttpError::bad_request(format!(
                "an announcement is one line of 1 to {LONGEST_ANNOUNCEMENT} characters"
            )));
        }
        self.store.announce(text).await?;
        info!(text, "the admin made an announcement");
        self.changed.notify_one();
        Ok(())
    }
}

fn conflict(message: String) -> HttpError {
    HttpError::new(StatusCode::CONFLICT, message)
}
