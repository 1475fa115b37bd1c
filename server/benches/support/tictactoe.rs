//! A load of tic-tac-toe players.

use anyhow::Result;
use futures::SinkExt;
use rand::{SeedableRng, seq::IteratorRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tenhertz::internals::load::{BotProtocol, MessageKind, Swarm};
use tenhertz_sdk::{ServerUrl, Socket};
use tokio_tungstenite::tungstenite::Message;

use super::Process;

const JOIN: &str = r#"{"type":"join","game":"tictactoe"}"#;

/// It marks a random cell as soon as it may, and joins again as soon as a match ends.
pub struct TicTacToe {
    url: ServerUrl,
    index: usize,
    rng: ChaCha8Rng,
}

impl TicTacToe {
    pub fn new(server: &Process, index: usize) -> Result<Self> {
        Ok(Self {
            url: server.url("").parse()?,
            index,
            rng: ChaCha8Rng::seed_from_u64(index as u64),
        })
    }

    pub async fn swarm(server: &Process, count: usize) -> Result<Swarm> {
        Swarm::gather((0..count).map(|n| Self::new(server, n)).collect::<Result<_>>()?).await
    }

    fn choose(&mut self, tick: &str) -> Option<Message> {
        let board = tick.split_once(r#""board":["#)?.1.split_once(']')?.0;
        let cells = board.chars().filter(|c| !matches!(c, '"' | ','));
        let (cell, _) = cells.enumerate().filter(|(_, c)| *c == '.').choose(&mut self.rng)?;
        let (row, col) = (cell / 3, cell % 3);
        Some(format!(r#"{{"type":"act","action":{{"do":"mark","row":{row},"col":{col}}}}}"#).into())
    }
}

impl BotProtocol for TicTacToe {
    async fn connect(&mut self) -> Result<Socket> {
        let mut socket = self.url.connect().await?;
        let hello = json!({ "type": "hello", "protocol": 1, "name": format!("ttt{}", self.index) });
        socket.feed(hello.to_string().into()).await?;
        socket.send(JOIN.into()).await?;
        Ok(socket)
    }

    fn on_message(&mut self, message: &Message, replies: &mut Vec<Message>) -> MessageKind {
        let text = message.to_text().unwrap_or_default();
        match text.strip_prefix(r#"{"type":""#).and_then(|rest| rest.split('"').next()) {
            Some("tick") => {
                let my_turn = text.contains(r#""your_turn":true"#);
                replies.extend(my_turn.then(|| self.choose(text)).flatten());
                return MessageKind::Tick { moved: my_turn, fought: false };
            }
            Some("end") => replies.push(JOIN.into()),
            Some("error") if !text.contains("not_playing") => {
                return MessageKind::Refused(text.into());
            }
            _ => {}
        }
        MessageKind::Other
    }
}
