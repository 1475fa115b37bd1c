//! Claims jobs from the queue, has them played, and stores what comes of them.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use tokio::time::{sleep, timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{debug, warn};

use super::{QueueChanges, inputs::Inputs, play::MatchThread};
use crate::{
    bots::sandbox,
    games::Games,
    hub::log_stored,
    storage::{Job, JobResult, Store, StoreError},
};

/// A job whose worker has not been heard of for this long is given to another.
const LEASE: Duration = Duration::from_secs(15);
const RENEW_INTERVAL: Duration = Duration::from_secs(3);
/// The time between two looks at an empty queue.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A match that gives no result is played this many times in all, with this pause in between.
const MOST_ATTEMPTS: i64 = 3;
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// The workers of one process, each of which plays one match at a time.
pub(crate) struct Workers {
    tasks: TaskTracker,
    stop: CancellationToken,
}

impl Workers {
    /// `games` need not have the server's world or options, since each job brings its own.
    pub fn start(
        count: usize,
        store: &Store,
        games: &Games,
        changes: &QueueChanges,
    ) -> anyhow::Result<Self> {
        let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
        let inputs = Arc::new(Inputs::new(store.clone(), games.clone()));
        for _ in 0..count {
            sandbox::ensure_built_in()?;
            let thread =
                MatchThread::start().context("cannot start a thread for hosted matches")?;
            let (store, inputs, changes) = (store.clone(), inputs.clone(), changes.clone());
            tasks.spawn(Worker { store, inputs, thread, changes }.run(stop.clone()));
        }
        tasks.close();
        Ok(Self { tasks, stop })
    }

    /// Gives the matches in play back to the queue, for another worker to play from the start.
    pub async fn stop(&self) {
        self.stop.cancel();
        self.tasks.wait().await;
    }
}

struct Worker {
    store: Store,
    inputs: Arc<Inputs>,
    thread: MatchThread,
    changes: QueueChanges,
}

impl Worker {
    async fn run(self, stop: CancellationToken) {
        let mut changes = self.changes.subscribe();
        while !stop.is_cancelled() {
            match self.store.claim_job(LEASE).await {
                Ok(Some(job)) => {
                    // If this fails, the lease runs out and the job is claimed again.
                    if let Err(error) = self.work_on(&job, &stop).await {
                        warn!(id = %format_args!("m{}", job.id), %error, "cannot close a hosted match");
                    }
                    self.changes.send_replace(());
                    continue;
                }
                Ok(None) => {}
                Err(error) => debug!(%error, "cannot read the queue of hosted matches"),
            }
            stop.run_until_cancelled(timeout(POLL_INTERVAL, changes.changed())).await;
        }
    }

    async fn work_on(&self, job: &Job, stop: &CancellationToken) -> Result<(), StoreError> {
        if job.attempt > MOST_ATTEMPTS {
            let cause = job.cause.as_deref().unwrap_or("its workers stopped answering");
            warn!(id = %format_args!("m{}", job.id), cause, "a hosted match is given up");
            return self.store.fail_job(job, cause).await;
        }
        let played = tokio::select! {
            played = self.play(job) => played,
            () = self.hold_lease(job) => return Ok(()),
            () = stop.cancelled() => return self.store.release_job(job).await,
        };
        match played {
            Ok(result) => {
                if self.store.finish_job(job, &result).await? {
                    log_stored(&result.record);
                }
                Ok(())
            }
            Err(error) => {
                let cause = format!("{error:#}");
                warn!(id = %format_args!("m{}", job.id), cause, "a hosted match gave no result");
                self.store.retry_job(job, &cause, RETRY_AFTER).await
            }
        }
    }

    async fn play(&self, job: &Job) -> anyhow::Result<JobResult> {
        self.thread.play(self.inputs.load(job).await?).await
    }

    /// Ends once the job is another worker's, or closed.
    async fn hold_lease(&self, job: &Job) {
        loop {
            sleep(RENEW_INTERVAL).await;
            if let Ok(false) = self.store.renew_job(job, LEASE).await {
                return;
            }
        }
    }
}
