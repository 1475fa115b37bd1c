//! The ways to start a bot: as a server's house bot, or through a [`Launcher`] for the match runner.

mod bundled;
mod command;
mod environment;
mod fault;
mod house;
mod launcher;
mod listener;
pub(crate) mod process;
pub(crate) mod sandbox;
mod stopwatch;
#[cfg(unix)]
mod watchdog;

use tenhertz_shared::game::Tick;

pub(crate) use command::{BotCommand, ProcessOptions};
pub(crate) use fault::Fault;
pub(crate) use house::House;
pub(crate) use launcher::{BotKind, Launcher};
pub(crate) use stopwatch::Stopwatch;

/// What has come from a bot in a match.
pub(crate) enum Received {
    /// The text of an `act`.
    Act(String),
    /// It is on a new connection, and needs `start` and a whole view.
    Reconnected,
    /// All the `act`s of a sandboxed bot's decision, each with the ticks by which it is late.
    Decision(Vec<(String, Tick)>),
}
