//! Matches off the live loop: the one [runner], and tournaments of many games with their results.
//! The [draw] and the [standings] are pure functions, which stages use too.

#[cfg(test)]
mod accuracy;
mod command_line;
mod conduct;
mod contender;
mod copies;
pub(crate) mod draw;
mod fuel;
mod paired;
mod progress;
mod replay_file;
mod results;
mod rows;
mod runner;
mod schedule;
mod seated;
pub(crate) mod standings;
mod stats;
mod table;
mod tally;
mod tournament;

pub(crate) use contender::{BOTS_MAX, Contender, resolve};
pub(crate) use progress::Terminal;
pub(crate) use rows::PLAYER_ROWS_MAX;
pub(crate) use runner::{MatchOutcome, MatchSpec, run_match};
pub(crate) use schedule::{Schedule, TooFewBots, first_game_seeds};
pub(crate) use tournament::Tournament;

/// Whether `text` could be a BOT, or the value of `--options`. It is for fuzzing.
pub fn is_argument(text: &str) -> bool {
    let (bot, _) = copies::split(text, &["random"]);
    command_line::parse(bot).is_ok() | crate::base::flags::game_options(text).is_ok()
}
