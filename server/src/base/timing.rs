//! How promptly a player answered, so that slow code can be told from a slow network.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

/// One seat's figures for one match.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub(crate) struct Timing {
    /// Ticks that wanted an action and got one, in time or not.
    pub answered: u64,
    /// Those of them whose action came after the next tick had been sent.
    pub late: u64,
    /// Ticks that wanted an action and got none.
    pub missed: u64,
    pub disconnected_ms: u64,
    /// `None` if no ping was answered.
    pub round_trip_ms: Option<f64>,
}

/// How many of a connection's actions have come to be played, and how many of those came late.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Lateness {
    pub actions: u64,
    pub late: u64,
}

/// The shortest time in which a connection has answered a ping. A bot that is busy thinking answers
/// some pings late, so the shortest says the most about its network.
#[derive(Debug, Default)]
pub(crate) struct RoundTrip {
    /// 0 until there is a measurement.
    micros: AtomicU32,
}

impl RoundTrip {
    pub fn get(&self) -> Option<Duration> {
        Some(self.micros.load(Relaxed))
            .filter(|us| *us > 0)
            .map(|us| Duration::from_micros(us.into()))
    }

    pub fn ms(&self) -> Option<f64> {
        self.get().map(|time| time.as_micros() as f64 / 1000.0)
    }

    pub fn record(&self, time: Duration) {
        let shortest = self.get().map_or(time, |known| known.min(time));
        self.micros.store(shortest.as_micros().clamp(1, u32::MAX.into()) as u32, Relaxed);
    }

    /// Forgets the figure of an earlier connection.
    pub fn reset(&self) {
        self.micros.store(0, Relaxed);
    }
}
