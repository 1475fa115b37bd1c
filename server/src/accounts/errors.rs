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

pub(super) fn empty_password() -> ErrorMessage {
    ErrorCode::BadCredentials
        .because("the password is empty: choose one, or leave it out to play as a guest")
}

pub(super) fn no_code() -> ErrorMessage {
    ErrorCode::BadCredentials
        .because("this server needs a join code: ask the organiser, and send it as `code`")
}

/// A refusal in words for a person at a form, where the usual ones are about writing a `hello`.
pub(crate) fn for_a_form(error: ErrorMessage) -> ErrorMessage {
    let reworded = [
        (wrong_password(), "wrong password for the account of that name"),
        (empty_password(), "a password needs more than spaces"),
        (no_code(), "a new account needs a join code: ask the organiser for it"),
    ];
    match reworded.into_iter().find(|(usual, _)| *usual == error) {
        Some((_, words)) => error.code.because(words),
        None => error,
    }
}
