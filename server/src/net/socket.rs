//! A WebSocket with the limits that every session needs: size, rate, and signs of life.

use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures::{FutureExt, SinkExt, StreamExt};
use tenhertz_shared::wire::{ErrorCode, ErrorMessage, ServerMessage};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message, Utf8Bytes,
        error::ProtocolError,
        protocol::{
            CloseFrame, Role, WebSocketConfig,
            frame::coding::{CloseCode, Data},
        },
    },
};

use super::{
    ConnectionPermit,
    heartbeat::Heartbeat,
    throttle::Throttle,
    write_queue::{Io, WriteQueue},
};
use crate::{
    base::{Limits, RoundTrip, telemetry},
    protocol::{encode, parse::bad_message},
};

/// It is zeroed before every read, so the default of 128 KiB triples the cost of a connection. This
/// holds several actions; a longer message takes more reads.
const READ_BUFFER: usize = 1024;

/// Pongs that may pile up, for a peer that pings but does not read.
const WRITE_BUFFER_LIMIT: usize = 4096;

/// How long a closing socket waits for its peer to take the reason.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A peer may send a pong unasked, so ours are told by what they echo.
const PING: &[u8] = b"rtt";

/// A peer's connection.
pub struct Socket {
    ws: WebSocketStream<WriteQueue>,
    max_message_bytes: usize,
    throttle: Throttle,
    heartbeat: Heartbeat,
    /// When the ping that awaits its pong was sent.
    pinged: Option<Instant>,
    round_trip: Option<Arc<RoundTrip>>,
    /// Whether the peer can read a native `error`.
    reads_errors: bool,
    /// Counts it towards the connection limits.
    _permit: Option<ConnectionPermit>,
}

/// What a peer sent.
pub(crate) enum Incoming {
    Text(Utf8Bytes),
    Binary(Bytes),
    /// The peer is over the rate limit, and should be told. Its messages are delayed, not lost.
    TooFast(ErrorMessage),
}

impl Incoming {
    /// The text of a message in the native protocol.
    pub fn into_text(self) -> Result<Utf8Bytes, ErrorMessage> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Binary(_) => Err(bad_message("send JSON in text messages, not binary ones")),
            Self::TooFast(warning) => Err(warning),
        }
    }
}

/// Why a connection ends.
pub(crate) enum CloseReason {
    /// There is nothing to tell, or no one left to tell it to.
    Normal,
    Error(ErrorMessage),
    /// Only this frame is sent: that of a server that we relay, or the answer to a broken frame.
    Frame(CloseFrame),
    /// A text message was not UTF-8, which has a close code of its own.
    NotUtf8,
}

impl From<ErrorMessage> for CloseReason {
    fn from(error: ErrorMessage) -> Self {
        Self::Error(error)
    }
}

