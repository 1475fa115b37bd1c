//! A sandboxed bot in its seat: what the launcher does for it in the runner's process.
//!
//! Its messages wait until it owes an action. It then reads them all, and that is one decision.

use std::{mem, sync::Arc, time::Duration};

use anyhow::anyhow;
use serde_json::Value;
use tenhertz_shared::{
    game::Tick,
    wire::{DebugNote, ErrorMessage, ServerMessage},
};

use super::{
    Failure, Program, Report, Sandbox,
    bank::Bank,
    neutral::Neutraliser,
    wire::{Reply, Request},
};
use crate::{
    base::Limits,
    bots::{Fault, fault::OUTPUT_LINES_KEPT},
    games::Games,
    protocol::{
        encode,
        parse::{self, bad_message},
    },
};

/// The backstop: the real time that a guest may take in a match, and how that grows with each tick.
/// A tick's fuel usually takes less than a tenth of this.
const REAL_TIME: Duration = Duration::from_secs(5 * 60);
const REAL_TIME_PER_TICK: Duration = Duration::from_millis(250);
/// Of a line of output in a fault.
const LINE_CHARS_MAX: usize = 500;

pub(crate) struct SandboxedBot {
    sandbox: Sandbox,
    program: Arc<Program>,
    /// Of its runtime, or of its own `.wasm`.
    hash: String,
    games: Games,
    max_nesting: usize,
    run: Run,
}

/// One match.
struct Run {
    seed: u64,
    /// Its id in the sandbox process, while it is running.
    guest: Option<u64>,
    wants_deltas: bool,
    neutraliser: Neutraliser,
    inbox: Vec<String>,
    /// The path and the text of the map that `start` names, until they go with that message.
    map: Option<(String, String)>,
    bank: Bank,
    /// Of its last decision.
    tick: Tick,
    time_left: Duration,
    refusal: Option<String>,
    mistake: Option<String>,
    note: Option<DebugNote>,
    report: Report,
}

impl Run {
    fn new() -> Self {
        Self {
            seed: 0,
            guest: None,
            wants_deltas: false,
            neutraliser: Neutraliser::default(),
            inbox: Vec::new(),
            map: None,
            bank: Bank::full(0),
            tick: 0,
            time_left: REAL_TIME,
            refusal: None,
            mistake: None,
            note: None,
            report: Report::default(),
        }
    }
}

impl SandboxedBot {
    pub fn new(program: Arc<Program>, games: &Games, sandbox: &Sandbox) -> Self {
        Self {
            sandbox: sandbox.clone(),
            hash: program.hash(),
            program,
            games: games.clone(),
            max_nesting: Limits::standard().max_nesting,
            run: Run::new(),
        }
    }

    pub fn launch(&mut self, seed: u64) {
        self.run.seed = seed;
    }

    /// Begins a new match by compiling it. That may end the process, so it must come before any of
    /// the match's guests has started.
    pub async fn prepare(&mut self) -> Result<(), Fault> {
        self.run = Run::new();
        self.sandbox.drop_if_stale().await;
        self.compile().await
    }

    async fn compile(&mut self) -> Result<(), Fault> {
        let (wasm, is_runtime) = (self.program.wasm(), self.program.runtime.is_some());
        let compiled = self.sandbox.compile(&self.hash, wasm, is_runtime).await.map_err(void)?;
        compiled.map_err(|cause| self.fail(Failure::new(&cause)))
    }

    /// Starts it, and lets it load.
    pub async fn ready(&mut self) -> Result<(), Fault> {
        // Preparing another bot may have ended the process.
        self.compile().await?;
        let program = self.program.clone();
        let files = program.source.files.iter().filter(|_| program.runtime.is_some());
        let (files, data): (_, Vec<_>) =
            files.map(|(path, data)| ((path.clone(), data.len()), data.as_slice())).unzip();
        let guest = *self.run.guest.insert(self.sandbox.new_guest_id().await);
        let (hash, seed) = (self.hash.clone(), self.run.seed);
        let step = self.call(&Request::Start { guest, hash, files, seed }, &data).await?;
        (self.run.report.start_fuel, self.run.bank) = (step.fuel, Bank::full(step.fuel));
        step.failure.map_or(Ok(()), |failure| Err(self.fail(failure)))
    }

    pub fn wants_deltas(&self) -> bool {
        self.run.wants_deltas
    }

    /// Whether it is still thinking at `now`, and so reads nothing.
    pub fn is_busy(&self, now: Tick) -> bool {
        self.run.bank.is_overdrawn(now)
    }

    pub fn send(&mut self, json: Vec<u8>) {
        if let Some(path) = map_path(&json) {
            self.run.map = self.games.map_at(&path).map(|map| (path, map.to_string()));
        }
        self.run.inbox.push(self.run.neutraliser.apply(json));
    }

