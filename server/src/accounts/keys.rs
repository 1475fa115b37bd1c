//! The admin's token, and the watch-only token that follows from it.

use tenhertz_shared::wire::Role;
use warp::http::{HeaderMap, header::AUTHORIZATION};

use crate::base::{
    random_bytes,
    signing::{same_secret, sign},
};

/// It has no `Debug`, so that neither token can reach a log.
pub(crate) struct Keys {
    pub admin: String,
    /// Servers that share an admin token share this one too.
    pub watch: String,
}

impl Keys {
    /// With no token `given`, the admin's is random.
    pub fn new(given: Option<String>) -> Self {
        let admin = given.unwrap_or_else(|| hex::encode(random_bytes::<16>()));
        let watch = hex::encode(&sign(admin.as_bytes(), &[b"watch"])[..16]);
        Self { admin, watch }
    }

    /// The role of the token in an `Authorization: Bearer` header.
    pub fn bearer_role(&self, headers: &HeaderMap) -> Option<Role> {
        self.role(bearer_token(headers)?)
    }

    pub fn role(&self, token: &str) -> Option<Role> {
        if same_secret(token, &self.admin) {
            Some(Role::Admin)
        } else {
            same_secret(token, &self.watch).then_some(Role::Watcher)
        }
    }
}

/// The token in an `Authorization: Bearer` header.
pub(crate) fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let given = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?;
    let (scheme, token) = given.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
