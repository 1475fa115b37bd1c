//! The native protocol, with no I/O: messages become commands, and frames become bytes.

mod driver;
pub(crate) mod encode;
mod mail;
pub(crate) mod parse;

use serde::{Deserialize, Serialize};
use tenhertz_shared::wire::Role;

pub(crate) use driver::{SeatCommand, SeatDriver};
pub(crate) use mail::{Ending, Mail};

/// What a watcher asked for when it connected.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WatchOptions {
    pub role: Role,
    /// `None` follows the fullest room.
    pub room: Option<String>,
    pub delta: bool,
    /// For a bot's author: the key of the bot to follow. It is shown only what that bot sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<String>,
}
