//! Guests. Their tokens, `g.ID.SIGNATURE.NAME`, are signed and not stored, so they need no database.

use std::net::IpAddr;

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use super::{Accounts, SignedIn, errors::stale_token, names};
use crate::base::{
    Identity, random_bytes,
    signing::{same_secret, sign_fields},
};

impl Accounts {
    pub(super) async fn admit_guest(
        &self,
        name: &str,
        bot: Option<&str>,
        code: Option<&str>,
        address: IpAddr,
    ) -> Result<SignedIn, ErrorMessage> {
        self.check_guests_allowed()?;
        names::check_account(name)?;
        self.check_code(code, address).await?;
        let name = bot.map_or(name.to_owned(), |bot| format!("{name}/{bot}"));
        let id = hex::encode(random_bytes::<8>());
        Ok(SignedIn {
            token: self.guest_token(&id, &name),
            identity: Identity::of_guest(&id, &name),
        })
    }

    pub(super) fn resume_guest(&self, token: &str) -> Result<Identity, ErrorMessage> {
        match token.splitn(4, '.').collect::<Vec<_>>()[..] {
            ["g", id, _, name] if same_secret(token, &self.guest_token(id, name)) => {
                self.check_guests_allowed()?;
                Ok(Identity::of_guest(id, name))
            }
            _ => Err(stale_token()),
        }
    }

    /// The join code is signed too, so that changing it shuts out the guests of an earlier event.
    fn guest_token(&self, id: &str, name: &str) -> String {
        let code = self.join_code().unwrap_or_default();
        let signature = sign_fields(self.store.secret(), &["guest", id, name, code]);
        format!("g.{id}.{}.{name}", hex::encode(&signature[..16]))
    }

    fn check_guests_allowed(&self) -> Result<(), ErrorMessage> {
        if self.allows_guests() {
            return Ok(());
        }
        let message = match self.registration_is_open() {
            true => "this server takes no guests: give a password too, and a new name registers",
            false => {
                "this server takes no guests: use the name and password that the organiser gave you"
            }
        };
        Err(ErrorCode::BadCredentials.because(message))
    }
}
