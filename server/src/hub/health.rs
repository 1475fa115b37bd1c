//! Whether the loop is ticking, and how near the server is to its capacity.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::watch, time::Instant};

use crate::engine::{Batch, Pace};

/// A loop that has not ticked for this long has stalled.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);

/// The weight of the newest second in the load. One busy second, such as a class signing in, is
/// not overload; five in a row are.
const SMOOTHING: f64 = 0.4;

pub(crate) struct LoopHealth {
    measured: Mutex<Measurements>,
    rooms: watch::Sender<usize>,
    /// A lockstep server always runs at full speed, so it has no such limit.
    max_load: Option<f64>,
}

struct Measurements {
    last_batch: Instant,
    /// The share of the time that the busier of the game thread and the async threads has worked.
    load: f64,
    /// Since the load was last updated.
    window: Instant,
    game_busy: Duration,
    /// In all, when the window began.
    workers_busy: Duration,
}

impl LoopHealth {
    pub(super) fn new(pace: Pace, max_load_percent: u8) -> Self {
        let now = Instant::now();
        let max_load = f64::from(max_load_percent) / 100.0;
        let measured = Measurements {
            last_batch: now,
            load: 0.0,
            window: now,
            game_busy: Duration::ZERO,
            workers_busy: workers_busy(),
        };
        Self {
            measured: Mutex::new(measured),
            rooms: watch::Sender::new(0),
            max_load: (pace == Pace::Realtime && max_load < 1.0).then_some(max_load),
        }
    }

    pub fn is_ticking(&self) -> bool {
        self.measured.lock().last_batch.elapsed() < STALL_TIMEOUT
    }

    pub fn is_overloaded(&self) -> bool {
        self.max_load.is_some_and(|max| self.measured.lock().load > max)
    }

    /// Waits for a tick after which no room is open.
    pub async fn rooms_closed(&self) {
        let mut rooms = self.rooms.subscribe();
        while rooms.changed().await.is_ok() && *rooms.borrow() > 0 {}
    }

    /// Notes a batch that has been delivered, which took `routing`.
    pub(super) fn record_batch(&self, batch: &Batch, routing: Duration) {
        let phase = |name| metrics::histogram!("tenhertz_tick_phase_seconds", "phase" => name);
        phase("read").record(batch.reading);
        phase("step").record(batch.stepping);
        phase("route").record(routing);
        metrics::histogram!("tenhertz_tick_seconds").record(batch.reading + batch.stepping);
        metrics::counter!("tenhertz_tick_overruns_total").increment(batch.overruns);
        metrics::gauge!("tenhertz_rooms").set(batch.rooms as f64);
        self.rooms.send_replace(batch.rooms);

        let mut measured = self.measured.lock();
        measured.last_batch = Instant::now();
        measured.game_busy += batch.reading + batch.stepping;
    }

    /// Updates the load. It is called about once a second.
    pub(super) fn update_load(&self) {
        let (now, workers) = (Instant::now(), workers_busy());
        let mut measured = self.measured.lock();
        let busy = measured.game_busy.max(workers.saturating_sub(measured.workers_busy));
        let share = busy.div_duration_f64((now - measured.window).max(Duration::from_millis(1)));
        measured.load += SMOOTHING * (share.min(1.0) - measured.load);
        (measured.window, measured.game_busy, measured.workers_busy) =
            (now, Duration::ZERO, workers);
        metrics::gauge!("tenhertz_load").set(measured.load);
    }
}

/// The mean time that the async threads have spent working.
fn workers_busy() -> Duration {
    let metrics = Handle::current().metrics();
    let workers = 0..metrics.num_workers();
    let total: Duration = workers.clone().map(|w| metrics.worker_total_busy_duration(w)).sum();
    total / workers.len() as u32
}
