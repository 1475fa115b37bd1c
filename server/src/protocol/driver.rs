//! The seat driver: one connection of one player, as a state machine.
//!
//! Live and relayed sessions, the match runner and the simulation all speak the protocol through
//! it. They differ only in how they carry its bytes and its commands.

use std::{collections::VecDeque, sync::Arc};

use tenhertz_shared::{
    game::{Audience, Refusal, Seat, Tick, write_json},
    wire::{ActResult, DebugNote, ErrorMessage, ServerMessage},
};

use super::{
    Mail, encode,
    parse::{self, Request, bad_message},
};
use crate::{
    engine::{self, Act, JoinRequest, MatchInfo, PlayerId, Seated, Snapshot},
    games::Games,
};

/// Malformed actions whose results are still to come. Past this, a result has a general message.
const MISTAKES_KEPT: usize = 8;

/// Enough for most deltas.
const USUAL_MESSAGE_BYTES: usize = 1024;

pub(crate) struct SeatDriver {
    player: PlayerId,
    /// Whether the connection asked for deltas in its `hello`.
    deltas: bool,
    playing: Option<Playing>,
}

/// The match that this connection has been told of.
struct Playing {
    info: Arc<MatchInfo>,
    seat: Seat,
    /// The last tick sent on this connection.
    sent: Option<Tick>,
    /// What was wrong with each malformed action, and the tick that it answered.
    mistakes: VecDeque<(Tick, String)>,
}

/// What a player's message asks of the server, once it has been checked.
pub(crate) enum SeatCommand {
    Join(Box<JoinRequest>),
    Act(Act),
    Debug(DebugNote),
    Leave,
}

impl SeatDriver {
    pub fn new(player: PlayerId, deltas: bool) -> Self {
        Self { player, deltas, playing: None }
    }

    /// Appends the message that tells the player of `mail`, if there is one.
    pub fn on_mail(&mut self, mail: Mail, out: &mut Vec<u8>) {
        match mail {
            Mail::Tick(snapshot, mut results) => self.tick(&snapshot, &mut results, out),
            Mail::Start(seated) => {
                let Seated { seat, snapshot } = &seated;
                self.playing = Some(Playing {
                    info: snapshot.info.clone(),
                    seat: *seat,
                    sent: None,
                    mistakes: VecDeque::new(),
                });
                out.extend(encode::start(&seated));
            }
            Mail::Waiting(waiting) => write_json(&ServerMessage::Waiting(waiting), out),
            Mail::End(ending) => {
                // A world's player stays, so its answer to the last tick still gets a result.
                self.playing.take_if(|playing| !playing.info.is_round());
                write_json(&ServerMessage::End(ending.message()), out);
            }
            Mail::Left => self.playing = None,
            Mail::Error(error) => write_json(&ServerMessage::Error(error), out),
            Mail::Announcement(said) => write_json(&ServerMessage::Announcement(said), out),
        }
    }

    /// The same, as a message of its own.
    pub fn message_for(&mut self, mail: Mail) -> Option<Vec<u8>> {
        let mut json = Vec::with_capacity(USUAL_MESSAGE_BYTES);
        self.on_mail(mail, &mut json);
        (!json.is_empty()).then_some(json)
    }

    /// The command that `request` stands for, and the error to send back. A malformed action has
    /// both, because every action must get a result.
    pub fn on_request(
        &mut self,
        request: Request,
        games: &Games,
    ) -> (Option<SeatCommand>, Option<ErrorMessage>) {
        match request {
            Request::Act { tick, action } => self.on_act(tick, action),
            Request::Join(join) => match parse::join(*join, games) {
                Ok(request) => (Some(SeatCommand::Join(Box::new(request))), None),
                Err(error) => (None, Some(error)),
            },
            Request::Debug(note) => (Some(SeatCommand::Debug(note)), None),
            Request::Leave => (Some(SeatCommand::Leave), None),
            Request::Hello(_) => (None, Some(bad_message("you have said `hello` already"))),
        }
    }

    /// The same, for a request that is known to be an `act`.
    pub fn on_act(
        &mut self,
        tick: Option<Tick>,
        json: &str,
    ) -> (Option<SeatCommand>, Option<ErrorMessage>) {
        let Some(Playing { info, sent: Some(sent), mistakes, .. }) = &mut self.playing else {
            return (None, Some(engine::not_playing()));
        };
        let tick = tick.unwrap_or(*sent);
        let (action, error) = match info.rules.parse_action(json) {
            Ok(_) if tick > *sent => (Err(Refusal::FUTURE_TICK), None),
            Ok(action) => (Ok(action), None),
            Err(error) => {
                let why = format!("not an action of {}: {}", info.game(), parse::brief(&error));
                if mistakes.len() == MISTAKES_KEPT {
                    mistakes.pop_front();
                }
                mistakes.push_back((tick, why.clone()));
                (Err(Refusal::BAD_ACTION), Some(bad_message(why)))
            }
        };
        let act = Act { player: self.player, match_number: info.number, tick, action };
        (Some(SeatCommand::Act(act)), error)
    }

    fn tick(&mut self, snapshot: &Snapshot, results: &mut [ActResult], out: &mut Vec<u8>) {
        let playing = self.playing.as_mut().expect("a mailbox gives `start` before any tick");
        for result in results.iter_mut() {
            if result.reason.as_deref() == Some(Refusal::BAD_ACTION.reason)
                && let Some(index) = playing.mistakes.iter().position(|it| it.0 == result.tick)
            {
                result.message = playing.mistakes.remove(index).map(|(_, why)| why.into());
            }
        }
        let held = playing.sent.replace(snapshot.tick).filter(|_| self.deltas);
        encode::tick(snapshot, Audience::Player(playing.seat), held, results, out);
    }
}
