//! A session in progress: signing in, joining, and deciding which failures are worth another try.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
    time::Duration,
};

use tenhertz_shared::{
    game::{Seat, TICK_MS},
    wire::{ClientMessage, End, ErrorCode, ErrorMessage, Hello, PROTOCOL, Welcome},
};
use tokio::time::{sleep, timeout};

use super::{Session, backoff::Backoff};
use crate::{Bot, Client, Error, Event, ServerUrl, client::to_text, connection::Connection};

/// A password check may queue behind a whole classroom's.
const WELCOME_TIMEOUT: Duration = Duration::from_secs(90);

pub(super) struct Run<B> {
    session: Session,
    url: ServerUrl,
    client: Arc<Mutex<Client<B>>>,
    backoff: Backoff,
    /// Whether the address has proved to be a tenhertz server's.
    known_server: bool,
    /// Whether a match has ever begun, and so the map can be fetched.
    has_played: bool,
    /// Our seat, while this connection has one.
    seat: Option<Seat>,
}

/// Whether to go on, and what to send if so.
type Reaction = ControlFlow<(), Vec<String>>;

impl<B: Bot> Run<B> {
    pub(super) fn new(mut session: Session, bot: B) -> Result<Self, Error> {
        let url: ServerUrl = session.url.parse()?;
        session.join.game = bot.game().into();
        if session.hello.token.is_none() && session.hello.password.is_none() {
            session.hello.name.get_or_insert_with(|| session.guest_name.clone());
        }
        let client = Arc::new(Mutex::new(Client::new(bot, cached_maps(url.clone()))));
        let backoff = Backoff::new();
        Ok(Self {
            session,
            url,
            client,
            backoff,
            known_server: false,
            has_played: false,
            seat: None,
        })
    }

    pub(super) async fn play(mut self) -> Result<(), Error> {
        while self.session.matches != Some(0) {
            let Err(error) = self.connect_and_play().await else { break };
            if !self.recovers_from(&error) {
                return Err(error);
            }
            let wait = self.backoff.next_wait();
            self.log(format!("{error}; trying again in {:.1} s", wait.as_secs_f64()));
            sleep(wait).await;
        }
        Ok(())
    }

    async fn connect_and_play(&mut self) -> Result<(), Error> {
        let socket = self.url.connect().await?;
        let mut connection = Connection::new(socket, Arc::clone(&self.client)).watch_for_silence();
        self.seat = None;
        connection.send([to_text(&ClientMessage::<()>::Hello(self.hello())), self.join()]).await;
        let greeting = timeout(WELCOME_TIMEOUT, connection.greeting()).await;
        let greeting = greeting.unwrap_or_else(|_| Err(Error::Disconnected("no welcome".into())));
        let mut events = vec![greeting.map_err(|error| self.doubt_address(error))?];
        self.known_server = true;
        loop {
            for event in events {
                match self.react(event)? {
                    ControlFlow::Continue(messages) => connection.send(messages).await,
                    ControlFlow::Break(()) => {
                        connection.send([leave()]).await;
                        connection.close().await;
                        return Ok(());
                    }
                }
            }
            events = connection.exchange().await?;
        }
    }

    /// A token is tried alone: it spares the server a password hash, and keeps a guest's seat.
    fn hello(&self) -> Hello {
        let mut hello = self.session.hello.clone();
        if hello.token.is_some() {
            (hello.name, hello.password) = (None, None);
        }
        hello
    }

    /// The server ignores a `join` for the game that a player is already seated in.
    fn join(&self) -> String {
        to_text(&ClientMessage::<()>::Join(self.session.join.clone()))
    }

