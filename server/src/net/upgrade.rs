//! Turns a request into a WebSocket on the raw connection.
//!
//! `warp::ws()` would fix the read buffer at 128 KiB, which triples the CPU that a player costs.

use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use warp::{
    Filter,
    filters::BoxedFilter,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    reply::{Reply, Response},
};

use super::{ConnectionPermit, HttpError, Socket};
use crate::base::Limits;

/// Both an upgrade and a demand for one must name the protocol.
const UPGRADE_HEADERS: [(HeaderName, HeaderValue); 2] = [
    (header::CONNECTION, HeaderValue::from_static("Upgrade")),
    (header::UPGRADE, HeaderValue::from_static("websocket")),
];

/// A request that may be asking for a WebSocket.
pub(crate) struct Upgrade {
    connection: Option<OnUpgrade>,
    pub headers: HeaderMap,
}

pub(crate) fn upgrade() -> BoxedFilter<(Upgrade,)> {
    let parts =
        warp::get().and(warp::ext::optional::<OnUpgrade>()).and(warp::header::headers_cloned());
    parts.map(|connection, headers| Upgrade { connection, headers }).boxed()
}

impl Upgrade {
    /// Agrees to the upgrade, and runs `session` in a task of its own once it is made.
    pub fn accept<F: Future<Output = ()> + Send + 'static>(
        self,
        limits: &Limits,
        permit: Option<ConnectionPermit>,
        session: impl FnOnce(Socket) -> F + Send + 'static,
    ) -> Response {
        let has = |name, wanted: &str| {
            self.headers
                .get(name)
                .is_some_and(|v| v.as_bytes().eq_ignore_ascii_case(wanted.as_bytes()))
        };
        let asks = has(header::UPGRADE, "websocket") && has(header::SEC_WEBSOCKET_VERSION, "13");
        let key = self.headers.get(header::SEC_WEBSOCKET_KEY).filter(|_| asks);
        let (Some(connection), Some(key)) = (self.connection, key) else {
            let why = "this is a WebSocket (version 13); connect to it with ws:// or wss://";
            let mut response = HttpError::new(StatusCode::UPGRADE_REQUIRED, why).into_response();
            response.headers_mut().extend(UPGRADE_HEADERS);
            response.headers_mut().insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from(13));
            return response;
        };
        let limits = limits.clone();
        tokio::spawn(async move {
            // Taking the stream back frees hyper's buffers.
            let upgraded = connection.await.ok().map(|io| io.downcast::<TokioIo<TcpStream>>());
            let Some(Ok(parts)) = upgraded else { return };
            let (stream, unread) = (Box::new(parts.io.into_inner()), parts.read_buf.to_vec());
            tokio::spawn(session(Socket::new(stream, unread, &limits, permit).await));
        });

        let accept = derive_accept_key(key.as_bytes()).parse().expect("base64 fits in a header");
        let mut response = StatusCode::SWITCHING_PROTOCOLS.into_response();
        response.headers_mut().extend(UPGRADE_HEADERS);
        response.headers_mut().insert(header::SEC_WEBSOCKET_ACCEPT, accept);
        response
    }
}
