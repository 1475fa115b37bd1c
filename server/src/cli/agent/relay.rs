//! Stands between the bot and its server, and notes in the journal what passes.
//!
//! Only the bot's `hello` is changed on the way. It no longer asks for deltas, so every tick in the
//! journal has a whole view, and a page can start from any of them. And a guest that has been here
//! before gets its token back.

use std::{collections::VecDeque, convert::Infallible, sync::Arc, time::Instant};

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tenhertz_shared::wire::{ClientMessage, ErrorCode, ServerMessage};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use warp::{
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use super::{
    Agent,
    guests::{GuestLogin, Guests},
    journal::{Journal, Topic},
};
use crate::net::{CloseReason, HttpError, Incoming, Socket};

/// How far behind a bot may fall and still have its thinking timed.
const TICKS_TIMED: usize = 100;

/// Relays one connection of the bot's until either end closes it.
pub(super) async fn play(agent: Arc<Agent>, mut bot: Socket) {
    let reason = match agent.server.connect().await {
        Ok(mut server) => {
            let mut observer = Observer::new(&agent);
            let Err(reason) = pass_messages(&agent, &mut bot, &mut server, &mut observer).await;
            if let (Some(login), Some(token)) = (observer.guest, observer.token) {
                agent.guests.put(login, token);
            }
            let _ = futures::future::poll_immediate(server.close(None)).await;
            reason
        }
        Err(error) => unreachable_server(&agent, error),
    };
    bot.close(reason).await;
}

fn unreachable_server(agent: &Agent, error: impl ToString) -> CloseReason {
    let refusal = ErrorCode::Unavailable.because(error.to_string());
    agent.journal.write(Topic::Output, json!(ServerMessage::Error(refusal.clone())));
    refusal.into()
}

/// Sends `hello` with a guest's earlier token, and returns the `welcome` if the server takes it.
async fn resume(server: &mut tenhertz_sdk::Socket, hello: &str, token: &str) -> Option<Utf8Bytes> {
    let mut hello: Value = hello.parse().ok()?;
    hello.as_object_mut()?.insert("token".into(), token.into());
    server.send(Message::text(hello.to_string())).await.ok()?;
    loop {
        if let Message::Text(answer) = server.next().await?.ok()? {
            return (answer.parse::<Value>().ok()?["type"] == "welcome").then_some(answer);
        }
    }
}

async fn pass_messages(
    agent: &Agent,
    bot: &mut Socket,
    server: &mut tenhertz_sdk::Socket,
    observer: &mut Observer<'_>,
) -> Result<Infallible, CloseReason> {
    loop {
        tokio::select! {
            incoming = bot.recv() => {
                let message = match incoming? {
                    Incoming::Text(text) => Message::Text(observer.bot_said(text)),
                    Incoming::Binary(bytes) => Message::Binary(bytes),
                    Incoming::TooFast(_) => continue,
                };
                if let (Some(token), Message::Text(hello)) = (observer.forgotten.take(), &message) {
                    if let Some(welcome) = resume(server, hello, &token).await {
                        observer.server_said(&welcome);
                        bot.send(Message::Text(welcome)).await?;
                        continue;
                    }
                    // A refusal closes the connection, so the bot's own `hello` needs another.
                    let fresh = agent.server.connect().await;
                    *server = fresh.map_err(|error| unreachable_server(agent, error))?;
                }
                // If the server has gone, its last messages may still be waiting to be read.
                let _ = server.send(message).await;
            }
            message = server.next() => match message {
                Some(Ok(Message::Text(text))) => {
                    observer.server_said(&text);
                    bot.send(Message::Text(text)).await?;
                }
                Some(Ok(other)) => bot.send(other).await?,
                Some(Err(_)) | None => return Err(CloseReason::Normal),
            },
        }
    }
}

/// Copies to the journal only the kinds of message that it knows to hold no secret.
struct Observer<'a> {
    journal: &'a Journal,
    /// The newest ticks, and when each was passed to the bot.
    ticks: VecDeque<(u64, Instant)>,
    guests: &'a Guests,
    /// Who the bot is, if it is a guest.
    guest: Option<GuestLogin>,
    /// That guest's token from an earlier connection, until it has been tried.
    forgotten: Option<String>,
    /// The token in this connection's `welcome`.
    token: Option<String>,
}

