//! Contests: who takes part, and how they are ranked.

pub(crate) mod corrections;
pub(crate) mod grades;
pub(crate) mod roster;
pub(crate) mod stages;
