//! The engine in virtual time.

mod absent;
mod draws;
mod fairness;
mod rooms;
mod stages;
mod ticks;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tenhertz_shared::{
    game::{AnyAction, Seat, Tick},
    wire::ErrorCode,
};

use super::*;
use crate::{
    base::{Admission, Identity, Terms, Timing, Unrated},
    games::Games,
    protocol::parse,
};

/// An engine, and all that it has reported.
pub(crate) struct Bench {
    pub engine: Engine,
    pub games: Games,
    pub now: Duration,
    log: Vec<Event>,
}

impl Bench {
    /// Rogue rounds last 5 s, with a break of 1 s.
    pub fn new(adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings {
            pace: Pace::Realtime,
            lockstep_deadline: Some(Duration::from_secs(5)),
            pause: Duration::from_secs(1),
            world_seats: 100,
            house_wait: None,
            max_rooms: 100,
            max_rooms_per_player: 2,
            max_opponents: 1024,
            key: [0; 32],
            room_prefix: "r".into(),
            last_match: 0,
            season: "default".into(),
        };
        adjust(&mut settings);
        let games = Games::bundled(&Default::default(), Duration::from_secs(5)).unwrap();
        Self { engine: Engine::new(settings), games, now: Duration::ZERO, log: Vec::new() }
    }

    /// Joins as the player `id`, of the account of that number.
    fn join(&mut self, id: u64, join: Value) {
        self.join_as(id, Some(id as i64 + 1), join);
    }

    fn join_as(&mut self, id: u64, account: Option<i64>, join: Value) {
        self.join_member(member(id, &format!("p{id}"), account), join);
    }

    fn join_member(&mut self, member: Member, join: Value) {
        let request = parse::join(serde_json::from_value(join).unwrap(), &self.games).unwrap();
        self.engine.handle(Command::Join(member, Box::new(request)));
    }

    fn act(&mut self, id: u64, tick: Tick, action: Value) {
        let info = self.start_of(id).snapshot.info.clone();
        let action = Ok(info.rules.parse_action(&action.to_string()).unwrap());
        let act = Act { player: PlayerId(id), match_number: info.number, tick, action };
        self.engine.handle(Command::Act(act));
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += TICK;
            self.advance();
        }
    }

    /// One pass of the loop, with no time passing.
    fn advance(&mut self) {
        self.engine.advance(self.now);
        self.log.extend(self.engine.take_events());
    }

    fn notices(&self, id: u64) -> impl DoubleEndedIterator<Item = &Notice> {
        self.log.iter().filter_map(move |event| match event {
            Event::Player(player, notice) if player.0 == id => Some(notice),
            _ => None,
        })
    }

    fn starts(&self, id: u64) -> Vec<&Seated> {
        let starts = self.notices(id).filter_map(|notice| match notice {
            Notice::Start(seated) => Some(seated),
            _ => None,
        });
        starts.collect()
    }

    fn start_of(&self, id: u64) -> &Seated {
        self.starts(id).pop().expect("it has been seated")
    }

    fn is_rated(&self, id: u64) -> bool {
        self.unrated(id).is_none()
    }

    fn unrated(&self, id: u64) -> Option<Unrated> {
        let Seated { seat, snapshot } = self.start_of(id);
        snapshot.roster[seat.index()].unrated
    }

    fn ticks(&self, id: u64) -> Vec<Tick> {
        let ticks = self.notices(id).filter_map(|notice| match notice {
            Notice::Tick(snapshot, _) => Some(snapshot.tick),
            _ => None,
        });
        ticks.collect()
    }

    /// Each result as its tick, its reason or `ok`, and how late it was.
    fn results(&self, id: u64) -> Vec<(Tick, &str, Tick)> {
        let results = self.notices(id).filter_map(|notice| match notice {
            Notice::Tick(_, result) => result.as_ref(),
            Notice::Refused(result) => Some(result),
            _ => None,
        });
        results.map(|r| (r.tick, r.reason.as_deref().unwrap_or("ok"), r.late)).collect()
    }

    fn error(&self, id: u64) -> Option<ErrorCode> {
        self.notices(id).rev().find_map(|notice| match notice {
            Notice::Error(error) => Some(error.code),
            _ => None,
        })
    }

    fn finished(&self) -> Vec<&Finished> {
        let finished = self.log.iter().filter_map(|event| match event {
            Event::Finished(finished) => Some(&**finished),
            _ => None,
        });
        finished.collect()
    }
}

fn member(id: u64, name: &str, account: Option<i64>) -> Member {
    let who = Identity { key: name.into(), name: name.into(), account, bot: None, house: false };
    Member::new(PlayerId(id), Arc::new(who))
}

fn rogue() -> Value {
    json!({ "game": "rogue" })
}

fn tictactoe() -> Value {
    json!({ "game": "tictactoe" })
}

fn wait() -> Value {
    json!({ "do": "wait" })
}
