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
    /// Whether a player who dies may drop its items.
    pub(super) drops_items: bool,
}

pub(super) const CLASSIC: RoundRules = RoundRules {
    points: Points { tick: 1, monster_level: 100, player: 500, drink: 10, weapon: 10, armour: 20 },
    revive_ticks: 100,
    respawn_ticks: 300,
    bank_ticks: None,
    splits_points: false,
    drops_items: true,
};

/// Items are kept through death, because one early death would otherwise decide the round.
pub(super) const SHRINES: RoundRules = RoundRules {
    points: Points { tick: 0, monster_level: 100, player: 0, drink: 0, weapon: 0, armour: 0 },
    revive_ticks: 50,
    respawn_ticks: 150,
    bank_ticks: Some(15),
    splits_points: true,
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