    fn react(&mut self, event: Event) -> Result<Reaction, Error> {
        match event {
            Event::Welcome(welcome) => self.welcomed(welcome)?,
            Event::Waiting(waiting) => {
                self.backoff.reset();
                self.log(match (waiting.stage, waiting.starts_in) {
                    (Some(stage), _) => format!("waiting for the next round of {stage}"),
                    (_, Some(ticks)) => {
                        format!("the next round starts in {} s", ticks * TICK_MS / 1000)
                    }
                    _ => format!("waiting: {} of {} players", waiting.have, waiting.need),
                });
            }
            Event::Start(start) => {
                self.backoff.reset();
                (self.seat, self.has_played) = (Some(start.seat), true);
                let rated = match start.unrated_reason {
                    Some(reason) => format!("unrated: {reason}"),
                    None => if start.rated { "rated" } else { "unrated" }.into(),
                };
                self.log(format!("playing {} in room {} ({rated})", start.game, start.room));
            }
            Event::End(end) => return Ok(self.ended(&end)),
            Event::Refused(refusal) => return self.refused(refusal).map(ControlFlow::Continue),
            Event::Announcement(said) => self.log(format!("the organiser says: {}", said.text)),
            Event::Tick(_) | Event::Ignored => {}
        }
        Ok(ControlFlow::Continue(Vec::new()))
    }

    fn welcomed(&mut self, welcome: Welcome) -> Result<(), Error> {
        if welcome.protocol != PROTOCOL {
            let theirs = welcome.protocol;
            return Err(Error::WrongVersion(format!(
                "it speaks {theirs}, and we speak {PROTOCOL}"
            )));
        }
        self.session.hello.token = Some(welcome.token);
        self.log(format!("signed in to {} as {}", self.url, welcome.name));
        Ok(())
    }

    fn ended(&mut self, end: &End) -> Reaction {
        let seat = self.seat.take();
        if let Some(ours) = end.standings.iter().find(|standing| Some(standing.seat) == seat) {
            let (id, players) = (&end.match_id, end.standings.len());
            self.log(format!(
                "{id} is over: rank {} of {players}, score {}",
                ours.rank, ours.score
            ));
        }
        self.session.matches = self.session.matches.map(|left| left.saturating_sub(1));
        match self.session.matches {
            Some(0) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(vec![self.join()]),
        }
    }

    fn refused(&mut self, refusal: ErrorMessage) -> Result<Vec<String>, Error> {
        use ErrorCode::*;
        match refusal.code {
            // We have replaced a connection that played another game, which no one can finish now.
            AlreadyPlaying => return Ok(vec![leave(), self.join()]),
            // An action crossed the end of its match.
            NotPlaying => {}
            BadMessage | TooLarge | Unknown => self.log(Error::Refused(refusal).to_string()),
            // A match in play goes on, even while the server drains.
            RateLimited | ShuttingDown | Unavailable if self.seat.is_some() => {
                self.log(Error::Refused(refusal).to_string());
            }
            _ => return Err(refusal.into()),
        }
        Ok(Vec::new())
    }

    /// Whether another connection may fare better. Forgets a token that the server has refused.
    fn recovers_from(&mut self, error: &Error) -> bool {
        use ErrorCode::*;
        match error {
            Error::BadCredentials(_) => {
                self.session.hello.token.take().is_some() && self.session.hello.name.is_some()
            }
            Error::Refused(refusal) => matches!(
                refusal.code,
                RateLimited | Timeout | ServerFull | Unavailable | RoomFailed | ShuttingDown
            ),
            Error::Unreachable { .. } | Error::WrongUrl { .. } | Error::Certificate { .. } => {
                self.known_server
            }
            Error::Map { .. } => self.has_played,
            Error::Disconnected(_) | Error::MissingBase { .. } => true,
            _ => false,
        }
    }

    /// Nonsense or silence in place of a first `welcome` means some other service's WebSocket.
    fn doubt_address(&self, error: Error) -> Error {
        if self.known_server {
            return error;
        }
        Error::WrongUrl { url: self.url.socket(), cause: error.to_string() }
    }

    fn log(&mut self, line: String) {
        (self.session.log)(&line);
    }
}

fn leave() -> String {
    to_text(&ClientMessage::<()>::Leave)
}

/// Fetches maps, and keeps the last. A map's path comes from its content, so it never goes stale.
fn cached_maps(url: ServerUrl) -> impl FnMut(&str) -> Result<Arc<str>, String> {
    let mut last: Option<(String, Arc<str>)> = None;
    move |path| match &last {
        Some((known, map)) if known == path => Ok(Arc::clone(map)),
        _ => {
            let map: Arc<str> = url.fetch(path).map_err(|error| error.to_string())?.into();
            last = Some((path.into(), Arc::clone(&map)));
            Ok(map)
        }
    }
}
