//! Runs argon2 off the async threads, a few hashes at a time.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};

use super::{Policy, argon};
use crate::{base::random_bytes, storage::PasswordHashes};

const LONGEST_PASSWORD: usize = 1024;

/// Names share this many locks. Two that share one only wait for each other.
const NAME_LOCKS: usize = 256;

/// The protocols differ in the names they allow, and in whether a password's case counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    Native,
    Legacy,
}

pub(super) struct Hasher {
    running: Arc<Semaphore>,
    queue: Semaphore,
    names: Vec<Mutex<()>>,
    spread: RandomState,
}

impl Hasher {
    pub(super) fn new(policy: &Policy) -> Self {
        Self {
            running: Arc::new(Semaphore::new(policy.hashes_at_once as usize)),
            queue: Semaphore::new(policy.password_queue as usize),
            names: (0..NAME_LOCKS).map(|_| Mutex::new(())).collect(),
            spread: RandomState::new(),
        }
    }

    /// Takes a place in the queue, and waits for earlier attempts on `name` to finish.
    ///
    /// Guesses sent all at once are thus counted one by one, and an account's bots that start
    /// together share one hash.
    pub(super) async fn lock_name(
        &self,
        name: &str,
    ) -> Result<(SemaphorePermit<'_>, MutexGuard<'_, ()>), ErrorMessage> {
        let place = self.queue.try_acquire().map_err(|_| {
            ErrorCode::ServerFull.because("too many are signing in; try again in a few seconds")
        })?;
        Ok((place, self.names[self.spread.hash_one(name) as usize % NAME_LOCKS].lock().await))
    }

    pub(super) async fn hash(&self, password: &str, protocol: Protocol) -> PasswordHashes {
        let password = password.to_owned();
        self.run(move || {
            let folded_password = fold(&password);
            let folded = argon::hash(&folded_password);
            let exact = match protocol {
                Protocol::Legacy => None,
                Protocol::Native if password == folded_password => Some(folded.clone()),
                Protocol::Native => Some(argon::hash(&password)),
            };
            PasswordHashes { exact, folded }
        })
        .await
    }

    pub(super) async fn verify(&self, password: &str, hash: &str) -> bool {
        let (password, hash) = (password.to_owned(), hash.to_owned());
        self.run(move || argon::verify(&password, &hash)).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let permit = self.running.clone().acquire_owned().await.expect("it is never closed");
        // The thread holds the permit, because it carries on even if the client hangs up.
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work()
        });
        match task.await {
            Ok(output) => output,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and is about to drop the caller too.
            Err(_) => std::future::pending().await,
        }
    }
}

/// Sixty random bits, such as `k7mq-x2pa-9tfe`. It is easy to copy by hand, no spreadsheet takes it
/// for a number, and protocol 19.4 leaves it as it is.
pub(super) fn generate() -> String {
    const UNMISTAKABLE: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let character = |byte: u8| char::from(UNMISTAKABLE[usize::from(byte) % UNMISTAKABLE.len()]);
    [(); 3].map(|()| String::from_iter(random_bytes::<4>().map(character))).join("-")
}

pub(super) fn check_length(password: &str) -> Result<(), ErrorMessage> {
    if password.len() > LONGEST_PASSWORD {
        let message = format!("a password may be at most {LONGEST_PASSWORD} bytes long");
        return Err(ErrorCode::BadCredentials.because(message));
    }
    Ok(())
}

/// A password as protocol 19.4 treats it.
pub(super) fn fold(password: &str) -> String {
    password.trim().to_lowercase()
}

/// What to verify against which hash: the exact password, unless either end knows only the folded.
pub(super) fn comparable<'h>(
    password: &str,
    hashes: &'h PasswordHashes,
    protocol: Protocol,
) -> (String, &'h str) {
    match (protocol, &hashes.exact) {
        (Protocol::Native, Some(exact)) => (password.to_owned(), exact),
        _ => (fold(password), &hashes.folded),
    }
}
