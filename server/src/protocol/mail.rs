//! What a player is to be told, before it is encoded in any protocol.

use std::sync::Arc;

use tenhertz_shared::wire::{ActResult, Announcement, End, ErrorMessage, Standing, Waiting};
use tokio::sync::SetOnce;

use crate::engine::{Finished, Seated, Snapshot};

/// One thing for a session to pass on.
pub(crate) enum Mail {
    Waiting(Waiting),
    /// A match begins, or this connection takes over a seat in it.
    Start(Seated),
    /// The newest frame, and every result since the last one taken.
    Tick(Arc<Snapshot>, Vec<ActResult>),
    End(Arc<Ending>),
    /// The player is out of its match, which has no ending for it.
    Left,
    Error(ErrorMessage),
    Announcement(Announcement),
}

/// The `end` of a match. A server holds it back until it knows whether the result is stored.
pub(crate) struct Ending {
    pub number: u64,
    id: String,
    standings: Vec<Standing>,
    stored: SetOnce<bool>,
}

impl Ending {
    pub fn new(finished: &Finished) -> Self {
        let (info, standings) = (&finished.last.info, finished.standings());
        Self { number: info.number, id: info.id(), standings, stored: SetOnce::new() }
    }

    pub fn release(&self, stored: bool) {
        let _ = self.stored.set(stored);
    }

    pub fn is_released(&self) -> bool {
        self.stored.initialized()
    }

    pub async fn released(&self) {
        self.stored.wait().await;
    }

    pub fn message(&self) -> End {
        End::new(self.id.clone(), self.standings.clone(), self.stored.get() == Some(&true))
    }
}
