//! The protocol, for one bot, with no socket and no clock: text goes in and text comes out.

use std::{mem, sync::Arc};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use tenhertz_shared::{
    game::{Seat, Tick},
    wire::{
        Act, Announcement, ClientMessage, DebugNote, End, ErrorMessage, ServerMessage, Start,
        TickMessage, Waiting, Welcome,
    },
};

use crate::{Bot, Context, Error, Update};

/// The server refuses an answer to a tick this much older than one that it has played.
const IN_FLIGHT_MAX: usize = 128;

type Maps = Box<dyn FnMut(&str) -> Result<Arc<str>, String> + Send>;

/// Feeds a [`Bot`] the server's messages and words its answers.
///
/// Call [`receive`](Self::receive) for every message that has arrived, then
/// [`respond`](Self::respond) once.
pub struct Client<B = Box<dyn Bot>> {
    bot: B,
    maps: Maps,
    /// The match in play and our seat in it, to tell a reconnection from a new match.
    playing: Option<(String, Seat)>,
    /// Whether the seat is in another game, as it can be after replacing another connection.
    foreign: bool,
    /// The tick whose view the bot holds.
    base: Option<Tick>,
    /// Whether that tick still wants an answer.
    answer_due: bool,
    context: Context,
    /// The note that the server holds, so that an unchanged one is not sent again.
    note_sent: DebugNote,
}

/// What a message was, for whoever runs the [`Client`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Signed in.
    Welcome(Welcome),
    /// The match lacks players.
    Waiting(Waiting),
    /// A match began, or was resumed.
    Start(Start),
    /// The bot now holds this tick's view.
    Tick(Tick),
    /// The match is over.
    End(End),
    /// The server refused something.
    Refused(ErrorMessage),
    /// The organiser has said something to everyone.
    Announcement(Announcement),
    /// A message from a newer server, or about a game that the bot does not play.
    Ignored,
}

impl<B: Bot> Client<B> {
    /// A client for `bot`. `maps` turns the value of `setup.map` into that JSON document, or
    /// says why it cannot. It may block.
    pub fn new(
        bot: B,
        maps: impl FnMut(&str) -> Result<Arc<str>, String> + Send + 'static,
    ) -> Self {
        Self {
            bot,
            maps: Box::new(maps),
            playing: None,
            foreign: false,
            base: None,
            answer_due: false,
            context: Context::default(),
            note_sent: DebugNote::default(),
        }
    }

    /// The bot.
    pub fn bot(&self) -> &B {
        &self.bot
    }

    /// Takes in one message from the server.
    ///
    /// After an error the client holds no view. A new connection brings a whole one.
    pub fn receive(&mut self, text: &str) -> Result<Event, Error> {
        let event = self.dispatch(text);
        if event.is_err() {
            self.forget_view();
        }
        event
    }

    /// Lets the bot think about the newest tick, if that wants an answer, and returns the
    /// messages to send.
    pub fn respond(&mut self) -> Vec<String> {
        let mut messages = Vec::new();
        if !mem::take(&mut self.answer_due) {
            return messages;
        }
        let tick = self.context.tick;
        let action = self.bot.think(&mut self.context);
        self.context.results.clear();
        let note = mem::take(&mut self.context.note);
        // The note goes first, since in lockstep the action ends the tick that it explains.
        if note != self.note_sent {
            self.note_sent.clone_from(&note);
            messages.push(to_text(&ClientMessage::<()>::Debug(note)));
        }
        if let Some(action) = action {
            messages.push(to_text(&ClientMessage::Act(Act::new(tick, &action))));
            let in_flight = &mut self.context.in_flight;
            if in_flight.len() == IN_FLIGHT_MAX {
                in_flight.pop_front();
            }
            in_flight.push_back((tick, action));
        }
        messages
    }

    fn dispatch(&mut self, text: &str) -> Result<Event, Error> {
        if is_tick(text) {
            return self.tick(text);
        }
        Ok(match serde_json::from_str(text)? {
            ServerMessage::Welcome(welcome) => Event::Welcome(welcome),
            ServerMessage::Waiting(waiting) => Event::Waiting(waiting),
            ServerMessage::Start(start) => self.start(start)?,
            ServerMessage::Tick(_) => self.tick(text)?,
            ServerMessage::End(_) if self.foreign => Event::Ignored,
            ServerMessage::End(end) => {
                self.forget_view();
                self.playing = None;
                self.bot.end(&end);
                Event::End(end)
            }
            ServerMessage::Error(error) => Event::Refused(error),
            ServerMessage::Announcement(said) => Event::Announcement(said),
            _ => Event::Ignored,
        })
    }

    fn start(&mut self, start: Start) -> Result<Event, Error> {
        self.forget_view();
        self.foreign = start.game != self.bot.game();
        if self.foreign {
            return Ok(Event::Ignored);
        }
        self.note_sent = DebugNote::default();
        let playing = Some((start.match_id.clone(), start.seat));
        if start.match_id.is_empty() || playing != self.playing {
            self.playing = None;
            self.context = Context::default();
            let map = start.setup["map"].as_str().map(|path| {
                (self.maps)(path).map_err(|cause| Error::Map { path: path.into(), cause })
            });
            self.bot.start(&start, map.transpose()?.as_deref())?;
            self.playing = playing;
        }
        Ok(Event::Start(start))
    }

    fn tick(&mut self, text: &str) -> Result<Event, Error> {
        if self.foreign {
            return Ok(Event::Ignored);
        }
        let message: TickMessage<&RawValue, &RawValue> = serde_json::from_str(text)?;
        let update = match (message.view, message.base, message.delta) {
            (Some(view), ..) => Update::View(view.get()),
            (_, Some(base), Some(delta)) if self.base == Some(base) => Update::Delta(delta.get()),
            (_, Some(base), Some(_)) => return Err(Error::MissingBase { base }),
            _ => return Err(Error::Unreadable("a tick has neither a view nor a delta".into())),
        };
        self.bot.see(update)?;
        self.base = Some(message.tick);
        self.answer_due = message.your_turn != Some(false);
        self.context.tick = message.tick;
        self.context.deadline = message.deadline;
        let in_flight = &mut self.context.in_flight;
        // Actions are settled in order, whether played, refused or superseded.
        if let Some(settled) = message.results.iter().map(|result| result.tick).max() {
            in_flight.retain(|&(tick, _)| tick > settled);
        } else if !in_flight.is_empty() && !has_results(text) {
            in_flight.clear();
        }
        self.context.results.extend(message.results);
        Ok(Event::Tick(message.tick))
    }

    fn forget_view(&mut self) {
        self.base = None;
        self.answer_due = false;
        // They may have been lost with the connection.
        self.context.in_flight.clear();
    }
}

/// A server always sends `results`. A stand-in for one may not, and then never settles an action.
fn has_results(tick: &str) -> bool {
    #[derive(Deserialize)]
    struct Keys {
        results: Option<IgnoredAny>,
    }
    serde_json::from_str(tick).is_ok_and(|keys: Keys| keys.results.is_some())
}

/// Knows a tick by its first bytes, which spares the commonest message a tree of JSON values.
pub(crate) fn is_tick(text: &str) -> bool {
    text.starts_with(r#"{"type":"tick","#)
}

pub(crate) fn to_text(message: &ClientMessage<impl Serialize>) -> String {
    serde_json::to_string(message).expect("wire types have a JSON form")
}
