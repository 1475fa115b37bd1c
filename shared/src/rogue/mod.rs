//! Rogue: many players fight monsters and gather gear in one shared world.
//!
//! The game descends from Rogue Cloud. `docs/rogue.md` gives the rules in full.

mod geometry;
mod wire;

pub use geometry::{Dir, Pos, VIEW_HEIGHT, VIEW_WIDTH, Window, line_of_sight};
pub use wire::*;
