//! A ladder in virtual time: the real engine, bots of several kinds, and the real ratings.

use std::{sync::Arc, time::Duration};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tenhertz_sdk::{Client, bots};

use crate::{
    base::Identity,
    engine::{Command, Engine, Event, JoinRequest, Member, PlayerId, TICK, tests::Bench},
    games::Games,
    hub::{Mailbox, match_record},
    protocol::{Ending, Mail, SeatCommand, SeatDriver, parse},
    storage::{Board, MatchRecord, PasswordHashes, Store, Window},
};

const WAIT: &str = r#"{"type":"act","action":{"do":"wait"}}"#;

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    /// A bundled bot.
    Plays(&'static str),
    /// A bundled bot that waits on this share of its ticks.
    Handicapped(&'static str, f64),
    Silent,
    Waits,
    /// It leaves as a match starts, and joins again.
    Quits,
    /// It makes one move, and leaves when asked for a second.
    MovesAndQuits,
}

struct Peer {
    member: Member,
    behaviour: Behaviour,
    request: JoinRequest,
    mailbox: Mailbox,
    driver: SeatDriver,
    client: Option<Client>,
    moves: u32,
    is_gone: bool,
}

pub(crate) struct Ladder {
    pub store: Store,
    pub records: Vec<MatchRecord>,
    engine: Engine,
    games: Games,
    now: Duration,
    peers: Vec<Peer>,
    rng: ChaCha8Rng,
    house_calls: usize,
}

impl Ladder {
    pub async fn new(round: Duration) -> Self {
        Self {
            store: Store::open(":memory:").await.unwrap(),
            records: Vec::new(),
            engine: Bench::new(|settings| settings.house_wait = Some(Duration::from_secs(5)))
                .engine,
            games: Games::bundled(&Default::default(), round).unwrap(),
            now: Duration::ZERO,
            peers: Vec::new(),
            rng: ChaCha8Rng::seed_from_u64(1),
            house_calls: 0,
        }
    }

    /// Adds a guest (`~ada`), a house bot (`house/simple`) or an account's bot, which sends `join`.
    pub async fn add(&mut self, name: &str, behaviour: Behaviour, join: Value) -> PlayerId {
        let who = match name.split_once('/').unwrap_or((name, "")) {
            ("house", bot) => Identity::of_house(bot, bot),
            _ if name.starts_with('~') => Identity::of_guest(name, name),
            (account, _) => {
                let hashes = PasswordHashes { exact: None, folded: "unused".into() };
                self.store.create_account(account, &hashes).await.unwrap();
                let account = self.store.account(account).await.unwrap().unwrap();
                Identity::of_account(account.id, name.into())
            }
        };
        let request = parse::join(serde_json::from_value(join).unwrap(), &self.games).unwrap();
        self.enter(who, behaviour, request, false)
    }

    fn enter(
        &mut self,
        who: Identity,
        behaviour: Behaviour,
        request: JoinRequest,
        hired: bool,
    ) -> PlayerId {
        let id = PlayerId(self.peers.len() as u64);
        let bot = match behaviour {
            Behaviour::Plays(bot) | Behaviour::Handicapped(bot, _) => bot,
            Behaviour::MovesAndQuits => "random",
            _ => "",
        };
        let map: Arc<str> = request.rules.map().map_or("", |map| &map.json).into();
        let client = bots::make(request.rules.info().name, bot, self.rng.random());
        let peer = Peer {
            member: Member { hired, ..Member::new(id, Arc::new(who)) },
            behaviour,
            request,
            mailbox: Mailbox::default(),
            driver: SeatDriver::new(id, true),
            client: client.map(|bot| Client::new(bot, move |_| Ok(map.clone()))),
            moves: 0,
            is_gone: false,
        };
        self.engine.handle(peer.join());
        self.peers.push(peer);
        id
    }

    pub fn remove(&mut self, players: impl IntoIterator<Item = PlayerId>) {
        for id in players {
            self.peers[id.0 as usize].is_gone = true;
            self.engine.handle(Command::Leave(id));
        }
    }

    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());
    }

    /// Plays until `name` has finished this many matches in all.
    pub fn run_until(&mut self, name: &str, matches: usize) {
        let mut counted = None;
        while counted.replace(self.records.len()) == Some(self.records.len())
            || self.matches_of(name) < matches
        {
            assert!(self.now < Duration::from_secs(86_400), "{name} gets no matches");
            self.tick();
        }
    }

    pub fn matches_of(&self, name: &str) -> usize {
        self.records.iter().filter(|record| record.seats.iter().any(|s| s.who.name == name)).count()
    }

    /// Stores every result so far, and returns the rating of `name`, or 0 if it has none.
    pub async fn rating(&self, game: &str, name: &str) -> f64 {
        self.store.record_all(&self.records).await.unwrap();
        let board = Board::new(&self.games.get(game).unwrap().info(), "default", None);
        let entries = self.store.leaderboard(board, Window::first(1000)).await.unwrap();
        entries.iter().find(|entry| entry.name == name).unwrap().rating.unwrap_or(0.0)
    }

    fn tick(&mut self) {
        self.now += TICK;
        self.engine.advance(self.now);
        for event in self.engine.take_events() {
            match event {
                Event::Player(id, notice) => self.peers[id.0 as usize].mailbox.post(notice),
                Event::Finished(finished) => {
                    let ending = Arc::new(Ending::new(&finished));
                    for id in &finished.players {
                        self.peers[id.0 as usize].mailbox.post_end(ending.clone());
                    }
                    let ended_ms = self.now.as_millis() as u64;
                    self.records.push(MatchRecord { ended_ms, ..match_record(&finished, 0) });
                }
                Event::BotsWanted(request, _) => {
                    self.house_calls += 1;
                    let bot = ["random", "heuristic", "perfect"][self.house_calls % 3];
                    self.enter(Identity::of_house(bot, bot), Behaviour::Plays(bot), *request, true);
                }
                Event::Failed { .. } => panic!("a room failed"),
                _ => {}
            }
        }
        for peer in self.peers.iter_mut().filter(|peer| !peer.is_gone) {
            peer.play(&self.games, &mut self.rng).into_iter().for_each(|c| self.engine.handle(c));
        }
    }
}

