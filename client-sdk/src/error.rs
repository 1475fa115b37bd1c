//! What can go wrong, in words that say what to change.

use tenhertz_shared::game::Tick;

/// Why a bot stopped playing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A message that does not fit the protocol, or the bot's own types.
    #[error("cannot read a message from the server: {0}")]
    Unreadable(String),
    /// A delta that changes a view which this client does not hold.
    #[error("got a delta from tick {base}, but do not hold that tick's view")]
    MissingBase {
        /// The tick that the delta starts from.
        base: Tick,
    },
    /// The document that `setup.map` names could not be had.
    #[error("cannot fetch the map {path}: {cause}")]
    Map {
        /// The value of `setup.map`.
        path: String,
        /// Why not.
        cause: String,
    },
    /// The connection closed or broke.
    #[error("lost the connection: {0}")]
    Disconnected(String),
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
