//! The bundled bots of rogue. None of them attacks a player, so the house harms no beginner.

mod advanced;
mod random;
mod simple;

pub(super) use advanced::Advanced;
pub(super) use random::Random;
pub(super) use simple::Simple;
