//! Divides the entrants of a round into groups, so that over the rounds pairs meet, seats rotate
//! and byes fall as evenly as they can. Entrants are numbered from 0.

use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
};

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use tenhertz_shared::game::Plan;

/// A draw is tried from several starting orders, as many as cost about this many exchanges.
const EXCHANGES_TRIED: usize = 50_000;
const MOST_TRIES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupSize {
    /// Those who are left over get a bye, which is a round without a match.
    Exactly(usize),
    AtMost(usize),
    /// From the first number to the second, with byes only if no such groups hold everyone. If too
    /// few come for one group, two or more still make a group, which a stage fills with bundled bots.
    Between(usize, usize),
}

impl GroupSize {
    /// For matches of `plan` that hold no more than `most`, as far as the plan leaves a choice.
    pub fn of(plan: &Plan, most: usize) -> Self {
        match plan.seats().map(RangeInclusive::into_inner) {
            Some((least, limit)) if least == limit => Self::Exactly(least),
            Some((least, limit)) => Self::Between(least, most.clamp(least, limit)),
            None => Self::AtMost(most),
        }
    }

    /// The fewest entrants that make a group.
    pub fn least(self) -> usize {
        match self {
            Self::Exactly(size) => size,
            Self::AtMost(_) | Self::Between(..) => 2,
        }
    }

    /// Where each group is in a list of `entrants`. Those after the last get a bye.
    fn ranges(self, entrants: usize) -> Vec<Range<usize>> {
        let (least, most) = match self {
            Self::Between(least, most) if entrants >= least => (least, most),
            Self::Exactly(most) | Self::AtMost(most) | Self::Between(_, most) => {
                (self.least(), most)
            }
        };
        let groups = entrants.div_ceil(most).min(entrants / least);
        let seated = entrants.min(groups * most);
        (0..groups).map(|group| group * seated / groups..(group + 1) * seated / groups).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Draw {
    /// Each is in seat order.
    pub groups: Vec<Vec<usize>>,
    pub byes: Vec<usize>,
}

/// What the earlier rounds were.
pub(crate) struct History {
    rounds: usize,
    /// How often each entrant has met each other.
    meetings: Vec<Vec<u32>>,
    /// How often each entrant has had each seat.
    seats: HashMap<(usize, usize), u32>,
    byes: Vec<u32>,
}

impl History {
    pub fn new(entrants: usize) -> Self {
        let meetings = vec![vec![0; entrants]; entrants];
        Self { rounds: 0, meetings, seats: HashMap::new(), byes: vec![0; entrants] }
    }

    pub fn add(&mut self, round: &Draw) {
        self.rounds += 1;
        for group in &round.groups {
            for (seat, &entrant) in group.iter().enumerate() {
                *self.seats.entry((entrant, seat)).or_default() += 1;
                for &other in group.iter().filter(|other| **other != entrant) {
                    self.meetings[entrant][other] += 1;
                }
            }
        }
        round.byes.iter().for_each(|&entrant| self.byes[entrant] += 1);
    }

    /// The next round, between those who are `present`. Equal arguments give an equal draw.
    pub fn draw(&self, present: &[usize], size: GroupSize, seed: u64) -> Draw {
        let ranges = size.ranges(present.len());
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut order = present.to_vec();
        order.shuffle(&mut rng);
        let mut order = round_robin(order, self.rounds);
        rng.set_stream(self.rounds as u64 + 1);

        let tries = (EXCHANGES_TRIED / present.len().pow(2).max(1)).clamp(1, MOST_TRIES);
        let attempt = |_| {
            let draw = self.improved(order.clone(), &ranges);
            order.shuffle(&mut rng);
            draw
        };
        let repeats = |draw: &Draw| -> u32 {
            let of_group = |group: &Vec<_>| group.iter().map(|&one| self.met(one, group)).sum();
            draw.groups.iter().map::<u32, _>(of_group).sum()
        };
        let mut best = (0..tries).map(attempt).min_by_key(repeats).expect("there is a first try");
        best.groups.iter_mut().for_each(|group| self.rotate_seats(group));
        best
    }

    /// How often `entrant` has met the members of `group`.
    fn met(&self, entrant: usize, group: &[usize]) -> u32 {
        group.iter().map(|&other| self.meetings[entrant][other]).sum()
    }

    /// Cuts `order` into groups, and exchanges members for as long as that makes fewer meet again.
    fn improved(&self, mut order: Vec<usize>, ranges: &[Range<usize>]) -> Draw {
        let mut byes = Vec::new();
        while order.len() > ranges.last().map_or(0, |last| last.end) {
            let fewest = (0..order.len()).rev().min_by_key(|&index| self.byes[order[index]]);
            byes.push(order.remove(fewest.expect("someone is left")));
        }
        let group_of: Vec<_> =
            ranges.iter().flat_map(|all| all.clone().map(move |_| all)).collect();
        exchange_while(&mut order, |order, i, j| {
            let (a, b) = (order[i], order[j]);
            let (ours, theirs) = (&order[group_of[i].clone()], &order[group_of[j].clone()]);
            let after = self.met(a, theirs) + self.met(b, ours);
            group_of[i] != group_of[j]
                && after < self.met(a, ours) + self.met(b, theirs) + 2 * self.meetings[a][b]
        });
        Draw { groups: ranges.iter().map(|range| order[range.clone()].to_vec()).collect(), byes }
    }

    fn rotate_seats(&self, group: &mut [usize]) {
        let had = |entrant, seat| self.seats.get(&(entrant, seat)).copied().unwrap_or(0);
        exchange_while(group, |group, i, j| {
            had(group[i], j) + had(group[j], i) < had(group[i], i) + had(group[j], j)
        });
    }
}

/// Exchanges two items wherever `is_better` says so, until it says so of none.
fn exchange_while(items: &mut [usize], is_better: impl Fn(&[usize], usize, usize) -> bool) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (i, j) in (0..items.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            if is_better(items, i, j) {
                items.swap(i, j);
                has_changed = true;
            }
        }
    }
}

