//! A person who has signed in with a browser. Its token is `sSELECTOR.EXPIRY.SECRET`.
//!
//! It is stored as a bot's [token](super::tokens) is, and ends for the same reasons. The two forms
//! differ, so neither can stand in for the other.

use std::{net::IpAddr, time::Duration};

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use super::{
    Accounts,
    errors::wrong_password,
    login::Login,
    names,
    passwords::{self, Protocol},
};
use crate::{
    base::{Identity, now_ms, random_bytes},
    storage::{Account, StoreError},
};

const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

/// It has no `Debug`, so that the token cannot reach a log.
pub(crate) struct Session {
    pub(crate) account: i64,
    /// The account's name.
    pub(crate) name: String,
    pub(crate) token: String,
    selector: String,
}

impl Accounts {
    /// Checks a password as `hello` does, but never registers a name. Returns a session's token.
    pub(crate) async fn open_session(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<String, ErrorMessage> {
        let account = self.existing_account(name, password, address).await?;
        let selector = format!("s{}", hex::encode(random_bytes::<8>()));
        let expiry = now_ms() + LIFETIME.as_secs() * 1000;
        let token = format!("{selector}.{expiry}.{}", hex::encode(random_bytes::<20>()));
        self.keep_token(&account, &account.name, &selector, &token).await?;
        Ok(token)
    }

    /// The session of `token`, unless there is none or it has ended. An error is the database's.
    pub(crate) async fn session(&self, token: &str) -> Result<Option<Session>, ErrorMessage> {
        let Some(selector) = selector_if_unexpired(token, now_ms()) else { return Ok(None) };
        match self.holder(selector, token).await {
            Ok(who) => Ok(who.account.map(|account| Session {
                account,
                name: who.name,
                token: token.into(),
                selector: selector.into(),
            })),
            Err(error) if error.code == ErrorCode::Unavailable => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The session's account as a player, or its `bot`, which is added if it is new.
    pub(crate) async fn player_of(
        &self,
        session: &Session,
        bot: Option<&str>,
    ) -> Result<Identity, ErrorMessage> {
        let Some(bot) = bot else {
            return Ok(Identity::of_account(session.account, session.name.clone()));
        };
        names::check(bot, "a bot's name")?;
        let account = self.owner(&session.name).await?.ok_or_else(signed_out)?;
        Ok(self.issue_token(&account, Some(bot)).await?.identity)
    }

    pub(crate) async fn close_session(&self, session: &Session) -> Result<(), StoreError> {
        self.store.delete_token(&session.selector).await
    }

    /// Replaces the password, if `old` is right. That ends all the account's tokens and sessions.
    pub(crate) async fn change_password(
        &self,
        session: &Session,
        old: &str,
        new: &str,
        address: IpAddr,
    ) -> Result<(), ErrorMessage> {
        passwords::check_length(new)?;
        if new.trim().is_empty() {
            return Err(ErrorCode::BadCredentials.because("a password needs more than spaces"));
        }
        let account = self.existing_account(&session.name, old, address).await?;
        Ok(self.set_password(&account, new).await?)
    }

    async fn existing_account(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<Account, ErrorMessage> {
        let protocol = Protocol::Native;
        let login = Login { name, password, code: None, address, protocol, register: false };
        match self.log_in(&login).await {
            Ok((account, _)) => Ok(account),
            // Its advice to choose another name is for someone who may be registering.
            Err(error) if error == wrong_password() => Err(error.code.because("wrong password")),
            Err(error) => Err(error),
        }
    }
}

/// What a browser is told when it needs a session and has none.
pub(crate) fn signed_out() -> ErrorMessage {
    ErrorCode::BadCredentials.because("you are not signed in, or your sign-in has ended")
}

/// The stored digest covers the expiry too, so the holder cannot move it.
fn selector_if_unexpired(token: &str, now_ms: u64) -> Option<&str> {
    let (selector, rest) = token.split_once('.')?;
    let expiry: u64 = rest.split_once('.')?.0.parse().ok()?;
    (selector.starts_with('s') && now_ms < expiry).then_some(selector)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_looked_up_only_until_its_expiry() {
        assert_eq!(selector_if_unexpired("s01.1000.ab", 999), Some("s01"));
        assert_eq!(selector_if_unexpired("s01.1000.ab", 1000), None);
        for other in ["", "s01", "s01.1000", "s01.soon.ab", "t.1000.ab"] {
            assert_eq!(selector_if_unexpired(other, 0), None, "{other}");
        }
    }
}
