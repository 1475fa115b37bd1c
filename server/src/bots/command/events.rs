//! Reads what comes from a bot's process: its messages, and its exit.
//!
//! What it says is read in order, and only when an answer is due. So a crash is noticed at the
//! same point of the game however the two processes were scheduled.

use std::future::pending;

use tenhertz_shared::wire::{ErrorMessage, ServerMessage, Welcome};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::{BotProcess, Run, TOKEN};
use crate::{
    bots::process::Process,
    protocol::{
        encode,
        parse::{self, Request},
    },
};

/// What has come from a bot's process.
pub(super) enum BotEvent {
    Hello,
    Join,
    Leave,
    /// For the seat driver.
    Act(String),
    /// It can play no more, for this reason.
    Gone(String),
}

impl BotProcess {
    /// Cancelling it loses nothing.
    pub(super) async fn next(&mut self) -> BotEvent {
        loop {
            let text = match self.next_message().await {
                Ok(Ok(text)) => text,
                Ok(Err(error)) => {
                    self.refuse(error);
                    continue;
                }
                Err(exit) => return BotEvent::Gone(exit),
            };
            let game = self.game;
            match parse::request(&text, self.max_nesting) {
                Ok(Request::Hello(hello)) => {
                    self.run().deltas = hello.delta;
                    let name = self.command.name.clone();
                    let welcome = Welcome::new(name, TOKEN.into(), vec![game.into()]);
                    self.send(encode::json(&ServerMessage::Welcome(welcome)));
                    return BotEvent::Hello;
                }
                Ok(Request::Join(join)) if join.game == game => return BotEvent::Join,
                Ok(Request::Join(join)) => {
                    return BotEvent::Gone(format!("asked to play {:.40?}, not {game}", join.game));
                }
                Ok(Request::Act { .. }) => return BotEvent::Act(text.to_string()),
                Ok(Request::Leave) => return BotEvent::Leave,
                Ok(Request::Debug(note)) => self.note = Some(note),
                Err(error) => self.refuse(error),
            }
        }
    }

    /// The next message on its newest connection or, once there can be no more, how it ended.
    async fn next_message(&mut self) -> Result<Result<Utf8Bytes, ErrorMessage>, String> {
        let (connections, Some(run)) = (&mut self.listener.connections, &mut self.run) else {
            return Err("is not running".into());
        };
        loop {
            let Run { connection, process, exit, .. } = run;
            if let (None, Some(exit)) = (&connection, &exit) {
                return Err(exit.clone());
            }
            tokio::select! {
                biased;
                message = or_never(connection.as_mut().map(|connection| connection.incoming.recv())) => match message {
                    Some(message) => return Ok(message),
                    None => *connection = None,
                },
                Some(newer) = connections.recv() => *connection = Some(newer),
                status = or_never(process.as_mut().map(Process::wait)), if exit.is_none() => {
                    let status = status.map_or_else(|error| error.to_string(), |it| it.to_string());
                    *exit = Some(format!("ended ({status})"));
                }
            }
        }
    }
}

async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
