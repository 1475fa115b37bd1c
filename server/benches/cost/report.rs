//! The comparison's tables, as Markdown.

use tenhertz::internals::load::Report;

use crate::{
    Baseline, Run, Subject,
    support::{TickTimes, median, verdict},
};

/// The repeats of one server under one load.
pub struct Cell<'a> {
    pub subject: Subject,
    pub bots: usize,
    runs: Vec<&'a Run>,
}

impl Cell<'_> {
    /// CPU in microseconds for each tick that a bot received.
    pub fn cost(&self) -> f64 {
        median(self.costs())
    }

    /// The median of its cost over that of `other` in the same repeat.
    fn against(&self, other: &Self) -> f64 {
        median(self.costs().zip(other.costs()).map(|(ours, theirs)| ours / theirs))
    }

    fn costs(&self) -> impl Iterator<Item = f64> {
        self.runs.iter().map(|run| run.sample.micros_per_tick())
    }

    fn of(&self, figure: impl Fn(&Report) -> f64) -> f64 {
        median(self.runs.iter().map(|run| figure(&run.sample.report)))
    }

    fn memory(&self) -> f64 {
        median(self.runs.iter().map(|run| run.memory))
    }

    /// Whether it kept to ten ticks a second.
    pub fn holds(&self) -> bool {
        self.of(|report| report.ticks_per_second) >= 9.9
            && self.of(|report| report.gap_ms.p99) < 150.0
    }
}

pub fn cells<'a>(runs: &'a [Run], subjects: &[Subject], loads: &[usize]) -> Vec<Cell<'a>> {
    let cell = |subject, bots| {
        let runs = runs.iter().filter(|run| run.subject == subject && run.bots == bots).collect();
        Cell { subject, bots, runs }
    };
    subjects
        .iter()
        .flat_map(|&subject| loads.iter().map(move |&bots| cell(subject, bots)))
        .collect()
}

fn find<'a>(cells: &'a [Cell], subject: Subject, bots: usize) -> Option<&'a Cell<'a>> {
    cells.iter().find(|cell| cell.subject == subject && cell.bots == bots)
}

pub fn print_table(cells: &[Cell]) {
    println!(
        "| server | bots | µs a bot-tick (least-most) | × floor | ticks a second | p99 gap, ms | bytes a tick | MiB |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for cell in cells {
        let (least, most) =
            (cell.costs().fold(f64::MAX, f64::min), cell.costs().fold(0.0, f64::max));
        let floor = find(cells, Subject::Floor, cell.bots);
        let limited = cell.runs.iter().any(|run| run.sample.report.generator_limited);
        println!(
            "| {} | {}{} | {:.1} ({least:.1}-{most:.1}) | {} | {:.2} | {:.0} | {:.0} | {:.0} |",
            cell.subject.name(),
            cell.bots,
            if limited { " (the load generator was the limit)" } else { "" },
            cell.cost(),
            floor.map_or(String::new(), |floor| format!("{:.2}", cell.against(floor))),
            cell.of(|report| report.ticks_per_second),
            cell.of(|report| report.gap_ms.p99),
            cell.of(|report| report.bytes_per_tick),
            cell.memory() / 1024.0,
        );
    }
}

/// Prints each target for which the run has figures.
pub fn print_targets(cells: &[Cell], baseline: &Baseline) {
    use Subject::*;
    println!("\n| what | target | measured | |\n| --- | --- | --- | --- |");
    let row = |what: &str, target: &str, measured: String, met: bool| {
        println!("| {what} | {target} | {measured} | {} |", verdict(met));
    };
    let ratio = |(a, n), (b, m)| Some(find(cells, a, n)?.against(find(cells, b, m)?));
    for (what, ratio, most) in [
        (
            "CPU at 1,000 bots, deltas, against the floor",
            ratio((Deltas, 1000), (Floor, 1000)),
            1.25,
        ),
        ("the same at 100 bots", ratio((Deltas, 100), (Floor, 100)), 1.4),
        ("at 1,000, against Colyseus in town", ratio((Deltas, 1000), (Colyseus, 1000)), 0.4),
        ("whole views, against the floor", ratio((Whole, 1000), (Floor, 1000)), 2.0),
        ("CPU at 4,000 bots against 1,000", ratio((Deltas, 4000), (Deltas, 1000)), 1.0),
    ] {
        let Some(ratio) = ratio else { continue };
        row(what, &format!("at most {most} ×"), format!("{ratio:.2} ×"), ratio <= most);
    }
    if let Some(full) = find(cells, Deltas, 4000) {
        let (rate, gap) = (full.of(|r| r.ticks_per_second), full.of(|r| r.gap_ms.p99));
        let measured = format!("{rate:.2}, {gap:.0} ms");
        row(
            "4,000 bots on one core",
            "9.9 ticks a second, p99 gap under 150 ms",
            measured,
            full.holds(),
        );

        let times =
            full.runs.iter().fold(TickTimes::default(), |all, run| all.and(&run.tick_times));
        let p99 = times.at_most(0.99);
        row("the game thread's p99 there", "under 20 ms", format!("at most {p99} ms"), p99 <= 20.0);

        let alone = (full.memory() - baseline.worlds_memory) / (full.bots - baseline.worlds) as f64;
        row("memory a connection", "16 KiB", format!("{alone:.1} KiB"), alone <= 16.0);
        let all = (full.memory() - baseline.idle_memory) / full.bots as f64;
        row("the same, world included", "32 KiB", format!("{all:.1} KiB"), all <= 32.0);
    }
    if let (Some(deltas), Some(whole)) = (find(cells, Deltas, 1000), find(cells, Whole, 1000)) {
        let share = 100.0 * deltas.of(|r| r.bytes_per_tick) / whole.of(|r| r.bytes_per_tick);
        row(
            "bytes, deltas against whole views",
            "at most 25 %",
            format!("{share:.0} %"),
            share <= 25.0,
        );
        let [moving, fighting] =
            [deltas.of(|r| r.moving), deltas.of(|r| r.fighting)].map(|s| s * 100.0);
        eprintln!("tenhertz's bots moved on {moving:.0} % of ticks, and fought on {fighting:.0} %");
    }
    let idle = baseline.idle_share * 100.0;
    row("an idle server", "under 0.5 % of a core", format!("{idle:.2} %"), idle < 0.5);
}
