//! A blocking WebSocket client that knows only JSON, as a bot without an SDK does.

use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpStream},
    time::Instant,
};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Error, Message, WebSocket, client::IntoClientRequest};

use super::WAIT_TIMEOUT;

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    /// The answer to [`Client::hello`].
    pub welcome: Value,
}

impl Client {
    pub fn connect(address: SocketAddr, path: &str) -> Self {
        Self::connect_with(address, path, &[])
    }

    pub fn connect_with(address: SocketAddr, path: &str, headers: &[(&'static str, &str)]) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
        let mut request = format!("ws://{address}{path}").into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let (socket, _) = tungstenite::client(request, stream).unwrap();
        Self { socket, welcome: Value::Null }
    }

    /// Sends `hello` with these fields, and expects `welcome`.
    pub fn hello(mut self, fields: Value) -> Self {
        self.send_hello(fields);
        self.welcome = self.expect("welcome");
        self
    }

    pub fn send_hello(&mut self, mut fields: Value) {
        (fields["type"], fields["protocol"]) = ("hello".into(), 1.into());
        self.send(fields);
    }

    /// Sends `join` with these fields.
    pub fn join(&mut self, mut fields: Value) {
        fields["type"] = "join".into();
        self.send(fields);
    }

    /// Answers a `tick` message.
    pub fn act(&mut self, tick: &Value, action: Value) {
        self.send(json!({ "type": "act", "tick": tick["tick"], "action": action }));
    }

    pub fn send(&mut self, message: Value) {
        self.send_text(&message.to_string());
    }

    pub fn send_text(&mut self, text: &str) {
        self.socket.send(Message::text(text)).unwrap();
    }

    /// The next message, or `None` once the server has closed.
    pub fn try_recv(&mut self) -> Option<Value> {
        let began = Instant::now();
        while began.elapsed() < WAIT_TIMEOUT {
            match self.socket.read() {
                Ok(Message::Text(text)) => return Some(serde_json::from_str(&text).unwrap()),
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::Interrupted => {}
                Err(Error::Io(e))
                    if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    break;
                }
                Err(_) => return None,
            }
        }
        panic!("the server has gone silent");
    }

    pub fn recv(&mut self) -> Value {
        self.try_recv().expect("the server closed the connection")
    }

    /// The next message, which must be of this type.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Value {
        let message = self.recv();
        assert_eq!(message["type"], kind, "{message}");
        message
    }

    /// The next message of this type. An error before it fails the test.
    #[track_caller]
    pub fn until(&mut self, kind: &str) -> Value {
        self.until_that(|message| message["type"] == kind)
    }

    /// The next message that is `wanted`. An error before it fails the test.
    #[track_caller]
    pub fn until_that(&mut self, mut wanted: impl FnMut(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let message = self.recv();
            if wanted(&message) {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
            assert!(
                began.elapsed() < WAIT_TIMEOUT,
                "the message never came; the last was {message}"
            );
        }
    }

    /// The next error, which must have this code. Returns its message.
    #[track_caller]
    pub fn refused(&mut self, code: &str) -> String {
        let error = self.until("error");
        assert_eq!(error["code"], code, "{error}");
        error["message"].as_str().unwrap().into()
    }

    /// The same, for an error that the server then closes on, with that code in the close frame.
    #[track_caller]
    pub fn closed_with(&mut self, code: &str) -> String {
        let message = self.refused(code);
        let frame = std::iter::repeat_with(|| self.socket.read())
            .find(|m| !matches!(m, Ok(Message::Ping(_))));
        let Some(Ok(Message::Close(Some(frame)))) = frame else { panic!("not a close: {frame:?}") };
        assert!(frame.reason == code && u16::from(frame.code) != 1000, "{frame}");
        message
    }
}
