//! The accept loop. `warp::serve` sets no `TCP_NODELAY` and no time limit on headers.

use std::{convert::Infallible, io, net::IpAddr, sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use futures::FutureExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use socket2::SockRef;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::{ConnectionLimiter, ConnectionPermit, HttpError, Route, request};
use crate::base::{Limits, telemetry};

/// Connections that may wait to be accepted: a whole event's, starting in the same second.
const BACKLOG: u32 = 4096;

/// What the kernel may hold for a peer that does not read. Left alone it grows to megabytes, all of
/// them stale views.
const SEND_BUFFER: usize = 64 << 10;

/// The wait after a failed accept. Out of descriptors, the next try would fail at once.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Binds `address`, which may use a host name. `flag` is how the user would choose another.
pub(crate) async fn listen(address: &str, flag: &str) -> anyhow::Result<TcpListener> {
    let found = tokio::net::lookup_host(address).await.ok();
    let resolved = found.and_then(|found| found.min_by_key(|address| address.is_ipv6()));
    let resolved = resolved.with_context(|| {
        format!("cannot listen on {address:?}: give an address and a port, such as 0.0.0.0:29080")
    })?;
    let bind = || {
        let socket = if resolved.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let a second server take the port over.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(resolved)?;
        socket.listen(BACKLOG)
    };
    bind().map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("cannot listen on {address}: the port is in use; choose another with {flag}")
        }
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// Serves `routes` until `stopped`.
pub(crate) async fn serve(
    listener: TcpListener,
    routes: Route,
    limits: Limits,
    stopped: CancellationToken,
) {
    let limiter = ConnectionLimiter::for_http(&limits);
    let site = Arc::new((routes, limits));
    let mut failing = false;
    while let Some(accepted) = stopped.run_until_cancelled(listener.accept()).await {
        let was_failing = std::mem::replace(&mut failing, accepted.is_err());
        match accepted {
            Ok((stream, address)) => match limiter.acquire(address.ip().to_canonical()) {
                Ok(permit) => {
                    drop(tokio::spawn(serve_connection(stream, address.ip(), site.clone(), permit)))
                }
                Err(refusal) => refuse_connection(&stream, refusal),
            },
            Err(error) => {
                metrics::counter!("tenhertz_accept_errors_total").increment(1);
                if !was_failing {
                    warn!(%error, "cannot accept connections");
                }
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
            }
        }
    }
}

/// Answers without reading or waiting, since we have no room for this connection.
fn refuse_connection(stream: &TcpStream, refusal: ErrorMessage) {
    telemetry::count_refusal(refusal.code);
    let body = serde_json::json!(HttpError::from(refusal));
    let response = format!("HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n{body}");
    let _ = SockRef::from(stream).send(response.as_bytes());
}

async fn serve_connection(
    stream: TcpStream,
    address: IpAddr,
    site: Arc<(Route, Limits)>,
    _permit: ConnectionPermit,
) {
    let (routes, limits) = &*site;
    // These fail only for a peer that has gone already, which the first read will find.
    let _ = stream.set_nodelay(true);
    let _ = SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER);
    // Ends a connection that never reads its response, which no timer of hyper's would.
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(&stream).set_tcp_user_timeout(Some(limits.idle_timeout * 2));

    let has_asked = CancellationToken::new();
    let service = service_fn(|incoming| {
        has_asked.cancel();
        request::answer(incoming, address, routes, limits).map(Ok::<_, Infallible>)
    });
    // hyper has one timer, from the end of a response to the end of the next request's headers.
    let serving = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits.keep_alive.max(limits.header_timeout))
        .max_buf_size(limits.max_header_bytes)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let served = tokio::select! {
        served = serving => served,
        Err(_) = tokio::time::timeout(limits.header_timeout, has_asked.cancelled()) => {
            return telemetry::count_refusal(ErrorCode::Timeout);
        }
    };
    if served.is_err_and(|error| error.is_parse_too_large()) {
        telemetry::count_refusal(ErrorCode::TooLarge);
    }
}
