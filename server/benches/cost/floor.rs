//! The floor: the same WebSocket library and settings, one action in for each frame out, no game.

use std::{ffi::OsString, time::Duration};

use anyhow::Result;
use futures::{SinkExt, StreamExt};
use tenhertz::internals::load::{BotProtocol, MessageKind, Swarm};
use tenhertz_sdk::{ServerUrl, Socket};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    time::MissedTickBehavior,
};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes, protocol::WebSocketConfig};

use crate::support::Process;

/// The size of a small delta.
const FRAME_BYTES: usize = 512;
const ACT: &str = r#"{"type":"act","tick":41,"action":{"do":"step","dir":"east"}}"#;

pub fn start() -> Result<Process> {
    Process::start("0", [std::env::current_exe()?.into(), OsString::from("--serve-floor")])
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on http://{}", listener.local_addr()?);
    let (clock, ticks) = watch::channel(());
    tokio::spawn(async move {
        let mut interval = tokio::time::interval(Duration::from_millis(100));
        interval.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            interval.tick().await;
            clock.send_replace(());
        }
    });
    let frame = Utf8Bytes::from("x".repeat(FRAME_BYTES));
    loop {
        tokio::spawn(session(listener.accept().await?.0, ticks.clone(), frame.clone()));
    }
}

async fn session(
    stream: TcpStream,
    mut ticks: watch::Receiver<()>,
    frame: Utf8Bytes,
) -> Result<()> {
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(1024);
    let mut socket = tokio_tungstenite::accept_async_with_config(stream, Some(config)).await?;
    loop {
        tokio::select! {
            _ = ticks.changed() => socket.send(Message::Text(frame.clone())).await?,
            action = socket.next() => anyhow::ensure!(matches!(action, Some(Ok(_))), "it has gone"),
        }
    }
}

struct Echo(ServerUrl);

impl BotProtocol for Echo {
    async fn connect(&mut self) -> Result<Socket> {
        Ok(self.0.connect().await?)
    }

    fn on_message(&mut self, _: &Message, replies: &mut Vec<Message>) -> MessageKind {
        replies.push(Message::Text(Utf8Bytes::from_static(ACT)));
        MessageKind::Tick { moved: false, fought: false }
    }
}

pub async fn swarm(server: &Process, bots: usize) -> Result<Swarm> {
    let url: ServerUrl = server.url("").parse()?;
    Swarm::gather((0..bots).map(|_| Echo(url.clone())).collect()).await
}
