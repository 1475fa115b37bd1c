//! One task for each WebSocket: it parses, authenticates and rate-limits, and writes views.
//!
//! A session passes the game thread only owned, well-formed commands, and knows no game's rules.

pub(crate) mod house;
pub(crate) mod native;
pub(crate) mod watcher;

use std::{net::IpAddr, sync::Arc};

use tenhertz_shared::wire::ErrorCode;

use crate::{app::App, legacy, net::Socket};

/// Serves a socket at `/api/client`, in the protocol that its first message speaks.
pub(crate) async fn serve_player(app: Arc<App>, mut socket: Socket, peer: IpAddr) {
    let patience = app.config.limits.hello_timeout;
    let first = tokio::time::timeout(patience, socket.recv()).await.unwrap_or_else(|_| {
        let why = format!("send `hello` within {}", humantime::format_duration(patience));
        Err(ErrorCode::Timeout.because(why).into())
    });
    let reason = match first {
        // Boxed, so that a native player's task need not have room for it.
        Ok(first) if legacy::is_spoken_by(&first) => {
            Box::pin(legacy::serve(&app, &mut socket, first, peer)).await
        }
        Ok(first) => native::serve(&app, &mut socket, first, peer).await,
        Err(reason) => reason,
    };
    socket.close(reason).await;
}
