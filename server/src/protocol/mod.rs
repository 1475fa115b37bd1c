//! The native protocol, with no I/O: messages become commands, and frames become bytes.

pub(crate) mod encode;
pub(crate) mod parse;

use serde::{Deserialize, Serialize};
use tenhertz_shared::wire::Role;

/// What a watcher asked for when it connected.
#[derive(Serialize, Deserialize)]
pub(crate) struct WatchOptions {
    pub role: Role,
    /// `None` follows the fullest room.
    pub room: Option<String>,
    pub delta: bool,
}
