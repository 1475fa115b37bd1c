//! Runs a bot as metered WebAssembly. No other crate knows wasmtime.
//!
//! An [`Engine`] compiles a bot or an interpreter, and [`Compiled::run`] plays one match with it.
//! The running instance is called the guest. It can reach only the functions in `wit/bot.wit`, so
//! all that it does follows from its code, its seed and its messages.
//!
//! This crate knows nothing of games, ticks or processes.

mod engine;
mod guest;
mod host;
mod memory;
mod output;
mod wrap;

pub use engine::{Compiled, Engine, Error};
pub use guest::{Decision, Exit, Failure, File, Inbox, MapSlot, Setup};

/// The worlds that a bot or an interpreter is built for.
pub const WIT: &str = include_str!("../wit/bot.wit");
