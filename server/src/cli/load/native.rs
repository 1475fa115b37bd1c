//! The load generator's dialect for our own protocol.

use futures::SinkExt;
use serde::Serialize;
use tenhertz_sdk::{ServerUrl, Socket};
use tenhertz_shared::wire::{Act, ClientMessage, ErrorCode, Hello, Join, ServerMessage};
use tokio_tungstenite::tungstenite::Message;

use super::{Dialect, Heard, brawler::Brawler, scan};

/// A guest who plays rogue.
pub struct Native {
    url: ServerUrl,
    hello: Hello,
    brawler: Brawler,
}

impl Native {
    /// Bot number `index`, which asks for deltas or for whole views.
    pub fn new(url: ServerUrl, index: usize, delta: bool, code: Option<String>) -> Self {
        let mut hello = Hello::default();
        (hello.name, hello.delta, hello.code) = (Some(format!("load{index}")), delta, code);
        Self { url, hello, brawler: Brawler::new(index as u64) }
    }
}

impl Dialect for Native {
    async fn connect(&mut self) -> anyhow::Result<Socket> {
        let mut socket = self.url.connect().await?;
        socket.feed(text(ClientMessage::<()>::Hello(self.hello.clone()))).await?;
        socket.send(text(ClientMessage::<()>::Join(Join::new("rogue")))).await?;
        Ok(socket)
    }

    fn hear(&mut self, message: &Message, replies: &mut Vec<Message>) -> Heard {
        let Message::Text(message) = message else { return Heard::Other };
        let tick = message.strip_prefix(r#"{"type":"tick","tick":"#).and_then(scan::leading);
        if let Some(tick) = tick {
            let (heard, action) = self.brawler.play(tick, message);
            replies.push(text(ClientMessage::Act(Act::new(tick, action))));
            return heard;
        }
        // A `start` is long, and thousands come at once.
        if message.starts_with(r#"{"type":"start""#) {
            return Heard::Other;
        }
        match serde_json::from_str(message) {
            Ok(ServerMessage::End(_)) => Heard::RoundOver,
            Ok(ServerMessage::Error(error)) if error.code != ErrorCode::NotPlaying => {
                Heard::Refused(error.message)
            }
            _ => Heard::Other,
        }
    }

    fn farewell(&mut self) -> Option<Message> {
        Some(text(ClientMessage::<()>::Leave))
    }
}

fn text(message: ClientMessage<impl Serialize>) -> Message {
    Message::text(serde_json::to_string(&message).expect("wire types have a JSON form"))
}
