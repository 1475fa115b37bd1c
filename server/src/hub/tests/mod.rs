//! Simulations of a whole server, in virtual time.

mod convergence;
mod farming;
pub(crate) mod ladder;
mod sessions;
