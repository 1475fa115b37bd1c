//! A bot that is a command: its process, its connection, and the ways in which it can fail.

mod events;

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use humantime::format_duration;
use parking_lot::Mutex;
use tenhertz_shared::{
    game::Tick,
    wire::{DebugNote, ErrorCode, ErrorMessage, ServerMessage},
};
use tokio::time::timeout;

use self::events::BotEvent;
use super::{
    Fault, Received, Stopwatch,
    fault::OUTPUT_LINES_KEPT,
    listener::{self, BotConnection, BotListener},
    process::{self, Process},
};
use crate::{games::Games, protocol::encode};

/// The listener takes any `hello`, but bots expect to be given a token.
const TOKEN: &str = "match";
/// After the last game, how long a bot has to show that it has read `end`, by joining again.
const REJOIN_TIMEOUT: Duration = Duration::from_millis(100);
/// How long it then has to exit, once its socket is closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// A bot's command line and its time limits. Every process that is started from it shares this.
pub(crate) struct BotCommand {
    pub argv: Vec<String>,
    /// The name in its `welcome`.
    pub name: String,
    pub options: ProcessOptions,
    /// Set once any of its processes has connected.
    has_connected: AtomicBool,
    /// Set once it has let the start-up time pass without ever having connected. It is not started
    /// again, which would make every game wait as long.
    never_connects: AtomicBool,
}

#[derive(Clone, Copy)]
pub(crate) struct ProcessOptions {
    /// How long it has to connect and join. `None` waits for ever.
    pub start_timeout: Option<Duration>,
    /// How long it has to answer a tick. `None` waits for ever.
    pub deadline: Option<Duration>,
    /// Whether it gets the terminal, for a debugger to use.
    pub on_terminal: bool,
}

impl BotCommand {
    pub fn new(argv: Vec<String>, name: String, options: ProcessOptions) -> Self {
        Self { argv, name, options, has_connected: false.into(), never_connects: false.into() }
    }
}

pub(crate) struct BotProcess {
    command: Arc<BotCommand>,
    game: &'static str,
    listener: BotListener,
    max_nesting: usize,
    run: Option<Run>,
    /// It neither joins again nor exits after a game, so there is no use in waiting for either.
    idles_after_game: bool,
    /// Nor is there in waiting for it to exit when its socket is closed.
    ignores_close: bool,
    /// An error that it was sent, until the runner has asked for that.
    mistake: Option<String>,
    /// Its newest debug note, likewise.
    note: Option<DebugNote>,
}

/// One start of the command.
#[derive(Default)]
struct Run {
    process: Option<Process>,
    /// How it ended, once it has.
    exit: Option<String>,
    /// The machine had no room to start it.
    met_shortage: bool,
    output: Arc<Mutex<VecDeque<String>>>,
    connection: Option<BotConnection>,
    deltas: bool,
    refusal: Option<String>,
    /// The games that it has been readied for.
    games: usize,
    /// Whether it has acted in the last of them.
    acted: bool,
}

impl BotProcess {
    pub async fn new(
        command: Arc<BotCommand>,
        games: &Games,
        game: &'static str,
    ) -> anyhow::Result<Self> {
        let listener = BotListener::open(games.clone()).await?;
        let max_nesting = listener::limits().max_nesting;
        Ok(Self {
            command,
            game,
            listener,
            max_nesting,
            run: None,
            idles_after_game: false,
            ignores_close: false,
            mistake: None,
            note: None,
        })
    }

    /// Starts the command, unless it is running.
    pub fn launch(&mut self) {
        if self.run.is_some() || self.command.never_connects.load(Relaxed) {
            return;
        }
        let mut run = Run::default();
        let argv = &self.command.argv;
        let env = [("TENHERTZ_URL", self.listener.url.as_str()), ("TENHERTZ_TOKEN", TOKEN)];
        let output = Arc::clone(&run.output);
        let started = match self.command.options.on_terminal {
            true => Process::spawn_on_terminal(argv, &env),
            false => Process::spawn(argv, &env, move |_, line| {
                let mut output = output.lock();
                if output.len() == OUTPUT_LINES_KEPT {
                    output.pop_front();
                }
                output.push_back(line);
            }),
        };
        match started {
            Ok(process) => run.process = Some(process),
            Err(error) => {
                run.met_shortage = process::is_shortage(&error);
                let advice = if run.met_shortage { "; try fewer --jobs" } else { "" };
                run.exit = Some(format!("could not be started: {error}{advice}"));
            }
        }
        self.run = Some(run);
    }

    /// Waits for its `join`. One that has played and does not ask for more is started again.
    pub async fn ready(&mut self) -> Result<(), Fault> {
        if self.run.as_ref().is_some_and(|run| run.games > 0) {
            if !self.idles_after_game {
                let deadline = self.command.options.deadline;
                match Stopwatch::start().within(deadline, self.until_join()).await {
                    Some(Ok(())) => return Ok(()),
                    outcome => self.idles_after_game = outcome.is_none(),
                }
            }
            self.disconnect().await;
            self.stop().await;
        }
        self.start_again().await
    }

