//! An account's tokens: `t.SELECTOR.SECRET`.
//!
//! The database is searched by the selector and holds only a digest of the whole, so neither a copy
//! of it nor the time that a search takes gives a token away.

use sha2::{Digest, Sha256};
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use super::{
    Accounts, SignedIn,
    errors::{banned, stale_token},
};
use crate::{
    base::{Identity, random_bytes, signing::same_secret},
    storage::Account,
};

impl Accounts {
    /// Signs in the account, or one of its bots, with a new token.
    pub(super) async fn issue_token(
        &self,
        account: &Account,
        bot: Option<&str>,
    ) -> Result<SignedIn, ErrorMessage> {
        let name = bot.map_or(account.name.clone(), |bot| format!("{}/{bot}", account.name));
        let selector = hex::encode(random_bytes::<8>());
        let token = format!("t.{selector}.{}", hex::encode(random_bytes::<20>()));
        let identity = self.keep_token(account, &name, &selector, &token).await?;
        self.recent.remember(self.recent.proof(&["token", &token]), identity.clone());
        Ok(SignedIn { identity, token })
    }

    /// Stores `token` for the account's player called `name`, and returns that player.
    pub(super) async fn keep_token(
        &self,
        account: &Account,
        name: &str,
        selector: &str,
        token: &str,
    ) -> Result<Identity, ErrorMessage> {
        let most = self.policy.bots_per_account;
        let added = self.store.add_token(account, name, most, (selector, &digest(token))).await?;
        let player = added.ok_or_else(|| {
            let message = format!("an account may have {most} bots; use one of the names it has");
            ErrorCode::BadName.because(message)
        })?;
        Ok(Identity::of_account(account.id, player.name))
    }

    /// Signs in whoever `token` was given to. If `bot` is named, it must be that bot's token.
    pub(super) async fn resume(
        &self,
        token: &str,
        bot: Option<&str>,
    ) -> Result<SignedIn, ErrorMessage> {
        let identity = if token.starts_with("t.") {
            let proof = self.recent.proof(&["token", token]);
            let identity = self.recent.check_or_recall(proof, self.look_up(token)).await?;
            let own = identity.bot.as_deref().unwrap_or_default();
            if bot.is_some_and(|bot| !bot.eq_ignore_ascii_case(own)) {
                let message = "that token is another bot's; sign in with the password";
                return Err(ErrorCode::BadCredentials.because(message));
            }
            identity
        } else {
            self.resume_guest(token)?
        };
        Ok(SignedIn { identity, token: token.to_owned() })
    }

    async fn look_up(&self, token: &str) -> Result<Identity, ErrorMessage> {
        let selector = token.get(2..18).filter(|text| text.bytes().all(|b| b.is_ascii_hexdigit()));
        self.holder(selector.ok_or_else(stale_token)?, token).await
    }

    /// The player that `token`, filed under `selector`, was given to.
    pub(super) async fn holder(
        &self,
        selector: &str,
        token: &str,
    ) -> Result<Identity, ErrorMessage> {
        let stored = self.store.token(selector).await?;
        let stored = stored.filter(|stored| same_secret(&stored.digest, &digest(token)));
        let stored = stored.ok_or_else(stale_token)?;
        match stored.player.account {
            _ if stored.banned => Err(banned()),
            Some(account) if !stored.ended => Ok(Identity::of_account(account, stored.player.name)),
            _ => Err(stale_token()),
        }
    }
}

/// A token is long and random, so a fast hash is enough.
fn digest(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
