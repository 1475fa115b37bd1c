//! Which spot to open when none is safe.
//!
//! The safest is not always the best, since a guess that teaches nothing is followed by another.
//! So the few safest are compared by the chance of surviving this move and the next.

use super::{
    endgame,
    odds::{Odds, SpotRisk},
    puzzle::{Clue, Puzzle, Spot},
};

/// How many spots beside clues are compared, and how many away from them.
const SHORE_CANDIDATES: usize = 10;
const INLAND_CANDIDATES: usize = 4;
/// Comparing costs a count for each number that a candidate may show. Where one count takes more
/// effort than this, the safest spot is taken, so that a move stays well within a tick.
const EFFORT_MAX: usize = 2_000;
/// What a guess gains if it is sure to show a safe spot, which tends to show more.
const PROGRESS_BONUS: f64 = 0.05;
/// How much the second safest next guess counts beside the safest, since a choice is worth having.
const SECOND_WEIGHT: f64 = 0.2;

/// `risks` holds every unknown spot of `puzzle`, and none is certain.
pub(super) fn choose(puzzle: &Puzzle, odds: &Odds, risks: &[SpotRisk]) -> Option<Spot> {
    if let Some(spot) = coin_toss(puzzle).or_else(|| endgame::best(puzzle, odds, risks)) {
        return Some(spot);
    }
    let candidates = candidates(puzzle, risks);
    let mut best = (candidates.first()?.spot, 0.0);
    if odds.effort <= EFFORT_MAX {
        for candidate in candidates {
            if let Some(promise) = promise(puzzle, odds, candidate, best.1) {
                best = (candidate.spot, promise);
            }
        }
    }
    Some(best.0)
}

/// One of two spots that share a mine and that nothing will ever tell apart. That guess must be
/// made some time, and making it now may save another.
fn coin_toss(puzzle: &Puzzle) -> Option<Spot> {
    puzzle.clues.iter().find_map(|clue| {
        let (&[a, b], 1) = (&*clue.spots, clue.mines) else { return None };
        let others =
            |spot, twin| puzzle.around(spot).to_vec().into_iter().filter(move |&near| near != twin);
        let is_even = |clue: &Clue| clue.spots.contains(&a) == clue.spots.contains(&b);
        (others(a, b).eq(others(b, a)) && puzzle.clues.iter().all(is_even)).then_some(a)
    })
}

/// The spots worth comparing, safest first. Inland spots are equally safe; those with the fewest
/// inland neighbours, in corners or just behind the shore, are the likeliest to settle something.
fn candidates(puzzle: &Puzzle, risks: &[SpotRisk]) -> Vec<SpotRisk> {
    let by_risk = |a: &SpotRisk, b: &SpotRisk| a.risk.total_cmp(&b.risk);
    let (mut inland, mut shore): (Vec<_>, Vec<_>) =
        risks.iter().copied().partition(|spot| spot.is_inland);
    let spots: Vec<Spot> = inland.iter().map(|known| known.spot).collect();
    inland.sort_by_cached_key(|known| {
        let around = puzzle.around(known.spot);
        (around.iter().filter(|near| spots.binary_search(near).is_ok()).count(), around.len())
    });
    shore.sort_by(by_risk);
    shore.truncate(SHORE_CANDIDATES);
    shore.extend(inland.into_iter().take(INLAND_CANDIDATES));
    shore.sort_by(by_risk);
    shore
}

/// The chance of surviving `candidate` and the move after it, with a bonus for progress.
/// `None` if that is no more than `to_beat`, or the spot can show only one number.
fn promise(puzzle: &Puzzle, odds: &Odds, candidate: SpotRisk, to_beat: f64) -> Option<f64> {
    let mut opened = puzzle.clone();
    opened.settle(candidate.spot, false);
    let spots = puzzle.around(candidate.spot);
    let (mut promise, mut unexplored, mut numbers) = (0.0, 1.0 - candidate.risk, 0);
    for mines in 0..=spots.len() {
        if promise + unexplored * (1.0 + PROGRESS_BONUS) <= to_beat {
            return None;
        }
        if unexplored < 1e-9 {
            break;
        }
        opened.clues.push(Clue { spots, mines });
        if let Some(next) = Odds::of(&opened) {
            let chance = (next.ln_arrangements - odds.ln_arrangements).exp();
            promise += chance * outlook(&next);
            unexplored -= chance;
            numbers += 1;
        }
        opened.clues.pop();
    }
    (numbers > 1 && promise > to_beat).then_some(promise)
}

fn outlook(odds: &Odds) -> f64 {
    match odds.two_lowest() {
        // Either a spot is safe, or only mines are left and the game is won.
        [0.0 | 1.0, _] => 1.0 + PROGRESS_BONUS,
        [first, second] => 1.0 - first * (1.0 - SECOND_WEIGHT) - second * SECOND_WEIGHT,
    }
}
