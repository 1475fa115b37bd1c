//! Plays a job's match, on a thread of its own that gives way to the live game.

use std::{io, panic::AssertUnwindSafe, thread};

use anyhow::Context;
use futures::FutureExt;
use tokio::sync::{mpsc, oneshot};

use super::inputs::Loaded;
use crate::{
    base::{Terms, Unrated},
    bots::{
        Launcher,
        sandbox::{Report, Sandbox},
    },
    games::Games,
    matches::{MatchOutcome, MatchSpec, first_game_seeds, run_match},
    storage::{
        BUNDLED_VERSION, Job, JobKind, JobResult, JobSeat, MatchRecord, Priority, ReplayChunk,
        Retention, SeatReport,
    },
};

/// The size of the pieces in which a replay is stored, and later sent.
const CHUNK_BYTES: usize = 64 << 10;

type Order = (Loaded, oneshot::Sender<anyhow::Result<JobResult>>);

/// The thread ends when this is dropped. It touches no database, since a connection that it held
/// would make a player wait for a thread of the lowest priority.
pub(super) struct MatchThread(mpsc::Sender<Order>);

impl MatchThread {
    pub fn start() -> io::Result<Self> {
        let (sender, mut orders) = mpsc::channel::<Order>(1);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        thread::Builder::new().name("hosted match".into()).spawn(move || {
            lower_priority();
            let sandbox = Sandbox::default();
            runtime.block_on(async {
                while let Some((loaded, mut reply)) = orders.recv().await {
                    // A panic in the rules or in a bundled bot costs only this attempt.
                    let playing = AssertUnwindSafe(play(loaded, &sandbox)).catch_unwind();
                    let played = tokio::select! {
                        played = playing => played,
                        () = reply.closed() => continue,
                    };
                    if let Ok(result) = played {
                        _ = reply.send(result);
                    }
                }
            })
        })?;
        Ok(Self(sender))
    }

    /// Dropping the future gives the match up.
    pub async fn play(&self, loaded: Loaded) -> anyhow::Result<JobResult> {
        let (reply, result) = oneshot::channel();
        _ = self.0.send((loaded, reply)).await;
        result.await.context("the match runner has a bug")?
    }
}

/// Only Linux gives each thread a priority of its own. Elsewhere, just the sandbox's is lowered.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
}

/// The match is the one that `tenhertz match` plays first, given the job's seed and bots.
async fn play(Loaded { job, rules, bots }: Loaded, sandbox: &Sandbox) -> anyhow::Result<JobResult> {
    let (games, game) = (Games::new([rules.clone()]), rules.info().name);
    let mut launchers = Vec::new();
    for bot in &bots {
        launchers.push(Launcher::new(bot, &games, game, sandbox).await?);
    }
    let (seed, own_seeds) = first_game_seeds(job.seed, bots.len());
    let spec = MatchSpec {
        number: job.id.cast_unsigned(),
        plan: rules.plan(&job.setting.options)?,
        rules,
        terms: terms(&job),
        seed,
        seats: job.seats.iter().map(|(_, who)| who.clone()).zip(own_seeds).collect(),
        lag: 0,
        wants_replay: job.setting.keeps_replay,
        keeps_notes: false,
    };
    // Whatever befalls a version is in its report.
    let MatchOutcome { record, replay, reports, .. } =
        run_match(spec, launchers.iter_mut().collect(), &|_, _| {}).await?;
    Ok(job_result(&job, record, &replay.unwrap_or_default(), reports))
}

pub(super) fn terms(job: &Job) -> Terms {
    let season = job.setting.season.as_str().into();
    match (&job.stage, job.kind) {
        (Some(round), _) => Terms::of_stage(round.clone(), season),
        (None, JobKind::Trial) => Terms::hosted(Some(Unrated::Trial), season),
        (None, JobKind::Challenge) => Terms::hosted(Some(Unrated::ChosenOpponents), season),
        (None, _) => Terms::hosted(None, season),
    }
}

/// `reports` are by seat.
pub(super) fn job_result(
    job: &Job,
    mut record: MatchRecord,
    replay: &[u8],
    reports: Vec<Option<Report>>,
) -> JobResult {
    let version = |seat: usize| match job.seats[seat].0 {
        JobSeat::Version(id) => id,
        JobSeat::Bundled(_) => BUNDLED_VERSION,
    };
    record.variant.clone_from(&job.setting.variant);
    record.seats.iter_mut().for_each(|it| it.version = Some(version(it.placing.seat.index())));
    let reports = reports.into_iter().enumerate().filter_map(|(seat, report)| {
        let failure = report.as_ref()?.failure.as_ref().map(ToString::to_string);
        let json = serde_json::to_string(&report).expect("a report has a JSON form");
        Some(SeatReport { seat, version: version(seat), json, failure })
    });
    JobResult { replay: chunks(job, replay), reports: reports.collect(), record }
}

fn chunks(job: &Job, replay: &[u8]) -> Vec<ReplayChunk> {
    // The ladder plays so many matches that they must not push out connected bots' rated ones.
    let priority = if job.stage.is_some() { Priority::Stage } else { Priority::Unrated };
    let chunk = |(data, position): (&[u8], u32)| {
        let number = job.id.cast_unsigned();
        ReplayChunk { number, position, data: data.to_vec().into(), last: None }
    };
    let mut chunks = Vec::from_iter(replay.chunks(CHUNK_BYTES).zip(0..).map(chunk));
    if let Some(last) = chunks.last_mut() {
        let accounts = job.seats.iter().filter_map(|(_, who)| who.account);
        last.last = Some(Retention::new(priority, accounts));
    }
    chunks
}
