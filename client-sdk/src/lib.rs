//! Write a bot for a tenhertz server.
//!
//! A [`Bot`] decides, a [`Client`] speaks the protocol for it without doing any I/O, and
//! [`play_seated`] moves their messages over a socket. This crate knows neither the server nor a
//! game's hidden state: the [bundled bots](bots) see only what any player sees.
#![warn(missing_docs)]

mod bot;
pub mod bots;
mod client;
mod error;
mod link;
mod player;
pub mod rogue;
mod session;
#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;
mod url;

pub use bot::{Bot, Context, Update};
pub use client::{Client, Event};
pub use error::Error;
pub use link::play_seated;
pub use player::{Player, Typed};
pub use session::{Session, run};
pub use tenhertz_shared as shared;
pub use url::{ServerUrl, Socket};
