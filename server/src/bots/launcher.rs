//! What the match runner needs of a bot, however the bot is run.

use std::sync::Arc;

use tenhertz_shared::{game::Tick, wire::ErrorMessage};
use tokio::time::Instant;

use super::{BotCommand, Fault, Received, bundled::BundledBot, command::BotProcess};
use crate::games::Games;

/// How a bot is run.
#[derive(Clone)]
pub(crate) enum BotKind {
    /// In this process, by its name in the catalog.
    Bundled(String),
    Command(Arc<BotCommand>),
}

/// Starts one bot and carries its messages. It may play several matches in a row.
pub(crate) enum Launcher {
    Bundled(Box<BundledBot>),
    Process(Box<BotProcess>),
}

impl Launcher {
    pub async fn new(kind: &BotKind, games: &Games, game: &'static str) -> anyhow::Result<Self> {
        Ok(match kind {
            BotKind::Bundled(name) => Self::Bundled(Box::new(BundledBot::new(games, game, name))),
            BotKind::Command(command) => {
                Self::Process(Box::new(BotProcess::new(command.clone(), games, game).await?))
            }
        })
    }

    /// Begins to get ready for a match. A bundled bot takes its chance from `seed`.
    pub fn launch(&mut self, seed: u64) {
        match self {
            Self::Bundled(bot) => bot.launch(seed),
            Self::Process(process) => process.launch(),
        }
    }

    /// Waits until it has asked to play.
    pub async fn ready(&mut self) -> Result<(), Fault> {
        match self {
            Self::Bundled(_) => Ok(()),
            Self::Process(process) => process.ready().await,
        }
    }

    /// Whether its connection has asked for deltas.
    pub fn wants_deltas(&self) -> bool {
        match self {
            Self::Bundled(_) => true,
            Self::Process(process) => process.wants_deltas(),
        }
    }

    /// A bundled bot thinks during this call, so its time never counts against another's deadline.
    pub fn send(&mut self, messages: impl Iterator<Item = Vec<u8>>) {
        match self {
            Self::Bundled(bot) => bot.send(messages),
            Self::Process(process) => messages.for_each(|json| process.send(json)),
        }
    }

    /// Its next message. The answer to `tick` has been awaited `since` then.
    pub async fn recv(&mut self, tick: Tick, since: &mut Instant) -> Result<Received, Fault> {
        match self {
            Self::Bundled(bot) => bot.take_answer().map(Received::Act),
            Self::Process(process) => process.recv(tick, since).await,
        }
    }

    /// Sends an error, and keeps it to explain any later fault.
    pub fn refuse(&mut self, error: ErrorMessage) {
        if let Self::Process(process) = self {
            process.refuse(error);
        }
    }

    /// A fault that the runner has found, with the bot's last output.
    pub fn describe(&self, what: String) -> Fault {
        match self {
            Self::Bundled(_) => what.into(),
            Self::Process(process) => process.describe(what),
        }
    }

    /// Ends its process, if it has one. If `gently`, it first gets to act on the last `end`.
    pub async fn shut_down(self, gently: bool) {
        if let Self::Process(process) = self {
            process.shut_down(gently).await;
        }
    }
}
