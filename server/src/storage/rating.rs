//! The arithmetic of ratings. It knows nothing of the database.

use std::cmp::Ordering;

use skillratings::{
    Outcomes,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin},
};

use crate::base::statistics::wilson;

/// What is believed of a player's strength: a mean (`rating`) and its deviation (`uncertainty`).
pub(super) type Skill = WengLinRating;

/// Added to the deviation before each match, so that a bot whose author improves it can still climb.
const DRIFT: f64 = 25.0 / 300.0;

/// A match counts as at most this many duels for each player.
///
/// Weng-Lin takes the duels within a match to be independent. With 99 opponents, one lucky round
/// would move a newcomer's mean by hundreds and leave no deviation with which to correct it.
const MOST_DUELS: f64 = 4.0;

/// Each player's skill after a match, from its skill before and its rank.
pub(super) fn after_match(players: &[(Skill, u32)]) -> Vec<Skill> {
    let drifted = |skill: &Skill| Skill { uncertainty: skill.uncertainty.hypot(DRIFT), ..*skill };
    let players: Vec<_> = players.iter().map(|(skill, rank)| (drifted(skill), *rank)).collect();
    let weight = (MOST_DUELS / (players.len() as f64 - 1.0)).min(1.0);
    let config = WengLinConfig::new();
    let update = |(index, (own, own_rank)): (usize, &(Skill, u32))| {
        let (mut shift, mut shrink) = (0.0, 0.0);
        for (other, other_rank) in players[..index].iter().chain(&players[index + 1..]) {
            let outcome = match own_rank.cmp(other_rank) {
                Ordering::Less => Outcomes::WIN,
                Ordering::Equal => Outcomes::DRAW,
                Ordering::Greater => Outcomes::LOSS,
            };
            let (after, _) = weng_lin(own, other, &outcome, &config);
            shift += after.rating - own.rating;
            shrink += 1.0 - (after.uncertainty / own.uncertainty).powi(2);
        }
        let kept = (1.0 - weight * shrink).max(config.uncertainty_tolerance);
        Skill { rating: own.rating + weight * shift, uncertainty: own.uncertainty * kept.sqrt() }
    };
    players.iter().enumerate().map(update).collect()
}

/// A strength that the player almost surely has. A newcomer's is 0.
pub(super) fn conservative(skill: Skill) -> f64 {
    skill.rating - 3.0 * skill.uncertainty
}

/// The lower end of Wilson's 95 % interval for the win rate, from 0 to 1. `games` is at least 1.
pub(super) fn win_rate_floor(wins: i64, games: i64) -> f64 {
    wilson(wins as f64, games as f64, -1.96).max(0.0)
}

#[cfg(test)]
mod tests {
    use skillratings::{MultiTeamOutcome, weng_lin::weng_lin_multi_team};

    use super::*;

    #[test]
    fn a_small_match_is_plain_weng_lin() {
        let players = [(30.0, 4.0, 2), (25.0, 8.0, 1), (20.0, 2.0, 2)]
            .map(|(rating, uncertainty, rank)| (Skill { rating, uncertainty }, rank));
        let drifted = players.map(|(skill, rank)| {
            let skill = Skill { uncertainty: skill.uncertainty.hypot(DRIFT), ..skill };
            ([skill], MultiTeamOutcome::new(rank as usize))
        });
        let teams: Vec<_> = drifted.iter().map(|(team, rank)| (&team[..], *rank)).collect();
        let expected = weng_lin_multi_team(&teams, &WengLinConfig::new());
        for (ours, theirs) in after_match(&players).iter().zip(expected) {
            assert!((ours.rating - theirs[0].rating).abs() < 1e-9);
            assert!((ours.uncertainty - theirs[0].uncertainty).abs() < 1e-9);
        }
    }

    #[test]
    fn one_lucky_round_among_a_hundred_is_soon_corrected() {
        let mut players: Vec<_> = (1..=100).rev().map(|rank| (Skill::new(), rank)).collect();
        for _ in 0..6 {
            let skills = after_match(&players);
            players = skills.into_iter().zip(1..).collect();
        }
        let ratings: Vec<_> = players.iter().map(|(skill, _)| conservative(*skill)).collect();
        assert!(ratings[0] > ratings[50] && ratings[50] > ratings[99], "{ratings:?}");
    }

    #[test]
    fn the_win_rate_floor_is_wilsons() {
        assert!((win_rate_floor(81, 263) - 0.2553).abs() < 1e-4);
        assert!(win_rate_floor(0, 20) < 1e-12);
        assert!(win_rate_floor(3, 3) < win_rate_floor(85, 100));
    }
}
