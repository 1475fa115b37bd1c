//! What the match runner needs of a bot, however the bot is run.

use std::sync::Arc;

use tenhertz_shared::{
    game::Tick,
    wire::{DebugNote, ErrorMessage},
};

use super::{
    BotCommand, Fault, Received, Stopwatch,
    bundled::BundledBot,
    command::BotProcess,
    sandbox::{Program, Report, Sandbox, SandboxedBot},
};
use crate::games::Games;

/// How a bot is run.
#[derive(Clone)]
pub(crate) enum BotKind {
    /// In this process, by its name in the catalog.
    Bundled(String),
    Command(Arc<BotCommand>),
    Sandbox(Arc<Program>),
}

/// Starts one bot and carries its messages. It may play several matches in a row.
pub(crate) enum Launcher {
    Bundled(Box<BundledBot>),
    Process(Box<BotProcess>),
    Sandboxed(Box<SandboxedBot>),
}

impl Launcher {
    pub async fn new(
        kind: &BotKind,
        games: &Games,
        game: &'static str,
        sandbox: &Sandbox,
    ) -> anyhow::Result<Self> {
        Ok(match kind {
            BotKind::Bundled(name) => Self::Bundled(Box::new(BundledBot::new(games, game, name))),
            BotKind::Command(command) => {
                Self::Process(Box::new(BotProcess::new(command.clone(), games, game).await?))
            }
            BotKind::Sandbox(program) => {
                Self::Sandboxed(Box::new(SandboxedBot::new(program.clone(), games, sandbox)))
            }
        })
    }

    /// Begins to get ready for a match. A bundled or sandboxed bot takes its chance from `seed`.
    pub fn launch(&mut self, seed: u64) {
        match self {
            Self::Bundled(bot) => bot.launch(seed),
            Self::Process(process) => process.launch(),
            Self::Sandboxed(bot) => bot.launch(seed),
        }
    }

    /// Does what must be done for every seat of a match before any is launched.
    pub async fn prepare(&mut self) -> Result<(), Fault> {
        match self {
            Self::Bundled(_) | Self::Process(_) => Ok(()),
            Self::Sandboxed(bot) => bot.prepare().await,
        }
    }

    /// Waits until it has asked to play.
    pub async fn ready(&mut self) -> Result<(), Fault> {
        match self {
            Self::Bundled(_) => Ok(()),
            Self::Process(process) => process.ready().await,
            Self::Sandboxed(bot) => bot.ready().await,
        }
    }

    /// Whether its connection has asked for deltas.
    pub fn wants_deltas(&self) -> bool {
        match self {
            Self::Bundled(_) => true,
            Self::Process(process) => process.wants_deltas(),
            Self::Sandboxed(bot) => bot.wants_deltas(),
        }
    }

    /// Whether it is still thinking at the tick `now`, and so must be sent nothing.
    pub fn is_busy(&self, now: Tick) -> bool {
        matches!(self, Self::Sandboxed(bot) if bot.is_busy(now))
    }

    /// A bundled bot thinks during this call, so its time never counts against another's deadline.
    pub fn send(&mut self, messages: impl Iterator<Item = Vec<u8>>) {
        match self {
            Self::Bundled(bot) => bot.send(messages),
            Self::Process(process) => messages.for_each(|json| process.send(json)),
            Self::Sandboxed(bot) => messages.for_each(|json| bot.send(json)),
        }
    }

    /// Its next message. `waited` times the answer to `tick`.
    pub async fn recv(&mut self, tick: Tick, waited: &mut Stopwatch) -> Result<Received, Fault> {
        match self {
            Self::Bundled(bot) => bot.take_answer().map(Received::Act),
            Self::Process(process) => process.recv(tick, waited).await,
            Self::Sandboxed(bot) => bot.decide(tick).await.map(Received::Decision),
        }
    }

    /// Sends an error, and keeps it to explain any later fault.
    pub fn refuse(&mut self, error: ErrorMessage) {
        match self {
            Self::Bundled(_) => {}
            Self::Process(process) => process.refuse(error),
            Self::Sandboxed(bot) => bot.refuse(error),
        }
    }

    /// The first error that it has been sent since the last call.
    pub fn take_mistake(&mut self) -> Option<String> {
        match self {
            Self::Bundled(_) => None,
            Self::Process(process) => process.take_mistake(),
            Self::Sandboxed(bot) => bot.take_mistake(),
        }
    }

    /// The newest debug note that it has sent in this match since the last call.
    pub fn take_note(&mut self) -> Option<DebugNote> {
        match self {
            Self::Bundled(bot) => bot.take_note(),
            Self::Process(process) => process.take_note(),
            Self::Sandboxed(bot) => bot.take_note(),
        }
    }

    /// Waits until it is done with a match whose `end` it has been sent at the tick `now`.
    pub async fn finish(&mut self, now: Tick) -> Result<(), Fault> {
        match self {
            Self::Bundled(_) | Self::Process(_) => Ok(()),
            Self::Sandboxed(bot) => bot.finish(now).await,
        }
    }

    /// A sandboxed bot's report of the match that it has finished.
    pub fn take_report(&mut self) -> Option<Report> {
        match self {
            Self::Bundled(_) | Self::Process(_) => None,
            Self::Sandboxed(bot) => Some(bot.take_report()),
        }
    }

    /// A fault that the runner has found, with the bot's last output.
    pub fn describe(&mut self, what: String) -> Fault {
        match self {
            Self::Bundled(_) => what.into(),
            Self::Process(process) => process.describe(what),
            Self::Sandboxed(bot) => bot.describe(what),
        }
    }

    /// Ends its process, if it has one. If `gently`, it first gets to read the last `end` and exit.
    pub async fn shut_down(self, gently: bool) {
        if let Self::Process(process) = self {
            process.shut_down(gently).await;
        }
    }
}
