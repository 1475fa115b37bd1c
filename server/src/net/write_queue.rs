//! The connection under a WebSocket, which holds outgoing bytes only until they have been written.
//!
//! tungstenite copies each message into a buffer that never shrinks, so one whole view would cost a
//! socket 16 KiB for good. Data frames are therefore put here directly, while tungstenite still
//! reads, and writes its pings, pongs and closes through the same queue.

use std::{
    cell::Cell,
    io, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Data, OpCode},
};

/// The largest buffer that is kept for another message.
const SPARE_BUFFER_LIMIT: usize = 256 << 10;

thread_local! {
    /// Nearly every write finishes at once, so all a thread's sockets take turns with one buffer.
    static SPARE_BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// What a socket runs on: TCP, or a pipe to a house bot.
pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Io for T {}

pub(super) struct WriteQueue {
    io: Box<dyn Io>,
    /// Whole frames only, so that two writers' frames can never interleave.
    queued: Vec<u8>,
    written: usize,
}

impl WriteQueue {
    pub fn new(io: Box<dyn Io>) -> Self {
        Self { io, queued: Vec::new(), written: 0 }
    }

    /// Queues what `write` appends as one message for the next flush, unless it appends nothing.
    pub fn push(&mut self, kind: Data, write: impl FnOnce(&mut Vec<u8>)) {
        if self.queued.capacity() == 0 {
            self.queued = SPARE_BUFFER.take();
        }
        let start = self.queued.len();
        write(&mut self.queued);
        let end = self.queued.len();
        if end > start {
            // The header holds the length, so it is written last and then moved to the front.
            let header = FrameHeader { opcode: OpCode::Data(kind), ..FrameHeader::default() };
            header.format((end - start) as u64, &mut self.queued).expect("memory takes any write");
            let header_length = self.queued.len() - end;
            self.queued[start..].rotate_right(header_length);
        }
    }

    fn poll_drain(&mut self, cx: &mut Context) -> Poll<io::Result<()>> {
        while self.written < self.queued.len() {
            match ready!(Pin::new(&mut self.io).poll_write(cx, &self.queued[self.written..]))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.written += count,
            }
        }
        let mut buffer = mem::take(&mut self.queued);
        if (1..=SPARE_BUFFER_LIMIT).contains(&buffer.capacity()) {
            buffer.clear();
            SPARE_BUFFER.set(buffer);
        }
        self.written = 0;
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for WriteQueue {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

impl AsyncWrite for WriteQueue {
    /// Takes all of `frames` or none.
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        frames: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.poll_drain(cx))?;
        self.queued.extend_from_slice(frames);
        // Whatever does not go now goes with the next write or flush.
        let _ = self.poll_drain(cx)?;
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        ready!(self.poll_drain(cx))?;
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        ready!(self.poll_drain(cx))?;
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, SinkExt, StreamExt};
    use tokio::io::AsyncWriteExt;
    use tokio_tungstenite::{
        WebSocketStream,
        tungstenite::{Message, protocol::Role},
    };

    use super::*;

    #[tokio::test]
    async fn messages_with_every_size_of_header_share_a_flush_and_an_empty_one_is_not_sent() {
        let (ours, theirs) = tokio::io::duplex(1 << 20);
        let mut queue = WriteQueue::new(Box::new(ours));
        let client = WebSocketStream::from_raw_socket(theirs, Role::Client, None).await;
        let payloads = [1, 125, 126, 65_535, 65_536].map(|length| (0..=250).cycle().take(length));
        for payload in payloads.clone() {
            queue.push(Data::Binary, |out| out.extend(payload));
            queue.push(Data::Text, |_| {});
        }
        queue.flush().await.unwrap();

        let received: Vec<_> = client.take(payloads.len()).map(Result::unwrap).collect().await;
        assert_eq!(received, payloads.map(|payload| Message::binary(Vec::from_iter(payload))));
    }

    #[tokio::test]
    async fn a_ping_waits_behind_a_message_whose_write_was_cancelled_half_way() {
        let (ours, theirs) = tokio::io::duplex(100);
        let queue = WriteQueue::new(Box::new(ours));
        let mut server = WebSocketStream::from_raw_socket(queue, Role::Server, None).await;
        let client = WebSocketStream::from_raw_socket(theirs, Role::Client, None).await;
        let long = "x".repeat(70_000);
        server.get_mut().push(Data::Text, |out| out.extend(long.as_bytes()));
        assert!(server.get_mut().flush().now_or_never().is_none());

        let ping = Message::Ping("ping".into());
        let (sent, received) = tokio::join!(
            server.send(ping.clone()),
            client.take(2).map(Result::unwrap).collect::<Vec<_>>()
        );
        sent.unwrap();
        assert_eq!(received, [Message::text(long), ping]);
        assert_eq!(server.get_ref().queued.capacity(), 0);
    }
}
