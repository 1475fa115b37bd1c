//! A contender at a table: it is told of its match in the native protocol, and asked for actions.
//! Bundled bots and commands get the very same messages.

use std::{collections::VecDeque, mem, sync::Arc};

use tenhertz_sdk::{Client, bots};
use tenhertz_shared::{
    game::{Audience, Refusal, Tick},
    wire::{ActResult, End, ServerMessage},
};
use tokio::time::Instant;

use super::{
    Fault, Tournament,
    remote::{Remote, Said},
};
use crate::{
    engine::{Act, Notice, PlayerId, Seated},
    protocol::{encode, parse},
};

/// Answers to older ticks that are passed on while waiting for one to the newest.
const LATE_ACTS_MAX: usize = 64;

pub(super) struct Player<'t> {
    tournament: &'t Tournament,
    who: usize,
    mind: Mind<'t>,
    /// Its seat, and the last frame that it was sent.
    seated: Option<Seated>,
    /// The tick whose view it holds.
    held: Option<Tick>,
    results: Vec<ActResult>,
}

enum Mind<'t> {
    /// The bot of this match, and the messages that it has yet to take in.
    Bundled(Option<Box<Client>>, VecDeque<Vec<u8>>),
    Remote(Box<Remote<'t>>),
}

impl<'t> Player<'t> {
    pub async fn new(tournament: &'t Tournament, who: usize) -> anyhow::Result<Self> {
        let contender = &tournament.contenders[who];
        let mind = match contender.argv {
            Some(_) => Mind::Remote(Box::new(Remote::new(tournament, contender).await?)),
            None => Mind::Bundled(None, VecDeque::new()),
        };
        Ok(Self { tournament, who, mind, seated: None, held: None, results: Vec::new() })
    }

    /// Begins to get ready for a match. A bundled bot is made anew from `seed`.
    pub fn prepare(&mut self, seed: u64) {
        self.results.clear();
        match &mut self.mind {
            Mind::Remote(remote) => remote.launch(),
            Mind::Bundled(client, unread) => {
                let rules = Arc::clone(&self.tournament.rules);
                let bot =
                    bots::make(rules.info().name, &self.tournament.contenders[self.who].name, seed);
                let maps =
                    move |_: &str| Ok(rules.map().ok_or("there is none")?.json.as_str().into());
                *client = bot.map(|bot| Box::new(Client::new(bot, maps)));
                unread.clear();
            }
        }
    }

    pub async fn ready(&mut self) -> Result<(), Fault> {
        match &mut self.mind {
            Mind::Remote(remote) => remote.ready().await,
            Mind::Bundled(..) => Ok(()),
        }
    }

    pub fn tell(&mut self, notice: Notice) {
        match (notice, &mut self.seated) {
            (Notice::Start(seated), _) => self.send_start(seated),
            (Notice::Tick(snapshot, result), Some(seated)) => {
                seated.snapshot = snapshot;
                self.results.extend(result);
                self.send_tick();
            }
            (Notice::Refused(result), _) => self.results.push(result),
            _ => {}
        }
    }

    pub fn end(&mut self, end: &End) {
        self.send(encode::json(&ServerMessage::End(end.clone())));
    }

    /// Its actions, up to the one that answers the newest tick.
    pub async fn answer(&mut self) -> Result<Vec<Act>, Fault> {
        let (mut acts, mut began) = (Vec::new(), Instant::now());
        let seated = self.seated.clone().expect("a seat is started before it is asked to act");
        let (info, newest) = (&seated.snapshot.info, seated.snapshot.tick);
        loop {
            let said = match &mut self.mind {
                Mind::Remote(remote) => remote.hear(newest, &mut began).await?,
                Mind::Bundled(client, unread) => think(client.as_deref_mut(), unread)?,
            };
            let Said::Act { tick, action } = said else {
                self.send_start(seated.clone());
                self.send_tick();
                continue;
            };
            let tick = tick.unwrap_or(newest);
            let action = info.rules.parse_action(&action).map_err(|error| {
                if let Mind::Remote(remote) = &mut self.mind {
                    let why = format!("not an action of {}: {}", info.game(), parse::brief(&error));
                    remote.refuse(parse::bad_message(why));
                }
                Refusal::BAD_ACTION
            });
            acts.truncate(LATE_ACTS_MAX);
            let player = PlayerId(self.who as u64);
            acts.push(Act { player, match_number: info.number, tick, action });
            if tick >= newest {
                return Ok(acts);
            }
        }
    }

    /// A fault that the rules found, with the bot's last output.
    pub fn fault(&self, what: String) -> Fault {
        match &self.mind {
            Mind::Remote(remote) => remote.describe(what),
            Mind::Bundled(..) => Fault::from(what),
        }
    }

    /// Ends its process, if it has one. Done `gently`, it first gets to act on the last `end`.
    pub async fn dismiss(self, gently: bool) {
        if let Mind::Remote(remote) = self.mind {
            remote.dismiss(gently).await;
        }
    }

    fn send_start(&mut self, seated: Seated) {
        self.send(encode::start(&seated));
        (self.seated, self.held) = (Some(seated), None);
    }

    fn send_tick(&mut self) {
        let Some(Seated { seat, snapshot }) = &self.seated else { return };
        let deltas = !matches!(&self.mind, Mind::Remote(remote) if !remote.wants_deltas());
        let held = self.held.replace(snapshot.tick).filter(|_| deltas);
        let mut json = Vec::with_capacity(1024);
        let results = mem::take(&mut self.results);
        encode::tick(snapshot, Audience::Player(*seat), held, &results, &mut json);
        self.send(json);
    }

    fn send(&mut self, json: Vec<u8>) {
        match &mut self.mind {
            Mind::Remote(remote) => remote.send(json),
            Mind::Bundled(_, unread) => unread.push_back(json),
        }
    }
}

/// Has a bundled bot catch up, and returns its action.
fn think(client: Option<&mut Client>, unread: &mut VecDeque<Vec<u8>>) -> Result<Said, Fault> {
    let client = client.expect("its name is from the catalog");
    for json in unread.drain(..) {
        let text = String::from_utf8(json).expect("we write UTF-8");
        client.receive(&text).map_err(|error| format!("failed: {error}"))?;
    }
    // Any debug note comes before the action.
    let answer = client.respond().pop().unwrap_or_default();
    match parse::request(&answer, usize::MAX) {
        Ok(parse::Request::Act { tick, action }) => Ok(Said::Act { tick, action: action.into() }),
        _ => Err(Fault::from("chose no action".to_owned())),
    }
}
