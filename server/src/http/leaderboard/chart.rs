//! Lays out scores, ratings or fuel for the SVG in `parts.html`, in percent of its width and height.

/// Room is left for the labels: at the left, above the top line and below the bottom one.
const LEFT: f64 = 11.0;
const RIGHT: f64 = 98.5;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 88.0;

const TICKS_SHOWN: usize = 1000;

pub(crate) struct Chart {
    /// Each level line's height and value.
    pub(crate) grid: Vec<(f64, f64)>,
    pub(crate) dots: Vec<Dot>,
}

pub(crate) struct Dot {
    pub(crate) x: f64,
    pub(crate) y: f64,
    /// Of its match, or its tick.
    pub(crate) number: i64,
    pub(crate) value: f64,
}

impl Chart {
    /// Charts a value for each match number, newest first. One point makes no chart.
    pub(super) fn of(points: impl Iterator<Item = (i64, f64)>) -> Option<Self> {
        let mut points: Vec<_> = points.collect();
        points.reverse();
        let gaps = points.len().checked_sub(1).filter(|gaps| *gaps > 0)? as f64;
        Some(Self::lay_out(&points, |index| index as f64 / gaps))
    }

    /// Charts a value for each tick, in order. Of ticks too close to tell apart, it keeps the highest.
    pub(crate) fn by_tick(points: &[(i64, f64)]) -> Option<Self> {
        let highest = |near: &[(i64, f64)]| near.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1));
        let near = points.chunks(points.len().div_ceil(TICKS_SHOWN).max(1));
        let points: Vec<_> = near.filter_map(highest).collect();
        let (first, last) = (points.first()?.0, points.last()?.0);
        let share = |index: usize| (points[index].0 - first) as f64 / (last - first) as f64;
        (last > first).then(|| Self::lay_out(&points, share))
    }

    /// `share` says how far to the right each point lies, from 0 to 1.
    fn lay_out(points: &[(i64, f64)], share: impl Fn(usize) -> f64) -> Self {
        let levels = levels(points.iter().map(|(_, value)| *value));
        let (low, high) = (levels[0], levels[levels.len() - 1]);
        let y = |value: f64| between(BOTTOM, TOP, (value - low) / (high - low));
        let dot = |(index, &(number, value)): (usize, &(i64, f64))| Dot {
            x: between(LEFT, RIGHT, share(index)),
            y: y(value),
            number,
            value: (value * 10.0).round() / 10.0,
        };
        Self {
            grid: levels.iter().map(|&value| (y(value), value)).collect(),
            dots: points.iter().enumerate().map(dot).collect(),
        }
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
