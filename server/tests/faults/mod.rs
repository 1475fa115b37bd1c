//! Bad clients and bad luck, each beside a good bot that must get every result.

mod careless;
mod frames;
mod limits;
mod peers;
mod rooms;
#[cfg(unix)]
mod shutdown;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use serde_json::json;

use crate::harness::Client;

/// A bot that answers every tick of rogue, in a thread of its own.
struct GoodBot {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl GoodBot {
    /// Returns once it is playing.
    fn start(mut client: Client) -> Self {
        client.join(json!({ "game": "rogue" }));
        let mut tick = client.until("tick");
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            let (mut answered, mut settled) = (Vec::new(), Vec::new());
            // It goes on for a few ticks after the fault, to show that play did too.
            let mut encore = 3;
            while encore > 0 || settled.len() < answered.len() {
                if encore > 0 {
                    client.act(&tick, json!({ "do": "wait" }));
                    answered.push(tick["tick"].as_u64());
                    encore -= u32::from(stopped.load(Ordering::Relaxed));
                }
                tick = client.expect("tick");
                settled
                    .extend(tick["results"].as_array().unwrap().iter().map(|r| r["tick"].as_u64()));
            }
            settled.sort_unstable();
            assert_eq!(settled, answered, "each action has exactly one result");
        });
        Self { stop, thread }
    }

    fn was_unharmed(self) {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.join().expect("the good bot came to harm");
    }
}
