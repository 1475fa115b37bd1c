//! Private matches, as fast as the bots can answer: what `tenhertz match` runs.
//!
//! Each core runs a game loop of its own in lockstep. Nothing here races: a [`table`] asks
//! each seat in turn for one action, and only then lets the loop step. So the results follow from
//! the seed and from what the bots say, however many cores there are and however busy.

mod contender;
mod door;
mod player;
mod remote;
mod results;
mod schedule;
mod table;

use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use futures::future::join_all;
use parking_lot::Mutex;
use tenhertz_shared::game::{AnyRules, Plan};
use tokio_util::sync::CancellationToken;

pub(crate) use contender::{Contender, resolve};
use player::Player;
pub(crate) use remote::Fault;
pub(crate) use results::Results;
use results::Tally;
pub(crate) use schedule::Schedule;

pub(crate) struct Tournament {
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub contenders: Vec<Contender>,
    pub schedule: Schedule,
    /// How long a command has to connect and join. `None` waits for ever.
    pub start_timeout: Option<Duration>,
    /// How long a command has to answer a tick. `None` waits for ever.
    pub deadline: Option<Duration>,
    /// Whether commands get the terminal, for a debugger to use.
    pub on_terminal: bool,
    /// The folder to save each game in.
    pub replays: Option<PathBuf>,
}

/// Hears of the games as they are played, from any thread.
pub(crate) trait Progress: Sync {
    fn forfeited(&self, game: usize, contender: usize, fault: &Fault);
    fn finished_game(&self);
}

/// What the threads of a running tournament share.
struct Shared<'a> {
    next_batch: AtomicUsize,
    tally: Mutex<Tally>,
    progress: &'a dyn Progress,
    stop: CancellationToken,
}

impl Tournament {
    /// Plays on `jobs` threads until all games are over or `stop` is cancelled. Every process that
    /// it started has ended by the time it returns.
    pub fn run(
        &self,
        jobs: usize,
        progress: &dyn Progress,
        stop: &CancellationToken,
    ) -> anyhow::Result<Results> {
        let tally = Mutex::new(Tally::new(self.contenders.len(), self.schedule.is_solo()));
        let shared = Shared { next_batch: 0.into(), tally, progress, stop: stop.child_token() };
        thread::scope(|scope| {
            let work = || self.work(&shared).inspect_err(|_| shared.stop.cancel());
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        Ok(shared.tally.into_inner().results(self))
    }

    fn work(&self, shared: &Shared) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let has_commands = self.contenders.iter().any(|contender| contender.argv.is_some());
        while !shared.stop.is_cancelled()
            && let index = shared.next_batch.fetch_add(1, Ordering::Relaxed)
            && let Some(batch) = self.schedule.batch(index, has_commands)
        {
            runtime.block_on(async {
                let mut players = BTreeMap::new();
                let play = self.play_batch(batch, &mut players, shared);
                let played = shared.stop.run_until_cancelled(play).await;
                let gently = played.is_some();
                join_all(players.into_values().map(|player| player.dismiss(gently))).await;
                played.unwrap_or(Ok(()))
            })?;
        }
        Ok(())
    }

    async fn play_batch<'t>(
        &'t self,
        batch: Range<usize>,
        players: &mut BTreeMap<usize, Player<'t>>,
        shared: &Shared<'_>,
    ) -> anyhow::Result<()> {
        for game in batch {
            let mut placings = Vec::new();
            for fixture in self.schedule.fixtures(game) {
                for &(who, _) in &fixture.seats {
                    if let Entry::Vacant(entry) = players.entry(who) {
                        entry.insert(Player::new(self, who).await?);
                    }
                }
                placings.extend(table::play(self, &fixture, players, shared.progress).await?);
            }
            shared.tally.lock().add(&placings);
            shared.progress.finished_game();
        }
        Ok(())
    }
}
