//! Times a bot, leaving out any time for which the runner itself was not running.
//!
//! Ctrl-Z, a paused container or a terminal that takes no output can stop the runner for longer
//! than any deadline. The bot may have answered long ago, or never have been sent its tick.

use std::{pin::pin, time::Duration};

use tokio::time::{Instant, timeout};

/// The clock is read at least this often during a wait...
const READ_INTERVAL: Duration = Duration::from_millis(100);
/// ...so a gap this long between two readings is the runner's.
const STALL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(crate) struct Stopwatch {
    counted: Duration,
    last_read: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { counted: Duration::ZERO, last_read: Instant::now() }
    }

    /// `None` once `limit` has been counted, even for a future that is ready: a bot may send
    /// messages without end.
    pub(super) async fn within<T>(
        &mut self,
        limit: Option<Duration>,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        let Some(limit) = limit else { return Some(future.await) };
        let mut future = pin!(future);
        loop {
            let left = limit.checked_sub(self.read()).filter(|left| !left.is_zero())?;
            if let Ok(output) = timeout(left.min(READ_INTERVAL), &mut future).await {
                return Some(output);
            }
        }
    }

    /// The time counted so far.
    pub(super) fn read(&mut self) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.last_read, now);
        if gap < STALL {
            self.counted += gap;
        }
        self.counted
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use tokio::time::{advance, sleep};

    use super::*;

    const LIMIT: Option<Duration> = Some(Duration::from_secs(5));

    #[tokio::test(start_paused = true)]
    async fn a_stall_of_the_runner_is_not_the_bots_time() {
        let mut stopwatch = Stopwatch::start();
        let answer = async {
            advance(Duration::from_secs(60)).await;
            sleep(Duration::from_secs(4)).await;
        };
        assert_eq!(stopwatch.within(LIMIT, answer).await, Some(()));
        assert_eq!(stopwatch.within(LIMIT, sleep(Duration::from_secs(2))).await, None);
    }

    #[tokio::test(start_paused = true)]
    async fn nothing_is_taken_once_the_time_is_up() {
        let mut stopwatch = Stopwatch::start();
        assert_eq!(stopwatch.within(LIMIT, pending::<()>()).await, None);
        assert_eq!(stopwatch.within(LIMIT, ready(())).await, None);
    }
}
