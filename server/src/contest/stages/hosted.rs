//! One round of a hosted stage. Its matches are jobs, and the worker that stores the last of them
//! counts the round.

use tenhertz_shared::game::Plan;
use tracing::info;

use super::{
    Stages,
    definition::group_size,
    round::{attendance, draw_round, with_opponents},
};
use crate::storage::{Entrant, JobKind, JobSeat, NewJob, Stage, StoreError};

impl Stages {
    /// Queues the round after those that `stage` has played, unless that is done already.
    pub(super) async fn queue_round(&self, stage: &Stage, plan: &Plan) -> Result<(), StoreError> {
        if self.store.is_round_queued(stage).await? {
            return Ok(());
        }
        let Some(setting) = self.ladder.setting_with(&stage.game, &stage.options).await? else {
            return Ok(());
        };
        let results = self.results(stage).await?;
        let versions = Vec::from_iter(results.entrants.iter().map(version_of));
        let is_present = |entrant: usize| versions[entrant].is_some();
        let draw = draw_round(stage, &results, group_size(stage, plan), is_present).await;

        let round = stage.played + 1;
        let seed = self.house.seed_of(&format!("{} {round}", stage.name));
        let job = |group: &Vec<usize>| {
            let own = group.iter().filter_map(|&entrant| versions[entrant].map(JobSeat::Version));
            let bots = |bot: &str, count| vec![JobSeat::Bundled(bot.into()); count];
            let seats = with_opponents(stage, plan, own.collect(), bots);
            NewJob { kind: JobKind::Stage, is_first: false, setting: setting.clone(), seed, seats }
        };
        let jobs = Vec::from_iter(draw.groups.iter().map(job));
        let attendance = attendance(round, &results, is_present, &draw);
        if self.store.queue_round(stage, &attendance, &jobs).await? {
            info!(stage = stage.name, round, groups = jobs.len(), "a hosted round is queued");
            self.ladder.changes.send_replace(());
        }
        Ok(())
    }
}

/// An entrant without one is absent.
fn version_of(entrant: &Entrant) -> Option<i64> {
    entrant.playable_version.filter(|_| entrant.void_reason.is_none())
}
