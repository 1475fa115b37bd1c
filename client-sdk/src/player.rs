//! The typed way to write a bot for a turn-based game, whose views always arrive whole.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tenhertz_shared::wire::{End, Start};

use crate::{Bot, Context, Error, Update, bot::encode};

/// A bot with its own types for a game's setup, view and action. [`Typed`] makes it a [`Bot`].
pub trait Player: Send + 'static {
    /// The game, as named in `join`.
    const GAME: &'static str;

    /// What it reads of `setup`. Use [`serde::de::IgnoredAny`] for nothing.
    type Setup: DeserializeOwned;
    /// What it reads of each `view`.
    type View: DeserializeOwned + Send;
    /// What it answers with.
    type Action: Serialize;

    /// A match begins. `start` tells the seat and the players.
    fn start(&mut self, _setup: Self::Setup, _start: &Start) {}

    /// Chooses a move. It is asked only on its turn.
    fn act(&mut self, view: &Self::View, context: &mut Context) -> Option<Self::Action>;

    /// The match is over.
    fn end(&mut self, _end: &End) {}
}

/// A [`Player`] as a [`Bot`].
pub struct Typed<P: Player> {
    player: P,
    view: Option<P::View>,
}

impl<P: Player> Typed<P> {
    /// Wraps `player`.
    pub fn new(player: P) -> Self {
        Self { player, view: None }
    }
}

impl<P: Player> Bot for Typed<P> {
    fn game(&self) -> &str {
        P::GAME
    }

    fn start(&mut self, start: &Start, _map: Option<&str>) -> Result<(), Error> {
        self.view = None;
        self.player.start(P::Setup::deserialize(&start.setup)?, start);
        Ok(())
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        let Update::View(json) = update else {
            return Err(Error::Unreadable(format!("{} should send whole views", P::GAME)));
        };
        self.view = Some(serde_json::from_str(json)?);
        Ok(())
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        self.player.act(self.view.as_ref()?, context).map(|action| encode(&action))
    }

    fn end(&mut self, end: &End) {
        self.player.end(end);
    }
}
