//! What differs between the rule sets. One [`Round`](super::Round) plays by either.
//!
//! A change to any number here raises `rules_version`.

use super::{Points, RuleSet};
use crate::game::Tick;

#[derive(Clone, Copy, Debug)]
pub(super) struct RoundRules {
    pub(super) points: Points,
    pub(super) revive_ticks: Tick,
    /// From the taking of a spot's item, or the death of a post's monster, to the next.
    pub(super) respawn_ticks: Tick,
    /// With this, points are carried until their owner has stood on a shrine for so long.
    pub(super) bank_ticks: Option<Tick>,
    /// Whether a monster's points are split by damage dealt, or all go to the killing blow.
    pub(super) splits_points: bool,
    /// Whether a hurt monster heals as soon as a chase takes it to its leash, or only at home.
    pub(super) heals_at_leash: bool,
    /// Whether a player who dies may drop its items.
    pub(super) drops_items: bool,
}

pub(super) const CLASSIC: RoundRules = RoundRules {
    points: Points { tick: 1, monster_level: 100, player: 500, drink: 10, weapon: 10, armour: 20 },
    revive_ticks: 100,
    respawn_ticks: 300,
    bank_ticks: None,
    splits_points: false,
    heals_at_leash: true,
    drops_items: true,
};

/// Monsters return slowly, so that players compete for them and a planned route pays.
/// Items are kept through death, because one early death would otherwise decide the round. A monster
/// that healed at its leash would hold a simple bot with a long weapon there for the whole round.
pub(super) const SHRINES: RoundRules = RoundRules {
    points: Points { tick: 0, monster_level: 100, player: 0, drink: 0, weapon: 0, armour: 0 },
    revive_ticks: 50,
    respawn_ticks: 500,
    bank_ticks: Some(15),
    splits_points: true,
    heals_at_leash: false,
    drops_items: false,
};

impl RuleSet {
    pub(super) fn rules(self) -> RoundRules {
        match self {
            Self::Classic => CLASSIC,
            Self::Shrines => SHRINES,
        }
    }
}