impl<'a> Observer<'a> {
    fn new(Agent { journal, guests, .. }: &'a Agent) -> Self {
        Self { journal, ticks: VecDeque::new(), guests, guest: None, forgotten: None, token: None }
    }

    /// Returns what to pass on. A malformed message goes as it is, for the server to explain.
    fn bot_said(&mut self, text: Utf8Bytes) -> Utf8Bytes {
        match serde_json::from_str(&text) {
            Ok(ClientMessage::<Value>::Hello(hello)) => {
                for secret in [&hello.password, &hello.token, &hello.code].into_iter().flatten() {
                    self.journal.hide(secret);
                }
                if self.guest.is_none()
                    && self.token.is_none()
                    && let Some((login, token)) = self.guests.take(&hello)
                {
                    (self.guest, self.forgotten) = (Some(login), token);
                }
                // Edited as JSON, so that fields from a newer protocol survive.
                if let (true, Ok(Value::Object(mut fields))) = (hello.delta, text.parse()) {
                    fields.remove("delta");
                    return Value::Object(fields).to_string().into();
                }
            }
            Ok(ClientMessage::Act(act)) => {
                let mut recent = self.ticks.iter().rev();
                let answered = recent.find(|(tick, _)| act.tick.is_none_or(|own| own == *tick));
                let mut entry = json!({ "type": "act", "action": act.action });
                if let Some(tick) = act.tick.or(answered.map(|(tick, _)| *tick)) {
                    entry["tick"] = tick.into();
                }
                if let Some((_, passed)) = answered {
                    entry["think_ms"] = (passed.elapsed().as_micros() as f64 / 1000.0).into();
                }
                self.journal.write(Topic::Play, entry);
            }
            Ok(note @ ClientMessage::Debug(_)) => self.journal.write(Topic::Notes, json!(note)),
            _ => {}
        }
        text
    }

    fn server_said(&mut self, text: &str) {
        let Ok(message) = text.parse::<Value>() else { return };
        match message["type"].as_str() {
            Some("welcome") => {
                self.token = message["token"].as_str().map(String::from);
                self.journal.hide(self.token.as_deref().unwrap_or_default());
                let welcome = json!({ "type": "welcome", "name": message["name"] });
                self.journal.write(Topic::Welcome, welcome);
            }
            Some("start") => self.journal.write(Topic::Starts, message),
            Some("tick") => {
                let tick = message["tick"].as_u64().unwrap_or_default();
                self.journal.write(Topic::Play, message);
                if self.ticks.len() == TICKS_TIMED {
                    self.ticks.pop_front();
                }
                self.ticks.push_back((tick, Instant::now()));
            }
            Some("waiting" | "end") => self.journal.write(Topic::Play, message),
            Some("error") => self.journal.write(Topic::Output, message),
            _ => {}
        }
    }
}

/// `/api/maps/{id}`, fetched from the server.
pub(super) async fn map(id: String, agent: Arc<Agent>) -> Response {
    let unknown = || HttpError::not_found("the server has no such map").into_response();
    if !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return unknown();
    }
    let fetch = move || agent.server.fetch(&format!("/api/maps/{id}"));
    match tokio::task::spawn_blocking(fetch).await.expect("fetching does not panic") {
        Ok(json) => with_header(json, header::CONTENT_TYPE, "application/json").into_response(),
        Err(ureq::Error::StatusCode(404)) => unknown(),
        Err(error) => {
            HttpError::new(StatusCode::BAD_GATEWAY, format!("cannot fetch the map: {error}"))
                .into_response()
        }
    }
}
