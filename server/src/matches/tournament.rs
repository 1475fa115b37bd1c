//! Many games between the same bots, on every core: what `tenhertz match` runs.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs,
    ops::Range,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use anyhow::Context;
use futures::future::join_all;
use parking_lot::Mutex;
use tenhertz_shared::game::{AnyRules, Placing, Plan, Seat, Tick};
use tokio_util::sync::CancellationToken;

use super::{
    Contender, Schedule,
    results::{Results, Tally},
    runner::{MatchSpec, run_match},
    schedule::Fixture,
};
use crate::{
    base::{Admission, Terms},
    bots::{BotKind, Fault, Launcher},
    games::Games,
    replay,
};

pub(crate) struct Tournament {
    pub games: Games,
    pub rules: Arc<dyn AnyRules>,
    pub plan: Plan,
    pub contenders: Vec<Contender>,
    pub schedule: Schedule,
    /// Every action takes effect this many ticks late.
    pub lag: Tick,
    /// The folder to save each game in.
    pub replays: Option<PathBuf>,
}

/// Is told of the games as they are played, from any thread.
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
        Ok(shared.tally.into_inner().results(
            self.rules.info().name,
            &self.contenders,
            &self.schedule,
        ))
    }

    fn work(&self, shared: &Shared) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let has_commands =
            self.contenders.iter().any(|contender| matches!(contender.kind, BotKind::Command(_)));
        while !shared.stop.is_cancelled()
            && let index = shared.next_batch.fetch_add(1, Ordering::Relaxed)
            && let Some(batch) = self.schedule.batch(index, has_commands)
        {
            runtime.block_on(async {
                let mut launchers = BTreeMap::new();
                let play = self.play_batch(batch, &mut launchers, shared);
                let played = shared.stop.run_until_cancelled(play).await;
                let gently = played.is_some();
                join_all(launchers.into_values().map(|launcher| launcher.shut_down(gently))).await;
                played.unwrap_or(Ok(()))
            })?;
        }
        Ok(())
    }

    async fn play_batch(
        &self,
        batch: Range<usize>,
        launchers: &mut BTreeMap<usize, Launcher>,
        shared: &Shared<'_>,
    ) -> anyhow::Result<()> {
        for game in batch {
            let mut placings = Vec::new();
            for fixture in self.schedule.fixtures(game) {
                let played = self.play(&fixture, launchers, shared.progress).await;
                placings.extend(played.with_context(|| format!("game {}", game + 1))?);
            }
            shared.tally.lock().add(&placings);
            shared.progress.finished_game();
        }
        Ok(())
    }

    /// Plays one match, saves its replay, and returns each contender's placing.
    async fn play(
        &self,
        fixture: &Fixture,
        launchers: &mut BTreeMap<usize, Launcher>,
        progress: &dyn Progress,
    ) -> anyhow::Result<Vec<(usize, Placing)>> {
        for &(who, _) in &fixture.seats {
            if let Entry::Vacant(entry) = launchers.entry(who) {
                let (kind, game) = (&self.contenders[who].kind, self.rules.info().name);
                entry.insert(Launcher::new(kind, &self.games, game).await?);
            }
        }
        let mut idle: BTreeMap<_, _> = launchers.iter_mut().collect();
        let seated = fixture.seats.iter().filter_map(|(who, _)| idle.remove(who)).collect();
        let contender_in = |seat: Seat| fixture.seats[seat.index()].0;
        let on_forfeit =
            |seat, fault: &Fault| progress.forfeited(fixture.game, contender_in(seat), fault);
        let outcome = run_match(self.spec(fixture), seated, &on_forfeit).await?;

        if let Some((folder, file)) = self.replays.as_ref().zip(outcome.replay) {
            let path = folder.join(self.replay_name(fixture));
            fs::write(&path, file).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let placings = outcome.record.seats.iter().map(|seat| seat.placing);
        Ok(placings.map(|placing| (contender_in(placing.seat), placing)).collect())
    }

    fn spec(&self, fixture: &Fixture) -> MatchSpec {
        let seat = |&(who, seed): &(usize, u64)| (self.contenders[who].who.clone(), seed);
        MatchSpec {
            number: fixture.game as u64 + 1,
            rules: self.rules.clone(),
            plan: self.plan.clone(),
            // These results are not stored, so they belong to no season.
            terms: Terms::new(Admission::Arranged, true, "".into()),
            seed: fixture.seed,
            seats: fixture.seats.iter().map(seat).collect(),
            lag: self.lag,
            wants_replay: self.replays.is_some(),
        }
    }

    /// Such as `rogue-7-0012-simple-advanced`: the game, the seed, its number and its first seats.
    fn replay_name(&self, fixture: &Fixture) -> String {
        let (game, seed) = (self.rules.info().name, self.schedule.seed);
        let names = fixture.seats.iter().map(|(who, _)| self.contenders[*who].who.name.as_str());
        let (number, names) = (fixture.game + 1, names.take(3).collect::<Vec<_>>().join("-"));
        format!("{game}-{seed}-{number:04}-{names}.{}", replay::EXTENSION)
    }
}
