//! Simulations of a whole server, in virtual time.

mod convergence;
mod farming;
mod ladder;
mod sessions;
