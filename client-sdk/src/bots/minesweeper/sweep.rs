//! Every way to satisfy a set of clues, as paths through a small graph.
//!
//! Spots under the same clues are interchangeable, so they form a group. The sweep takes one group
//! at a time, along the edge of the open area, and chooses how many mines it holds. All it need
//! remember is how many mines each half-finished clue has so far. Choices that agree on that meet
//! in one node, which keeps the graph small where listing the arrangements would take for ever.

use std::ops::Range;

use super::puzzle::{Clue, Few, Spot};

/// Far beyond the standard boards. It bounds the time that a 100×100 one can take.
const EDGES_MAX: usize = 40_000;

/// Four bits for each half-finished clue, holding its mines so far.
type Tally = u128;
const SLOT_BITS: u32 = 4;

/// A choice of `mines` for a group.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) group: usize,
    pub(super) mines: usize,
}

/// Each path from the first node to the last satisfies every clue.
pub(super) struct Sweep {
    /// The spots of each group.
    pub(super) groups: Vec<Few>,
    /// For each node, the numbers of mines that paths to it may have used.
    pub(super) nodes: Vec<Range<usize>>,
    /// In order of the sweep.
    pub(super) edges: Vec<Edge>,
}

/// What one clue asks of the group being swept.
struct Demand {
    shift: u32,
    mines: usize,
    /// The clue's spots in later groups.
    room: usize,
}

impl Sweep {
    /// `None` if the clues contradict each other, or are too tangled.
    pub(super) fn new(clues: &[Clue]) -> Option<Self> {
        let (groups, clues_of) = groups_in_order(clues);
        let mut sweep = Self { groups, nodes: Vec::new(), edges: Vec::new() };
        sweep.nodes.push(0..1);
        let mut room: Vec<usize> = clues.iter().map(|clue| clue.spots.len()).collect();
        let mut shifts = vec![None; clues.len()];
        let (mut in_use, mut tallies, mut demands): (Tally, _, _) = (0, vec![0], Vec::new());

        for (group, its_clues) in clues_of.iter().enumerate() {
            let mut finished = 0;
            demands.clear();
            for clue in its_clues.iter().map(|&clue| usize::from(clue)) {
                let shift = *shifts[clue].get_or_insert(in_use.trailing_ones());
                let slot = Tally::checked_shl((1 << SLOT_BITS) - 1, shift)?;
                in_use |= slot;
                room[clue] -= sweep.groups[group].len();
                finished |= if room[clue] == 0 { slot } else { 0 };
                demands.push(Demand { shift, mines: clues[clue].mines, room: room[clue] });
            }
            in_use &= !finished;
            sweep.advance(group, &demands, in_use, &mut tallies);
            if tallies.is_empty() || sweep.edges.len() > EDGES_MAX {
                return None;
            }
        }
        Some(sweep)
    }

    /// Adds the nodes after `group`. `tallies` are those of the newest nodes, before and after.
    fn advance(&mut self, group: usize, demands: &[Demand], keep: Tally, tallies: &mut Vec<Tally>) {
        let one_mine: Tally = demands.iter().map(|demand| 1 << demand.shift).sum();
        let mut choices = Vec::with_capacity(2 * tallies.len());
        for (from, &tally) in (self.nodes.len() - tallies.len()..).zip(tallies.iter()) {
            let (mut least, mut most) = (0, self.groups[group].len());
            for demand in demands {
                let lacking = demand.mines - (tally >> demand.shift) as usize % (1 << SLOT_BITS);
                least = least.max(lacking.saturating_sub(demand.room));
                most = most.min(lacking);
            }
            let after = |mines| (tally + one_mine * mines as Tally) & keep;
            choices.extend((least..=most).map(|mines| (after(mines), from, mines)));
        }
        choices.sort_unstable();

        tallies.clear();
        for (tally, from, mines) in choices {
            let used = self.nodes[from].start + mines..self.nodes[from].end + mines;
            if tallies.last() != Some(&tally) {
                tallies.push(tally);
                self.nodes.push(used.clone());
            }
            let to = self.nodes.len() - 1;
            self.nodes[to] = used.start.min(self.nodes[to].start)..used.end.max(self.nodes[to].end);
            self.edges.push(Edge { from, to, group, mines });
        }
    }
}

/// Each group's spots and its clues. The order is breadth first, so that few clues are
/// half-finished at once.
fn groups_in_order(clues: &[Clue]) -> (Vec<Few>, Vec<Few>) {
    let mut pairs: Vec<(Spot, u16)> = Vec::with_capacity(4 * clues.len());
    for (index, clue) in (0..).zip(clues) {
        pairs.extend(clue.spots.iter().map(|&spot| (spot, index)));
    }
    pairs.sort_unstable();
    let mut spots: Vec<(Few, Spot)> = (pairs.chunk_by(|a, b| a.0 == b.0))
        .map(|run| (run.iter().map(|&(_, clue)| clue).collect(), run[0].0))
        .collect();
    spots.sort_unstable();

    let mut groups = Vec::with_capacity(spots.len());
    let mut groups_of = vec![Few::default(); clues.len()];
    for (group, run) in (0..).zip(spots.chunk_by(|a, b| a.0 == b.0)) {
        run[0].0.iter().for_each(|&clue| groups_of[usize::from(clue)].push(group));
        groups.push(Some((run.iter().map(|&(_, spot)| spot).collect::<Few>(), run[0].0)));
    }

    let mut ordered: Vec<(Few, Few)> = Vec::with_capacity(groups.len());
    let mut visited = 0;
    for root in 0..groups.len() {
        ordered.extend(groups[root].take());
        while let Some(&(_, its_clues)) = ordered.get(visited) {
            let near = its_clues.iter().flat_map(|&clue| groups_of[usize::from(clue)].iter());
            ordered.extend(near.filter_map(|&group| groups[usize::from(group)].take()));
            visited += 1;
        }
    }
    ordered.into_iter().unzip()
}
