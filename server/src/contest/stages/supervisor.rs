//! Keeps this pod in step with what the database says of stages and announcements.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::{debug, info, warn};
use warp::http::StatusCode;

use super::{Stages, definition};
use crate::{
    base::{StageRound, now_ms},
    cluster::LeaseKey,
    engine::Lobby,
    storage::{Stage, StageState, StoreError},
};

/// It is also how often a stage's lease is claimed again, so it must be well under a lease's life.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Of more announcements than this between two polls, bots get only the newest.
const ANNOUNCEMENTS_PER_POLL: u32 = 20;

/// A round that this pod is gathering, playing or storing.
struct OwnRound {
    lobby: Lobby,
    /// Dropping it gives the round up, unless that has begun.
    wanted: Option<DropGuard>,
    is_over: CancellationToken,
}

impl Stages {
    /// Runs until the server begins to drain.
    pub async fn supervise(self: Arc<Self>) {
        let (mut rounds, mut last_said) = (HashMap::new(), None);
        while !self.services.hub.is_draining() {
            let stages = self.follow_stages(&mut rounds).await;
            if let Err(error) = stages.and(self.pass_on_announcements(&mut last_said).await) {
                debug!(%error, "cannot read the stages");
            }
            _ = timeout(POLL_INTERVAL, self.changed.notified()).await;
        }
    }

    async fn follow_stages(
        self: &Arc<Self>,
        rounds: &mut HashMap<i64, OwnRound>,
    ) -> Result<(), StoreError> {
        rounds.retain(|_, round| !round.is_over.is_cancelled());
        let mut running = Vec::new();
        for stage in self.store.stages_due(now_ms()).await? {
            if stage.state == StageState::Held {
                self.start_on_time(&stage).await?;
            } else if let Some(lobby) = self.lobby(&stage).await? {
                match stage.hosted {
                    true => self.queue_round(&stage, &lobby.plan).await?,
                    false => running.push((stage, lobby)),
                }
            }
        }
        let mut lobbies: Vec<_> = running.iter().map(|(_, lobby)| lobby.clone()).collect();
        for (id, round) in rounds.iter_mut() {
            let is_running = lobbies.iter().any(|lobby| lobby.stage.id == *id);
            if !(self.leads(*id).await && is_running) {
                round.wanted = None;
            }
            // A pause waits for the round in play, whose entrants must still find their seats.
            lobbies.extend((!is_running).then(|| round.lobby.clone()));
        }
        self.services.hub.set_lobbies(lobbies).await;
        for (stage, lobby) in running {
            if !rounds.contains_key(&stage.id) && self.leads(stage.id).await {
                rounds.insert(stage.id, self.spawn_round(stage, lobby));
            }
        }
        Ok(())
    }

    /// Whether this is the pod that plays the stage.
    async fn leads(&self, stage: i64) -> bool {
        match &self.services.cluster {
            Some(cluster) => cluster.holds(&LeaseKey::Stage(stage)).await,
            None => true,
        }
    }

    /// `None` if this pod's games do not allow the stage.
    async fn lobby(&self, stage: &Stage) -> Result<Option<Lobby>, StoreError> {
        let request = match definition::request(stage, &self.services.games) {
            Ok(request) => request,
            Err(error) => {
                warn!(
                    stage = stage.name,
                    cause = error.message,
                    "pausing a stage that cannot be played"
                );
                return self.store.stop_stage(stage, StageState::Paused).await.map(|_| None);
            }
        };
        let entrants = self.store.entrants(stage.id).await?.into_iter();
        let entrants = entrants.filter(|entrant| entrant.void_reason.is_none());
        let (id, name, round) = (stage.id, stage.name.as_str().into(), stage.played + 1);
        Ok(Some(Lobby {
            stage: StageRound { id, name, round },
            rules: request.rules,
            plan: request.plan,
            entrants: entrants.map(|entrant| entrant.player.to_lowercase()).collect(),
        }))
    }

    /// A stage that clashes with a running one waits for it.
    async fn start_on_time(&self, stage: &Stage) -> Result<(), StoreError> {
        match self.start(stage).await {
            Ok(true) => {
                info!(stage = stage.name, "a stage has started at its time");
                self.changed.notify_one();
            }
            Err(error) if error.status == StatusCode::BAD_REQUEST => {
                warn!(
                    stage = stage.name,
                    cause = error.message,
                    "a stage could not start at its time"
                );
                self.store.unschedule_stage(stage.id).await?;
            }
            Ok(false) | Err(_) => {}
        }
        Ok(())
    }

    fn spawn_round(self: &Arc<Self>, stage: Stage, lobby: Lobby) -> OwnRound {
        let (give_up, is_over) = (CancellationToken::new(), CancellationToken::new());
        let (stages, on_end) = (self.clone(), is_over.clone().drop_guard());
        let round =
            OwnRound { lobby: lobby.clone(), wanted: Some(give_up.clone().drop_guard()), is_over };
        self.rounds.spawn(async move {
            let outcome = stages.play_round(&stage, &lobby, &give_up).await;
            drop(on_end);
            match outcome {
                Ok(()) => stages.changed.notify_one(),
                Err(error) => warn!(stage = stage.name, %error, "a round will be tried again"),
            }
        });
        round
    }

    /// `last` is the id of the last one that was passed on. The first look only sets it.
    async fn pass_on_announcements(&self, last: &mut Option<i64>) -> Result<(), StoreError> {
        let newest_first = self.store.announcements(ANNOUNCEMENTS_PER_POLL).await?;
        let known = last.replace(newest_first.first().map_or(0, |newest| newest.id));
        let fresh = newest_first.iter().rev().filter(|it| known.is_some_and(|known| it.id > known));
        fresh.for_each(|announcement| self.services.hub.announce(&announcement.text));
        Ok(())
    }
}
