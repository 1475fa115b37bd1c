//! Decides who a connection is: a guest, an account, one of its bots, or a house bot.
//!
//! It knows nothing of sockets or rooms. Whoever bans an account must also close its connections.

mod argon;
mod attempts;
mod errors;
mod guests;
mod keys;
mod login;
mod names;
mod passwords;
mod policy;
mod recent;
mod sessions;
#[cfg(test)]
mod tests;
mod tokens;

use std::{net::IpAddr, time::Duration};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage, Hello};

use crate::{
    base::{Identity, signing::same_secret},
    storage::{Account, PasswordHashes, Store, StoreError},
};
use attempts::Attempts;
pub(crate) use errors::banned;
pub(crate) use keys::{Keys, bearer_token};
use login::Login;
pub(crate) use names::NameChooser;
use passwords::{Hasher, Protocol};
pub(crate) use policy::Policy;
use policy::Registration;
use recent::Recent;
pub(crate) use sessions::{Session, signed_out};

/// Wrong join codes a minute from one address, after which its every answer is delayed.
const WRONG_CODES: u32 = 60;
const WRONG_CODE_DELAY: Duration = Duration::from_secs(2);

/// A player who has been let in. It has no `Debug`, so that the token cannot reach a log.
pub(crate) struct SignedIn {
    pub(crate) identity: Identity,
    /// Signs the same player in again.
    pub(crate) token: String,
}

/// Signs players in.
pub(crate) struct Accounts {
    store: Store,
    policy: Policy,
    hasher: Hasher,
    wrong_passwords: Attempts,
    wrong_codes: Attempts,
    recent: Recent,
}

impl Accounts {
    pub(crate) fn new(store: Store, policy: Policy) -> Self {
        Self {
            hasher: Hasher::new(&policy),
            wrong_passwords: Attempts::new(policy.password_attempts),
            wrong_codes: Attempts::new(WRONG_CODES),
            recent: Recent::new(),
            store,
            policy,
        }
    }

    /// Answers a `hello` from `address`. A token comes first; a password stands in for a stale one.
    pub(crate) async fn sign_in(
        &self,
        hello: &Hello,
        address: IpAddr,
    ) -> Result<SignedIn, ErrorMessage> {
        let (bot, code) = (hello.bot.as_deref(), hello.code.as_deref());
        if let Some(bot) = bot {
            names::check(bot, "a bot's name")?;
        }
        if let Some(token) = &hello.token {
            match self.resume(token.trim(), bot).await {
                Err(error)
                    if error.code == ErrorCode::BadCredentials && hello.password.is_some() => {}
                outcome => return outcome,
            }
        }
        let Some(name) = hello.name.as_deref() else {
            return Err(ErrorCode::BadName.because("hello needs a name, or a token"));
        };
        let Some(password) = hello.password.as_deref() else {
            return self.admit_guest(name, bot, code, address).await;
        };
        let login =
            Login { name, password, code, address, protocol: Protocol::Native, register: true };
        let (account, _) = self.log_in(&login).await?;
        self.issue_token(&account, bot).await
    }

    /// Checks a name and password by protocol 19.4's rules, and may `register` an unknown name.
    /// Pass both as they came. The identity's `account` is the user id. A repeat costs no hash.
    pub(crate) async fn sign_in_legacy(
        &self,
        name: &str,
        password: &str,
        register: bool,
        address: IpAddr,
    ) -> Result<Identity, ErrorMessage> {
        // These clients have no token, so their password is what gets them back in during an outage.
        let proof = self.recent.proof(&["19.4", name, password]);
        let login =
            Login { name, password, code: None, address, protocol: Protocol::Legacy, register };
        self.refuse_if_guessing(&login)?;
        let check = async {
            let (account, _) = self.log_in(&login).await?;
            Ok(Identity::of_account(account.id, account.name))
        };
        let outcome = self.recent.check_or_recall(proof, check).await;
        if outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Unavailable) {
            // The answer has told the caller that this password is not the remembered one.
            self.wrong_passwords.count_failure(address, &names::for_lookup(name));
        }
        outcome
    }

    /// Checks a password, or registers an unknown name. Returns the name, and whether it is new.
    pub(crate) async fn check_or_register(
        &self,
        name: &str,
        password: &str,
        code: Option<&str>,
        address: IpAddr,
    ) -> Result<(String, bool), ErrorMessage> {
        let login =
            Login { name, password, code, address, protocol: Protocol::Native, register: true };
        let (account, is_new) = self.log_in(&login).await?;
        Ok((account.name, is_new))
    }

    /// Whether a newcomer may make an account.
    pub(crate) fn registration_is_open(&self) -> bool {
        self.policy.registration == Registration::Open
    }

    pub(crate) fn allows_guests(&self) -> bool {
        self.policy.guests && self.registration_is_open()
    }

    /// Whether newcomers need a join code. With registration closed, none would let them in.
    pub(crate) fn needs_code(&self) -> bool {
        self.join_code().is_some() && self.registration_is_open()
    }

    /// The account that a player called `name` (`ada` or `ada/bot`) belongs to.
    pub(crate) async fn owner(&self, name: &str) -> Result<Option<Account>, StoreError> {
        let account = name.split_once('/').map_or(name, |(account, _)| account);
        self.store.account(&names::for_lookup(account)).await
    }

    /// Bans an account and ends its tokens, or lets it in again.
    pub(crate) async fn set_banned(&self, account: i64, banned: bool) -> Result<(), StoreError> {
        self.store.set_banned(account, banned).await?;
        self.recent.forget(account);
        Ok(())
    }

    /// Gives an account a new password, which it returns, and ends its tokens.
    pub(crate) async fn reset_password(&self, account: &Account) -> Result<String, ErrorMessage> {
        let password = passwords::generate();
        self.set_password(account, &password).await?;
        Ok(password)
    }

    /// A password for an account that is about to be made, and its hashes.
    pub(crate) async fn new_password(&self) -> (String, PasswordHashes) {
        let password = passwords::generate();
        let hashes = self.hasher.hash(&password, Protocol::Native).await;
        (password, hashes)
    }

    async fn set_password(&self, account: &Account, password: &str) -> Result<(), StoreError> {
        let hashes = self.hasher.hash(password, Protocol::Native).await;
        self.store.set_password(account.id, &hashes).await?;
        self.recent.forget(account.id);
        Ok(())
    }

    /// Makes an account's next sign-in depend on the database, as it must once it has changed.
    pub(crate) fn forget(&self, account: i64) {
        self.recent.forget(account);
    }

    fn join_code(&self) -> Option<&str> {
        self.policy.join_code.as_deref().map(str::trim).filter(|code| !code.is_empty())
    }

    /// An address that keeps guessing is slowed and not refused, since a classroom shares it.
    async fn check_code(&self, code: Option<&str>, address: IpAddr) -> Result<(), ErrorMessage> {
        let Some(expected) = self.join_code() else { return Ok(()) };
        let Some(code) = code else {
            let message = "this server needs a join code: ask the organiser for it";
            return Err(ErrorCode::BadCredentials.because(message));
        };
        if self.wrong_codes.wait(address, "").is_some() {
            tokio::time::sleep(WRONG_CODE_DELAY).await;
        }
        if same_secret(code.trim(), expected) {
            return Ok(());
        }
        self.wrong_codes.count_failure(address, "");
        Err(ErrorCode::BadCredentials.because("wrong join code: ask the organiser"))
    }
}
