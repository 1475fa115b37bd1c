//! 95 % confidence intervals, for a mean and for a proportion.

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_964;

/// The mean of a sample and its spread. The sums are whole numbers, so that the order in which
/// games finish cannot change the last digit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    count: i128,
    sum: i128,
    squares: i128,
}

impl Sample {
    pub fn add(&mut self, value: i64) {
        self.count += 1;
        self.sum += i128::from(value);
        self.squares += i128::from(value).pow(2);
    }

    /// 0 if it is empty.
    pub fn mean(self) -> f64 {
        self.sum as f64 / self.count.max(1) as f64
    }

    /// Student's interval for the mean, if there are two values or more.
    pub fn interval(self) -> Option<[f64; 2]> {
        let Self { count, sum, squares } = self;
        let freedom = usize::try_from(count - 1).ok().filter(|freedom| *freedom > 0)?;
        let variance = (count * squares - sum * sum) as f64 / (count * (count - 1)) as f64;
        let margin = student(freedom) * (variance / count as f64).sqrt();
        Some([self.mean() - margin, self.mean() + margin])
    }
}

/// The 97.5th percentile of Student's t: exact for few degrees of `freedom`, then by its series.
fn student(freedom: usize) -> f64 {
    const FEW: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    let n = freedom as f64;
    let series = Z + (2.372_27 + (2.822_50 + 2.555_85 / n) / n) / n;
    FEW.get(freedom - 1).copied().unwrap_or(series)
}

/// Wilson's interval for a proportion, corrected for continuity so that a few lucky games do not
/// pass for proof.
pub(crate) fn proportion(successes: usize, trials: usize) -> [f64; 2] {
    let (k, n) = (successes as f64, trials as f64);
    [
        if successes == 0 { 0.0 } else { wilson(k - 0.5, n, -Z) },
        if successes == trials { 1.0 } else { wilson(k + 0.5, n, Z) },
    ]
}

/// The end of Wilson's interval that is `z` standard deviations away. Below 0 it is the lower end.
pub(crate) fn wilson(successes: f64, trials: f64, z: f64) -> f64 {
    let spread = z * (successes * (trials - successes) / trials + z * z / 4.0).sqrt();
    (successes + z * z / 2.0 + spread) / (trials + z * z)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(found: [f64; 2], expected: [f64; 2]) {
        assert!((0..2).all(|i| (found[i] - expected[i]).abs() < 2e-3), "{found:?} {expected:?}");
    }

    #[test]
    fn the_interval_of_a_mean_is_students() {
        let mut sample = Sample::default();
        sample.add(1);
        assert_eq!(sample.interval(), None);
        (2..=10).for_each(|value| sample.add(value));
        assert_close(sample.interval().unwrap(), [3.334, 7.666]);
        assert_close([student(6), student(1000)], [2.447, 1.962]);
    }

    #[test]
    fn a_proportion_needs_six_straight_wins_to_clear_a_half() {
        assert_close(proportion(81, 263), [0.2535, 0.3682]);
        assert_close(proportion(0, 20), [0.0, 0.2005]);
        assert_eq!(proportion(0, 0), [0.0, 1.0]);
        assert!(proportion(5, 5)[0] < 0.5 && proportion(6, 6)[0] > 0.5);
    }
}
