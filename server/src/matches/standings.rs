//! The points that a round gives, and the standings that they add up to.

use serde::Serialize;

use crate::{base::statistics::Sample, storage::RankBy};

/// One point. A share of up to 22 opponents, ties included, is then a whole number of units, so
/// equal entrants have equal sums.
const POINT: i64 = 2 * 232_792_560;

/// A score of 1, so that the mean score of several copies is a whole number of units too.
const SCORE: i64 = 1024;

/// How one seat finished.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish {
    /// From 1. With `None` it was absent, and everyone who came has beaten it.
    pub rank: Option<u32>,
    pub score: i64,
    pub won: bool,
}

/// The sum of one entrant's rounds. Their order makes no difference.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    points: Sample,
    scores: Sample,
    played: u32,
    absent: u32,
}

impl Totals {
    /// Counts the round of seat `own` in a match. With no opponents, only a win gives a point.
    pub fn add(&mut self, own: usize, seats: &[Finish]) {
        let Finish { rank: Some(rank), score, won } = seats[own] else { return self.add_absence() };
        let opponents = seats.iter().enumerate().filter(|(seat, _)| *seat != own);
        let halves =
            opponents.map(|(_, other)| other.rank.map_or(2, |it| it.cmp(&rank) as i64 + 1));
        self.points.add(match seats.len() as i64 - 1 {
            0 => POINT * i64::from(won),
            count => POINT * halves.sum::<i64>() / (2 * count),
        });
        self.scores.add(score.saturating_mul(SCORE));
        self.played += 1;
    }

    /// Counts as one round the mean of what several copies of a bot got in it. They affect each
    /// other, so counting each as a round would make the intervals too narrow.
    pub fn add_mean_of(&mut self, copies: &Self) {
        self.points.add(copies.points.mean().round() as i64);
        self.scores.add(copies.scores.mean().round() as i64);
        *if copies.played > 0 { &mut self.played } else { &mut self.absent } += 1;
    }

    pub fn add_absence(&mut self) {
        self.points.add(0);
        self.scores.add(0);
        self.absent += 1;
    }

    /// Counts a round to which too few came for any match. Those who did come have won.
    pub fn add_walkover(&mut self) {
        self.points.add(POINT);
        self.played += 1;
    }

    pub fn summary(&self) -> Summary {
        let points = self.points.mean() / POINT as f64;
        // A few equal rounds have no spread, and would look certain. So the interval is taken as
        // if the entrant had also won one more round, and lost one.
        let mut padded = self.points;
        [0, POINT].into_iter().for_each(|value| padded.add(value));
        let [low, high] = padded.interval().unwrap_or_default().map(|end| end / POINT as f64);
        Summary {
            points,
            interval: [low.clamp(0.0, points), high.clamp(points, 1.0)],
            mean_score: self.scores.mean() / SCORE as f64,
            mean_score_interval: self
                .scores
                .interval()
                .map(|ends| ends.map(|end| end / SCORE as f64)),
            played: self.played,
            absent: self.absent,
        }
    }
}

/// One entrant's means, with their 95 % intervals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Summary {
    pub points: f64,
    pub interval: [f64; 2],
    pub mean_score: f64,
    /// It needs two scores.
    pub mean_score_interval: Option<[f64; 2]>,
    pub played: u32,
    pub absent: u32,
}

/// One line of the standings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    /// An index into the list that was ranked.
    pub entrant: usize,
    /// From 1. Equal entrants share one.
    pub rank: u32,
    /// Whether its interval overlaps that of the next line, so that their order may be luck.
    pub overlaps_next: bool,
}

/// The best first, and equal entrants in the order given.
pub(crate) fn rank(summaries: &[Summary], by: RankBy) -> Vec<Place> {
    let measure = |entrant: usize| match (by, &summaries[entrant]) {
        (RankBy::Points, summary) => (summary.points, Some(summary.interval)),
        (RankBy::Score, summary) => (summary.mean_score, summary.mean_score_interval),
    };
    let mut order = Vec::from_iter(0..summaries.len());
    order.sort_by(|&a, &b| measure(b).0.total_cmp(&measure(a).0));
    let place = |(index, &entrant): (usize, &usize)| {
        let (mean, interval) = measure(entrant);
        let overlaps = |&next: &usize| {
            interval.zip(measure(next).1).is_none_or(|([low, _], [_, high])| low <= high)
        };
        let rank = order.partition_point(|&other| measure(other).0 > mean) as u32 + 1;
        Place { entrant, rank, overlaps_next: order.get(index + 1).is_some_and(overlaps) }
    };
    order.iter().enumerate().map(place).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The summary of seat 0 over rounds with these ranks, in which 0 stands for an absence.
    fn summary<'a>(rounds: impl IntoIterator<Item = &'a [u32]>) -> Summary {
        let mut totals = Totals::default();
        let finish = |&rank: &u32| Finish {
            rank: (rank > 0).then_some(rank),
            score: 100 * i64::from(rank),
            won: rank == 1,
        };
        rounds
            .into_iter()
            .for_each(|ranks| totals.add(0, &Vec::from_iter(ranks.iter().map(finish))));
        totals.summary()
    }

    #[test]
    fn points_are_the_share_of_opponents_beaten() {
        let points = |ranks: &[u32]| summary([ranks]).points;
        assert_eq!([points(&[1, 2]), points(&[1, 1]), points(&[2, 1])], [1.0, 0.5, 0.0]);
        assert_eq!(points(&[2, 1, 2, 4, 5]), 0.625);
        assert_eq!([points(&[1]), points(&[2])], [1.0, 0.0], "alone, only a win counts");
        assert_eq!([points(&[0, 0, 1]), points(&[2, 0, 1])], [0.0, 0.5]);
        let Summary { points, mean_score, played, absent, .. } = summary([&[1, 2][..], &[0, 1]]);
        assert_eq!((points, mean_score, played, absent), (0.5, 50.0, 1, 1));
    }

    #[test]
    fn equal_entrants_share_a_rank_and_near_ones_overlap() {
        let always = |ranks: &[u32]| summary([ranks; 30]);
        // A third and two thirds make as much as two halves.
        let thirds = summary([&[3, 1, 2, 4][..], &[2, 1, 3, 4]]);
        let summaries = [always(&[2, 1]), thirds, always(&[1, 2]), always(&[1, 1])];
        let lines = |by| -> Vec<_> {
            let places = rank(&summaries, by).into_iter();
            places.map(|place| (place.entrant, place.rank, place.overlaps_next)).collect()
        };
        assert_eq!(
            lines(RankBy::Points),
            [(2, 1, true), (1, 2, true), (3, 2, false), (0, 4, false)]
        );
        assert_eq!(
            lines(RankBy::Score),
            [(1, 1, true), (0, 2, false), (2, 3, true), (3, 3, false)]
        );
    }

    #[test]
    fn the_interval_holds_the_true_mean_at_least_94_times_in_100() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (rounds, chance) in [(3, 0.5), (6, 0.75), (6, 0.9), (20, 0.6), (50, 0.95)] {
            let is_held = |_: &usize| {
                let duel = |_| if rng.random_bool(chance) { &[1, 2][..] } else { &[2, 1] };
                let [low, high] = summary((0..rounds).map(duel)).interval;
                (low..=high).contains(&chance)
            };
            let held = (0..2000).filter(is_held).count();
            assert!(held >= 1880, "{rounds} rounds at {chance}: {held}");
        }
    }
}
