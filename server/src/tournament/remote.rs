//! A contender that is a command: its process, its connection, and the ways in which it can fail.
//!
//! What it says is read in order, and only when an answer is due. So a crash is noticed at the
//! same point of the game however the two processes were scheduled.

use std::{
    collections::VecDeque,
    fmt,
    future::pending,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use humantime::format_duration;
use parking_lot::Mutex;
use tenhertz_shared::{
    game::Tick,
    wire::{ErrorMessage, ServerMessage, Welcome},
};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    Contender, Tournament,
    door::{self, Door, Line},
};
use crate::{
    net::Incoming,
    process::Process,
    protocol::{
        encode,
        parse::{self, Request},
    },
};

const OUTPUT_LINES_KEPT: usize = 20;
/// The door takes any `hello`, but bots expect to be given a token.
const TOKEN: &str = "match";
/// After the last game: how long a bot has to show that it has read `end`, by joining again, and
/// failing that, how long it has to exit once its socket is closed.
const GRACE: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(2)];

/// Why a bot forfeits.
pub(crate) struct Fault {
    /// What it did, to follow its name in a sentence.
    what: String,
    /// The last error that it was sent.
    refusal: Option<String>,
    output: Vec<String>,
}

/// What a bot in a match has to say.
pub(super) enum Said {
    Act {
        tick: Option<Tick>,
        action: String,
    },
    /// It is on a new connection, and needs `start` and a whole view.
    Resumed,
}

enum Heard {
    Hello,
    Join,
    Leave,
    Act(Said),
    /// It can play no more, for this reason.
    Gone(String),
}

pub(super) struct Remote<'t> {
    tournament: &'t Tournament,
    contender: &'t Contender,
    door: Door,
    max_nesting: usize,
    run: Option<Run>,
    /// It neither joins again nor exits after a game, so there is no use in waiting for either.
    lingers: bool,
}

/// One start of the command.
#[derive(Default)]
struct Run {
    process: Option<Process>,
    /// How it ended, once it has.
    exit: Option<String>,
    output: Arc<Mutex<VecDeque<String>>>,
    line: Option<Line>,
    deltas: bool,
    refusal: Option<String>,
    /// The games that it has been readied for.
    games: usize,
    /// Whether it has acted in the last of them.
    acted: bool,
}

impl<'t> Remote<'t> {
    pub async fn new(tournament: &'t Tournament, contender: &'t Contender) -> anyhow::Result<Self> {
        let (door, max_nesting) =
            (Door::open(&tournament.rules).await?, door::limits().max_nesting);
        Ok(Self { tournament, contender, door, max_nesting, run: None, lingers: false })
    }

    /// Starts the command, unless it is running and will play again.
    pub fn launch(&mut self) {
        if (self.run.is_some() && !self.lingers) || self.contender.never_connects.load(Relaxed) {
            return;
        }
        let mut run = Run::default();
        let argv = self.contender.argv.as_deref().unwrap_or_default();
        let env = [("TENHERTZ_URL", self.door.url.as_str()), ("TENHERTZ_TOKEN", TOKEN)];
        let output = Arc::clone(&run.output);
        let started = match self.tournament.on_terminal {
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
            Err(error) => run.exit = Some(format!("could not be started: {error}")),
        }
        self.run = Some(run);
    }

    /// Waits for its `join`. One that has played and does not ask for more is started again.
    pub async fn ready(&mut self) -> Result<(), Fault> {
        if self.run.as_ref().is_some_and(|run| run.games > 0) {
            match within(self.tournament.deadline, Instant::now(), self.until_join()).await {
                Some(Ok(())) => return Ok(()),
                outcome => self.lingers = outcome.is_none(),
            }
            self.stop().await;
        }
        self.start_afresh().await
    }

    async fn start_afresh(&mut self) -> Result<(), Fault> {
        if self.run.is_none() {
            self.launch();
        }
        if self.run.is_none() {
            return Err(Fault::from("has never connected".to_owned()));
        }
        let patience = self.tournament.start_timeout;
        let what = match within(patience, Instant::now(), self.until_join()).await {
            Some(Ok(())) => return Ok(()),
            Some(Err(what)) => what,
            None => {
                let connects = self.contender.has_connected.load(Relaxed);
                self.contender.never_connects.store(!connects, Relaxed);
                let waited = format_duration(patience.unwrap_or_default());
                format!(
                    "did not connect to TENHERTZ_URL and join within {waited} (--start-timeout)"
                )
            }
        };
        Err(self.give_up(what).await)
    }

    /// Passes over all that is left of the last game, such as an answer to its final tick.
    async fn until_join(&mut self) -> Result<(), String> {
        loop {
            match self.next().await {
                Heard::Join => break,
                Heard::Gone(what) => return Err(what),
                _ => {}
            }
        }
        self.contender.has_connected.store(true, Relaxed);
        let run = self.run();
        (run.games, run.acted, run.refusal) = (run.games + 1, false, None);
        Ok(())
    }

