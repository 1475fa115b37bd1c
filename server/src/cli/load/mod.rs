//! A load generator: a swarm of cheap bots, and a count of the ticks that really reach them.
//!
//! It knows WebSockets and clocks, but no protocol. That is a [`BotProtocol`]'s part, so that the same
//! load can be put on other servers and compared.

mod bot;
mod command;
mod native;
mod report;
mod scan;
mod tally;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use futures::{SinkExt, StreamExt, stream};
use parking_lot::Mutex;
use tenhertz_sdk::Socket;
use tokio::{runtime::Handle, task::JoinSet, time};
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

pub(super) use command::{Args, run};
pub use native::Native;
pub use report::{Gaps, Report};
use tally::{Tally, Window};

/// Connections being opened at once. More would only overflow the server's listen queue.
const DIALS_AT_ONCE: usize = 64;
/// Longer than the break between rounds, during which no tick comes.
const FIRST_TICK_TIMEOUT: Duration = Duration::from_secs(60);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(2);
const PROBE_PERIOD: Duration = Duration::from_millis(20);

/// One bot's side of a protocol.
pub trait BotProtocol: Send + 'static {
    /// Opens a socket, and sends whatever it takes to be seated.
    fn connect(&mut self) -> impl Future<Output = anyhow::Result<Socket>> + Send;

    /// Says what a text or binary message was, and pushes any answers onto `replies`.
    fn on_message(&mut self, message: &Message, replies: &mut Vec<Message>) -> MessageKind;

    /// What to send last, so that the server need not keep the seat.
    fn leave_message(&mut self) -> Option<Message> {
        None
    }
}

/// What a message was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MessageKind {
    /// A tick, which shows whether the bot has just moved, or struck a blow.
    Tick {
        moved: bool,
        fought: bool,
    },
    /// The round is over, so no tick is due until the next.
    RoundOver,
    /// The server will not let this bot play, for this reason.
    Refused(String),
    Other,
}

/// Bots that play until they are stopped or dropped.
pub struct Swarm {
    bots: usize,
    tally: Arc<Mutex<Tally>>,
    tasks: JoinSet<()>,
    stop: CancellationToken,
}

impl Swarm {
    /// Connects a bot for each protocol, and waits until every one has had a tick or failed.
    ///
    /// Fails if the first cannot connect, or if none gets to play.
    pub async fn gather<D: BotProtocol>(protocols: Vec<D>) -> anyhow::Result<Self> {
        let (bots, stop) = (protocols.len(), CancellationToken::new());
        let tally = Arc::new(Mutex::new(Tally::default()));
        let mut swarm = Self { bots, tally, tasks: JoinSet::new(), stop };
        swarm.tasks.spawn(probe_lag(Arc::clone(&swarm.tally), swarm.stop.clone()));

        let mut dials = protocols.into_iter().map(|mut protocol| async move {
            protocol.connect().await.map(|socket| (protocol, socket))
        });
        // One goes ahead, so that a wrong address fails once instead of a thousand times.
        swarm.add(dials.next().context("no bots were asked for")?.await?);
        let mut dials = stream::iter(dials).buffer_unordered(DIALS_AT_ONCE);
        while let Some(dialled) = dials.next().await {
            match dialled {
                Ok(bot) => swarm.add(bot),
                Err(error) => swarm.tally.lock().fail(format!("{error:#}")),
            }
        }
        swarm.wait_for_first_ticks().await?;
        Ok(swarm)
    }

    /// Counts what arrives during the next `period`.
    pub async fn measure(&self, period: Duration) -> Report {
        let (began, was_busy) = (Instant::now(), busy_per_thread());
        self.tally.lock().window = Window::default();
        time::sleep(period).await;
        let busy = busy_per_thread() - was_busy;
        Report::new(self.bots, &self.tally.lock(), began.elapsed(), busy)
    }

    /// Has every bot leave and close its socket.
    pub async fn stop(mut self) {
        self.stop.cancel();
        while self.tasks.join_next().await.is_some() {}
    }

