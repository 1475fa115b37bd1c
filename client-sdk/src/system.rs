//! Output, chance and time that work both on your computer and in the server's sandbox.
//!
//! In the sandbox, `println!` prints nothing and `Instant::now` panics.
//!
//! ```
//! use tenhertz_sdk::system;
//!
//! let began = system::clock();
//! system::log(format!("my seed is {}", system::seed()));
//! assert!(system::clock() >= began);
//! ```

use std::{fmt::Display, time::Duration};

#[cfg(target_arch = "wasm32")]
use crate::hosted::host;

/// Prints a line to standard error, or in the sandbox to the output that its author can read.
pub fn log(line: impl Display) {
    host::log(&format!("{line}\n"));
}

/// A seed for the bot's own chance, which stays the same while the program runs. In the sandbox it
/// is also the same whenever the match is played again.
pub fn seed() -> u64 {
    host::seed()
}

/// The time since some moment early in the program. In the sandbox it is game time, which comes
/// from the fuel that the bot has used.
pub fn clock() -> Duration {
    Duration::from_nanos(host::clock())
}

/// What the sandbox would provide.
#[cfg(not(target_arch = "wasm32"))]
mod host {
    use std::{
        hash::{BuildHasher, RandomState},
        io::{self, Write},
        sync::LazyLock,
        time::Instant,
    };

    pub fn log(text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn seed() -> u64 {
        static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));
        *SEED
    }

    pub fn clock() -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}
