//! A bundled bot inside this process.

use tenhertz_sdk::{Client, bots};
use tenhertz_shared::wire::DebugNote;

use super::Fault;
use crate::{games::Games, protocol::parse};

/// The SDK's client for the bundled bot `name` of `game`, if there is such a bot.
pub(super) fn client(games: &Games, game: &str, name: &str, seed: u64) -> Option<Client> {
    let games = games.clone();
    let maps = move |path: &str| games.map_at(path).ok_or_else(|| "no such map".into());
    Some(Client::new(bots::make(game, name, seed)?, maps))
}

/// A bundled bot that the match runner calls directly. It gets the very messages that a process does.
pub(crate) struct BundledBot {
    games: Games,
    game: &'static str,
    name: String,
    /// Made anew for each match.
    client: Option<Client>,
    answer: Option<Result<String, Fault>>,
    /// Its newest `debug` message, until the runner has asked for that.
    note: Option<String>,
}

impl BundledBot {
    pub fn new(games: &Games, game: &'static str, name: &str) -> Self {
        Self {
            games: games.clone(),
            game,
            name: name.into(),
            client: None,
            answer: None,
            note: None,
        }
    }

    pub fn launch(&mut self, seed: u64) {
        self.note = None;
        (self.client, self.answer) = (client(&self.games, self.game, &self.name, seed), None);
    }

    /// The bot takes in `messages`, and thinks at once.
    pub fn send(&mut self, messages: impl Iterator<Item = Vec<u8>>) {
        let Some(client) = &mut self.client else { return };
        for json in messages {
            if let Err(error) = client.receive(str::from_utf8(&json).expect("we write UTF-8")) {
                return self.answer = Some(Err(format!("failed: {error}").into()));
            }
        }
        // Any debug note comes before the action.
        let mut sent = client.respond();
        self.answer = sent.pop().map(Ok).or(self.answer.take());
        self.note = sent.pop().or(self.note.take());
    }

    pub fn take_note(&mut self) -> Option<DebugNote> {
        match parse::request(&self.note.take()?, usize::MAX) {
            Ok(parse::Request::Debug(note)) => Some(note),
            _ => None,
        }
    }

    pub fn take_answer(&mut self) -> Result<String, Fault> {
        self.answer.take().unwrap_or_else(|| Err("chose no action".to_owned().into()))
    }
}
