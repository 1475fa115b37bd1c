//! The bundled bots of rogue. In `classic`, none of them attacks a player.

mod advanced;
mod expert;
mod melee;
mod odds;
mod pack;
mod random;
mod simple;

pub(super) use advanced::Advanced;
pub(super) use expert::{Expert, Style};
pub(super) use random::Random;
pub(super) use simple::Simple;
