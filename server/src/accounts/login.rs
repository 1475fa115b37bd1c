//! A name and a password: checks them if the account exists, and registers them if not.

use std::net::IpAddr;

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use super::{
    Accounts,
    errors::{banned, wrong_password},
    names,
    passwords::{self, Protocol, comparable},
    recent::Proof,
};
use crate::{base::Identity, storage::Account};

/// One attempt, as the client sent it.
pub(super) struct Login<'a> {
    pub(super) name: &'a str,
    pub(super) password: &'a str,
    pub(super) code: Option<&'a str>,
    pub(super) address: IpAddr,
    pub(super) protocol: Protocol,
    /// Whether an unknown name becomes an account.
    pub(super) register: bool,
}

impl Accounts {
    /// Returns the account, and whether this attempt made it.
    pub(super) async fn log_in(&self, login: &Login<'_>) -> Result<(Account, bool), ErrorMessage> {
        passwords::check_length(login.password)?;
        self.refuse_if_guessing(login)?;
        let key = names::for_lookup(login.name);
        let mut found = self.store.account(&key).await?;
        if found.is_none() {
            self.check_may_register(login).await?;
        }

        let _lock = self.hasher.lock_name(&key).await?;
        self.refuse_if_guessing(login)?;
        // During any wait the name may be taken, or the account banned or reset, here or on another
        // pod. So an answer stands only if the account is still as it was when it was checked.
        loop {
            if let Some(account) = &found {
                self.check_password(login, account).await?;
            }
            let checked = found.map(|account| account.generation);
            found = match self.store.account(&key).await? {
                Some(account) if checked == Some(account.generation) => {
                    return Ok((account, false));
                }
                Some(changed) => Some(changed),
                None => match self.register(login, &key).await? {
                    Some(account) => return Ok((account, true)),
                    None => None,
                },
            };
        }
    }

    /// The limit is for one name from one address: it leaves classmates and all tokens alone.
    pub(super) fn refuse_if_guessing(&self, login: &Login<'_>) -> Result<(), ErrorMessage> {
        match self.wrong_passwords.wait(login.address, &names::for_lookup(login.name)) {
            None => Ok(()),
            Some(wait) => Err(ErrorCode::RateLimited.because(format!(
                "too many wrong passwords for that name; wait {} s",
                wait.as_secs() + 1
            ))),
        }
    }

    async fn check_may_register(&self, login: &Login<'_>) -> Result<(), ErrorMessage> {
        if !self.registration_is_open() {
            let message = "no account has that name, and registration is closed: \
                           use the name and password that the organiser gave you";
            return Err(ErrorCode::BadCredentials.because(message));
        }
        if !login.register {
            return Err(ErrorCode::BadCredentials.because("no account has that name"));
        }
        if login.protocol == Protocol::Legacy {
            names::check_legacy(login.name)?;
            if self.needs_code() {
                let message = "this server needs a join code: register at /Credentials first";
                return Err(ErrorCode::BadCredentials.because(message));
            }
            return Ok(());
        }
        names::check_account(login.name)?;
        if login.password.trim().is_empty() {
            let message = "the password is empty: choose one, or leave it out to play as a guest";
            return Err(ErrorCode::BadCredentials.because(message));
        }
        self.check_code(login.code, login.address).await
    }

    /// `None` if the name has just been taken.
    async fn register(
        &self,
        login: &Login<'_>,
        key: &str,
    ) -> Result<Option<Account>, ErrorMessage> {
        let name = if login.protocol == Protocol::Native { login.name } else { key };
        let hashes = self.hasher.hash(login.password, login.protocol).await;
        let account = self.store.create_account(name, &hashes).await?;
        if let Some(account) = &account {
            tracing::info!(name, "account registered");
            let (password, hash) = comparable(login.password, &hashes, login.protocol);
            self.remember_password(self.password_proof(&password, hash), account);
        }
        Ok(account)
    }

    async fn check_password(
        &self,
        login: &Login<'_>,
        account: &Account,
    ) -> Result<(), ErrorMessage> {
        let (password, hash) = comparable(login.password, &account.hashes, login.protocol);
        let proof = self.password_proof(&password, hash);
        // A bot that is restarted every few seconds should not cost a hash each time.
        if self.recent.recall(&proof).is_none() {
            if !self.hasher.verify(&password, hash).await {
                self.wrong_passwords.count_failure(login.address, &names::for_lookup(login.name));
                return Err(wrong_password());
            }
            self.remember_password(proof, account);
        }
        if account.banned { Err(banned()) } else { Ok(()) }
    }

    /// The stored hash is part of the proof, so a reset on any pod makes it worthless.
    fn password_proof(&self, password: &str, hash: &str) -> Proof {
        self.recent.proof(&["password", password, hash])
    }

    fn remember_password(&self, proof: Proof, account: &Account) {
        self.recent.remember(proof, Identity::of_account(account.id, account.name.clone()));
    }
}
