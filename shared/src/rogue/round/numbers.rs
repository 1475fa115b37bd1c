//! The numbers of the game that no table or rule set sets. A change to any raises `rules_version`.

use crate::game::Tick;

pub(super) const PLAYER_HP: i32 = 250;
pub(super) const PROTECTION_TICKS: Tick = 30;
/// A player who leaves stays in the world until this long after it was last attacked.
pub(super) const LINGER_TICKS: Tick = 50;
/// Far above need, because bots written for Rogue Cloud pick up everything.
pub(super) const INVENTORY_LIMIT: usize = 100;
/// One more potion ends the oldest.
pub(super) const MAX_EFFECTS: usize = 4;
pub(super) const PICK_UP_RANGE: i32 = 1;

/// How far from its home a monster goes, in a chase or in flight.
pub(super) const LEASH: i32 = 16;
/// A fleeing monster stops once its attacker is further off than this.
pub(super) const SAFE_DISTANCE: i32 = 10;
/// How far from its post a guard paces.
pub(super) const GUARD_BEAT: i32 = 2;
/// An idle step takes this long. Strolls would otherwise be most of every delta.
pub(super) const STROLL_TICKS: Tick = 6;
/// After a chase, a monster notices no one for this long, so it cannot search for a path each tick.
pub(super) const CALM_TICKS: Tick = 20;

pub(super) const CORPSE_TICKS: Tick = 30;
/// How long a dropped item lies.
pub(super) const LITTER_TICKS: Tick = 600;
/// No roaming monster appears this close to a player, nor, without a town, the other way round.
pub(super) const SPAWN_CLEARANCE: i32 = 12;
