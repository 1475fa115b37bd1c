//! Matches off the live loop: the one [runner], and tournaments of many games with their results.

mod command_line;
mod conduct;
mod contender;
mod progress;
mod replay_file;
mod results;
mod runner;
mod schedule;
mod table;
mod tournament;

pub(crate) use contender::{Contender, resolve};
pub(crate) use progress::Terminal;
pub(crate) use schedule::Schedule;
pub(crate) use tournament::Tournament;
