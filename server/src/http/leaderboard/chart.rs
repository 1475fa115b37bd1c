//! Lays out a player's scores or ratings for the SVG in `player.html`, in percent of its width and height.

/// Room is left for the labels: at the left, above the top line and below the bottom one.
const LEFT: f64 = 11.0;
const RIGHT: f64 = 98.5;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 88.0;

pub(super) struct Chart {
    /// Each level line's height and value.
    pub(super) grid: Vec<(f64, f64)>,
    pub(super) dots: Vec<Dot>,
}

pub(super) struct Dot {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) number: i64,
    pub(super) value: f64,
}

impl Chart {
    /// Charts a value for each match number, newest first. One point makes no chart.
    pub(super) fn of(points: impl Iterator<Item = (i64, f64)>) -> Option<Self> {
        let points: Vec<_> = points.collect();
        let gaps = points.len().checked_sub(1).filter(|gaps| *gaps > 0)? as f64;
        let levels = levels(points.iter().map(|(_, value)| *value));
        let (low, high) = (levels[0], levels[levels.len() - 1]);
        let y = |value: f64| between(BOTTOM, TOP, (value - low) / (high - low));
        let dot = |(index, &(number, value)): (usize, &(i64, f64))| Dot {
            x: between(LEFT, RIGHT, index as f64 / gaps),
            y: y(value),
            number,
            value: (value * 10.0).round() / 10.0,
        };
        Some(Self {
            grid: levels.iter().map(|&value| (y(value), value)).collect(),
            dots: points.iter().rev().enumerate().map(dot).collect(),
        })
    }
}

/// Two or more round, evenly spaced numbers that span 0 and all of `values`.
fn levels(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (low, high) =
        values.fold((0.0, 1.0), |(low, high), value| (value.min(low), value.max(high)));
    let least = ((high - low) / 4.0).max(1.0);
    let power = 10_f64.powi(least.log10().floor() as i32);
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least).unwrap_or(10.0) * power;
    ((low / step).floor() as i32..=(high / step).ceil() as i32)
        .map(|n| f64::from(n) * step)
        .collect()
}

fn between(from: f64, to: f64, share: f64) -> f64 {
    ((from + (to - from) * share) * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    #[test]
    fn levels_are_round_and_span_the_scores() {
        let levels = |values: &[f64]| super::levels(values.iter().copied());
        assert_eq!(levels(&[0.0, 0.0]), [0.0, 1.0]);
        assert_eq!(levels(&[120.0, 1730.0]), [0.0, 500.0, 1000.0, 1500.0, 2000.0]);
        assert_eq!(levels(&[-3.0, 4.0]), [-4.0, -2.0, 0.0, 2.0, 4.0]);
    }
}
