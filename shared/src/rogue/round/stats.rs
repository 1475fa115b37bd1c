//! What each player has done in a round, counted for its author. No rule depends on it.

use super::Round;
use crate::game::{Seat, Stat};

/// Where points come from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Monsters,
    Players,
    Gear,
    Potions,
    Survival,
    Piles,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PlayerStats {
    /// By [`Source`].
    pub(super) points: [i64; Source::Piles as usize + 1],
    pub(super) points_dropped: i64,
    pub(super) players_killed: i64,
    /// In hit points taken away, so a killing blow counts only for what was left.
    pub(super) damage_dealt: i64,
    pub(super) damage_taken: i64,
}

impl Round {
    pub(super) fn stats_of(&self, seat: Seat) -> Vec<Stat> {
        let Some(player) = self.players.get(seat.index()) else { return Vec::new() };
        let (state, stats) = (&player.state, &player.stats);
        let from = |source: Source| stats.points[source as usize];
        let mut figures = vec![("points_from_monsters", from(Source::Monsters))];
        match self.rules.bank_ticks {
            Some(_) => figures.extend([
                ("points_from_piles", from(Source::Piles)),
                ("points_dropped", stats.points_dropped),
                ("points_unbanked", state.body.load),
            ]),
            None => figures.extend([
                ("points_from_players", from(Source::Players)),
                ("points_from_gear", from(Source::Gear)),
                ("points_from_potions", from(Source::Potions)),
                ("points_from_survival", from(Source::Survival)),
            ]),
        }
        figures.extend([
            ("monsters_killed", i64::from(state.kills) - stats.players_killed),
            ("players_killed", stats.players_killed),
            ("deaths", state.deaths.into()),
            ("damage_dealt", stats.damage_dealt),
            ("damage_taken", stats.damage_taken),
        ]);
        figures.into_iter().map(|(name, value)| Stat::new(name, value)).collect()
    }
}
