//! Chooses the ladder's next matches: those from which it will learn the most. It is a pure function.

use std::{collections::HashSet, ops::RangeInclusive};

use rand::{Rng, RngExt, seq::SliceRandom};

use crate::storage::{ActiveVersion, JobSeat};

/// A version is placed well enough once the deviation of its strength is this low...
const SURE_DEVIATION: f64 = 1.25;
/// ...or after this many matches. The deviation of one that always wins or loses hardly falls.
const MOST_MATCHES: usize = 500;
/// A solo game is ranked by win rate, which this many boards give to within three points.
const SOLO_MATCHES: usize = 1000;

/// Opponents are sought around a version's mean, within its deviation and this much more. It is
/// the difference in strength at which the better bot wins about two games in three.
const LEAST_SPREAD: f64 = 25.0 / 6.0;

/// A bundled bot, and the mean of its strength.
pub(super) type Bundled = (&'static str, f64);

/// A match to be played.
#[derive(Debug)]
pub(super) struct Pairing {
    /// Whether it is the first of the version that it was drawn for.
    pub is_first: bool,
    pub seats: Vec<JobSeat>,
}

fn is_placed(version: &ActiveVersion, size: &RangeInclusive<usize>) -> bool {
    match size.end() {
        1 => version.games >= SOLO_MATCHES,
        _ => version.deviation <= SURE_DEVIATION || version.games >= MOST_MATCHES,
    }
}

/// A match for each version that has never played, and up to `most` more for those that are least
/// sure. A version that is already in the queue gets none. With nothing to learn, there is none.
pub(super) fn draw(
    versions: &[ActiveVersion],
    bundled: &[Bundled],
    size: &RangeInclusive<usize>,
    most: usize,
    chance: &mut impl Rng,
) -> Vec<Pairing> {
    let mut unsure = Vec::from_iter(versions.iter().filter(|it| !is_placed(it, size)));
    unsure.sort_by(|a, b| {
        let new_first = (a.games > 0).cmp(&(b.games > 0));
        new_first.then(b.deviation.total_cmp(&a.deviation)).then(a.games.cmp(&b.games))
    });
    let (mut pairings, mut seated) = (Vec::new(), HashSet::new());
    for version in unsure {
        let is_first = version.games == 0;
        let is_waiting = version.is_queued || seated.contains(&JobSeat::Version(version.id));
        if is_waiting || (!is_first && pairings.len() >= most) {
            continue;
        }
        let Some(mut seats) = seats_around(version, versions, bundled, size, chance) else {
            continue;
        };
        seats.shuffle(chance);
        seated.extend(seats.clone());
        pairings.push(Pairing { is_first, seats });
    }
    pairings
}

/// `own` and its neighbours in strength, no two of them from one account. `None` if too few.
fn seats_around(
    own: &ActiveVersion,
    versions: &[ActiveVersion],
    bundled: &[Bundled],
    size: &RangeInclusive<usize>,
    chance: &mut impl Rng,
) -> Option<Vec<JobSeat>> {
    let (fewest, most) = (*size.start(), *size.end());
    let versions = versions.iter().map(|it| (JobSeat::Version(it.id), Some(it.account), it.mean));
    let bundled = bundled.iter().map(|&(name, mean)| (JobSeat::Bundled(name.into()), None, mean));
    // Chance blurs each distance, so that the same two do not always meet.
    let spread = own.deviation + LEAST_SPREAD;
    let blurred = |(seat, account, mean): (_, _, f64)| {
        (seat, account, (mean - own.mean).abs() + chance.random_range(0.0..2.0 * spread))
    };
    let mut others = Vec::from_iter(versions.chain(bundled).map(blurred));
    others.sort_by(|a, b| a.2.total_cmp(&b.2));

    let mut accounts = HashSet::from([own.account]);
    others.retain(|(_, account, _)| account.is_none_or(|account| accounts.insert(account)));
    let opponents = others.into_iter().map(|(seat, ..)| seat);
    let seats = Vec::from_iter([JobSeat::Version(own.id)].into_iter().chain(opponents).take(most));
    (seats.len() >= fewest).then_some(seats)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::ladder::WORLD_SEATS;

    fn version(id: i64, account: i64, games: usize, mean: f64, deviation: f64) -> ActiveVersion {
        ActiveVersion {
            id,
            account,
            name: id.to_string(),
            games,
            mean,
            deviation,
            is_queued: false,
        }
    }

    fn seats(
        versions: &[ActiveVersion],
        size: &RangeInclusive<usize>,
        most: usize,
    ) -> Vec<Vec<JobSeat>> {
        let pairings = draw(versions, &[], size, most, &mut ChaCha8Rng::seed_from_u64(1));
        pairings.into_iter().map(|pairing| pairing.seats).collect()
    }

    #[test]
    fn new_versions_come_first_and_then_the_least_sure() {
        let all =
            [version(1, 1, 9, 25.0, 2.0), version(2, 2, 9, 25.0, 5.0), version(3, 3, 0, 25.0, 4.0)];
        let alone = |id| vec![JobSeat::Version(id)];
        assert_eq!(seats(&all, &(1..=1), 3), [alone(3), alone(2), alone(1)]);
        assert_eq!(seats(&all, &(1..=1), 0), [alone(3)]);
    }

    #[test]
    fn it_rests_when_all_are_placed_and_a_newcomer_meets_its_neighbour() {
        let mut all = vec![version(1, 1, 90, 0.0, 1.0), version(2, 2, MOST_MATCHES, 60.0, 3.0)];
        assert!(seats(&all, &(2..=2), 9).is_empty());
        all.push(version(3, 3, 0, 58.0, 8.0));
        let [pair] = &seats(&all, &(2..=2), 9)[..] else { panic!("one match") };
        assert!(pair.contains(&JobSeat::Version(2)) && pair.contains(&JobSeat::Version(3)));
    }

    proptest! {
        #[test]
        fn an_account_has_one_seat_and_no_new_version_is_left_out(
            accounts in prop::collection::vec(0..12_i64, 1..30),
            seed: u64,
        ) {
            let all = accounts.iter().zip(0..).map(|(&account, id)| version(id, account, 0, 25.0, 8.0));
            let all = Vec::from_iter(all);
            let chance = &mut ChaCha8Rng::seed_from_u64(seed);
            let mut seated = HashSet::new();
            for Pairing { seats, .. } in draw(&all, &[("simple", 25.0)], &WORLD_SEATS, 0, chance) {
                let owners = seats.iter().map(|seat| match seat {
                    JobSeat::Version(id) => Some(accounts[*id as usize]),
                    JobSeat::Bundled(_) => None,
                });
                prop_assert_eq!(HashSet::<_>::from_iter(owners).len(), seats.len());
                prop_assert!(WORLD_SEATS.contains(&seats.len()));
                seated.extend(seats);
            }
            prop_assert!(all.iter().all(|it| seated.contains(&JobSeat::Version(it.id))));
        }
    }
}