    /// Its next word in a match. The answer to `tick` has been awaited `since` then.
    pub async fn hear(&mut self, tick: Tick, since: &mut Instant) -> Result<Said, Fault> {
        let deadline = self.tournament.deadline;
        let what = loop {
            match within(deadline, *since, self.next()).await {
                Some(Heard::Act(act)) => {
                    self.run().acted = true;
                    return Ok(act);
                }
                Some(Heard::Hello) => return Ok(Said::Resumed),
                Some(Heard::Join) => {}
                // It joined out of habit after its last game, and then went as it had meant to.
                Some(Heard::Gone(_) | Heard::Leave)
                    if self.run().games > 1 && !self.run().acted =>
                {
                    self.stop().await;
                    self.start_afresh().await?;
                    *since = Instant::now();
                    return Ok(Said::Resumed);
                }
                Some(Heard::Gone(what)) => break format!("{what} at tick {tick}"),
                Some(Heard::Leave) => break format!("left at tick {tick}"),
                None => {
                    let waited = format_duration(deadline.unwrap_or_default());
                    break format!("sent no `act` for tick {tick} within {waited} (--deadline)");
                }
            }
        };
        Err(self.give_up(what).await)
    }

    pub fn wants_deltas(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.deltas)
    }

    pub fn send(&self, json: Vec<u8>) {
        if let Some(line) = self.run.as_ref().and_then(|run| run.line.as_ref()) {
            let _ = line.outgoing.send(json);
        }
    }

    pub fn refuse(&mut self, error: ErrorMessage) {
        self.run().refusal = Some(error.message.clone());
        self.send(encode::json(&ServerMessage::Error(error)));
    }

    pub fn describe(&self, what: String) -> Fault {
        let Some(run) = &self.run else { return what.into() };
        let output = run.output.lock().iter().cloned().collect();
        Fault { what, refusal: run.refusal.clone(), output }
    }

    pub async fn dismiss(mut self, gently: bool) {
        if gently && self.run.is_some() && timeout(GRACE[0], self.until_join()).await.is_err() {
            self.run().line = None;
            let _ = timeout(GRACE[1], self.until_join()).await;
        }
        self.stop().await;
    }

    async fn give_up(&mut self, what: String) -> Fault {
        if let Some(process) = &mut self.run().process {
            process.stop().await;
        }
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
        self.run.as_mut().expect("a command is launched before it is listened to")
    }

    /// Cancelling it loses nothing.
    async fn next(&mut self) -> Heard {
        loop {
            let text = match self.next_message().await {
                Ok(Incoming::Text(text)) => text,
                Ok(Incoming::Binary(_)) => {
                    self.refuse(parse::bad_message("send JSON in text messages, not binary ones"));
                    continue;
                }
                Ok(Incoming::TooFast(_)) => continue,
                Err(exit) => return Heard::Gone(exit),
            };
            let game = self.tournament.rules.info().name;
            match parse::request(&text, self.max_nesting) {
                Ok(Request::Hello(hello)) => {
                    self.run().deltas = hello.delta;
                    let name = self.contender.label.clone();
                    let welcome = Welcome::new(name, TOKEN.into(), vec![game.into()]);
                    self.send(encode::json(&ServerMessage::Welcome(welcome)));
                    return Heard::Hello;
                }
                Ok(Request::Join(join)) if join.game == game => return Heard::Join,
                Ok(Request::Join(join)) => {
                    return Heard::Gone(format!("asked to play {:.40?}, not {game}", join.game));
                }
                Ok(Request::Act { tick, action }) => {
                    return Heard::Act(Said::Act { tick, action: action.into() });
                }
                Ok(Request::Leave) => return Heard::Leave,
                Ok(Request::Debug(_)) => {}
                Err(error) => self.refuse(error),
            }
        }
    }

    /// The next message on its newest connection or, once there can be no more, how it ended.
    async fn next_message(&mut self) -> Result<Incoming, String> {
        let (arrivals, Some(run)) = (&mut self.door.arrivals, &mut self.run) else {
            return Err("is not running".into());
        };
        loop {
            let Run { line, process, exit, .. } = run;
            if let (None, Some(exit)) = (&line, &exit) {
                return Err(exit.clone());
            }
            tokio::select! {
                biased;
                message = or_never(line.as_mut().map(|line| line.incoming.recv())) => match message {
                    Some(message) => return Ok(message),
                    None => *line = None,
                },
                Some(newer) = arrivals.recv() => *line = Some(newer),
                status = or_never(process.as_mut().map(Process::wait)), if exit.is_none() => {
                    let status = status.map_or_else(|error| error.to_string(), |it| it.to_string());
                    *exit = Some(format!("ended ({status})"));
                }
            }
        }
    }
}

async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}

/// `None` once `limit` has passed `since` then, even for a future that is ready: a bot may chatter
/// without end.
async fn within<T>(
    limit: Option<Duration>,
    since: Instant,
    future: impl Future<Output = T>,
) -> Option<T> {
    match limit {
        Some(limit) if since.elapsed() > limit => None,
        Some(limit) => timeout_at(since + limit, future).await.ok(),
        None => Some(future.await),
    }
}

impl From<String> for Fault {
    fn from(what: String) -> Self {
        Self { what, refusal: None, output: Vec::new() }
    }
}

/// What the bot wrote stays text: it cannot steer the terminal.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |text: &str| text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
        write!(f, "{}", plain(&self.what))?;
        if let Some(refusal) = &self.refusal {
            write!(f, "\n  it was told: {}", plain(refusal))?;
        }
        self.output.iter().try_for_each(|line| write!(f, "\n  | {}", plain(line)))
    }
}
