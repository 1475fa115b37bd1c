//! Write a bot for a tenhertz server.
//!
//! Start at [`rogue`], or at [`Player`] for a turn-based game, and play the result with [`run`] or
//! a [`Session`].
//!
//! Underneath, a [`Bot`] decides, a [`Client`] speaks the protocol for it without doing any I/O,
//! and a session moves their messages over a socket. This crate knows neither the server nor a
//! game's hidden state: the [bundled bots](bots) see only what any player sees.
#![warn(missing_docs)]

mod bot;
pub mod bots;
mod client;
mod connection;
mod error;
mod player;
pub mod rogue;
mod session;
#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;
mod tls;
mod url;

pub use bot::{Bot, Context, Update};
pub use client::{Client, Event};
pub use connection::play_seated;
pub use error::Error;
pub use player::{Player, Typed};
pub use session::{Session, run};
pub use tenhertz_shared as shared;
pub use url::{ServerUrl, Socket};
