//! The exact chance of a mine on each spot, given every clue and the number of mines left.
//!
//! One pass along a [`Sweep`] counts the ways to reach each node, by mines used. One pass back
//! counts the ways to finish from it, the spots that no clue touches included. An edge's share of
//! all arrangements is the product of the two.

use std::{ops::Range, sync::LazyLock};

use super::{
    puzzle::{Few, Puzzle, Spot},
    sweep::{Edge, Sweep},
};

/// The most counts that one pass may keep. Only a tangled 100×100 board comes near.
const COUNTS_MAX: usize = 1 << 20;

/// Counts overflow on the standard boards, so they are handled as logarithms.
static LN_FACTORIAL: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let next = |sum: &mut f64, factor: u16| {
        *sum += f64::from(factor.max(1)).ln();
        Some(*sum)
    };
    (0..=10_000).scan(0.0, next).collect()
});

/// A risk is exactly 0 or 1 when no arrangement says otherwise.
pub(super) struct Odds {
    /// The logarithm of the number of arrangements.
    pub(super) ln_arrangements: f64,
    /// Interchangeable spots, and the risk of each, in the order of the sweep.
    pub(super) groups: Vec<(Few, f64)>,
    /// How many spots no clue touches, and the risk of each.
    pub(super) inland: (usize, f64),
    /// Roughly what the count cost, in edges of the sweep.
    pub(super) effort: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SpotRisk {
    pub(super) spot: Spot,
    pub(super) risk: f64,
    pub(super) is_inland: bool,
}

/// Arrangements, counted once for each mine and once for each safe spot that they put in a group.
#[derive(Clone, Copy, Default)]
struct Share {
    mined: f64,
    safe: f64,
}

impl Share {
    fn add(&mut self, arrangements: f64, mines: usize, spots: usize) {
        self.mined += arrangements * mines as f64;
        self.safe += arrangements * spots.saturating_sub(mines) as f64;
    }

    fn risk(self) -> f64 {
        self.mined / (self.mined + self.safe)
    }
}

/// Where each node's counts lie in one flat list: one count for each number of mines used.
struct Shelves<'a> {
    nodes: &'a [Range<usize>],
    starts: Vec<usize>,
}

impl<'a> Shelves<'a> {
    fn new(nodes: &'a [Range<usize>]) -> Self {
        let mut starts = vec![0];
        nodes.iter().for_each(|used| starts.push(starts[starts.len() - 1] + used.len()));
        Self { nodes, starts }
    }

    fn of(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    /// The pairs of counts that `edge` leads from and to.
    fn along(&self, edge: &Edge) -> impl Iterator<Item = (usize, usize)> + use<> {
        let offset = self.nodes[edge.from].start + edge.mines - self.nodes[edge.to].start;
        self.of(edge.from).zip(self.starts[edge.to] + offset..)
    }
}

impl Odds {
    /// `None` if no arrangement fits, or the puzzle is too tangled.
    pub(super) fn of(puzzle: &Puzzle) -> Option<Self> {
        let Sweep { groups, nodes, edges } = Sweep::new(&puzzle.clues)?;
        let shelves = Shelves::new(&nodes);
        let (used, last) = (nodes.last()?.clone(), shelves.of(nodes.len() - 1));
        if last.end > COUNTS_MAX {
            return None;
        }
        let ways = |edge: &Edge| choose(groups[edge.group].len(), edge.mines);

        let mut before = vec![0.0; last.end];
        before[0] = 1.0;
        for edge in &edges {
            let ways = ways(edge);
            shelves.along(edge).for_each(|(from, to)| before[to] += before[from] * ways);
        }

        let inland = puzzle.unknown - groups.iter().map(|spots| spots.len()).sum::<usize>();
        let ln_ways = |used| ln_choose(inland, puzzle.mines.checked_sub(used)?);
        let ln_scale = used.clone().filter_map(ln_ways).reduce(f64::max)?;
        let mut after = vec![0.0; last.end];
        let mut inland_share = Share::default();
        for (used, index) in used.zip(last) {
            after[index] = ln_ways(used).map_or(0.0, |ln_ways| (ln_ways - ln_scale).exp());
            inland_share.add(
                before[index] * after[index],
                puzzle.mines.saturating_sub(used),
                inland,
            );
        }

        let mut shares = vec![Share::default(); groups.len()];
        for edge in edges.iter().rev() {
            let (ways, mut through) = (ways(edge), 0.0);
            for (from, to) in shelves.along(edge) {
                after[from] += ways * after[to];
                through += before[from] * after[to];
            }
            shares[edge.group].add(through * ways, edge.mines, groups[edge.group].len());
        }

        after[0].is_normal().then(|| Self {
            ln_arrangements: after[0].ln() + ln_scale,
            groups: groups.into_iter().zip(shares.into_iter().map(Share::risk)).collect(),
            inland: (inland, inland_share.risk()),
            effort: edges.len() + before.len() / 16,
        })
    }

    /// Forgets clues until the rest can be counted. What is safe without them is safe with them.
    pub(super) fn within_reach(puzzle: &mut Puzzle) -> Option<Self> {
        loop {
            match Self::of(puzzle) {
                None if !puzzle.clues.is_empty() => puzzle.clues.truncate(puzzle.clues.len() / 2),
                odds => return odds,
            }
        }
    }

    /// Every unknown spot: first those that clues touch, in the order of the sweep.
    pub(super) fn by_spot(&self, puzzle: &Puzzle) -> Vec<SpotRisk> {
        let mut risks = Vec::with_capacity(puzzle.unknown);
        for &(spots, risk) in &self.groups {
            risks.extend(spots.iter().map(|&spot| SpotRisk { spot, risk, is_inland: false }));
        }
        let mut touched: Vec<Spot> = risks.iter().map(|known| known.spot).collect();
        touched.sort_unstable();
        let inland = puzzle.unknown_spots().filter(|spot| touched.binary_search(spot).is_err());
        risks.extend(inland.map(|spot| SpotRisk { spot, risk: self.inland.1, is_inland: true }));
        risks
    }

    /// The two lowest risks of any spots.
    pub(super) fn two_lowest(&self) -> [f64; 2] {
        let groups = self.groups.iter().map(|(spots, risk)| (spots.len(), *risk));
        let risks = groups
            .chain([self.inland])
            .flat_map(|(spots, risk)| std::iter::repeat_n(risk, spots.min(2)));
        risks.fold([1.0, 1.0], |[first, second], risk| {
            [risk.min(first), risk.max(first).min(second)]
        })
    }
}

/// The ways to put `mines` on `spots`, for the small numbers of a group.
fn choose(spots: usize, mines: usize) -> f64 {
    (0..mines).fold(1.0, |ways, placed| ways * (spots - placed) as f64 / (placed + 1) as f64)
}

/// The logarithm of the same for any numbers, or `None` if there is no way.
fn ln_choose(spots: usize, mines: usize) -> Option<f64> {
    let safe = spots.checked_sub(mines)?;
    Some(LN_FACTORIAL[spots] - LN_FACTORIAL[mines] - LN_FACTORIAL[safe])
}
