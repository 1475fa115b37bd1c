//! Each measure plays its rounds, and prints what it found. A `±` is a 95 % interval.

use std::{collections::BTreeMap, time::Duration};

use tenhertz_sdk::rogue::RuleSet;

use crate::experiment::{Experiment, Played};

/// The share of rounds in which a bot must beat the one below, to count as a rung.
const RUNG_SHARE: f64 = 0.75;

/// `bots`, weakest first, all play in each round.
pub fn rungs(experiment: &Experiment, bots: &[&str]) {
    let rounds = experiment.play(bots);
    let mut rungs = 1;
    for upper in 1..bots.len() {
        let share = mean(rounds.iter().map(|it| (it[upper].score > it[upper - 1].score).into()));
        let scores = [upper, upper - 1].map(|seat| mean(rounds.iter().map(|it| it[seat].score)));
        print_duel([bots[upper], bots[upper - 1]], share, scores);
        rungs += usize::from(share >= RUNG_SHARE);
    }
    println!("  rungs: {rungs} of {}", bots.len());

    let ranks: Vec<_> = rounds.iter().map(|seats| ranks(seats)).collect();
    let between = mean(ranks.windows(2).map(|pair| correlation(&pair[0], &pair[1])));
    println!("  rank correlation between rounds: {between:.2}");

    let strongest = rounds.iter().flat_map(|seats| &seats[bots.len() - 1].thinking);
    let mut times: Vec<_> = strongest.map(Duration::as_secs_f64).map(|it| it * 1e3).collect();
    times.sort_by(f64::total_cmp);
    let (slow, count) = (times.iter().filter(|ms| **ms >= 10.0).count(), times.len());
    println!(
        "  {} thinks for {:.2} ms a tick; 99.9 % within {:.2} ms, at most {:.1}; {slow} of {count} took 10",
        bots[bots.len() - 1],
        mean(times.iter().copied()),
        times[count * 999 / 1000],
        times[count - 1],
    );
}

/// `copies` of each bot play, and the side with more points wins.
pub fn duel(experiment: &Experiment, one: &str, other: &str, copies: usize) {
    let rounds = experiment.play(&[vec![one; copies], vec![other; copies]].concat());
    let side = |seats: &[Played], side: usize| {
        mean(seats[side * copies..][..copies].iter().map(|seat| seat.score))
    };
    let share = mean(rounds.iter().map(|it| (side(it, 0) > side(it, 1)).into()));
    print!("  {copies} against {copies}:");
    print_duel([one, other], share, [0, 1].map(|i| mean(rounds.iter().map(|it| side(it, i)))));
}

fn print_duel([one, other]: [&str; 2], share: f64, [ours, theirs]: [f64; 2]) {
    println!(
        "  {one} beats {other} in {:.0} % of rounds ({ours:.0} to {theirs:.0})",
        share * 100.0
    );
}

/// `expert` and each of its `weakened` forms play the same seeds against `field`, apart.
pub fn losses(experiment: &Experiment, field: &[&str], weakened: &[&str]) {
    let rounds = experiment.play(&[&["expert"], field].concat());
    let score = |seat: usize| mean(rounds.iter().map(|it| it[seat].score));
    let others = field.iter().zip(1..).map(|(name, seat)| format!("{name} {:.0}", score(seat)));
    println!("  expert scores {:.0} beside {}", score(0), others.collect::<Vec<_>>().join(", "));
    for &bot in weakened {
        let theirs = experiment.play(&[&[bot], field].concat());
        let pairs = rounds.iter().zip(&theirs);
        let losses: Vec<_> = pairs.map(|(a, b)| (a[0].score - b[0].score) / score(0)).collect();
        println!("  {bot} loses {}", percent(&losses));
    }
}

/// The greatest edge that a start gives one of `players` copies of `bot`.
///
/// Under shrines, starts are told apart by their tile and, apart from that, by how close the two
/// nearest others are. In classic, where starts are drawn at random, they are told apart by seat.
pub fn best_start(experiment: &Experiment, bot: &str, players: usize) {
    let mut edges: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for seats in experiment.play(&vec![bot; players]) {
        let usual = mean(seats.iter().map(|seat| seat.score));
        for (index, seat) in seats.iter().enumerate() {
            let mut gaps: Vec<_> = seats.iter().map(|it| it.start.distance(seat.start)).collect();
            gaps.sort_unstable();
            let names = match experiment.rules {
                RuleSet::Shrines => vec![
                    format!("at ({}, {})", seat.start.x, seat.start.y),
                    format!("with others {} and {} away", gaps[1], gaps[2]),
                ],
                _ => vec![format!("in seat {index}")],
            };
            for name in names {
                edges.entry(name).or_default().push(seat.score / usual - 1.0);
            }
        }
    }
    let edge = |values: &[f64]| mean(values.iter().copied());
    let (name, best) = edges.iter().max_by(|a, b| edge(a.1).total_cmp(&edge(b.1))).unwrap();
    println!("  the best start among {players} copies of {bot}, {name}, gains {}", percent(best));
}

/// From 1 for the lowest score. Equal scores share the mean of their places.
fn ranks(seats: &[Played]) -> Vec<f64> {
    let count =
        |test: &dyn Fn(f64) -> bool| seats.iter().filter(|it| test(it.score)).count() as f64;
    let rank = |score: f64| count(&|it| it < score) + (count(&|it| it == score) + 1.0) / 2.0;
    seats.iter().map(|seat| rank(seat.score)).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|values| mean(values.iter().copied()));
    mean(a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)))
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

/// The mean of some shares, with its interval.
fn percent(shares: &[f64]) -> String {
    let margin = 1.96 * (covariance(shares, shares) / (shares.len() - 1) as f64).sqrt();
    format!("{:.1} ± {:.1} %", mean(shares.iter().copied()) * 100.0, margin * 100.0)
}
