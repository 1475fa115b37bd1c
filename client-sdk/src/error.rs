//! What can go wrong, in words that say what to change.

use tenhertz_shared::{
    game::Tick,
    wire::{ErrorCode, ErrorMessage},
};

/// Why a bot stopped playing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text that is no server's address.
    #[error("not a server address: {0}; write it like http://127.0.0.1:29080")]
    BadUrl(String),
    /// A settings file that cannot be read.
    #[error("{0}")]
    BadSettings(String),
    /// Nothing answers at the address.
    #[error("cannot reach {url}: {cause}; check the address, and that the server is running")]
    Unreachable {
        /// The URL that was dialled.
        url: String,
        /// Why not.
        cause: String,
    },
    /// Something answers at the address, but not as a tenhertz server does.
    #[error("no tenhertz server at {url}: {cause}; check the port and the path")]
    WrongUrl {
        /// The URL that was dialled.
        url: String,
        /// What answered instead.
        cause: String,
    },
    /// The server's TLS certificate was not accepted.
    #[error("the certificate of {url} is refused: {cause}")]
    #[non_exhaustive]
    Certificate {
        /// The URL that was dialled.
        url: String,
        /// What is wrong with it, and what to do about that.
        cause: String,
    },
    /// A wrong password, token or join code, or a guest where accounts are demanded.
    #[error("cannot sign in: {0}")]
    BadCredentials(String),
    /// The server does not speak this SDK's protocol.
    #[error("the server and this SDK differ in protocol version: {0}")]
    WrongVersion(String),
    /// Any other refusal, such as `unknown_game`, `replaced` or `banned`.
    #[error("{} ({})", .0.message, .0.code)]
    Refused(ErrorMessage),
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
    /// The operating system would not give the bot what it needs to run.
    #[error("cannot start: {0}")]
    System(std::io::Error),
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl From<ErrorMessage> for Error {
    fn from(refusal: ErrorMessage) -> Self {
        match refusal.code {
            ErrorCode::BadCredentials => Self::BadCredentials(refusal.message),
            ErrorCode::BadProtocol => Self::WrongVersion(refusal.message),
            _ => Self::Refused(refusal),
        }
    }
}
