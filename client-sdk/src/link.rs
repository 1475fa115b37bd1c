//! Carries a [`Client`]'s messages over an open WebSocket.

use std::{
    panic,
    sync::{Arc, Mutex},
};

use futures::{FutureExt, SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, Utf8Bytes},
};

use crate::{Bot, Client, Error, Event, client::is_tick};

/// The most messages taken in before the bot gets to think, so that a flood cannot starve it.
const BATCH_MAX: usize = 256;

/// Plays over a socket that is already signed in and seated, until it closes.
///
/// Sends no `hello` and no `join`. Unless the bot [is quick](Bot::is_quick), it thinks on tokio's
/// blocking threads.
pub async fn play_seated<S, B>(socket: WebSocketStream<S>, client: Client<B>) -> Result<(), Error>
where
    S: AsyncRead + AsyncWrite + Unpin,
    B: Bot,
{
    let mut link = Link::new(socket, Arc::new(Mutex::new(client)));
    loop {
        match link.exchange().await {
            Ok(_) => {}
            Err(Error::Disconnected(_)) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

/// One connection of a client, which may outlive it.
pub(crate) struct Link<S, B> {
    socket: WebSocketStream<S>,
    /// Never contended: the lock only lets a blocking thread borrow the client.
    client: Arc<Mutex<Client<B>>>,
    quick: bool,
    /// Why the socket ended. Reported only after the messages before it, which may say more.
    closed: Option<String>,
}

impl<S: AsyncRead + AsyncWrite + Unpin, B: Bot> Link<S, B> {
    pub(crate) fn new(socket: WebSocketStream<S>, client: Arc<Mutex<Client<B>>>) -> Self {
        let quick = client.lock().is_ok_and(|client| client.bot().is_quick());
        Self { socket, client, quick, closed: None }
    }

    /// Waits for messages, takes in all that have arrived, and sends the bot's answer.
    pub(crate) async fn exchange(&mut self) -> Result<Vec<Event>, Error> {
        if let Some(cause) = &self.closed {
            return Err(Error::Disconnected(cause.clone()));
        }
        let batch = self.read_batch().await;
        // Any message but a tick may fetch a map or call the author's code.
        let (events, answers) = if self.quick && batch.iter().all(|text| is_tick(text)) {
            digest(&self.client, &batch)?
        } else {
            let client = Arc::clone(&self.client);
            match tokio::task::spawn_blocking(move || digest(&client, &batch)).await {
                Ok(digested) => digested?,
                Err(error) if error.is_panic() => panic::resume_unwind(error.into_panic()),
                Err(error) => return Err(Error::Disconnected(error.to_string())),
            }
        };
        self.send(answers).await;
        Ok(events)
    }

    /// Sends `messages` in one write. A failure shows at the next read, after any last words
    /// that the server sent before it closed.
    pub(crate) async fn send(&mut self, messages: impl IntoIterator<Item = String>) {
        for message in messages {
            let _ = self.socket.feed(Message::text(message)).await;
        }
        let _ = self.socket.flush().await;
    }

    async fn read_batch(&mut self) -> Vec<Utf8Bytes> {
        let mut batch = Vec::new();
        let mut next = Some(self.socket.next().await);
        while let Some(message) = next.take() {
            match message {
                Some(Ok(Message::Text(text))) => batch.push(text),
                Some(Ok(Message::Close(_))) | None => {
                    self.closed = Some("the server closed it".into());
                }
                Some(Ok(_)) => {}
                Some(Err(error)) => self.closed = Some(error.to_string()),
            }
            if self.closed.is_none() && batch.len() < BATCH_MAX {
                next = self.socket.next().now_or_never();
            }
        }
        batch
    }
}

fn digest<B: Bot>(
    client: &Mutex<Client<B>>,
    batch: &[Utf8Bytes],
) -> Result<(Vec<Event>, Vec<String>), Error> {
    let mut client = client.lock().expect("a bot's panic ends its run");
    let events = batch.iter().map(|text| client.receive(text)).collect::<Result<_, _>>()?;
    Ok((events, client.respond()))
}
