//! The arithmetic of ratings. It knows nothing of the database.

use std::{cmp::Ordering, collections::BTreeMap};

use skillratings::{
    Outcomes,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin},
};

use super::meetings::Meetings;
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

/// In a larger match each player is compared with this many others, so that the work grows with
/// the number of seats and not with its square.
const MOST_COMPARED: usize = 256;

/// Whose bot a player is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Account(i64),
    /// No one can make a house bot lose, so each is its own owner, by its id as a player.
    House(i64),
}

/// A player who may be rated for a match, and how it fared.
#[derive(Clone, Copy)]
pub(super) struct Contestant {
    pub owner: Owner,
    /// Before the match.
    pub skill: Skill,
    pub rank: u32,
    /// Whether it made enough moves to count as an opponent.
    pub played: bool,
    pub forfeit: bool,
    /// Whether it is a hosted version, whose code cannot change.
    pub is_fixed: bool,
}

impl Contestant {
    fn drift(&self) -> f64 {
        if self.is_fixed { 0.0 } else { DRIFT }
    }

    fn drifted(&self) -> Skill {
        Skill { uncertainty: self.skill.uncertainty.hypot(self.drift()), ..self.skill }
    }
}

/// What one opponent would do to a player's skill in a match of two.
struct Duel {
    /// The change in the mean.
    shift: f64,
    /// The share of the variance that it removes. `None` for a loss in which there was no real
    /// game: that makes nothing more certain, so it can only lower the rating.
    shrink: Option<f64>,
}

/// Those with whom every player is compared: `all`, or a sample spread evenly over the ranks.
pub(super) fn field(all: &[Contestant]) -> Vec<Contestant> {
    let mut field = all.to_vec();
    if field.len() <= MOST_COMPARED {
        return field;
    }
    field.sort_by_key(|contestant| contestant.rank);
    (0..MOST_COMPARED).map(|n| field[n * (all.len() - 1) / (MOST_COMPARED - 1)]).collect()
}

/// The skill of `own` after a match against its [`field`], or `None` if no opponent counts. The
/// match is added to its `meetings`.
pub(super) fn after_match(
    own: &Contestant,
    field: &[Contestant],
    meetings: &mut Meetings,
) -> Option<Skill> {
    let mut by_owner = BTreeMap::<Owner, Vec<Duel>>::new();
    for other in field.iter().filter(|other| other.owner != own.owner) {
        if let Some(duel) = duel(own, other) {
            by_owner.entry(other.owner).or_default().push(duel);
        }
    }
    let (mut shift, mut shrink, mut weights, mut real_weights) = (0.0, 0.0, 0.0, 0.0);
    for (owner, duels) in &by_owner {
        for duel in duels {
            let worth = match (owner, duel.shrink) {
                (Owner::Account(account), Some(_)) => meetings.worth(*account),
                _ => 1.0,
            };
            // However many bots an account has here, together they are one opponent.
            let weight = worth / duels.len() as f64;
            shift += weight * duel.shift;
            shrink += weight * duel.shrink.unwrap_or(0.0);
            weights += weight;
            real_weights += duel.shrink.map_or(0.0, |_| weight);
        }
    }
    let met = by_owner.iter().filter_map(|(owner, duels)| match owner {
        Owner::Account(account) if duels.iter().any(|duel| duel.shrink.is_some()) => Some(*account),
        _ => None,
    });
    meetings.add(met, (MOST_DUELS / by_owner.len() as f64).min(1.0));

    let scale = (MOST_DUELS / weights).min(1.0);
    // A match that is worth little must add as little drift, or playing on would lower a rating.
    let variance =
        own.skill.uncertainty.powi(2) + own.drift().powi(2) * f64::min(real_weights, 1.0);
    let kept = (1.0 - scale * shrink).max(WengLinConfig::new().uncertainty_tolerance);
    let skill =
        Skill { rating: own.skill.rating + scale * shift, uncertainty: (variance * kept).sqrt() };
    (!by_owner.is_empty()).then_some(skill)
}

/// A loss always counts. A win or a draw counts only if both really played.
fn duel(own: &Contestant, other: &Contestant) -> Option<Duel> {
    let both_played = own.played && other.played;
    let (outcome, is_real) = match own.rank.cmp(&other.rank) {
        Ordering::Greater => (Outcomes::LOSS, both_played && !own.forfeit),
        Ordering::Equal if both_played => (Outcomes::DRAW, true),
        Ordering::Less if both_played => (Outcomes::WIN, true),
        _ => return None,
    };
    let before = own.drifted();
    let (after, _) = weng_lin(&before, &other.drifted(), &outcome, &WengLinConfig::new());
    let shrink = 1.0 - (after.uncertainty / before.uncertainty).powi(2);
    Some(Duel { shift: after.rating - before.rating, shrink: is_real.then_some(shrink) })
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

    /// Strangers who all played, each with its skill and rank.
    fn after_match(players: &[(Skill, u32)]) -> Vec<Skill> {
        let contestant = |(&(skill, rank), account)| Contestant {
            owner: Owner::Account(account),
            skill,
            rank,
            played: true,
            forfeit: false,
            is_fixed: false,
        };
        let all: Vec<_> = players.iter().zip(1..).map(contestant).collect();
        let field = field(&all);
        assert!(field.len() <= MOST_COMPARED);
        all.iter()
            .map(|own| super::after_match(own, &field, &mut Meetings::default()).unwrap())
            .collect()
    }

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
    fn a_huge_round_is_rated_from_a_sample_and_keeps_its_order() {
        let players: Vec<_> = (1..=1001).map(|rank| (Skill::new(), rank)).collect();
        let means: Vec<_> = after_match(&players).iter().map(|skill| skill.rating).collect();
        assert!(means.is_sorted_by(|better, worse| better + 1e-9 >= *worse));
        let small = after_match(&players[..101]);
        for (ours, exact) in [(0, 0), (250, 25), (500, 50), (1000, 100)] {
            assert!((means[ours] - small[exact].rating).abs() < 0.1, "place {ours}");
        }
    }

    #[test]
    fn the_win_rate_floor_is_wilsons() {
        assert!((win_rate_floor(81, 263) - 0.2553).abs() < 1e-4);
        assert!(win_rate_floor(0, 20) < 1e-12);
        assert!(win_rate_floor(3, 3) < win_rate_floor(85, 100));
    }
}
