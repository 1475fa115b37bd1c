//! Carries a [`Client`]'s messages over an open WebSocket.

use std::{
    panic,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::{FutureExt, SinkExt, StreamExt};
use tenhertz_shared::wire::ServerMessage;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{self, Message, Utf8Bytes},
};

use crate::{Bot, Client, Error, Event, client::is_tick};

/// The most messages taken in before the bot gets to think, so that a flood cannot starve it.
const BATCH_MAX: usize = 1024;
/// Silence this long earns a ping, and as long again means a dead peer. Both together leave time to
/// reconnect within the 30 s for which a seat is kept.
const SILENCE: Duration = Duration::from_secs(10);

/// Plays over a socket that is already signed in and seated, until it closes.
///
/// Sends no `hello` and no `join`. Unless the bot [is quick](Bot::is_quick), it thinks on tokio's
/// blocking threads.
pub async fn play_seated<S, B>(socket: WebSocketStream<S>, client: Client<B>) -> Result<(), Error>
where
    S: AsyncRead + AsyncWrite + Unpin,
    B: Bot,
{
    let mut connection = Connection::new(socket, Arc::new(Mutex::new(client)));
    loop {
        match connection.exchange().await {
            Ok(_) => {}
            Err(Error::Disconnected(_)) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

/// One connection of a client, which may outlive it.
pub(crate) struct Connection<S, B> {
    socket: WebSocketStream<S>,
    /// Never contended: the lock only lets a blocking thread borrow the client.
    client: Arc<Mutex<Client<B>>>,
    quick: bool,
    watch_for_silence: bool,
    /// Reported only after the messages before it, which may say more.
    failure: Option<Error>,
}

/// What came of a batch of messages.
#[derive(Default)]
struct BatchOutcome {
    events: Vec<Event>,
    answers: Vec<String>,
    failure: Option<Error>,
}

impl<S: AsyncRead + AsyncWrite + Unpin, B: Bot> Connection<S, B> {
    pub(crate) fn new(socket: WebSocketStream<S>, client: Arc<Mutex<Client<B>>>) -> Self {
        let quick = client.lock().is_ok_and(|client| client.bot().is_quick());
        Self { socket, client, quick, watch_for_silence: false, failure: None }
    }

    /// Makes a peer that vanishes without closing count as a lost connection.
    pub(crate) fn watch_for_silence(self) -> Self {
        Self { watch_for_silence: true, ..self }
    }

    /// Waits for the answer to `hello`.
    pub(crate) async fn greeting(&mut self) -> Result<Event, Error> {
        loop {
            let message = self.next_message().await;
            // This sends the answer to a close frame.
            let _ = self.socket.flush().await;
            let Some(text) = text_of(message)? else { continue };
            match serde_json::from_str(&text)? {
                ServerMessage::Welcome(welcome) => return Ok(Event::Welcome(welcome)),
                ServerMessage::Error(refusal) => return Ok(Event::Refused(refusal)),
                _ => {}
            }
        }
    }

    /// Waits for messages, takes in all that have arrived, and sends the bot's answer.
    pub(crate) async fn exchange(&mut self) -> Result<Vec<Event>, Error> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let batch = self.read_batch().await;
        // Any message but a tick may fetch a map, or set a bot up.
        let outcome = if batch.iter().all(|text| self.quick && is_tick(text)) {
            process_batch(&self.client, &batch)
        } else {
            let client = Arc::clone(&self.client);
            match tokio::task::spawn_blocking(move || process_batch(&client, &batch)).await {
                Ok(outcome) => outcome,
                Err(error) if error.is_panic() => panic::resume_unwind(error.into_panic()),
                Err(error) => return Err(Error::Disconnected(error.to_string())),
            }
        };
        self.failure = outcome.failure.or(self.failure.take());
        self.send(outcome.answers).await;
        Ok(outcome.events)
    }

    /// Sends `messages` in one write. A failure shows at the next read, after any messages
    /// that the server sent before it closed.
    pub(crate) async fn send(&mut self, messages: impl IntoIterator<Item = String>) {
        for message in messages {
            let _ = self.socket.feed(Message::text(message)).await;
        }
        let _ = self.socket.flush().await;
    }

    /// Sends a close frame, and waits until the server has read it.
    pub(crate) async fn close(mut self) {
        let _ = timeout(SILENCE, async {
            let _ = self.socket.close(None).await;
            while let Some(Ok(_)) = self.socket.next().await {}
        })
        .await;
    }

    async fn read_batch(&mut self) -> Vec<Utf8Bytes> {
        let mut batch = Vec::new();
        let mut next = Some(self.next_message().await);
        while let Some(message) = next.take() {
            match text_of(message) {
                Ok(text) => batch.extend(text),
                Err(error) => self.failure = Some(error),
            }
            if self.failure.is_none() && batch.len() < BATCH_MAX {
                next = self.socket.next().now_or_never();
            }
        }
        batch
    }

    async fn next_message(&mut self) -> Option<tungstenite::Result<Message>> {
        if !self.watch_for_silence {
            return self.socket.next().await;
        }
        if let Ok(message) = timeout(SILENCE, self.socket.next()).await {
            return message;
        }
        let probe = async {
            let _ = self.socket.send(Message::Ping(Default::default())).await;
            self.socket.next().await
        };
        timeout(SILENCE, probe)
            .await
            .unwrap_or_else(|elapsed| Some(Err(tungstenite::Error::Io(elapsed.into()))))
    }
}

/// The text of a message that has one. Pings and pongs have none.
fn text_of(message: Option<tungstenite::Result<Message>>) -> Result<Option<Utf8Bytes>, Error> {
    match message {
        Some(Ok(Message::Text(text))) => Ok(Some(text)),
        Some(Ok(Message::Close(_))) | None => {
            Err(Error::Disconnected("the server closed it".into()))
        }
        Some(Ok(_)) => Ok(None),
        Some(Err(error)) => Err(Error::Disconnected(error.to_string())),
    }
}

fn process_batch<B: Bot>(client: &Mutex<Client<B>>, batch: &[Utf8Bytes]) -> BatchOutcome {
    let mut client = client.lock().expect("a bot's panic ends its run");
    let mut outcome = BatchOutcome::default();
    for text in batch {
        match client.receive(text) {
            Ok(event) => outcome.events.push(event),
            Err(error) => return BatchOutcome { failure: Some(error), ..outcome },
        }
    }
    if !batch.is_empty() {
        outcome.answers = client.respond();
    }
    outcome
}
