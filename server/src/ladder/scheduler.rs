//! Keeps a few of the ladder's matches in the queue, for as long as there is something to learn.
//!
//! Every pod does this. Two that look at the same moment queue a few matches too many, which does
//! no harm.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;
use tracing::debug;

use super::{
    HostedGame, Ladder,
    draw::{Pairing, draw},
};
use crate::{
    base::HOUSE,
    storage::{ActiveVersion, Board, JobKind, NewJob, QueueLength, StoreError},
};

/// The time between two looks at the queue, while workers in other processes may be emptying it...
const BUSY_POLL: Duration = Duration::from_millis(250);
/// ...and while it is empty.
const IDLE_POLL: Duration = Duration::from_secs(5);

/// The matches of a game that are kept waiting, if fewer are in play. A short queue means that each
/// is drawn from fresh ratings.
const LEAST_WAITING: usize = 4;

impl Ladder {
    /// Never ends.
    pub async fn schedule(self: Arc<Self>) {
        let mut changes = self.changes.subscribe();
        loop {
            let filled = self.fill_queue().await;
            let is_busy = filled.unwrap_or_else(|error| {
                debug!(%error, "cannot draw the ladder's matches");
                false
            });
            _ = timeout(if is_busy { BUSY_POLL } else { IDLE_POLL }, changes.changed()).await;
        }
    }

    /// Returns whether any match is waiting or in play.
    pub(super) async fn fill_queue(&self) -> Result<bool, StoreError> {
        let lengths = self.store.queue_lengths().await?;
        let mut jobs = Vec::new();
        for game in &self.games {
            let QueueLength { playing, waiting } =
                lengths.get(game.name()).copied().unwrap_or_default();
            metrics::gauge!("tenhertz_hosted_matches_waiting", "game" => game.name())
                .set(waiting as f64);
            jobs.extend(
                self.next_jobs(game, playing.max(LEAST_WAITING).saturating_sub(waiting)).await?,
            );
        }
        if !jobs.is_empty() {
            self.store.queue_jobs(&jobs).await?;
            self.changes.send_replace(());
        }
        Ok(!(jobs.is_empty() && lengths.is_empty()))
    }

    async fn next_jobs(&self, game: &HostedGame, most: usize) -> Result<Vec<NewJob>, StoreError> {
        let versions = self.active_versions(game).await?;
        if versions.is_empty() {
            return Ok(Vec::new());
        }
        let mut bundled = Vec::new();
        for bot in game.house_bots() {
            let name = format!("{HOUSE}/{bot}");
            bundled.push((bot, self.store.bundled_mean(self.board(game), &name).await?));
        }
        let setting = self.setting(game).await?;
        let pairings = draw(&versions, &bundled, &game.seats(), most, &mut *self.chance.lock());
        let job = |Pairing { is_first, seats }| {
            let (setting, seed) = (setting.clone(), self.next_seed());
            NewJob { kind: JobKind::Ladder, is_first, setting, seed, seats }
        };
        Ok(pairings.into_iter().map(job).collect())
    }

    pub(super) async fn active_versions(
        &self,
        game: &HostedGame,
    ) -> Result<Vec<ActiveVersion>, StoreError> {
        self.store.active_versions(self.board(game), game.rule_set()).await
    }

    fn board<'a>(&'a self, game: &'a HostedGame) -> Board<'a> {
        Board::new(&game.rules.info(), &self.season, Some(&game.variant))
    }
}
