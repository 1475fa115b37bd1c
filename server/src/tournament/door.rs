//! The loopback port that one command connects to. It serves the players' socket and the map.
//!
//! No one else is told of the port, so whoever comes is that bot, whatever its `hello` says.

use std::{sync::Arc, time::Duration};

use tenhertz_shared::game::AnyRules;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};
use warp::{
    Filter,
    http::{StatusCode, header},
    path::FullPath,
    reply::{Reply, Response, with_header},
};

use crate::{
    base::Limits,
    net::{self, CloseReason, Incoming, Socket, Upgrade},
};

/// Messages that a bot may be ahead of its table, and connections that may wait to be noticed.
const BACKLOG: usize = 64;

pub(super) struct Door {
    pub url: String,
    pub arrivals: mpsc::Receiver<Line>,
    _open: DropGuard,
}

/// A connection. A task of its own answers its pings while the table waits for someone else.
/// Dropping it closes the socket, after what has been sent.
pub(super) struct Line {
    pub incoming: mpsc::Receiver<Incoming>,
    /// It stays short: a bot that does not read is not read either, and so gets no next tick.
    pub outgoing: mpsc::UnboundedSender<Vec<u8>>,
}

impl Door {
    pub async fn open(rules: &Arc<dyn AnyRules>) -> anyhow::Result<Self> {
        let listener = net::listen("127.0.0.1:0").await?;
        let url = format!("ws://{}/api/client", listener.local_addr()?);
        let (arrive, arrivals) = mpsc::channel(BACKLOG);
        let (rules, closed) = (Arc::clone(rules), CancellationToken::new());
        let answer = move |path: FullPath, upgrade: Upgrade| {
            let arrive = arrive.clone();
            match path.as_str().split_once("/api/maps/") {
                Some((_, id)) => map(&*rules, id),
                None => upgrade.accept(&limits(), None, |socket| carry(socket, arrive)),
            }
        };
        let route = warp::path::full().and(net::upgrade()).map(answer).boxed();
        tokio::spawn(net::serve(listener, route, limits(), closed.clone()));
        Ok(Self { url, arrivals, _open: closed.drop_guard() })
    }
}

/// A server's, but for those that go by the clock.
pub(super) fn limits() -> Limits {
    Limits { idle_timeout: Duration::ZERO, ..Limits::standard().without_rate_limit() }
}

fn map(rules: &dyn AnyRules, id: &str) -> Response {
    match rules.map().filter(|map| map.id == id) {
        Some(map) => {
            with_header(map.json.clone(), header::CONTENT_TYPE, "application/json").into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn carry(mut socket: Socket, arrive: mpsc::Sender<Line>) {
    let (to_table, incoming) = mpsc::channel(BACKLOG);
    let (outgoing, mut from_table) = mpsc::unbounded_channel();
    let _ = arrive.send(Line { incoming, outgoing }).await;
    let reason = loop {
        let carried = tokio::select! {
            biased;
            json = from_table.recv() => match json {
                Some(json) => socket.send_json(json).await,
                None => Err(CloseReason::Normal),
            },
            message = socket.recv() => match message {
                Ok(message) => to_table.send(message).await.map_err(|_| CloseReason::Normal),
                Err(reason) => Err(reason),
            },
        };
        if let Err(reason) = carried {
            break reason;
        }
    };
    drop(to_table);
    socket.close(reason).await;
}
