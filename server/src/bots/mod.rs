//! The ways to start a bot.

mod bundled;
mod house;

pub(crate) use house::House;
