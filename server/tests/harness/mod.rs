//! Starts real servers and talks to them.
//!
//! Every wait is for an event, and gives up after [`WAIT_TIMEOUT`], which is long enough for a machine
//! that is busy with other things.

mod client;
mod http;
pub mod postgres;
mod server;

use std::time::{Duration, Instant};

pub use client::Client;
pub use http::{Reply, request};
pub use server::{ADMIN_TOKEN, Server, admin, tenhertz};

pub const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// Asks until there is an answer, for what the server announces in no other way.
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(began.elapsed() < WAIT_TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
