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
use tenhertz_shared::game::{AnyRules, Placing, Plan, Seat, Tick};
use tokio_util::sync::CancellationToken;

use super::{
    Contender, Schedule,
    progress::Terminal,
    replay_file,
    results::Results,
    rows::{GameRow, PlayerRow},
    runner::{Incident, MatchOutcome, MatchSpec, run_match},
    schedule::Fixture,
    tally::Tally,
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
    /// How many games, from the first, keep their rows in the results.
    pub rows: usize,
}

/// A launcher for each contender. In a paired test the field has a set for each version, so that a
/// bot which keeps state is in the same state for both.
type Launchers = BTreeMap<(Option<usize>, usize), Launcher>;

/// The matches of one game, with what came of them.
type Played = Vec<(Fixture, MatchOutcome)>;

/// What the threads of a running tournament share.
struct Shared<'a> {
    next_batch: AtomicUsize,
    tally: Mutex<Tally>,
    /// The games of a paired test that finished before an earlier one. It takes them in order, so
    /// that it stops at the same game on any number of threads.
    waiting: Mutex<BTreeMap<usize, Played>>,
    progress: &'a Terminal,
    stop: CancellationToken,
}

impl Tournament {
    /// Plays on `jobs` threads until all games are over, a paired test is sure, `stop` is cancelled,
    /// or the runner fails. The results of the games that finished come back in every case. Every
    /// process that it started has ended by then.
    pub fn run(
        &self,
        jobs: usize,
        progress: &Terminal,
        stop: &CancellationToken,
    ) -> (Results, anyhow::Result<()>) {
        let bots = Contender::by_bot(&self.contenders).count();
        let (solo, paired) = (self.schedule.is_solo(), self.schedule.is_paired());
        let shared = Shared {
            next_batch: 0.into(),
            tally: Mutex::new(Tally::new(bots, solo, paired, self.rows)),
            waiting: Mutex::default(),
            progress,
            stop: stop.child_token(),
        };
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
        let processes = self.commands() as u64 * if self.schedule.is_paired() { 2 } else { 1 };
        let for_each_job = FILES_PER_BOT * (processes + u64::from(has_sandbox) + 1);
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
            && !shared.tally.lock().is_decided()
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
        launchers: &mut Launchers,
        sandbox: &Sandbox,
        shared: &Shared<'_>,
    ) -> anyhow::Result<()> {
        for game in batch.take_while(|_| !shared.tally.lock().is_decided()) {
            let mut played = Vec::new();
            for fixture in self.schedule.fixtures(game) {
                let outcome = self.play(&fixture, launchers, sandbox, shared.progress).await;
                played.push((fixture, outcome.with_context(|| format!("game {}", game + 1))?));
            }
            if !self.schedule.is_paired() {
                self.count(game, played, shared)?;
                continue;
            }
            let mut waiting = shared.waiting.lock();
            waiting.insert(game, played);
            while let Some(next) = { shared.tally.lock().next_wanted() }
                && let Some(played) = waiting.remove(&next)
            {
                self.count(next, played, shared)?;
            }
        }
        Ok(())
    }

    async fn play(
        &self,
        fixture: &Fixture,
        launchers: &mut Launchers,
        sandbox: &Sandbox,
        progress: &Terminal,
    ) -> anyhow::Result<MatchOutcome> {
        let keys = fixture.seats.iter().map(|&(who, _)| (fixture.version, who));
        for key @ (_, who) in keys.clone() {
            if let Entry::Vacant(entry) = launchers.entry(key) {
                let (kind, game) = (&self.contenders[who].kind, self.rules.info().name);
                entry.insert(Launcher::new(kind, &self.games, game, sandbox).await?);
            }
        }
        let mut idle: BTreeMap<_, _> = launchers.iter_mut().collect();
        let seated = keys.filter_map(|key| idle.remove(&key)).collect();
        let on_incident = |seat: Seat, incident: Incident| {
            let bot = self.contenders[fixture.seats[seat.index()].0].bot;
            progress.incident(fixture.game, bot, incident)
        };
        run_match(self.spec(fixture), seated, &on_incident).await
    }

    /// Saves a game's files and adds it to the tally. It counts even if a file cannot be saved.
    fn count(&self, game: usize, played: Played, shared: &Shared) -> anyhow::Result<()> {
        let (mut players, mut saved) = (Vec::new(), Ok(()));
        for (index, (fixture, outcome)) in played.into_iter().enumerate() {
            let MatchOutcome { record, replay, conduct, stats, reports } = outcome;
            let mut path = None;
            saved = saved
                .and_then(|()| self.save(&fixture, replay, shared.progress).map(|it| path = it));
            for (&(who, _), report) in fixture.seats.iter().zip(reports) {
                let Some(report) = report else { continue };
                saved = saved.and_then(|()| self.save_log(&fixture, who, &report));
                shared.tally.lock().add_fuel(self.contenders[who].bot, &report);
            }
            players.extend(record.seats.iter().map(|seat| {
                let Placing { seat, rank, score, won, forfeit, .. } = seat.placing;
                PlayerRow {
                    bot: self.contenders[fixture.seats[seat.index()].0].bot,
                    group: index + 1,
                    seat,
                    rank,
                    score,
                    won,
                    forfeit,
                    stats: stats[seat.index()].clone(),
                    conduct: conduct[seat.index()].clone(),
                    replay: path.as_ref().map(|path| path.display().to_string()),
                }
            }));
        }
        shared.tally.lock().add(GameRow { game: game + 1, players });
        shared.progress.finished_game();
        saved
    }

    /// Returns where the replay was saved, if it was.
    fn save(
        &self,
        fixture: &Fixture,
        replay: Option<Vec<u8>>,
        progress: &Terminal,
    ) -> anyhow::Result<Option<PathBuf>> {
        let Some(folder) = &self.replays else { return Ok(None) };
        let Some(replay) = replay else {
            progress.replay_lost(fixture.game);
            return Ok(None);
        };
        let seated = fixture.seats.iter().map(|(who, _)| *who).take(3).collect();
        let name = self.file_name(fixture, fixture.version.map_or(seated, |version| vec![version]));
        let (path, is_renamed) = replay_file::save(folder, &name, &replay)?;
        if is_renamed {
            progress.replay_renamed(&path);
        }
        Ok(Some(path))
    }

    /// It replaces an earlier run's.
    fn save_log(&self, fixture: &Fixture, who: usize, report: &Report) -> anyhow::Result<()> {
        let Some(folder) = &self.logs else { return Ok(()) };
        let bots = fixture.version.filter(|version| *version != who).into_iter().chain([who]);
        let path = folder.join(self.file_name(fixture, bots.collect()) + ".log");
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
            keeps_notes: true,
        }
    }

    /// Such as `rogue-7-0012-simple-advanced`: the game, the seed, its number and these contenders.
    fn file_name(&self, fixture: &Fixture, contenders: Vec<usize>) -> String {
        let (game, seed) = (self.rules.info().name, self.schedule.seed);
        let names = contenders.into_iter().map(|who| self.contenders[who].who.name.as_str());
        format!("{game}-{seed}-{:04}-{}", fixture.game + 1, Vec::from_iter(names).join("-"))
    }
}
