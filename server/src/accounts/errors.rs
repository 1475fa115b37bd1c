//! Refusals that more than one way of signing in can give.

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

/// What a banned account is told.
pub(crate) fn banned() -> ErrorMessage {
    ErrorCode::Banned.because("this account is banned; speak to the organiser")
}

pub(super) fn stale_token() -> ErrorMessage {
    ErrorCode::BadCredentials.because("that token is unknown or has ended; sign in again by name")
}

pub(super) fn wrong_password() -> ErrorMessage {
    ErrorCode::BadCredentials
        .because("wrong password; if the account is not yours, choose another name")
}