impl Peer {
    fn join(&self) -> Command {
        Command::Join(self.member.clone(), Box::new(self.request.clone()))
    }

    fn play(&mut self, games: &Games, rng: &mut ChaCha8Rng) -> Vec<Command> {
        let (mut commands, mut answers) = (Vec::new(), Vec::new());
        let quit = |peer: &Self| [Command::Leave(peer.member.id), peer.join()];
        while let Some(mail) = self.mailbox.take() {
            match (&mail, self.behaviour) {
                (Mail::Start(_), Behaviour::Quits) => commands.extend(quit(self)),
                (Mail::Start(_), _) => self.moves = 0,
                (Mail::Tick(..), Behaviour::Waits) => answers.push(WAIT.into()),
                (Mail::End(_), _) if self.member.hired => self.is_gone = true,
                (Mail::End(_), _) => commands.push(self.join()),
                _ => {}
            }
            if !matches!(self.behaviour, Behaviour::Silent | Behaviour::Quits)
                && let (Some(json), Some(client)) =
                    (self.driver.message_for(mail), &mut self.client)
            {
                client.receive(str::from_utf8(&json).unwrap()).unwrap();
            }
        }
        answers.extend(self.client.as_mut().and_then(|client| client.respond().pop()));
        for mut answer in answers {
            self.moves += 1;
            match self.behaviour {
                Behaviour::MovesAndQuits if self.moves > 1 => return quit(self).into(),
                Behaviour::Handicapped(_, share) if rng.random_bool(share) => answer = WAIT.into(),
                _ => {}
            }
            let request = parse::request(&answer, 32).unwrap();
            if let (Some(SeatCommand::Act(act)), _) = self.driver.on_request(request, games) {
                commands.push(Command::Act(act));
            }
        }
        commands
    }
}

pub(super) fn game(name: &str) -> Value {
    json!({ "game": name })
}
