//! Records a server's matches into its database, and keeps them within their cap.
//!
//! ```text
//! router ──events──▶ REPLAY THREAD (encodes, compresses) ──chunks──▶ task ──▶ database
//! ```
//!
//! Both queues are bounded, and play never waits for the database. When one is full, the replays
//! that it would have fed are given up, and counted in `tenhertz_replays_lost_total`.

use std::{io, mem, sync::Arc, thread, time::Duration};

use bytes::Bytes;
use futures::Stream;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    time::{Instant, sleep, timeout_at},
};
use tokio_util::task::TaskTracker;
use tracing::warn;

use super::encoder::{ReplayEncoder, count_lost};
use crate::{
    base::now_ms,
    engine::{Event, Pace},
    storage::{ReplayChunk, Store, StoreError},
};

/// Passes of the loop that may wait for the replay thread: 6.4 s on the clock. Each holds frames.
const BATCHES_QUEUED: usize = 64;
/// Compressed bytes that may wait for the database.
const BYTES_QUEUED: usize = 64 << 20;

/// Each write is a transaction, so chunks gather for this long, unless one finishes a file.
const WRITE_DELAY: Duration = Duration::from_secs(1);
const CHUNKS_PER_WRITE: usize = 256;
/// The least time between writes, so that a rush of short matches leaves the database to results.
const WRITE_INTERVAL: Duration = Duration::from_millis(20);
const RETRY_AFTER: Duration = Duration::from_millis(500);

const PRUNE_INTERVAL: Duration = Duration::from_secs(10);
/// An unfinished replay with no new chunk for this long was left by a crash or a closed room.
const ABANDONED_AFTER: Duration = Duration::from_secs(2 * 60 * 60);

/// How long after its match a replay may still be on its way, and how often to look for it.
const DUE_WITHIN: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

struct EventBatch {
    events: Vec<Event>,
    /// Whether events before these were dropped.
    after_gap: bool,
}

/// A chunk, with its share of [`BYTES_QUEUED`].
type Queued = (ReplayChunk, OwnedSemaphorePermit);

/// The router's end of the queue. Once it is dropped, what is queued is stored and the thread and task end.
pub(crate) struct Archive {
    batches: mpsc::Sender<EventBatch>,
    next: EventBatch,
    pace: Pace,
}

impl Archive {
    /// Keeps at most `max_bytes` of replays. `writing` is given the task that shutdown should
    /// wait for.
    pub fn start(
        store: &Store,
        max_bytes: u64,
        pace: Pace,
        writing: &TaskTracker,
    ) -> io::Result<Self> {
        let (batches, batch_queue) = mpsc::channel(BATCHES_QUEUED);
        let (chunks, chunk_queue) = mpsc::unbounded_channel();
        thread::Builder::new()
            .name("replay".into())
            .spawn(move || encode_all(batch_queue, &chunks))?;
        let store = store.clone();
        writing.spawn(async move {
            tokio::select! {
                () = store_all(&store, chunk_queue) => {}
                () = prune(&store, max_bytes) => {}
            }
        });
        Ok(Self { batches, next: EventBatch { events: vec![], after_gap: false }, pace })
    }

    /// Notes a step, a finish or the closing of a room.
    pub fn note(&mut self, event: Event) {
        self.next.events.push(event);
    }

    /// Hands over the events noted so far. In lockstep it waits for the thread, as there is no clock to
    /// keep; on the clock it never waits.
    pub async fn end_batch(&mut self) {
        if self.next.events.is_empty() {
            return;
        }
        let batch =
            EventBatch { events: mem::take(&mut self.next.events), after_gap: self.next.after_gap };
        let dropped = match self.pace {
            Pace::Lockstep => self.batches.send(batch).await.is_err(),
            Pace::Realtime => self.batches.try_send(batch).is_err(),
        };
        if dropped && !self.next.after_gap {
            warn!("recording has fallen behind; the matches in play will have no replay");
        }
        self.next.after_gap = dropped;
    }

    /// Takes up all the space in the thread's queue, until the result is dropped.
    #[cfg(test)]
    pub(super) async fn fill_queue(&self) -> impl Sized + use<> {
        let reserve = || self.batches.clone().reserve_owned();
        futures::future::join_all(std::iter::repeat_with(reserve).take(BATCHES_QUEUED)).await
    }
}

fn encode_all(mut batches: mpsc::Receiver<EventBatch>, chunks: &mpsc::UnboundedSender<Queued>) {
    let space = Arc::new(Semaphore::new(BYTES_QUEUED));
    let mut encoder = ReplayEncoder::default();
    while let Some(batch) = batches.blocking_recv() {
        if batch.after_gap {
            encoder.give_up_all();
        }
        for event in batch.events {
            let Some(chunk) = encoder.take(&event) else { continue };
            if let Ok(share) = space.clone().try_acquire_many_owned(chunk.data.len() as u32) {
                let _ = chunks.send((chunk, share));
            } else {
                count_lost(1, "storage");
                encoder.give_up(chunk.number);
            }
        }
    }
}

async fn store_all(store: &Store, mut queue: mpsc::UnboundedReceiver<Queued>) {
    let mut batch: Vec<Queued> = Vec::new();
    while queue.recv_many(&mut batch, CHUNKS_PER_WRITE).await > 0 {
        let deadline = Instant::now() + WRITE_DELAY;
        while !batch.iter().any(|(chunk, _)| chunk.last.is_some()) {
            let space = CHUNKS_PER_WRITE - batch.len();
            if timeout_at(deadline, queue.recv_many(&mut batch, space)).await.unwrap_or(0) == 0 {
                break;
            }
        }
        let (chunks, _shares): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        while let Err(error) = store.append_replays(&chunks).await {
            if !error.is_transient() {
                warn!(%error, "cannot store replays");
                count_lost(chunks.chunk_by(|a, b| a.number == b.number).count(), "storage");
                break;
            }
            sleep(RETRY_AFTER).await;
        }
        sleep(WRITE_INTERVAL).await;
    }
}

/// Never ends. After a failure, the next pass deletes what this one did not.
async fn prune(store: &Store, max_bytes: u64) {
    loop {
        let dropped = store.drop_unfinished_replays(ABANDONED_AFTER).await;
        if let Err(error) = dropped.and(store.prune_replays(max_bytes).await)
            && !error.is_transient()
        {
            warn!(%error, "cannot delete old replays");
        }
        sleep(PRUNE_INTERVAL).await;
    }
}

/// A finished match's replay: its length and its bytes. A replay is stored a little after its
/// result, maybe by another pod, so one whose match has only just ended is waited for.
pub(crate) async fn fetch(
    store: &Store,
    number: u64,
) -> Result<Option<(u64, impl Stream<Item = Result<Bytes, StoreError>> + Send + use<>)>, StoreError>
{
    if let Some(replay) = store.replay(number).await? {
        return Ok(Some(replay));
    }
    let Some((ended, _)) = store.find_match(number.cast_signed()).await? else { return Ok(None) };
    let age = Duration::from_millis(now_ms().saturating_sub(ended.ended_ms.cast_unsigned()));
    let deadline = Instant::now() + DUE_WITHIN.saturating_sub(age);
    while Instant::now() < deadline && store.replay_size(number).await?.is_none() {
        sleep(POLL_INTERVAL).await;
    }
    store.replay(number).await
}
