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

use anyhow::{Context, anyhow, ensure};
use futures::future::join_all;
use parking_lot::Mutex;
use tenhertz_shared::game::{AnyRules, Plan, Seat, Tick};
use tokio_util::sync::CancellationToken;

use super::{
    Contender, Schedule,
    progress::Terminal,
    replay_file,
    results::{Results, Tally},
    runner::{Incident, MatchOutcome, MatchSpec, run_match},
    schedule::Fixture,
};
use crate::{
    base::{Admission, Terms},
    bots::{
        BotKind, Launcher,
        sandbox::{self, Report, Sandbox},
    },
    games::Games,
};

/// A command's listener, two connections, its pipes, its watchdog's, and a handle on each process.
/// A thread's runtime takes no more.
const FILES_PER_BOT: u64 = 8;
const FILES_SPARE: u64 = 32;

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
    /// The folder to save the output of each sandboxed bot in.
    pub logs: Option<PathBuf>,
    pub sandbox: sandbox::Settings,
}

/// What the threads of a running tournament share.
struct Shared<'a> {
    next_batch: AtomicUsize,
    tally: Mutex<Tally>,
    progress: &'a Terminal,
    stop: CancellationToken,
}

impl Tournament {
    /// Plays on `jobs` threads until all games are over, `stop` is cancelled, or the runner fails.
    /// The results of the games that finished come back in every case. Every process that it
    /// started has ended by then.
    pub fn run(
        &self,
        jobs: usize,
        progress: &Terminal,
        stop: &CancellationToken,
    ) -> (Results, anyhow::Result<()>) {
        let tally = Mutex::new(Tally::new(self.contenders.len(), self.schedule.is_solo()));
        let shared = Shared { next_batch: 0.into(), tally, progress, stop: stop.child_token() };
        let outcome = thread::scope(|scope| {
            let work = || {
                // An error or a panic here stops the other threads.
                let stop_all = shared.stop.drop_guard_ref();
                self.work(&shared)?;
                stop_all.disarm();
                Ok(())
            };
            let start = |_| {
                let worker = thread::Builder::new().spawn_scoped(scope, work);
                worker.inspect_err(|_| shared.stop.cancel()).context("cannot start a thread")
            };
            let workers: Vec<_> = (0..jobs).map(start).collect();
            // Each is joined, since the scope would pass on a panic that is left.
            let outcomes = workers.into_iter().map(|worker| {
                worker?.join().unwrap_or_else(|_| Err(anyhow!("the runner has a bug")))
            });
            outcomes.fold(Ok(()), Result::and)
        });
        let game = self.rules.info().name;
        (shared.tally.into_inner().results(game, &self.contenders, &self.schedule), outcome)
    }

