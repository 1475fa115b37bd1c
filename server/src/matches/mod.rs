//! Matches off the live loop: the one [runner], and tournaments of many games with their results.

mod contender;
mod results;
mod runner;
mod schedule;
mod tournament;

pub(crate) use contender::{Contender, resolve};
pub(crate) use schedule::Schedule;
pub(crate) use tournament::{Progress, Tournament};
