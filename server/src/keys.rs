//! The admin's token, and the watch-only token that follows from it.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tenhertz_shared::wire::Role;
use warp::http::{HeaderMap, header::AUTHORIZATION};

use crate::{accounts::same_secret, storage::random_bytes};

/// It has no `Debug`, so that neither token can reach a log.
pub(crate) struct Keys {
    pub admin: String,
    /// Servers that share an admin token share this one too.
    pub watch: String,
}

impl Keys {
    /// An empty token would let anyone in, so it counts as none.
    pub fn new(given: Option<&str>) -> Self {
        let given = given.map(str::trim).filter(|token| !token.is_empty());
        let admin = given.map_or_else(|| hex::encode(random_bytes::<16>()), String::from);
        let mac = Hmac::<Sha256>::new_from_slice(admin.as_bytes()).expect("HMAC takes any key");
        let watch = hex::encode(&mac.chain_update("watch").finalize().into_bytes()[..16]);
        Self { admin, watch }
    }

    /// The role of the token in an `Authorization: Bearer` header.
    pub fn bearer_role(&self, headers: &HeaderMap) -> Option<Role> {
        let given = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?;
        let (scheme, token) = given.split_once(' ')?;
        self.role(token.trim()).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
    }

    pub fn role(&self, token: &str) -> Option<Role> {
        if same_secret(token, &self.admin) {
            Some(Role::Admin)
        } else {
            same_secret(token, &self.watch).then_some(Role::Watcher)
        }
    }
}
