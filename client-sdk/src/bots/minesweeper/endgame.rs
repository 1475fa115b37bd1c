//! Perfect play once few arrangements are left: the guess that wins the most of them.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    odds::{Odds, SpotRisk},
    puzzle::{Puzzle, Spot},
};

/// A bit for each unknown spot.
type Spots = u64;

/// With more arrangements than this, the search would seldom finish.
const ARRANGEMENTS_MAX: f64 = 400.0;
/// Looks at one spot of one arrangement, which is some milliseconds' worth.
const STEPS_MAX: usize = 3_000_000;

/// `None` if the game is not yet small enough.
pub(super) fn best(puzzle: &Puzzle, odds: &Odds, risks: &[SpotRisk]) -> Option<Spot> {
    if risks.len() > Spots::BITS as usize || odds.ln_arrangements > ARRANGEMENTS_MAX.ln() {
        return None;
    }
    let bits = |spots: &[Spot]| -> Spots {
        let listed = risks.iter().enumerate().filter(|(_, known)| spots.contains(&known.spot));
        listed.map(|(index, _)| 1 << index).sum()
    };
    let mut clues: Vec<_> =
        puzzle.clues.iter().map(|clue| (bits(&clue.spots), clue.mines)).collect();
    clues.push((bits(&puzzle.unknown_spots().collect::<Vec<_>>()), puzzle.mines));
    let around = risks.iter().map(|known| bits(&puzzle.around(known.spot))).collect();

    let mut search = Search { around, wins: HashMap::new(), steps_left: STEPS_MAX };
    let mut arrangements = Vec::new();
    search.arrange(&clues, 0, 0, &mut arrangements)?;
    let (_, index) = search.best_move(&arrangements)?;
    Some(risks[index?].spot)
}

/// Its methods give `None` once it has run out of steps.
struct Search {
    /// For each spot, its neighbours.
    around: Vec<Spots>,
    wins: HashMap<Vec<Spots>, usize>,
    steps_left: usize,
}

impl Search {
    /// Lists the arrangements that begin with `mines` on the first `decided` spots.
    fn arrange(
        &mut self,
        clues: &[(Spots, usize)],
        decided: usize,
        mines: Spots,
        found: &mut Vec<Spots>,
    ) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(clues.len())?;
        let undecided = Spots::MAX.unbounded_shl(decided as u32);
        let can_hold = |&(spots, due): &(Spots, usize)| {
            (count(spots & mines)..=count(spots & (mines | undecided))).contains(&due)
        };
        if clues.iter().all(can_hold) {
            if decided == self.around.len() {
                found.push(mines);
            } else {
                self.arrange(clues, decided + 1, mines, found)?;
                self.arrange(clues, decided + 1, mines | 1 << decided, found)?;
            }
        }
        Some(())
    }

    /// How many of `arrangements` the best play wins.
    fn wins(&mut self, arrangements: Vec<Spots>) -> Option<usize> {
        if arrangements.len() <= 1 {
            return Some(arrangements.len());
        }
        if let Some(&known) = self.wins.get(&arrangements) {
            return Some(known);
        }
        let (wins, _) = self.best_move(&arrangements)?;
        self.wins.insert(arrangements, wins);
        Some(wins)
    }

    /// The most wins, and the spot that leads to them. Where no spot's number tells arrangements
    /// apart, there is no such spot: all that is left is to pick one arrangement and hope.
    fn best_move(&mut self, arrangements: &[Spots]) -> Option<(usize, Option<usize>)> {
        self.steps_left = self.steps_left.checked_sub(arrangements.len() * self.around.len())?;
        let mut moves: Vec<(usize, usize)> = (0..self.around.len())
            .filter_map(|spot| Some((self.survivors_if_telling(arrangements, spot)?, spot)))
            .collect();
        moves.sort_by_key(|&(survivors, _)| Reverse(survivors));
        if moves.first().is_some_and(|&(survivors, _)| survivors == arrangements.len()) {
            // A safe spot costs nothing, so no other move can be better.
            moves.truncate(1);
        }

        let mut best = (1, None);
        for (survivors, spot) in moves {
            let mut reachable = survivors;
            for number in 0..=count(self.around[spot]) {
                if reachable <= best.0 {
                    break;
                }
                self.steps_left = self.steps_left.checked_sub(arrangements.len())?;
                let shows_it = |&mines: &Spots| self.number(mines, spot) == Some(number);
                let left: Vec<Spots> = arrangements.iter().copied().filter(shows_it).collect();
                reachable -= left.len() - self.wins(left)?;
            }
            if reachable > best.0 {
                best = (reachable, Some(spot));
            }
        }
        Some(best)
    }

    /// In how many arrangements `spot` is safe, unless it shows the same number in all of them.
    fn survivors_if_telling(&self, arrangements: &[Spots], spot: usize) -> Option<usize> {
        let numbers = arrangements.iter().filter_map(|&mines| self.number(mines, spot));
        let (survivors, seen) =
            numbers.fold((0, 0_u16), |(n, seen), number| (n + 1, seen | 1 << number));
        (seen.count_ones() > 1).then_some(survivors)
    }

    /// What `spot` shows, unless it is a mine.
    fn number(&self, mines: Spots, spot: usize) -> Option<usize> {
        (mines >> spot & 1 == 0).then(|| count(mines & self.around[spot]))
    }
}

fn count(spots: Spots) -> usize {
    spots.count_ones() as usize
}
