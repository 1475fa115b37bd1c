//! Rogue: many players fight monsters and gather gear in one shared world.
//!
//! A [`World`] is parsed from a map and two tables. [`Rogue`] starts a [`Round`] in it, and each
//! step of that is pictured by a [`RogueFrame`], which writes [`View`]s and [`Delta`]s.
//! The game descends from Rogue Cloud. `docs/rogue.md` gives the classic rules in full, and
//! `docs/shrines.md` those of the other [`RuleSet`].
//!
//! ```
//! use tenhertz_shared::game::{Entrant, Game, Input, Opening, Rules, Seat};
//! use tenhertz_shared::rogue::{Action, Dir, Options, Rogue, World};
//!
//! let map = "[legend]\n. = grass\n: = cobbles town\n[map]\n:...\n....";
//! let items = r#"{"fists": {"type": "weapon", "dice": 1, "sides": 4, "plus": 0, "accuracy": 20,
//!     "range": 1, "sprite": "fist", "danger": [1, 9], "weight": 0}}"#;
//! let rogue = Rogue::new(World::parse(map, "{}", items)?, 3000);
//!
//! let opening = Opening::new(7, 0, vec![Entrant::new("ada", None)]);
//! let mut round = rogue.start(&Options::default(), &opening)?;
//! round.step(1, &[Input::Act(Seat(0), Action::Step { dir: Dir::East })], &mut Vec::new());
//! assert_eq!(round.frame().view(Seat(0)).map(|view| view.you.x), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bands;
mod chance;
mod frame;
mod geometry;
mod round;
mod rule_set;
mod rules;
mod state;
mod wire;
mod world;

pub use frame::RogueFrame;
pub use geometry::{Dir, Pos, VIEW_HEIGHT, VIEW_WIDTH, Window, line_of_sight};
pub use round::Round;
pub use rules::{MAX_ROUND_TICKS, Rogue};
pub use state::{Body, GroundItem, Kit, PlayerState, Species};
pub use wire::*;
pub use world::{
    Census, Fault, Faults, ItemKindId, MAX_SIDE, MonsterKindId, Part, UNARMED, World, WorldText,
};
