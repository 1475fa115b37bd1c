//! Matches off the live loop: the one [runner], and tournaments of many games with their results.
//! The [draw] and the [standings] are pure functions, which stages use too.

#[cfg(test)]
mod accuracy;
mod command_line;
mod conduct;
mod contender;
pub(crate) mod draw;
mod progress;
mod replay_file;
mod results;
mod runner;
mod schedule;
pub(crate) mod standings;
mod table;
mod tournament;

pub(crate) use contender::{Contender, resolve};
pub(crate) use progress::Terminal;
pub(crate) use schedule::Schedule;
pub(crate) use tournament::Tournament;
