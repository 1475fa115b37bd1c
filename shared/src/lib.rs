//! The vocabulary of tenhertz: [`wire`] messages, the [`game`] traits, and the rules of each game.
//!
//! This crate knows no sockets, clocks, threads or files. Rules take time and chance as inputs,
//! so the server, the console, tournaments, replays and training all run the same copy of them.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod encode;
pub mod game;
pub mod minesweeper;
mod mismatch;
mod options;
#[doc(hidden)]
pub mod replay;
pub mod rogue;
#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;
pub mod tictactoe;
pub mod wire;