    /// Lets it think at `now`. Returns the text of each `act`, and by how many ticks it is late.
    pub async fn decide(&mut self, now: Tick) -> Result<Vec<(String, Tick)>, Fault> {
        let Step { fuel, sent, failure } = self.read_inbox(now, false).await?;
        self.run.report.fuel.push((now, fuel));
        if let Some(failure) = failure {
            return Err(self.fail(Failure { tick: Some(now), ..failure }));
        }
        let mut acts = Vec::new();
        for (fuel_by_then, text) in sent {
            match parse::request(&text, self.max_nesting) {
                Ok(parse::Request::Act { .. }) => {
                    acts.push((text, self.run.bank.lateness(fuel_by_then)));
                }
                Ok(parse::Request::Debug(note)) => self.run.note = Some(note),
                Ok(_) => self.refuse(bad_message("a hosted bot sends only `act` and `debug`")),
                Err(error) => self.refuse(error),
            }
        }
        self.run.report.late_ticks += self.run.bank.withdraw(fuel);
        Ok(acts)
    }

    pub fn refuse(&mut self, error: ErrorMessage) {
        self.run.refusal = Some(error.message.clone());
        self.run.mistake.get_or_insert_with(|| error.message.clone());
        self.send(encode::json(&ServerMessage::Error(error)));
    }

    pub fn take_mistake(&mut self) -> Option<String> {
        self.run.mistake.take()
    }

    pub fn take_note(&mut self) -> Option<DebugNote> {
        self.run.note.take()
    }

    /// Lets it read the end of the match, and exit. A failure this late is no forfeit.
    pub async fn finish(&mut self, now: Tick) -> Result<(), Fault> {
        if self.run.guest.is_some()
            && let Some(failure) = self.read_inbox(now, true).await?.failure
        {
            self.run.report.output += &format!("\n[after the match: {failure}]\n");
        }
        Ok(())
    }

    /// A fault that the rules have found, once the match is finished.
    pub fn describe(&mut self, what: String) -> Fault {
        let tick = self.run.report.fuel.last().map(|(tick, _)| *tick);
        let told = self.run.refusal.as_ref().map(|error| format!("; it was told: {error}"));
        let cause = format!("{what}{}", told.unwrap_or_default());
        self.run.report.failure = Some(Failure { tick, ..Failure::new(&cause) });
        self.fault(what)
    }

    pub fn take_report(&mut self) -> Report {
        mem::take(&mut self.run.report)
    }

    async fn read_inbox(&mut self, now: Tick, is_last: bool) -> Result<Step, Fault> {
        let run = &mut self.run;
        let guest = run.guest.expect("a bot that has failed is not asked again");
        run.time_left += REAL_TIME_PER_TICK * (now - mem::replace(&mut run.tick, now)) as u32;
        let (messages, clock) = (mem::take(&mut run.inbox), run.bank.advance(now));
        let map = run.map.take();
        self.call(&Request::Decide { guest, messages, map, clock, is_last }, &[]).await
    }

    async fn call(&mut self, request: &Request, files: &[&[u8]]) -> Result<Step, Fault> {
        match self.sandbox.call(request, files, &mut self.run.time_left).await.map_err(void)? {
            Reply::Decided { fuel, sent, wants_deltas } => {
                self.run.wants_deltas |= wants_deltas;
                Ok(Step { fuel, sent, failure: None })
            }
            Reply::Exited { fuel, output, failure } => {
                (self.run.guest, self.run.report.output) = (None, output);
                Ok(Step { fuel, sent: Vec::new(), failure })
            }
            _ => Err(void(anyhow!("its process gave the wrong kind of reply"))),
        }
    }

    fn fail(&mut self, failure: Failure) -> Fault {
        let fault = self.fault(format!("failed: {failure}"));
        self.run.report.failure = Some(failure);
        fault
    }

    fn fault(&self, what: String) -> Fault {
        let last = self.run.report.output.lines().rev().take(OUTPUT_LINES_KEPT);
        let mut output: Vec<_> = last.map(|it| it.chars().take(LINE_CHARS_MAX).collect()).collect();
        output.reverse();
        Fault { what, refusal: self.run.refusal.clone(), output, is_runners: false }
    }
}

/// What a guest did with one request.
struct Step {
    fuel: u64,
    sent: Vec<(u64, String)>,
    failure: Option<Failure>,
}

/// The `setup.map` of a message, if that is a `start` and has one.
fn map_path(json: &[u8]) -> Option<String> {
    if !json.starts_with(br#"{"type":"start","#) {
        return None;
    }
    let start: Value = serde_json::from_slice(json).ok()?;
    start["setup"]["map"].as_str().map(String::from)
}

/// A fault that voids the match.
fn void(error: anyhow::Error) -> Fault {
    Fault { is_runners: true, ..format!("lost its sandbox: {error:#}").into() }
}