impl Socket {
    /// Takes a connection whose upgrade has been answered. `unread` came after the request.
    pub(crate) async fn new(
        io: Box<dyn Io>,
        unread: Vec<u8>,
        limits: &Limits,
        permit: Option<ConnectionPermit>,
    ) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER)
            .write_buffer_size(0)
            .max_write_buffer_size(WRITE_BUFFER_LIMIT)
            .max_message_size(Some(limits.max_message_bytes))
            .max_frame_size(Some(limits.max_message_bytes));
        Self {
            ws: WebSocketStream::from_partially_read(
                WriteQueue::new(io),
                unread,
                Role::Server,
                Some(config),
            )
            .await,
            max_message_bytes: limits.max_message_bytes,
            throttle: Throttle::new(limits.max_messages_per_second),
            heartbeat: Heartbeat::new(limits),
            pinged: None,
            round_trip: None,
            reads_errors: true,
            _permit: permit,
        }
    }

    /// The next message. Cancelling it loses nothing.
    pub(crate) async fn recv(&mut self) -> Result<Incoming, CloseReason> {
        loop {
            let message = if self.throttle.is_holding() {
                self.throttle.release().await
            } else {
                let message = self.read().await?;
                match self.throttle.admit(message) {
                    Ok(message) => message,
                    Err(Some(warning)) => return Ok(Incoming::TooFast(warning)),
                    Err(None) => continue,
                }
            };
            match message {
                Message::Text(text) => return Ok(Incoming::Text(text)),
                Message::Binary(bytes) => return Ok(Incoming::Binary(bytes)),
                Message::Close(_) => return Err(CloseReason::Normal),
                Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => {}
            }
        }
    }

    async fn read(&mut self) -> Result<Message, CloseReason> {
        loop {
            tokio::select! {
                biased;
                message = self.ws.next() => {
                    self.heartbeat.heard();
                    // The pong that we asked for does not count against the peer's rate limit.
                    if matches!(&message, Some(Ok(Message::Pong(payload))) if *payload == PING)
                        && let Some(pinged) = self.pinged.take()
                    {
                        self.round_trip.iter().for_each(|trip| trip.record(pinged.elapsed()));
                        continue;
                    }
                    return message.ok_or(CloseReason::Normal)?.map_err(|error| self.reason_for(&error));
                }
                beat = self.heartbeat.next() => {
                    beat?;
                    self.ping();
                }
            }
        }
    }

    /// Pings the peer now, and keeps `round_trip` up to date from this ping and all later ones.
    pub(crate) fn measure_round_trip(&mut self, round_trip: Arc<RoundTrip>) {
        self.round_trip = Some(round_trip);
        self.ping();
    }

    fn ping(&mut self) {
        self.pinged.get_or_insert_with(Instant::now);
        // If the ping cannot go at once, it goes with the next message.
        let _ = self.ws.send(Message::Ping(Bytes::from_static(PING))).now_or_never();
    }

    fn reason_for(&self, error: &Error) -> CloseReason {
        let limit = self.max_message_bytes;
        match error {
            Error::Capacity(_) => ErrorCode::TooLarge
                .because(format!("a message may be at most {limit} bytes"))
                .into(),
            Error::Utf8(_) => CloseReason::NotUtf8,
            Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => CloseReason::Normal,
            Error::Protocol(error) => {
                telemetry::count_refusal(ErrorCode::BadMessage);
                // These texts are short, and hold nothing of the peer's but a number.
                let reason = error.to_string().into();
                CloseReason::Frame(CloseFrame { code: CloseCode::Protocol, reason })
            }
            _ => CloseReason::Normal,
        }
    }

    /// Notes that a tick is being sent, which the peer may answer whatever the rate limit.
    pub(crate) fn allow_answer(&mut self) {
        self.throttle.earn();
    }

    /// Sends a text or binary message in one write. While the peer does not read, nothing is read
    /// from it either, so it holds one message of ours and no more. A close message comes back as
    /// the reason to close with.
    pub(crate) async fn send(&mut self, message: Message) -> Result<(), CloseReason> {
        match message {
            Message::Text(text) => self.queue_json(|out| out.extend_from_slice(text.as_bytes())),
            Message::Binary(bytes) => self.queue_binary(|out| out.extend_from_slice(&bytes)),
            Message::Close(frame) => {
                return Err(frame.map_or(CloseReason::Normal, CloseReason::Frame));
            }
            // The socket sends its own pings and pongs.
            _ => {}
        }
        self.flush().await
    }

    /// Sends JSON that we wrote as a text message.
    pub(crate) fn send_json(
        &mut self,
        json: impl AsRef<[u8]>,
    ) -> impl Future<Output = Result<(), CloseReason>> {
        self.queue_json(|out| out.extend_from_slice(json.as_ref()));
        self.flush()
    }

    /// Queues what `write` appends, if anything, as a text message. It is not checked for UTF-8.
    pub(crate) fn queue_json(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.ws.get_mut().push(Data::Text, write);
    }

    /// Queues what `write` appends, if anything, as a binary message.
    pub(crate) fn queue_binary(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.ws.get_mut().push(Data::Binary, write);
    }

    /// Sends all that is queued, in one write.
    pub(crate) async fn flush(&mut self) -> Result<(), CloseReason> {
        let flushing = pin!(self.ws.get_mut().flush());
        self.heartbeat.during(flushing).await?.map_err(|_| CloseReason::Normal)
    }

    /// For a peer of another protocol, which learns of an error only from the close frame.
    pub(crate) fn keep_errors_to_close_frames(&mut self) {
        self.reads_errors = false;
    }

    /// Sends a native `error`, and counts it.
    pub(crate) async fn refuse(&mut self, error: ErrorMessage) -> Result<(), CloseReason> {
        telemetry::count_refusal(error.code);
        if !self.reads_errors {
            return Ok(());
        }
        self.send_json(encode::json(&ServerMessage::Error(error))).await
    }

    /// Sends `error`, and returns the close frame that follows it.
    async fn explain(&mut self, code: CloseCode, error: ErrorMessage) -> CloseFrame {
        let reason = error.code.to_string().into();
        let _ = self.refuse(error).await;
        CloseFrame { code, reason }
    }

    /// Gives the reason as a native `error`, if there is one, and closes.
    pub(crate) async fn close(mut self, reason: CloseReason) {
        // Boxed, so that the task of every open socket need not have room for it.
        let closing = Box::pin(async {
            let frame = match reason {
                CloseReason::Normal => CloseFrame { code: CloseCode::Normal, reason: "".into() },
                CloseReason::Frame(frame) => frame,
                CloseReason::Error(error) => self.explain(close_code(error.code), error).await,
                CloseReason::NotUtf8 => {
                    let error = bad_message("text messages must be UTF-8");
                    self.explain(CloseCode::Invalid, error).await
                }
            };
            let _ = self.ws.close(Some(frame)).await;
            let _ = self.ws.flush().await;
            // To close with input unread would reset the connection, and the reason could be lost.
            let io = self.ws.get_mut();
            let _ = io.shutdown().await;
            let _ = tokio::io::copy(&mut io.take(64 << 20), &mut tokio::io::sink()).await;
        });
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closing).await;
    }
}

fn close_code(code: ErrorCode) -> CloseCode {
    match code {
        ErrorCode::TooLarge => CloseCode::Size,
        ErrorCode::ShuttingDown => CloseCode::Away,
        ErrorCode::ServerFull | ErrorCode::Unavailable => CloseCode::Again,
        _ => CloseCode::Policy,
    }
}
