//! Matches off the live loop: the one [runner], and tournaments of many games with their results.
//! The [draw] and the [standings] are pure functions, which stages use too.

#[cfg(test)]
mod accuracy;
mod command_line;
mod conduct;
mod contender;
pub(crate) mod draw;
mod fuel;
mod progress;
mod replay_file;
mod results;
mod runner;
mod schedule;
mod seated;
pub(crate) mod standings;
mod table;
mod tournament;

pub(crate) use contender::{Contender, resolve};
pub(crate) use progress::Terminal;
pub(crate) use runner::{MatchOutcome, MatchSpec, run_match};
pub(crate) use schedule::{Schedule, first_game_seeds};
pub(crate) use tournament::Tournament;
