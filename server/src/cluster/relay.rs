//! A WebSocket from this pod to another.

use std::{convert::Infallible, time::Duration};

use futures::{SinkExt, StreamExt};
use socket2::SockRef;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Error, Message, client::IntoClientRequest, protocol::WebSocketConfig},
};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::{Cluster, HEADER, PeerCall};
use crate::{
    engine,
    net::{CloseReason, Incoming, Socket},
    storage::Pod,
};

const DIAL_TIMEOUT: Duration = Duration::from_secs(3);

/// What the kernel may hold for a client that does not read, all of it stale views.
const RECEIVE_BUFFER: usize = 64 << 10;

pub(crate) struct Relay {
    ws: WebSocketStream<TcpStream>,
    gone: CancellationToken,
}

impl Cluster {
    /// Calls `pod`. If it cannot be reached, the log says why.
    pub(crate) async fn dial(&self, pod: &Pod, call: &PeerCall) -> Option<Relay> {
        let ticket = self.ticket(pod, call);
        let cause = match timeout(DIAL_TIMEOUT, connect(&pod.address, &ticket)).await {
            Ok(Ok(ws)) => {
                metrics::gauge!("tenhertz_relays").increment(1);
                return Some(Relay { ws, gone: self.departure_of(pod) });
            }
            Ok(Err(Error::Http(refusal))) => {
                let body = String::from_utf8_lossy(refusal.body().as_deref().unwrap_or_default());
                format!("{} {body}", refusal.status())
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it did not answer in time".into(),
        };
        self.log_failure(pod, &cause);
        None
    }

    /// A dead pod is called by each of its players in turn, so only some failures are logged.
    pub(super) fn log_failure(&self, pod: &Pod, cause: &str) {
        metrics::counter!("tenhertz_peer_errors_total").increment(1);
        if self.failure_log_limit.check().is_ok() {
            warn!(pod = pod.id, address = pod.address, cause, "cannot reach a pod");
        }
    }
}

async fn connect(address: &str, ticket: &str) -> Result<WebSocketStream<TcpStream>, Error> {
    let mut request = format!("ws://{address}/api/pod").into_client_request()?;
    request.headers_mut().insert(HEADER, ticket.parse()?);
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    SockRef::from(&stream).set_recv_buffer_size(RECEIVE_BUFFER)?;
    let config = WebSocketConfig::default().read_buffer_size(4096);
    Ok(client_async_with_config(request, stream, Some(config)).await?.0)
}

impl Relay {
    /// The next text, binary or close message. Cancelling it loses nothing.
    pub async fn recv(&mut self) -> Result<Message, ErrorMessage> {
        loop {
            let message = tokio::select! {
                biased;
                message = self.ws.next() => message.and_then(Result::ok),
                () = self.gone.cancelled() => None,
            };
            match message.ok_or_else(host_lost)? {
                Message::Ping(_) | Message::Pong(_) => {}
                message => return Ok(message),
            }
        }
    }

    /// A failure shows in [`Relay::recv`], after whatever the other pod had still to say.
    pub async fn send(&mut self, message: impl Into<Message>) {
        self.gone.run_until_cancelled(self.ws.send(message.into())).await;
    }

    /// Passes messages both ways, unread, until either end closes or this pod stops.
    pub async fn splice(
        mut self,
        stopped: &CancellationToken,
        socket: &mut Socket,
    ) -> Result<Infallible, CloseReason> {
        loop {
            tokio::select! {
                message = self.recv() => {
                    socket.allow_answer();
                    socket.send(message?).await?;
                }
                incoming = socket.recv() => match incoming? {
                    Incoming::Text(text) => self.send(Message::Text(text)).await,
                    Incoming::Binary(bytes) => self.send(Message::Binary(bytes)).await,
                    Incoming::TooFast(warning) => crate::base::telemetry::count_refusal(warning.code),
                },
                () = stopped.cancelled() => return Err(engine::shutting_down().into()),
            }
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        metrics::gauge!("tenhertz_relays").decrement(1);
    }
}

/// What a client is told when its host cannot be reached.
pub(crate) fn host_lost() -> ErrorMessage {
    ErrorCode::Unavailable.because("the server that has your room has gone; connect again")
}
