//! A session's hold on its player: mail comes out, and commands go in.

use std::sync::Arc;

use tenhertz_shared::{
    game::{AnyAction, Refusal, Tick},
    wire::ErrorMessage,
};
use tokio::time::Instant;

use super::{
    Hub, Mail, Player,
    players::{Line, Presence},
};
use crate::engine::{Act, Command, JoinRequest, Member, Notice};

/// One connection of a player. Dropping it leaves the player away, with its seat kept for a while.
pub(crate) struct Link {
    hub: Arc<Hub>,
    player: Arc<Player>,
    line: Arc<Line>,
}

impl Link {
    pub(super) fn new(hub: Arc<Hub>, player: Arc<Player>, line: Arc<Line>) -> Self {
        Self { hub, player, line }
    }

    pub fn player(&self) -> &Arc<Player> {
        &self.player
    }

    /// The player, as an arranged match takes it.
    pub fn member(&self) -> Member {
        self.player.member()
    }

    /// The next mail, or the reason this connection must close. Cancelling it loses nothing.
    pub async fn next(&self) -> Result<Mail, ErrorMessage> {
        loop {
            let ending = {
                let mut desk = self.player.desk.lock();
                if let Some(reason) = self.line.cut.get() {
                    return Err(reason.clone());
                }
                let ending = desk.mailbox.held_up_by();
                if ending.is_none()
                    && let Some(mail) = desk.mailbox.take()
                {
                    return Ok(mail);
                }
                ending
            };
            match ending {
                Some(ending) => ending.released().await,
                None => self.line.bell.notified().await,
            }
        }
    }

    /// Waits until the hub cuts this connection, as it does when a newer one takes over.
    pub async fn cut(&self) -> ErrorMessage {
        loop {
            if let Some(reason) = self.line.cut.get() {
                return reason.clone();
            }
            self.line.bell.notified().await;
        }
    }

    /// Asks for a seat. The answer comes as mail.
    pub async fn join(&self, request: JoinRequest) {
        // A match whose result could not be kept is not begun.
        match self.hub.recorder.check_room() {
            Err(error) if self.player.playing().is_none() => {
                self.player.deliver(|mailbox| mailbox.post(Notice::Error(error)));
            }
            _ => self.send(Command::Join(self.member(), Box::new(request))).await,
        }
    }

    /// Answers `tick` of the match `match_number`. Its result comes with a later tick.
    pub async fn act(&self, match_number: u64, tick: Tick, action: Result<AnyAction, Refusal>) {
        self.send(Command::Act(Act { player: self.player.id, match_number, tick, action })).await;
    }

    pub async fn leave(&self) {
        self.send(Command::Leave(self.player.id)).await;
    }

    /// Takes the player off this server so that it can go to another, if it is free to go.
    pub async fn depart(&self) -> bool {
        let slot = self.hub.inbox.reserve().await;
        let has_gone = self.hub.players.remove_if_free(&self.player, &self.line);
        if has_gone {
            slot.send(Command::Leave(self.player.id));
        }
        has_gone
    }

    /// Sends under the lock, so that nothing from a connection follows its being cut.
    async fn send(&self, command: Command) {
        let slot = self.hub.inbox.reserve().await;
        let _desk = self.player.desk.lock();
        if self.line.cut.get().is_none() {
            slot.send(command);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let (hub, player, line) = (self.hub.clone(), self.player.clone(), self.line.clone());
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        runtime.spawn(async move {
            let slot = hub.inbox.reserve().await;
            let mut desk = player.desk.lock();
            if line.cut.get().is_none() {
                desk.presence = Presence::Away { since: Instant::now() };
                slot.send(Command::Connected(player.id, false));
            }
        });
    }
}
