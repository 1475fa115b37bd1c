//! The limit on a peer's messages a second.

use std::{num::NonZeroU32, time::Duration};

use governor::{DefaultDirectRateLimiter, Quota, clock::Clock};
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Message;

/// Messages that each tick earns beyond the rate limit: an `act` and a `debug`. So a lockstep bot
/// may be as quick as it likes, and a bot that keeps to the ticks never costs a look at the clock.
const FREE_PER_TICK: u32 = 2;

/// Slows a peer that sends too much by reading from it less often, which costs us nothing.
pub(super) struct Throttle {
    limiter: DefaultDirectRateLimiter,
    per_second: NonZeroU32,
    free: u32,
    /// The message that is waiting its turn.
    held: Option<Box<Message>>,
    warned: Option<Instant>,
}

impl Throttle {
    pub fn new(per_second: NonZeroU32) -> Self {
        // Room for two seconds' worth, which also covers a client resending after a reconnect.
        let quota =
            Quota::per_second(per_second).allow_burst(per_second.saturating_add(per_second.get()));
        let limiter = DefaultDirectRateLimiter::direct(quota);
        Self { limiter, per_second, free: 0, held: None, warned: None }
    }

    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    pub fn earn(&mut self) {
        self.free = (self.free + FREE_PER_TICK).min(2 * FREE_PER_TICK);
    }

    /// Lets a message through, or holds it and once a second gives a warning.
    pub fn admit(&mut self, message: Message) -> Result<Message, Option<ErrorMessage>> {
        if self.free > 0 || self.limiter.check().is_ok() {
            self.free = self.free.saturating_sub(1);
            return Ok(message);
        }
        self.held = Some(Box::new(message));
        if self.warned.is_some_and(|at| at.elapsed() < Duration::from_secs(1)) {
            return Err(None);
        }
        self.warned = Some(Instant::now());
        Err(Some(ErrorCode::RateLimited.because(format!(
            "over {} messages a second, so yours are being delayed; wait for a tick before you act",
            self.per_second
        ))))
    }

    pub async fn release(&mut self) -> Message {
        while let Err(denied) = self.limiter.check() {
            let wait = denied.wait_time_from(self.limiter.clock().now());
            Box::pin(tokio::time::sleep(wait)).await;
        }
        *self.held.take().expect("only a held message is released")
    }
}
