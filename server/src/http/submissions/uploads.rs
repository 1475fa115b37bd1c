//! Reads and unpacks uploads, only a few at a time, since each may take tens of megabytes.

use std::sync::Arc;

use dashmap::DashMap;
use tenhertz_shared::wire::ErrorCode;
use tokio::sync::{Mutex, Semaphore};
use warp::http::StatusCode;

use crate::{
    bots::sandbox::{BadSource, Source},
    net::{HttpError, UPLOAD_TIMEOUT, Upload},
};

const AT_ONCE: usize = 8;

pub(super) struct Uploads {
    slots: Arc<Semaphore>,
    /// An account's uploads take turns, so that one slow sender cannot hold every slot.
    turns: DashMap<i64, Arc<Mutex<()>>>,
}

impl Default for Uploads {
    fn default() -> Self {
        Self { slots: Semaphore::new(AT_ONCE).into(), turns: DashMap::new() }
    }
}

impl Uploads {
    pub async fn receive(
        &self,
        account: i64,
        body: Upload,
        file_name: Option<String>,
    ) -> Result<Source, HttpError> {
        let turn = self.turns.entry(account).or_default().clone();
        let waiting = async { (turn.lock_owned().await, self.slots.clone().acquire_owned().await) };
        let slot = tokio::time::timeout(UPLOAD_TIMEOUT, waiting).await.map_err(|_| {
            ErrorCode::ServerFull.because("too many uploads are under way; try again in a minute")
        })?;
        let bytes =
            body.read(Source::UPLOAD_BYTES_MAX).await.map_err(|error| match error.status {
                StatusCode::PAYLOAD_TOO_LARGE => refusal(BadSource::UploadTooLarge),
                _ => error,
            })?;
        let unpacking = tokio::task::spawn_blocking(move || {
            // The work goes on even if the client leaves, so it keeps the slot.
            let _slot = slot;
            Source::from_upload(file_name.as_deref(), &bytes).map_err(refusal)
        });
        unpacking.await.unwrap_or_else(|_| Err(HttpError::bad_request("the upload cannot be read")))
    }
}

fn refusal(error: BadSource) -> HttpError {
    match error {
        BadSource::UploadTooLarge | BadSource::UnpackedTooLarge(_) | BadSource::TooManyFiles => {
            let refusal = ErrorCode::TooLarge.because(error.to_string());
            HttpError::with_code(StatusCode::PAYLOAD_TOO_LARGE, refusal)
        }
        _ => HttpError::bad_request(error.to_string()),
    }
}
