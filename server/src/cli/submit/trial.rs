//! Waits for a new version's trial match, and prints its verdict.

use std::{
    fmt,
    io::{self, Write},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use serde::Deserialize;

use crate::{base::rule_set, bots::sandbox::Report, cli::client::Client, storage::VersionState};

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// If no worker plays any match for this long, the author is told.
const IDLE_NOTICE: Duration = Duration::from_secs(5);
/// After this long with no worker, or with no answer, the command stops waiting.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
const OUTPUT_LINES: usize = 20;
const LINE_CHARS: usize = 300;

/// What `/api/submissions/{id}` gives.
#[derive(Deserialize)]
pub(super) struct Submission {
    id: i64,
    name: String,
    game: String,
    rules: Option<String>,
    version: i64,
    state: VersionState,
    cause: Option<String>,
    trial: String,
    queue: Option<Place>,
    report: Option<Report>,
}

/// Where the trial is in the queue.
#[derive(Deserialize)]
struct Place {
    playing: bool,
    ahead: u64,
    in_play: u64,
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let game = rule_set::title(&self.game, self.rules.as_deref());
        write!(f, "version {} of {} for {}", self.version, plain(&self.name), plain(&game))
    }
}

pub(super) fn follow(client: &Client, submission: Submission) -> anyhow::Result<()> {
    let submission = wait(client, submission).with_context(|| {
        format!("the version is stored but has no verdict yet; look at {}/me later", client.base)
    })?;
    let Submission { state, cause, trial, report, game, rules, .. } = &submission;
    let mut out = io::stdout();
    let lines = Vec::from_iter(report.iter().flat_map(|report| report.output.lines()));
    if !lines.is_empty() {
        writeln!(out, "Its last output:")?;
        for line in &lines[lines.len().saturating_sub(OUTPUT_LINES)..] {
            writeln!(out, "  | {}", plain(&String::from_iter(line.chars().take(LINE_CHARS))))?;
        }
    }
    if report.is_some() {
        writeln!(out, "The whole report: {}/me/matches/{}", client.base, plain(trial))?;
    }
    if *state == VersionState::Rejected {
        bail!("{submission} was rejected: {}", plain(cause.as_deref().unwrap_or_default()));
    }
    if let Some(late @ 1..) = report.as_ref().map(|report| report.late_ticks) {
        writeln!(out, "It used more fuel than it earned, which cost it {late} ticks.")?;
    }
    let query = rules.as_ref().map(|rules| format!("?variant={rules}")).unwrap_or_default();
    let ladder = plain(&format!("{}/database/game/{game}/hosted{query}", client.base));
    Ok(writeln!(out, "Version {} was accepted. Its ladder: {ladder}", submission.version)?)
}

/// Asks until the trial is over, and says on standard error how it is getting on.
fn wait(client: &Client, mut submission: Submission) -> anyhow::Result<Submission> {
    let (mut last_busy, mut said) = (Instant::now(), String::new());
    while submission.state == VersionState::Trial {
        thread::sleep(POLL_INTERVAL);
        match client.get(&format!("submissions/{}", submission.id)) {
            Ok(fresh) => submission = fresh,
            // A server that is restarting still has the version afterwards.
            Err(_) if last_busy.elapsed() < IDLE_TIMEOUT => continue,
            Err(error) => return Err(error),
        }
        let Some(place) = &submission.queue else { continue };
        if place.in_play > 0 {
            last_busy = Instant::now();
        }
        let news = match place {
            Place { playing: true, .. } => "Its trial match is being played.".into(),
            Place { in_play: 1.., ahead, .. } => {
                format!("Its trial match is waiting for a worker, with {ahead} ahead of it.")
            }
            _ if last_busy.elapsed() < IDLE_NOTICE => continue,
            _ if last_busy.elapsed() < IDLE_TIMEOUT => {
                "Its trial match is queued, but no worker is taking matches.".into()
            }
            _ => bail!(
                "no worker took its trial match; the organiser must start the server with \
                 --hosted-jobs, or run `tenhertz worker`"
            ),
        };
        if news != said {
            _ = writeln!(io::stderr(), "{news}");
            said = news;
        }
    }
    Ok(submission)
}

/// Text from a bot or a server, less anything that a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
