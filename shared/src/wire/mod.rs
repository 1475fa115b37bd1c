//! The messages of the native protocol: JSON objects in WebSocket text frames, `type` first.
//!
//! Views, actions and options belong to each game, so here they are JSON values or type parameters.
//! Readers ignore fields they do not know, and every type here may gain some.

mod client;
mod server;
mod watch;

pub use client::{Act, ClientMessage, DebugNote, Hello, Join, Mark};
pub use server::{
    ActResult, Announcement, End, ErrorCode, ErrorMessage, ServerMessage, Standing, Start,
    TickMessage, Waiting, Welcome,
};
pub use watch::{Role, RoomSummary, WatchMessage, WatchRequest, WatchStart};

/// The `protocol` in `hello` and `welcome`.
pub const PROTOCOL: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
