//! Write a bot for a tenhertz server.
//!
//! Start at [`rogue`], or at [`Player`] for a turn-based game, and play the result with [`run`] or
//! a [`Session`].
//!
//! Underneath, a [`Bot`] decides, a [`Client`] speaks the protocol for it without doing any I/O,
//! and a session moves their messages over a socket. This crate knows neither the server nor a
//! game's hidden state: the [bundled bots](bots) see only what any player sees.
//!
//! Built for `wasm32-unknown-unknown`, it has no sessions or sockets, and [`run`] plays one match in
//! the server's sandbox. See [`system`] for what else differs there.
#![warn(missing_docs)]

mod bot;
pub mod bots;
mod client;
#[cfg(not(target_arch = "wasm32"))]
mod connection;
mod error;
#[cfg(target_arch = "wasm32")]
mod hosted;
mod player;
pub mod rogue;
#[cfg(not(target_arch = "wasm32"))]
mod session;
#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;
pub mod system;
#[cfg(not(target_arch = "wasm32"))]
mod tls;
#[cfg(not(target_arch = "wasm32"))]
mod url;

pub use bot::{Bot, Context, Update};
pub use client::{Client, Event};
pub use error::Error;
pub use player::{Player, Typed};
pub use tenhertz_shared as shared;

#[cfg(target_arch = "wasm32")]
pub use hosted::run;
#[cfg(not(target_arch = "wasm32"))]
pub use {
    connection::play_seated,
    session::{Session, run},
    url::{ServerUrl, Socket},
};
