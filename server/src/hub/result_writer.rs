//! Stores results, and holds them in a bounded queue for as long as the database is away.

use std::{sync::Arc, time::Duration};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::sync::{mpsc, oneshot, watch};
use tracing::{error, info, warn};

use crate::storage::{MatchRecord, Store};

/// Results in one transaction.
const BATCH: usize = 256;

/// Space beyond the limit, for the matches that were in play when it was reached.
const OVERFLOW: usize = 50_000;

const RETRY_AFTER: Duration = Duration::from_millis(500);

/// A result, and what tells its players that it has been stored.
pub(crate) type Entry = (MatchRecord, oneshot::Sender<()>);

pub(crate) struct ResultWriter {
    queue: mpsc::UnboundedSender<Entry>,
    backlog: Arc<watch::Sender<Backlog>>,
    /// Past this backlog no match is begun.
    limit: usize,
}

#[derive(Default)]
struct Backlog {
    results: usize,
    /// Whether the last attempt to store them failed.
    failing: bool,
}

impl ResultWriter {
    /// A writer, and the queue that [`Self::store_all`] takes.
    pub(super) fn new(limit: usize) -> (Self, mpsc::UnboundedReceiver<Entry>) {
        let (queue, entries) = mpsc::unbounded_channel();
        (Self { queue, backlog: Arc::default(), limit }, entries)
    }

    /// Starts the task that stores what is queued.
    pub(super) fn store_all(&self, store: Store, entries: mpsc::UnboundedReceiver<Entry>) {
        tokio::spawn(store_all(store, entries, self.backlog.clone()));
    }

    /// Queues a result. The receipt is answered once it is stored, and dropped if it never will be.
    pub(super) fn record(&self, record: MatchRecord) -> oneshot::Receiver<()> {
        let (stored, receipt) = oneshot::channel();
        // Worlds go on starting rounds by themselves, so the limit alone is no bound.
        if self.waiting() >= self.limit.saturating_add(OVERFLOW) {
            lose(&record, "the queue of results is full");
        } else {
            update(&self.backlog, |backlog| backlog.results += 1);
            let _ = self.queue.send((record, stored));
        }
        receipt
    }

    pub fn waiting(&self) -> usize {
        self.backlog.borrow().results
    }

    pub fn is_failing(&self) -> bool {
        self.backlog.borrow().failing
    }

    pub(super) fn check_capacity(&self) -> Result<(), ErrorMessage> {
        if self.waiting() < self.limit {
            return Ok(());
        }
        Err(ErrorCode::Unavailable.because("results cannot be stored just now; try again later"))
    }

    /// Waits until every queued result is stored.
    pub async fn flushed(&self) {
        let _ = self.backlog.subscribe().wait_for(|backlog| backlog.results == 0).await;
    }
}

fn update(backlog: &watch::Sender<Backlog>, change: impl FnOnce(&mut Backlog)) {
    backlog.send_modify(|backlog| {
        change(backlog);
        metrics::gauge!("tenhertz_storage_queue").set(backlog.results as f64);
    });
}

pub(crate) fn report_stored(record: &MatchRecord, receipt: oneshot::Sender<()>) {
    log_stored(record);
    let _ = receipt.send(());
}

pub(crate) fn log_stored(record: &MatchRecord) {
    metrics::counter!("tenhertz_results_stored_total").increment(1);
    let MatchRecord { number, game, terms, seats, .. } = record;
    let (stage, players) = (terms.stage.as_ref().map(|stage| &*stage.name), seats.len());
    info!(id = %format_args!("m{number}"), game, stage, players, "stored a match");
}

fn lose(record: &MatchRecord, cause: &str) {
    metrics::counter!("tenhertz_results_lost_total").increment(1);
    error!(number = record.number, game = record.game, cause, "a result was not stored");
}

async fn store_all(
    store: Store,
    mut queue: mpsc::UnboundedReceiver<Entry>,
    backlog: Arc<watch::Sender<Backlog>>,
) {
    let mut entries = Vec::new();
    while queue.recv_many(&mut entries, BATCH).await > 0 {
        let (records, receipts): (Vec<_>, Vec<_>) = entries.drain(..).unzip();
        let all_stored = persist(&store, &records, &backlog).await.is_ok();
        for (record, receipt) in records.iter().zip(receipts) {
            // One result that can never be stored must not take the rest of its batch with it.
            let alone = std::slice::from_ref(record);
            match if all_stored { Ok(()) } else { persist(&store, alone, &backlog).await } {
                Ok(()) => report_stored(record, receipt),
                Err(cause) => lose(record, &cause),
            }
        }
        update(&backlog, |backlog| backlog.results -= records.len());
    }
}

/// Tries until the records are stored or refused for good. Storing one twice does no harm.
async fn persist(
    store: &Store,
    records: &[MatchRecord],
    backlog: &watch::Sender<Backlog>,
) -> Result<(), String> {
    loop {
        let outcome = store.record_all(records).await;
        let failing = outcome.as_ref().is_err_and(|error| error.is_transient());
        if backlog.borrow().failing != failing {
            update(backlog, |backlog| backlog.failing = failing);
            match &outcome {
                Err(error) if failing => warn!(%error, "cannot store results; they will wait"),
                _ => info!("the database is back"),
            }
        }
        if !failing {
            return outcome.map_err(|error| error.to_string());
        }
        metrics::counter!("tenhertz_storage_retries_total").increment(1);
        tokio::time::sleep(RETRY_AFTER).await;
    }
}