    async fn start_again(&mut self) -> Result<(), Fault> {
        if self.run.is_none() {
            self.launch();
        }
        if self.run.is_none() {
            return Err(Fault::from("has never connected".to_owned()));
        }
        let limit = self.command.options.start_timeout;
        let what = match Stopwatch::start().within(limit, self.until_join()).await {
            Some(Ok(())) => return Ok(()),
            Some(Err(what)) => what,
            None => {
                let connects = self.command.has_connected.load(Relaxed);
                self.command.never_connects.store(!connects, Relaxed);
                let waited = format_duration(limit.unwrap_or_default());
                format!(
                    "did not connect to TENHERTZ_URL and join within {waited} (--start-timeout)"
                )
            }
        };
        Err(self.stop_with_fault(what).await)
    }

    /// Skips all that is left of the last game, such as an answer to its final tick.
    async fn until_join(&mut self) -> Result<(), String> {
        loop {
            match self.next().await {
                BotEvent::Join => break,
                BotEvent::Gone(what) => return Err(what),
                _ => {}
            }
        }
        self.command.has_connected.store(true, Relaxed);
        self.note = None;
        let run = self.run();
        (run.games, run.acted, run.refusal) = (run.games + 1, false, None);
        Ok(())
    }

    /// Its next message in a match. `waited` times the answer to `tick`.
    pub async fn recv(&mut self, tick: Tick, waited: &mut Stopwatch) -> Result<Received, Fault> {
        let deadline = self.command.options.deadline;
        let what = loop {
            match waited.within(deadline, self.next()).await {
                Some(BotEvent::Act(act)) => {
                    self.run().acted = true;
                    return Ok(Received::Act(act));
                }
                Some(BotEvent::Hello) => return Ok(Received::Reconnected),
                Some(BotEvent::Join) => {}
                // It sent `join` after its last game, but then exited. That is no fault: start it again.
                Some(BotEvent::Gone(_) | BotEvent::Leave)
                    if self.run().games > 1 && !self.run().acted =>
                {
                    self.stop().await;
                    self.start_again().await?;
                    *waited = Stopwatch::start();
                    return Ok(Received::Reconnected);
                }
                Some(BotEvent::Gone(what)) => break format!("{what} at tick {tick}"),
                Some(BotEvent::Leave) => break format!("left at tick {tick}"),
                None => {
                    let limit = format_duration(deadline.unwrap_or_default());
                    let lost = self.run().connection.is_none();
                    let cause = if lost { "lost its connection, and " } else { "" };
                    break format!(
                        "{cause}sent no `act` for tick {tick} within {limit} (--deadline)"
                    );
                }
            }
        };
        Err(self.stop_with_fault(what).await)
    }

    pub fn wants_deltas(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.deltas)
    }

    pub fn send(&self, json: Vec<u8>) {
        if let Some(connection) = self.run.as_ref().and_then(|run| run.connection.as_ref()) {
            let _ = connection.outgoing.send(json);
        }
    }

    pub fn refuse(&mut self, error: ErrorMessage) {
        self.run().refusal = Some(error.message.clone());
        self.mistake.get_or_insert_with(|| error.message.clone());
        self.send(encode::json(&ServerMessage::Error(error)));
    }

    pub fn take_mistake(&mut self) -> Option<String> {
        self.mistake.take()
    }

    pub fn take_note(&mut self) -> Option<DebugNote> {
        self.note.take()
    }

    pub fn describe(&self, what: String) -> Fault {
        let Some(run) = &self.run else { return what.into() };
        let output = run.output.lock().iter().cloned().collect();
        Fault { what, refusal: run.refusal.clone(), output, is_runners: run.met_shortage }
    }

    /// Ends the process. If `gently`, it first gets to read the last `end` and exit.
    pub async fn shut_down(mut self, gently: bool) {
        if gently && self.run.is_some() {
            let _ = timeout(REJOIN_TIMEOUT, self.until_join()).await;
            self.disconnect().await;
        }
        self.stop().await;
    }

    /// Closes its socket with an error after which the SDKs do not reconnect, and waits for it to
    /// exit. Unlike a signal, that lets a bot in any language flush its files, on any system.
    async fn disconnect(&mut self) {
        let error =
            ErrorCode::Kicked.because("`tenhertz match` has no more games for this process");
        self.send(encode::json(&ServerMessage::Error(error)));
        self.run().connection = None;
        if !self.ignores_close {
            let (limit, mut waited) = (Some(EXIT_TIMEOUT), Stopwatch::start());
            self.ignores_close = waited.within(limit, self.until_join()).await.is_none();
        }
    }

    async fn stop_with_fault(&mut self, what: String) -> Fault {
        // What it prints on being stopped would crowd out what it printed before.
        let fault = self.describe(what);
        self.stop().await;
        fault
    }

    async fn stop(&mut self) {
        if let Some(Run { process: Some(mut process), .. }) = self.run.take() {
            process.stop().await;
        }
    }

    fn run(&mut self) -> &mut Run {
        self.run.as_mut().expect("a command is launched before it is read from")
    }
}