/// Puts the pairs of one round of a round robin side by side, with any odd one out last. If the
/// same entrants come every time, every pair meets once before any meets again.
fn round_robin(mut ring: Vec<usize>, round: usize) -> Vec<usize> {
    let fixed = ring.len().is_multiple_of(2).then(|| ring.pop()).flatten();
    let length = ring.len();
    ring.rotate_left(round % length.max(1));
    let pairs = (1..=length / 2).flat_map(|index| [ring[index], ring[length - index]]);
    pairs.chain(ring.first().copied()).chain(fixed).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spread(counts: impl IntoIterator<Item = u32>) -> [u32; 2] {
        counts.into_iter().fold([u32::MAX, 0], |[low, high], n| [low.min(n), high.max(n)])
    }

    /// The history of `rounds` to which all `entrants` came.
    fn played(entrants: usize, size: GroupSize, rounds: usize) -> History {
        let (mut history, all) = (History::new(entrants), Vec::from_iter(0..entrants));
        (0..rounds).for_each(|_| history.add(&history.draw(&all, size, 1)));
        history
    }

    /// How often each pair has met.
    fn pairs(history: &History) -> impl Iterator<Item = u32> {
        history.meetings.iter().enumerate().flat_map(|(a, row)| row[..a].to_vec())
    }

    fn sizes() -> impl Strategy<Value = GroupSize> {
        prop_oneof![
            (1..4_usize).prop_map(GroupSize::Exactly),
            (2..9_usize).prop_map(GroupSize::AtMost),
            Just(GroupSize::Between(4, 8)),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn groups_differ_by_at_most_one_and_no_one_sits_twice(
            size in sizes(),
            rounds in prop::collection::vec(prop::sample::subsequence(Vec::from_iter(0..30), 0..=30), 1..4),
            seed: u64,
        ) {
            let mut history = History::new(30);
            for present in rounds {
                let draw = history.draw(&present, size, seed);
                let mut placed = [draw.groups.concat(), draw.byes.clone()].concat();
                placed.sort_unstable();
                prop_assert_eq!(placed, present);
                prop_assert!(draw.byes.len() < size.least());
                let [smallest, largest] = spread(draw.groups.iter().map(|group| group.len() as u32));
                let (GroupSize::Exactly(most) | GroupSize::AtMost(most) | GroupSize::Between(_, most)) = size;
                prop_assert!(largest.saturating_sub(smallest) <= 1);
                prop_assert!(smallest as usize >= size.least() && largest as usize <= most);
                history.add(&draw);
            }
        }
    }

    #[test]
    fn a_group_is_short_only_if_too_few_came_for_one() {
        let sizes = |entrants, most| {
            Vec::from_iter(GroupSize::Between(4, most).ranges(entrants).iter().map(Range::len))
        };
        assert_eq!([sizes(1, 8), sizes(3, 8), sizes(8, 8)], [vec![], vec![3], vec![8]]);
        assert_eq!([sizes(9, 8), sizes(17, 8)], [vec![4, 5], vec![5, 6, 6]]);
        assert_eq!([sizes(7, 5), sizes(11, 5)], [vec![5], vec![5, 5]], "the rest get byes");
    }

    #[test]
    fn pairs_play_a_round_robin_and_take_turns_to_go_first() {
        for entrants in [2_usize, 5, 6, 9, 12] {
            let history = played(entrants, GroupSize::Exactly(2), entrants.next_multiple_of(2) - 1);
            assert_eq!(spread(pairs(&history)), [1, 1], "{entrants}");
            assert_eq!(spread(history.byes.clone()), [entrants as u32 % 2; 2]);
            let had = |who, seat| history.seats.get(&(who, seat)).copied().unwrap_or(0);
            assert!((0..entrants).all(|who| had(who, 0).abs_diff(had(who, 1)) <= 3), "{entrants}");
        }
    }

    #[test]
    fn twenty_teams_meet_evenly_in_six_rounds() {
        // Each pair meets 1.8 times on average. Drawn by chance, the variance of that is 1.26.
        let history = played(20, GroupSize::AtMost(8), 6);
        let variance =
            pairs(&history).map(|met| (f64::from(met) - 1.8).powi(2)).sum::<f64>() / 190.0;
        assert!(variance < 0.7, "{variance}");
        assert!(history.seats.values().all(|times| *times <= 2));
    }
}
