//! The game thread: it feeds the engine its commands and the time, and passes on its events.

use std::{
    io,
    thread::{self, Thread},
    time::{Duration, Instant},
};

use tokio::sync::mpsc;

use super::{Command, Engine, Event, Pace, Settings, TICK, schedule::Schedule};

/// Commands that may wait for the next tick, a few for each of the most players that one process
/// can hold. When it is full, sessions wait and stop reading their sockets.
const INBOX_CAPACITY: usize = 65_536;

/// Batches that may wait for the async side. When it is full, ticks are skipped.
const OUTBOX_CAPACITY: usize = 8;

/// What one pass of the loop has produced.
pub struct Batch {
    pub events: Vec<Event>,
    /// Rooms open afterwards.
    pub rooms: usize,
    /// Time spent taking in commands.
    pub reading: Duration,
    /// Time spent stepping rooms and making frames.
    pub stepping: Duration,
    /// Ticks missed since the batch before.
    pub overruns: u64,
}

/// The way into the game thread.
#[derive(Clone)]
pub struct Inbox {
    commands: mpsc::Sender<Command>,
    /// In lockstep a command wakes the thread. In real time only the clock does.
    wake: Option<Thread>,
}

/// Space for one command, so that the command can be sent while a lock is held.
pub struct Slot<'a> {
    permit: Option<mpsc::Permit<'a, Command>>,
    wake: Option<&'a Thread>,
}

impl Inbox {
    /// An inbox that wakes no thread, and the commands that are put in it.
    pub fn new() -> (Self, mpsc::Receiver<Command>) {
        let (commands, receiver) = mpsc::channel(INBOX_CAPACITY);
        (Self { commands, wake: None }, receiver)
    }

    /// Waits for space. Once the thread has stopped, commands go nowhere.
    pub async fn reserve(&self) -> Slot<'_> {
        Slot { permit: self.commands.reserve().await.ok(), wake: self.wake.as_ref() }
    }

    pub async fn send(&self, command: Command) {
        self.reserve().await.send(command);
    }
}

impl Slot<'_> {
    pub fn send(self, command: Command) {
        if let Some(permit) = self.permit {
            permit.send(command);
        }
        if let Some(thread) = self.wake {
            thread.unpark();
        }
    }
}

/// Starts the game thread. It stops when the receiver is dropped.
pub fn spawn(settings: Settings) -> io::Result<(Inbox, mpsc::Receiver<Batch>)> {
    let (Inbox { commands, .. }, inbox) = Inbox::new();
    let (outbox, batches) = mpsc::channel(OUTBOX_CAPACITY);
    let pace = settings.pace;
    let thread = thread::Builder::new().name("game".into()).spawn(move || {
        let game_loop = GameLoop { engine: Engine::new(settings), inbox, outbox, overruns: 0 };
        match pace {
            Pace::Realtime => game_loop.run_on_the_clock(),
            Pace::Lockstep => game_loop.run_in_lockstep(),
        }
    })?;
    let wake = (pace == Pace::Lockstep).then(|| thread.thread().clone());
    Ok((Inbox { commands, wake }, batches))
}

struct GameLoop {
    engine: Engine,
    inbox: mpsc::Receiver<Command>,
    outbox: mpsc::Sender<Batch>,
    overruns: u64,
}

impl GameLoop {
    fn run_on_the_clock(mut self) {
        let mut schedule = Schedule::starting(Instant::now());
        // Game time counts the ticks that were played, so a stall costs no player its turn.
        let mut now = Duration::ZERO;
        while !self.outbox.is_closed() {
            thread::sleep(schedule.next().saturating_duration_since(Instant::now()));
            let began = Instant::now();
            if self.run_once(now) {
                now += TICK;
            } else {
                self.overruns += 1;
            }
            self.overruns += schedule.advance(began, Instant::now());
        }
    }

    fn run_in_lockstep(mut self) {
        let started = Instant::now();
        while !self.outbox.is_closed() {
            let ran = self.run_once(started.elapsed());
            thread::park_timeout(if ran { TICK } else { Duration::from_millis(1) });
        }
    }

    /// Reads, steps and publishes once. Returns `false`, having done nothing, if the async side has
    /// no space for the batch: events hold results, and so can never be dropped.
    fn run_once(&mut self, now: Duration) -> bool {
        let Ok(permit) = self.outbox.try_reserve() else { return false };
        let began = Instant::now();
        for command in std::iter::from_fn(|| self.inbox.try_recv().ok()).take(INBOX_CAPACITY) {
            self.engine.handle(command);
        }
        let reading = began.elapsed();
        self.engine.advance(now);
        permit.send(Batch {
            events: self.engine.take_events(),
            rooms: self.engine.room_count(),
            reading,
            stepping: began.elapsed() - reading,
            overruns: std::mem::take(&mut self.overruns),
        });
        true
    }
}
