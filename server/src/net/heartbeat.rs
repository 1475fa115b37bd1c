//! Pings, which keep proxies from closing an idle socket and show up a dead peer.

use std::{pin::Pin, time::Duration};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::time::{Instant, Sleep};

use crate::base::Limits;

/// Times the pings, and gives up on a peer that has been silent for too long.
pub(super) struct Heartbeat {
    timer: Pin<Box<Sleep>>,
    period: Duration,
    silence: Duration,
    /// Zero for no limit.
    limit: Duration,
}

impl Heartbeat {
    pub fn new(limits: &Limits) -> Self {
        let (period, limit) = (limits.ping_interval, limits.idle_timeout);
        Self { timer: Box::pin(tokio::time::sleep(period)), period, silence: Duration::ZERO, limit }
    }

    pub fn heard(&mut self) {
        self.silence = Duration::ZERO;
    }

    /// Waits for `work`, unless the peer's silence reaches the limit first.
    pub async fn during<F: Future + Unpin>(
        &mut self,
        mut work: F,
    ) -> Result<F::Output, ErrorMessage> {
        loop {
            tokio::select! {
                biased;
                done = &mut work => return Ok(done),
                beat = self.next() => beat?,
            }
        }
    }

    /// Waits for the time of the next ping. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Result<(), ErrorMessage> {
        self.timer.as_mut().await;
        self.timer.as_mut().reset(Instant::now() + self.period);
        if !self.limit.is_zero() && self.silence >= self.limit {
            let limit = humantime::format_duration(self.limit);
            let why = format!("nothing was read or answered for {limit}; connect again");
            return Err(ErrorCode::Timeout.because(why));
        }
        self.silence += self.period;
        Ok(())
    }
}
