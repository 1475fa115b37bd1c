//! Sessions over real sockets, against a scripted server that can fail on cue.

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tenhertz_sdk::{Error, Session};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinHandle,
};
use tokio_tungstenite::{WebSocketStream, accept_async, tungstenite::Message};

use crate::client::{Echo, delta, end, start, view};

type Playing = JoinHandle<Result<(), Error>>;

struct Script(TcpListener);

struct Peer(WebSocketStream<TcpStream>);

impl Script {
    async fn play(configure: impl FnOnce(Session) -> Session) -> (Self, Playing) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let session = Session::new(format!("{}/arena", listener.local_addr().unwrap()));
        (Self(listener), tokio::spawn(configure(session.log(|_| {})).play(Echo::default())))
    }

    /// The next connection, once it has sent `join`, and its `hello`.
    async fn accept(&self) -> (Peer, Value) {
        let mut peer = Peer(accept_async(self.0.accept().await.unwrap().0).await.unwrap());
        let hello = peer.expect("hello").await;
        assert_eq!(peer.expect("join").await["game"], "echo");
        (peer, hello)
    }

    /// Answers one plain HTTP request, and returns its first line.
    async fn answer_http(&self, status: &str, body: &str) -> String {
        let mut stream = BufReader::new(self.0.accept().await.unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut head).await.unwrap() > 0);
        }
        let reply = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        stream.write_all(reply.as_bytes()).await.unwrap();
        head.lines().next().unwrap().into()
    }
}

impl Peer {
    async fn send(&mut self, messages: impl IntoIterator<Item = Value>) {
        for message in messages {
            self.0.send(Message::text(message.to_string())).await.unwrap();
        }
    }

    async fn expect(&mut self, kind: &str) -> Value {
        loop {
            if let Message::Text(text) = self.0.next().await.unwrap().unwrap() {
                let message: Value = text.parse().unwrap();
                assert_eq!(message["type"], kind);
                return message;
            }
        }
    }
}

fn welcome(token: &str) -> Value {
    json!({"type": "welcome", "protocol": 1, "name": "ada", "token": token, "games": ["echo"]})
}

fn error(code: &str) -> Value {
    json!({"type": "error", "code": code, "message": "because"})
}

async fn failure_after(messages: Vec<Value>) -> Error {
    let (script, playing) = Script::play(|session| session.name("ada").password("pw")).await;
    let (mut peer, _) = script.accept().await;
    peer.send(messages).await;
    playing.await.unwrap().unwrap_err()
}

#[tokio::test]
async fn it_reconnects_by_token_and_falls_back_on_its_password() {
    let (script, _playing) = Script::play(|session| session.name("ada").password("pw")).await;
    let (mut peer, first) = script.accept().await;
    peer.send([welcome("t1")]).await;
    drop(peer);
    let (mut peer, second) = script.accept().await;
    peer.send([error("bad_credentials")]).await;
    let (_peer, third) = script.accept().await;

    let hello =
        json!({"type": "hello", "protocol": 1, "name": "ada", "password": "pw", "delta": true});
    assert_eq!([first, third], [hello.clone(), hello]);
    assert_eq!(second, json!({"type": "hello", "protocol": 1, "token": "t1", "delta": true}));
}

#[tokio::test]
async fn it_comes_back_after_passing_trouble() {
    let (script, _playing) = Script::play(|session| session).await;
    script.answer_http("503 Service Unavailable", "").await;
    for trouble in [error("room_failed"), error("shutting_down"), error("server_full"), delta(3)] {
        let (mut peer, _) = script.accept().await;
        let waiting = json!({"type": "waiting", "game": "echo", "have": 1, "need": 2});
        peer.send([welcome("t"), waiting, trouble]).await;
        // It is the bot that hangs up.
        while let Some(Ok(_)) = peer.0.next().await {}
    }
    assert_eq!(script.accept().await.1["token"], "t");
}

#[tokio::test]
async fn it_joins_again_after_each_end_and_fetches_a_map_once() {
    let (script, playing) = Script::play(|session| session.matches(2)).await;
    let (mut peer, _) = script.accept().await;
    let setup = json!({"map": "/api/maps/1"});
    peer.send([welcome("t"), start("echo", "m1", setup.clone()), end("m1")]).await;
    assert_eq!(script.answer_http("200 OK", "rows").await, "GET /arena/api/maps/1 HTTP/1.1");
    peer.expect("join").await;
    peer.send([start("echo", "m2", setup), view(1)]).await;
    assert_eq!(peer.expect("act").await["action"]["seen"], json!(["rows", "1"]));
    peer.send([end("m2")]).await;
    peer.expect("leave").await;
    drop(peer);
    playing.await.unwrap().unwrap();
}

#[tokio::test]
async fn it_leaves_another_games_seat_that_it_has_taken_over() {
    let (script, _playing) = Script::play(|session| session).await;
    let (mut peer, _) = script.accept().await;
    peer.send([welcome("t"), start("chess", "m1", json!({})), view(1), error("already_playing")])
        .await;
    peer.expect("leave").await;
    peer.expect("join").await;
}

#[tokio::test]
async fn it_stays_away_when_it_is_not_wanted() {
    for code in ["replaced", "kicked", "banned", "unknown_game", "bad_options"] {
        let failure = failure_after(vec![welcome("t"), error(code)]).await;
        assert_eq!(failure.to_string(), format!("because ({code})"));
    }
}

#[tokio::test]
async fn it_tells_a_wrong_password_from_a_wrong_version_from_a_wrong_url() {
    let failure = failure_after(vec![error("bad_credentials")]).await;
    assert!(matches!(failure, Error::BadCredentials(_)), "{failure}");
    let failure = failure_after(vec![error("bad_protocol")]).await;
    assert!(matches!(failure, Error::WrongVersion(_)), "{failure}");
    let failure = failure_after(vec![json!("some other service")]).await;
    assert!(matches!(failure, Error::WrongUrl { .. }), "{failure}");

    let (script, playing) = Script::play(|session| session).await;
    script.answer_http("404 Not Found", "").await;
    assert!(matches!(playing.await.unwrap(), Err(Error::WrongUrl { .. })));

    let (script, playing) = Script::play(|session| session).await;
    drop(script);
    assert!(matches!(playing.await.unwrap(), Err(Error::Unreachable { .. })));
}
