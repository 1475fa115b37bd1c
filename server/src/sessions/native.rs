//! A player's session in the native protocol.

use std::{convert::Infallible, net::IpAddr, sync::Arc};

use tenhertz_shared::{
    game::{Audience, Refusal, Seat, Tick},
    wire::{ActResult, ErrorCode, ErrorMessage, ServerMessage, Welcome},
};

use crate::{
    accounts::SignedIn,
    app::App,
    cluster,
    engine::{self, MatchInfo, Seated, Snapshot},
    hub::{Link, Mail},
    net::{CloseReason, Incoming, Socket},
    protocol::{
        encode,
        parse::{self, Request, bad_message},
    },
};

/// Signs in the sender of `first`, and serves it until the connection ends.
pub(super) async fn serve(
    app: &App,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> CloseReason {
    // Each part is boxed, so that a task does not keep room for it for as long as it plays.
    let outcome = async {
        let (signed_in, delta) = Box::pin(sign_in(app, first, peer)).await?;
        if let Some(cluster) = &app.cluster {
            return Err(
                Box::pin(cluster::serve_player(app, cluster, socket, signed_in, delta)).await
            );
        }
        let link = Box::pin(enter(app, socket, signed_in)).await?;
        Session::new(app, socket, link, delta).run().await
    };
    let Err(reason) = outcome.await;
    reason
}

/// Returns who the player is, and whether it wants deltas.
async fn sign_in(
    app: &App,
    first: Incoming,
    peer: IpAddr,
) -> Result<(SignedIn, bool), ErrorMessage> {
    let text = first.into_text()?;
    let Request::Hello(hello) = read(app, &text)? else {
        return Err(bad_message(r#"begin with {"type":"hello","protocol":1,"name":"…"}"#));
    };
    Ok((app.accounts.sign_in(&hello, peer).await?, hello.delta))
}

async fn enter(app: &App, socket: &mut Socket, signed_in: SignedIn) -> Result<Link, CloseReason> {
    let link = app.hub.connect(signed_in.identity).await?;
    welcome(app, socket, link.player().who.name.clone(), signed_in.token).await?;
    Ok(link)
}

pub(crate) async fn welcome(
    app: &App,
    socket: &mut Socket,
    name: String,
    token: String,
) -> Result<(), CloseReason> {
    let welcome = Welcome::new(name, token, app.games.names());
    socket.send_json(encode::json(&ServerMessage::Welcome(welcome))).await
}

/// Serves a player who has signed in, until the connection ends.
pub(crate) async fn play(app: &App, socket: &mut Socket, link: Link, delta: bool) -> CloseReason {
    let Err(reason) = Session::new(app, socket, link, delta).run().await;
    reason
}

pub(crate) struct Session<'a> {
    app: &'a App,
    pub socket: &'a mut Socket,
    pub link: Link,
    delta: bool,
    playing: Option<Playing>,
    /// Of the last tick, as a guess at the next.
    last_length: usize,
}

/// The match that this connection has been told of.
struct Playing {
    info: Arc<MatchInfo>,
    seat: Seat,
    /// The last tick sent on this connection.
    sent: Option<Tick>,
}

impl<'a> Session<'a> {
    pub fn new(app: &'a App, socket: &'a mut Socket, link: Link, delta: bool) -> Self {
        Self { app, socket, link, delta, playing: None, last_length: 0 }
    }

    async fn run(&mut self) -> Result<Infallible, CloseReason> {
        loop {
            tokio::select! {
                biased;
                mail = self.link.next() => self.deliver(mail?).await?,
                incoming = self.socket.recv() => {
                    if let Err(error) = self.hear(incoming?).await {
                        self.socket.refuse(error).await?;
                    }
                }
            }
        }
    }

    pub async fn deliver(&mut self, mail: Mail) -> Result<(), CloseReason> {
        let json = match mail {
            Mail::Tick(snapshot, results) => self.tick(&snapshot, &results),
            Mail::Start(seated) => {
                // A note is about one match.
                self.link.player().note.lock().take();
                let Seated { seat, snapshot } = &seated;
                self.playing =
                    Some(Playing { info: snapshot.info.clone(), seat: *seat, sent: None });
                encode::start(&seated)
            }
            Mail::Waiting(waiting) => encode::json(&ServerMessage::Waiting(waiting)),
            Mail::End(ending) => {
                // A world's player stays, so its answer to the last tick still gets a result.
                self.playing.take_if(|playing| !playing.info.is_round());
                encode::json(&ServerMessage::End(ending.message()))
            }
            Mail::Left => {
                self.playing = None;
                return Ok(());
            }
            Mail::Error(error) if error.code == ErrorCode::ShuttingDown => return Err(error.into()),
            Mail::Error(error) => return self.socket.refuse(error).await,
        };
        tokio::select! {
            biased;
            sent = self.socket.send_json(json) => sent,
            reason = self.link.cut() => Err(reason.into()),
        }
    }

    fn tick(&mut self, snapshot: &Snapshot, results: &[ActResult]) -> Vec<u8> {
        let playing = self.playing.as_mut().expect("a mailbox gives `start` before any tick");
        let held = playing.sent.replace(snapshot.tick).filter(|_| self.delta);
        let mut out = Vec::with_capacity(self.last_length + self.last_length / 2 + 128);
        encode::tick(snapshot, Audience::Player(playing.seat), held, results, &mut out);
        self.last_length = out.len();
        self.socket.allow_answer();
        out
    }

    async fn hear(&mut self, incoming: Incoming) -> Result<(), ErrorMessage> {
        self.obey(read(self.app, &incoming.into_text()?)?).await
    }

    /// Acts on a message. An error here is the player's to hear, and leaves the connection open.
    pub async fn obey(&mut self, request: Request<'_>) -> Result<(), ErrorMessage> {
        match request {
            Request::Act { tick, action } => self.act(tick, action).await?,
            Request::Join(join) => {
                let request = parse::join(*join, &self.app.games)?;
                Box::pin(self.link.join(request)).await;
            }
            Request::Debug(note) => *self.link.player().note.lock() = Some(Arc::new(note)),
            Request::Leave => self.link.leave().await,
            Request::Hello(_) => return Err(bad_message("you have said `hello` already")),
        }
        Ok(())
    }

    async fn act(&self, tick: Option<Tick>, json: &str) -> Result<(), ErrorMessage> {
        let Some(Playing { info, sent: Some(sent), .. }) = &self.playing else {
            return Err(engine::not_playing());
        };
        let tick = tick.unwrap_or(*sent);
        let (action, told) = match info.rules.parse_action(json) {
            Ok(_) if tick > *sent => (Err(Refusal::FUTURE_TICK), Ok(())),
            Ok(action) => (Ok(action), Ok(())),
            Err(error) => {
                let why = format!("not an action of {}: {}", info.game(), parse::brief(&error));
                (Err(Refusal::BAD_ACTION), Err(bad_message(why)))
            }
        };
        self.link.act(info.number, tick, action).await;
        told
    }
}

pub(crate) fn read<'t>(app: &App, text: &'t str) -> Result<Request<'t>, ErrorMessage> {
    parse::request(text, app.config.limits.max_nesting)
}