    /// As many of `jobs` as the limit on open files allows, once that has been raised. Past it,
    /// bots would seem never to connect.
    pub fn jobs_within_file_limit(&self, jobs: usize) -> anyhow::Result<usize> {
        let has_sandbox = self.contenders.iter().any(|it| matches!(it.kind, BotKind::Sandbox(_)));
        let for_each_job = FILES_PER_BOT * (self.commands() as u64 + u64::from(has_sandbox) + 1);
        let wanted = FILES_SPARE + for_each_job * jobs as u64;
        let limit = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted).min(wanted);
        let (possible, least) =
            (limit.saturating_sub(FILES_SPARE) / for_each_job, FILES_SPARE + for_each_job);
        ensure!(possible > 0, "these bots need {least} open files, and `ulimit -n` allows {limit}");
        Ok(possible as usize)
    }

    fn commands(&self) -> usize {
        self.contenders.iter().filter(|it| matches!(it.kind, BotKind::Command(_))).count()
    }

    fn work(&self, shared: &Shared) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let sandbox = Sandbox::new(self.sandbox.clone());
        while !shared.stop.is_cancelled()
            && let index = shared.next_batch.fetch_add(1, Ordering::Relaxed)
            && let Some(batch) = self.schedule.batch(index, self.commands() > 0)
        {
            runtime.block_on(async {
                let mut launchers = BTreeMap::new();
                let play = self.play_batch(batch, &mut launchers, &sandbox, shared);
                let played = shared.stop.run_until_cancelled(play).await;
                let gently = played.is_some();
                join_all(launchers.into_values().map(|launcher| launcher.shut_down(gently))).await;
                played.unwrap_or(Ok(()))
            })?;
        }
        runtime.block_on(sandbox.shut_down());
        Ok(())
    }

    async fn play_batch(
        &self,
        batch: Range<usize>,
        launchers: &mut BTreeMap<usize, Launcher>,
        sandbox: &Sandbox,
        shared: &Shared<'_>,
    ) -> anyhow::Result<()> {
        for game in batch {
            let (mut entries, mut all_reports, mut saved) = (Vec::new(), Vec::new(), Ok(()));
            for fixture in self.schedule.fixtures(game) {
                let played = self.play(&fixture, launchers, sandbox, shared.progress).await;
                let MatchOutcome { record, replay, conduct, reports } =
                    played.with_context(|| format!("game {}", game + 1))?;
                saved = saved.and_then(|()| self.save(&fixture, replay, shared.progress));
                for (&(who, _), report) in fixture.seats.iter().zip(reports) {
                    let Some(report) = report else { continue };
                    saved = saved.and_then(|()| self.save_log(game, who, &report));
                    all_reports.push((who, report));
                }
                let seats = record.seats.iter().map(|seat| {
                    let (placing, index) = (seat.placing, seat.placing.seat.index());
                    (fixture.seats[index].0, placing, conduct[index].clone())
                });
                entries.push(seats.collect());
            }
            // A game counts even if its replay could not be saved.
            shared.tally.lock().add(&entries);
            all_reports.iter().for_each(|(who, report)| shared.tally.lock().add_fuel(*who, report));
            shared.progress.finished_game();
            saved?;
        }
        Ok(())
    }

    async fn play(
        &self,
        fixture: &Fixture,
        launchers: &mut BTreeMap<usize, Launcher>,
        sandbox: &Sandbox,
        progress: &Terminal,
    ) -> anyhow::Result<MatchOutcome> {
        for &(who, _) in &fixture.seats {
            if let Entry::Vacant(entry) = launchers.entry(who) {
                let (kind, game) = (&self.contenders[who].kind, self.rules.info().name);
                entry.insert(Launcher::new(kind, &self.games, game, sandbox).await?);
            }
        }
        let mut idle: BTreeMap<_, _> = launchers.iter_mut().collect();
        let seated = fixture.seats.iter().filter_map(|(who, _)| idle.remove(who)).collect();
        let on_incident = |seat: Seat, incident: Incident| {
            progress.incident(fixture.game, fixture.seats[seat.index()].0, incident)
        };
        run_match(self.spec(fixture), seated, &on_incident).await
    }

    fn save(
        &self,
        fixture: &Fixture,
        replay: Option<Vec<u8>>,
        progress: &Terminal,
    ) -> anyhow::Result<()> {
        match (&self.replays, replay) {
            (Some(folder), Some(replay)) => {
                let other_path = replay_file::save(folder, &self.replay_name(fixture), &replay)?;
                other_path.inspect(|path| progress.replay_renamed(path));
            }
            (Some(_), None) => progress.replay_lost(fixture.game),
            (None, _) => {}
        }
        Ok(())
    }

    /// Such as `rogue-7-0012-mybot.log`. It replaces an earlier run's.
    fn save_log(&self, game: usize, who: usize, report: &Report) -> anyhow::Result<()> {
        let Some(folder) = &self.logs else { return Ok(()) };
        let (name, seed) = (self.rules.info().name, self.schedule.seed);
        let bot = &self.contenders[who].who.name;
        let path = folder.join(format!("{name}-{seed}-{:04}-{bot}.log", game + 1));
        fs::write(&path, &report.output).with_context(|| format!("cannot write {}", path.display()))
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
        format!("{game}-{seed}-{number:04}-{names}")
    }
}