    fn add<D: BotProtocol>(&mut self, (protocol, socket): (D, Socket)) {
        let bot = Bot { protocol, socket, tally: Arc::clone(&self.tally), playing: false };
        // A child token has a lock of its own, so that the bots do not all poll one.
        self.tasks.spawn(bot.run(self.stop.child_token()));
    }

    async fn wait_for_first_ticks(&self) -> anyhow::Result<()> {
        let deadline = Instant::now() + FIRST_TICK_TIMEOUT;
        while self.tally.lock().settled() < self.bots && Instant::now() < deadline {
            time::sleep(PROBE_PERIOD).await;
        }
        let tally = self.tally.lock();
        match tally.failures.keys().next() {
            _ if tally.playing > 0 => Ok(()),
            Some(cause) => bail!("no bot got to play: {cause}"),
            None => bail!("no bot got a tick in {FIRST_TICK_TIMEOUT:?}"),
        }
    }
}

struct Bot<D> {
    protocol: D,
    socket: Socket,
    tally: Arc<Mutex<Tally>>,
    playing: bool,
}

impl<D: BotProtocol> Bot<D> {
    async fn run(mut self, stop: CancellationToken) {
        if let Some(Err(error)) = stop.run_until_cancelled(self.play()).await {
            let mut tally = self.tally.lock();
            tally.playing -= usize::from(self.playing);
            return tally.fail(error.to_string());
        }
        let _ = time::timeout(FAREWELL_TIMEOUT, self.part()).await;
    }

    /// Returns only when the connection has failed.
    async fn play(&mut self) -> anyhow::Result<()> {
        let (mut replies, mut last_tick) = (Vec::new(), None);
        while let Some(message) = self.socket.next().await.transpose()? {
            if !(message.is_text() || message.is_binary()) {
                continue;
            }
            let (now, kind) = (Instant::now(), self.protocol.on_message(&message, &mut replies));
            self.count(kind, message.len(), now, &mut last_tick)?;
            for reply in replies.drain(..) {
                self.socket.feed(reply).await?;
            }
            self.socket.flush().await?;
        }
        bail!("the server closed the connection")
    }

    fn count(
        &mut self,
        kind: MessageKind,
        bytes: usize,
        now: Instant,
        last_tick: &mut Option<Instant>,
    ) -> anyhow::Result<()> {
        let mut tally = self.tally.lock();
        tally.window.bytes += bytes as u64;
        match kind {
            MessageKind::Tick { moved, fought } => {
                tally.playing += usize::from(!std::mem::replace(&mut self.playing, true));
                tally.window.tick(last_tick.replace(now).map(|last| now - last), moved, fought);
            }
            MessageKind::RoundOver => (*last_tick, tally.window.round_ended) = (None, true),
            MessageKind::Refused(reason) => bail!(reason),
            MessageKind::Other => {}
        }
        Ok(())
    }

    async fn part(&mut self) -> anyhow::Result<()> {
        if let Some(leave_message) = self.protocol.leave_message() {
            self.socket.feed(leave_message).await?;
        }
        self.socket.close(None).await?;
        while self.socket.next().await.transpose()?.is_some() {}
        Ok(())
    }
}

/// Measures how late our own tasks are woken. Ticks are read at least that late too.
async fn probe_lag(tally: Arc<Mutex<Tally>>, stop: CancellationToken) {
    while !stop.is_cancelled() {
        let due = Instant::now() + PROBE_PERIOD;
        time::sleep_until(due.into()).await;
        tally.lock().window.lag.add(due.elapsed());
    }
}

/// The mean time that this runtime's threads have spent not waiting for I/O.
fn busy_per_thread() -> Duration {
    let metrics = Handle::current().metrics();
    let threads = metrics.num_workers();
    let busy = (0..threads).map(|thread| metrics.worker_total_busy_duration(thread));
    busy.sum::<Duration>() / threads as u32
}
