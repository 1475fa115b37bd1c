//! Contests: who takes part, and how they are ranked.

pub(crate) mod roster;
