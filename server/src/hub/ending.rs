//! The `end` of a match, which is held back until its result is stored.

use std::time::Duration;

use tenhertz_shared::wire::{End, Standing};
use tokio::sync::{SetOnce, oneshot};

use crate::engine::Finished;

/// How long `end` waits for the database before it goes out with `stored` false.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Ending {
    pub number: u64,
    id: String,
    pub standings: Vec<Standing>,
    stored: SetOnce<bool>,
}

impl Ending {
    pub(super) fn new(finished: &Finished) -> Self {
        let info = &finished.last.info;
        Self {
            number: info.number,
            id: info.id(),
            standings: finished.standings(),
            stored: SetOnce::new(),
        }
    }

    /// Releases the ending once `receipt` says that it is stored, or patience runs out.
    pub(super) async fn release_on(&self, receipt: oneshot::Receiver<()>) {
        let stored = matches!(tokio::time::timeout(PATIENCE, receipt).await, Ok(Ok(())));
        let _ = self.stored.set(stored);
    }

    pub(super) fn is_released(&self) -> bool {
        self.stored.initialized()
    }

    pub async fn released(&self) {
        self.stored.wait().await;
    }

    pub fn message(&self) -> End {
        End::new(self.id.clone(), self.standings.clone(), self.stored.get() == Some(&true))
    }
}
