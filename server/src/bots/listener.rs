//! The loopback port that one command connects to. It serves the players' socket and the map.
//!
//! No one else is told of the port, so whoever comes is that bot, whatever its `hello` says.

use std::time::Duration;

use tenhertz_shared::wire::ErrorMessage;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Utf8Bytes;
use tokio_util::sync::{CancellationToken, DropGuard};
use warp::{
    Filter,
    http::{StatusCode, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use crate::{
    base::Limits,
    games::Games,
    net::{self, CloseReason, Socket, Upgrade},
};

/// Messages that a bot may be ahead of the runner, and connections that may wait to be noticed.
const BACKLOG: usize = 64;

pub(super) struct BotListener {
    pub url: String,
    pub connections: mpsc::Receiver<BotConnection>,
    _open: DropGuard,
}

/// A connection. A task of its own answers its pings while the runner waits for someone else.
/// Dropping it closes the socket, after what has been sent.
pub(super) struct BotConnection {
    /// An error is about a message that could not be taken, and may have ended the connection.
    pub incoming: mpsc::Receiver<Result<Utf8Bytes, ErrorMessage>>,
    /// It stays short: a bot that does not read is not read either, and so gets no next tick.
    pub outgoing: mpsc::UnboundedSender<Vec<u8>>,
}

impl BotListener {
    pub async fn open(games: Games) -> anyhow::Result<Self> {
        let listener = net::listen("127.0.0.1:0", "fewer --jobs").await?;
        let url = format!("ws://{}/api/client", listener.local_addr()?);
        let (accepted, connections) = mpsc::channel(BACKLOG);
        let closed = CancellationToken::new();
        let answer = move |path: FullPath, upgrade: Upgrade| {
            let accepted = accepted.clone();
            match path.as_str().split_once("/api/maps/") {
                Some((_, id)) => map(&games, id),
                None => {
                    upgrade.accept(&limits(), None, |socket| serve_connection(socket, accepted))
                }
            }
        };
        let route = warp::path::full().and(net::upgrade()).map(answer).boxed();
        tokio::spawn(net::serve(listener, route, limits(), closed.clone()));
        Ok(Self { url, connections, _open: closed.drop_guard() })
    }
}

/// A server's limits, less those that depend on the clock.
pub(super) fn limits() -> Limits {
    Limits { idle_timeout: Duration::ZERO, ..Limits::standard().without_rate_limit() }
}

fn map(games: &Games, id: &str) -> Response {
    match games.map(id) {
        Some(map) => {
            with_header(map.to_string(), header::CONTENT_TYPE, "application/json").into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn serve_connection(mut socket: Socket, accepted: mpsc::Sender<BotConnection>) {
    let (to_runner, incoming) = mpsc::channel(BACKLOG);
    let (outgoing, mut from_runner) = mpsc::unbounded_channel();
    let _ = accepted.send(BotConnection { incoming, outgoing }).await;
    let reason = loop {
        let outcome = tokio::select! {
            biased;
            json = from_runner.recv() => match json {
                Some(json) => socket.send_json(json).await,
                None => Err(CloseReason::Normal),
            },
            message = socket.recv() => match message {
                Ok(message) => to_runner.send(message.into_text()).await.map_err(|_| CloseReason::Normal),
                Err(reason) => Err(reason),
            },
        };
        if let Err(reason) = outcome {
            break reason;
        }
    };
    if let CloseReason::Error(error) = &reason {
        let _ = to_runner.try_send(Err(error.clone()));
    }
    drop(to_runner);
    socket.close(reason).await;
}
