//! HTTP and WebSocket connections, and the limits on them. It knows no player or room.

mod accept;
mod error;
pub(crate) mod files;
mod heartbeat;
mod limiter;
pub(crate) mod reply;
mod request;
mod route;
mod socket;
mod throttle;
mod upgrade;
mod upload;
mod write_queue;

pub(crate) use accept::{listen, serve};
pub(crate) use error::HttpError;
pub(crate) use limiter::{ConnectionLimiter, ConnectionPermit};
pub(crate) use request::peer;
pub(crate) use route::{Route, any_of};
pub use socket::Socket;
pub(crate) use socket::{CloseReason, Incoming};
pub(crate) use upgrade::{Upgrade, upgrade};
pub(crate) use upload::{UPLOAD_TIMEOUT, Upload, upload};
