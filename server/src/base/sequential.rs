//! A test of paired differences that may be looked at after every game.
//!
//! If two bots are equal, each difference `d` between them is as likely to be `-d`, whatever the
//! distribution of their scores. For any `λ`, the product of `exp(λd - λ²d²/2)` over the games is
//! then a supermartingale, because `cosh x ≤ exp(x²/2)`. So is its average over a normal `λ` with
//! variance `1/ρ`. By Ville's inequality, the chance that this ever reaches `1/α` is at most `α`.
//! With `S` the sum of the differences and `V` the sum of their squares, it has reached `1/α` when
//!
//! ```text
//! |S| ≥ sqrt((V + ρ) (ln(1 + V/ρ) + 2 ln(1/α)))
//! ```
//!
//! This is the two-sided normal mixture boundary of Howard, Ramdas, McAuliffe and Sekhon, in
//! "Time-uniform, nonparametric, nonasymptotic confidence sequences". The argument holds with the
//! sizes of all the differences given and only their signs left to chance. So `ρ` may be taken from
//! the sizes of the first few, which fits the test to any game's unit of score.

/// `ρ` is the sum of the squares of this many differences that are not 0. The test is at its best
/// after about eight times as many, and loses little at ten times more or fewer than that.
const FIRST_DIFFERENCES: usize = 10;

/// Tests whether the mean of some differences is other than 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairedTest {
    count: usize,
    differing: usize,
    sum: f64,
    squares: f64,
    rho: f64,
}

impl PairedTest {
    /// The most that the chance can be that equal bots are ever called different.
    pub const ERROR_RATE: f64 = 0.05;

    pub fn add(&mut self, difference: f64) {
        self.count += 1;
        self.sum += difference;
        self.squares += difference * difference;
        self.differing += usize::from(difference != 0.0);
        if self.differing <= FIRST_DIFFERENCES {
            self.rho = self.squares;
        }
    }

    /// How many of the differences were not 0.
    pub fn differing(&self) -> usize {
        self.differing
    }

    /// 0 if there is none.
    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// The boundary as an interval around the mean, once enough differences are not 0.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let Self { count, differing, squares, rho, .. } = *self;
        (differing >= FIRST_DIFFERENCES).then(|| {
            let logarithms = (squares / rho).ln_1p() - 2.0 * Self::ERROR_RATE.ln();
            let margin = ((squares + rho) * logarithms).sqrt() / count as f64;
            [self.mean() - margin, self.mean() + margin]
        })
    }

    /// Whether the interval leaves out 0.
    pub fn is_sure(&self) -> bool {
        self.interval().is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::base::statistics::Sample;

    const RUNS: usize = 500;
    const GAMES: usize = 400;

    type Distribution = fn(&mut ChaCha8Rng) -> f64;

    fn exponential(rng: &mut ChaCha8Rng) -> f64 {
        -(1.0 - rng.random::<f64>()).ln()
    }

    fn normal(rng: &mut ChaCha8Rng) -> f64 {
        (2.0 * exponential(rng)).sqrt() * (TAU * rng.random::<f64>()).cos()
    }

    /// The test as each of many runs left it, when it was sure or out of games.
    fn runs(difference: impl Fn(&mut ChaCha8Rng) -> f64) -> Vec<PairedTest> {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let run = |_| {
            let mut test = PairedTest::default();
            while !test.is_sure() && test.count < GAMES {
                test.add(difference(&mut rng));
            }
            test
        };
        (0..RUNS).map(run).collect()
    }

    fn share(runs: &[PairedTest], holds: impl Fn(&PairedTest) -> bool) -> f64 {
        runs.iter().filter(|test| holds(test)).count() as f64 / RUNS as f64
    }

    #[test]
    fn equal_bots_are_seldom_called_different_however_their_scores_are_spread() {
        let scores: [(&str, Distribution); 4] = [
            ("normal", normal),
            ("skewed", |rng| (1.5 * normal(rng)).exp()),
            ("heavy-tailed", |rng| (PI * (rng.random::<f64>() - 0.5)).tan()),
            ("rare losses", |rng| f64::from(rng.random_bool(0.9))),
        ];
        for (name, score) in scores {
            let errors = share(&runs(|rng| score(rng) - score(rng)), PairedTest::is_sure);
            assert!(errors <= PairedTest::ERROR_RATE, "{name}: {errors}");
        }
    }

    /// The proof does not cover these, since the differences themselves are skewed.
    #[test]
    fn nor_are_unlike_bots_with_equal_means() {
        let differences: [(&str, Distribution); 2] = [
            ("exponential", |rng| exponential(rng) - 1.0),
            ("mostly a little worse", |rng| if rng.random_bool(0.25) { 3.0 } else { -1.0 }),
        ];
        for (name, difference) in differences {
            let errors = share(&runs(difference), PairedTest::is_sure);
            assert!(errors <= PairedTest::ERROR_RATE, "{name}: {errors}");
        }
    }

    #[test]
    fn students_interval_would_not_do_for_repeated_looks() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let is_ever_sure = |_: &usize| {
            let mut sample = Sample::default();
            (0..GAMES).any(|game| {
                sample.add((1000.0 * normal(&mut rng)) as i64);
                game >= FIRST_DIFFERENCES && sample.interval().is_some_and(|[a, b]| a * b > 0.0)
            })
        };
        assert!((0..RUNS).filter(is_ever_sure).count() > RUNS / 4);
    }

    #[test]
    fn a_gain_is_found_early_in_any_unit_and_its_interval_holds_it() {
        for unit in [0.001, -1e6] {
            let (runs, gain) = (runs(|rng| unit * (0.4 + normal(rng))), unit * 0.4);
            assert!(share(&runs, |test| test.is_sure() && test.mean() * gain > 0.0) > 0.99);
            assert!(share(&runs, |test| test.count < 100) > 0.7);
            let holds = |[low, high]: [f64; 2]| (low..high).contains(&gain);
            assert!(share(&runs, |test| test.interval().is_some_and(holds)) >= 0.95);
        }
    }

    #[test]
    fn it_takes_thirteen_straight_gains_and_level_games_add_nothing() {
        let mut test = PairedTest::default();
        for _ in 0..13 {
            assert!(!test.is_sure());
            [0.0, 0.0, 5.0].into_iter().for_each(|difference| test.add(difference));
        }
        assert!(test.is_sure());
    }
}
