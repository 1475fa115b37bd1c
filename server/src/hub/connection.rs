//! One connection of a player: mail comes out, and commands go in.

use std::{future::poll_fn, sync::Arc, task::Poll};

use tenhertz_shared::wire::ErrorMessage;
use tokio::time::Instant;

use super::{
    Hub, Mailbox, Player,
    players::{ConnectionState, Presence},
};
use crate::{
    engine::{Command, JoinRequest, Notice},
    protocol::{Mail, SeatCommand},
};

/// Dropping it leaves the player away, with its seat kept for a while.
pub(crate) struct PlayerConnection {
    hub: Arc<Hub>,
    player: Arc<Player>,
    shared: Arc<ConnectionState>,
}

impl PlayerConnection {
    pub(super) fn new(hub: Arc<Hub>, player: Arc<Player>, shared: Arc<ConnectionState>) -> Self {
        Self { hub, player, shared }
    }

    pub fn player(&self) -> &Arc<Player> {
        &self.player
    }

    /// The next mail, or the reason this connection must close. Cancelling it loses nothing.
    pub async fn next(&self) -> Result<Mail, ErrorMessage> {
        loop {
            let next = self.wait_for(|mailbox| match mailbox.held_up_by() {
                Some(ending) => Some(Err(ending)),
                None => mailbox.take().map(Ok),
            });
            match next.await? {
                Ok(mail) => return Ok(mail),
                Err(ending) => ending.released().await,
            }
        }
    }

    /// Waits for `work`, unless the hub closes this connection, as when a newer one takes over.
    pub async fn unless_closed<F: Future>(&self, work: F) -> Result<F::Output, ErrorMessage> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            closed = self.wait_for(|_| None) => closed,
        }
    }

    /// Waits until `find` has something from the mailbox, or the connection is closed. The waker is
    /// kept under the mailbox's own lock, which costs less than a `Notify` beside it.
    fn wait_for<T>(
        &self,
        find: impl Fn(&mut Mailbox) -> Option<T>,
    ) -> impl Future<Output = Result<T, ErrorMessage>> {
        poll_fn(move |cx| {
            let mut state = self.player.state.lock();
            if let Some(reason) = self.shared.close_reason.get() {
                return Poll::Ready(Err(reason.clone()));
            }
            if let Some(found) = find(&mut state.mailbox) {
                return Poll::Ready(Ok(found));
            }
            state.waker.get_or_insert_with(|| cx.waker().clone()).clone_from(cx.waker());
            Poll::Pending
        })
    }

    /// Asks for a seat. The answer comes as mail.
    pub async fn join(&self, request: JoinRequest) {
        // A match whose result could not be kept is not begun.
        match self.hub.results.check_capacity() {
            Err(error) if self.player.playing().is_none() => {
                self.player.deliver(|mailbox| mailbox.post(Notice::Error(error)));
            }
            _ => self.send(Command::Join(self.player.member(), Box::new(request))).await,
        }
    }

    /// Carries out a command. A result or a refusal comes as mail.
    pub async fn submit(&self, command: SeatCommand) {
        match command {
            SeatCommand::Act(act) => self.send(Command::Act(act)).await,
            // Boxed, so that the task of every player need not have space for it.
            SeatCommand::Join(request) => Box::pin(self.join(*request)).await,
            SeatCommand::Debug(note) => *self.player.note.lock() = Some(Arc::new(note)),
            SeatCommand::Leave => self.send(Command::Leave(self.player.id)).await,
        }
    }

    /// Takes the player off this server so that it can go to another, unless this connection has
    /// been replaced or the player is in a match. Returns whether it did.
    pub async fn depart(&self) -> bool {
        let slot = self.hub.inbox.reserve().await;
        self.hub.players.remove_if(&self.player, slot, |state| {
            self.shared.close_reason.get().is_none() && state.mailbox.can_be_left()
        })
    }

    /// Sends under the lock, so that nothing is sent after the hub has closed this connection.
    async fn send(&self, command: Command) {
        let slot = self.hub.inbox.reserve().await;
        let _state = self.player.state.lock();
        if self.shared.close_reason.get().is_none() {
            slot.send(command);
        }
    }
}

impl Drop for PlayerConnection {
    fn drop(&mut self) {
        let (hub, player, shared) = (self.hub.clone(), self.player.clone(), self.shared.clone());
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        runtime.spawn(async move {
            let slot = hub.inbox.reserve().await;
            let mut state = player.state.lock();
            if shared.close_reason.get().is_none() {
                state.presence = Presence::Away { since: Instant::now() };
                slot.send(Command::Connected(player.id, false));
            }
        });
    }
}
