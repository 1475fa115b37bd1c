//! A bot of the load generator that speaks the native protocol.

use futures::SinkExt;
use serde::Serialize;
use tenhertz_sdk::{ServerUrl, Socket};
use tenhertz_shared::wire::{Act, ClientMessage, ErrorCode, Hello, Join, ServerMessage};
use tokio_tungstenite::tungstenite::Message;

use super::{BotProtocol, MessageKind, bot::LoadBot, scan};

/// A guest who plays rogue.
pub struct Native {
    url: ServerUrl,
    hello: Hello,
    bot: LoadBot,
}

impl Native {
    /// Bot number `index`, which asks for deltas or for whole views.
    pub fn new(url: ServerUrl, index: usize, delta: bool, code: Option<String>) -> Self {
        let mut hello = Hello::default();
        (hello.name, hello.delta, hello.code) = (Some(format!("load{index}")), delta, code);
        Self { url, hello, bot: LoadBot::new(index as u64) }
    }
}

impl BotProtocol for Native {
    async fn connect(&mut self) -> anyhow::Result<Socket> {
        let mut socket = self.url.connect().await?;
        socket.feed(text(ClientMessage::<()>::Hello(self.hello.clone()))).await?;
        socket.send(text(ClientMessage::<()>::Join(Join::new("rogue")))).await?;
        Ok(socket)
    }

    fn on_message(&mut self, message: &Message, replies: &mut Vec<Message>) -> MessageKind {
        let Message::Text(message) = message else { return MessageKind::Other };
        let tick = message.strip_prefix(r#"{"type":"tick","tick":"#).and_then(scan::leading);
        if let Some(tick) = tick {
            let (kind, action) = self.bot.play(tick, message);
            replies.push(text(ClientMessage::Act(Act::new(tick, action))));
            return kind;
        }
        // A `start` is long, and thousands come at once.
        if message.starts_with(r#"{"type":"start""#) {
            return MessageKind::Other;
        }
        match serde_json::from_str(message) {
            Ok(ServerMessage::End(_)) => MessageKind::RoundOver,
            Ok(ServerMessage::Error(error)) if error.code != ErrorCode::NotPlaying => {
                MessageKind::Refused(error.message)
            }
            _ => MessageKind::Other,
        }
    }

    fn leave_message(&mut self) -> Option<Message> {
        Some(text(ClientMessage::<()>::Leave))
    }
}

fn text(message: ClientMessage<impl Serialize>) -> Message {
    Message::text(serde_json::to_string(&message).expect("wire types have a JSON form"))
}
