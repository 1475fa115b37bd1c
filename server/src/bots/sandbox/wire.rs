//! What the match runner and its sandbox process say to each other.
//!
//! The runner sends one request and waits for its reply. Each is a line of JSON. A request's line is
//! followed by the bytes of the files that it lists.

use serde::{Deserialize, Serialize};

use super::Failure;

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Compiles a file, and keeps the result under its `hash`. A runtime is ours, and has no limits.
    Compile { hash: String, bytes: usize, is_runtime: bool },
    /// Starts a guest, which then loads.
    Start {
        guest: u64,
        hash: String,
        /// The path and the length of each.
        files: Vec<(String, usize)>,
        seed: u64,
    },
    /// Lets a guest make one decision.
    Decide {
        guest: u64,
        messages: Vec<String>,
        /// The path and the text of the map, if one of the messages is `start`.
        map: Option<(String, String)>,
        clock: u64,
        is_last: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Compiled,
    /// The file cannot be compiled. A compiler that passed a limit can be stopped only by ending
    /// the process.
    Refused {
        cause: String,
        is_exiting: bool,
    },
    /// The guest waits for its next messages. With each that it `sent` is the fuel used by then.
    Decided {
        fuel: u64,
        sent: Vec<(u64, String)>,
        wants_deltas: bool,
    },
    /// The guest has ended.
    Exited {
        fuel: u64,
        output: String,
        failure: Option<Failure>,
    },
    /// The process cannot go on, through no fault of a bot's.
    Broken(String),
}
