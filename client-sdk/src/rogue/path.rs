//! Finding the way: A*, a bounded search for when time is short, and a route that remembers.

use pathfinding::directed::astar::astar;

use super::{Action, Dir, Pos, Terrain, World};

/// The tiles that [`Route`] tries before it turns to A*: enough to get round any building.
const QUICK_BUDGET: usize = 400;

/// A shortest walk, as the tiles after `from` up to `to`. `None` if there is no way.
pub fn find_path(terrain: &Terrain, from: Pos, to: Pos) -> Option<Vec<Pos>> {
    if !terrain.is_walkable(to) {
        return None;
    }
    search(terrain, from, |pos| pos.distance(to), |pos| pos == to)
}

/// A walk towards `to`, found by trying at most `budget` tiles, twice over.
///
/// It may be a little longer than the shortest. If the budget runs out or there is no way, it
/// ends at the tile found closest to `to`, and so it may be empty.
pub fn find_path_within(terrain: &Terrain, from: Pos, to: Pos, budget: usize) -> Vec<Pos> {
    // Overrating the distance left makes the search press on instead of widening.
    let estimate = |pos: Pos| pos.distance(to) * 3 / 2;
    let (mut tried, mut closest) = (0, from);
    let path = search(terrain, from, estimate, |pos| {
        tried += 1;
        if pos.distance(to) < closest.distance(to) {
            closest = pos;
        }
        pos == to || tried >= budget
    });
    match path {
        Some(path) if closest == to => path,
        _ => search(terrain, from, estimate, |pos| pos == closest).unwrap_or_default(),
    }
}

fn search(
    terrain: &Terrain,
    from: Pos,
    estimate: impl Fn(Pos) -> i32,
    mut arrived: impl FnMut(Pos) -> bool,
) -> Option<Vec<Pos>> {
    let steps = |&pos: &Pos| {
        let around = Dir::ALL.into_iter().map(move |dir| pos.step(dir));
        around.filter(|&next| terrain.is_walkable(next)).map(|next| (next, 1))
    };
    let (mut path, _) = astar(&from, steps, |&pos| estimate(pos), |&pos| arrived(pos))?;
    path.remove(0);
    Some(path)
}

/// A walk in progress. It searches again only when the goal moves or you stray.
#[derive(Clone, Debug, Default)]
pub struct Route {
    goal: Option<Pos>,
    /// The tiles still to walk, the next one last.
    ahead: Vec<Pos>,
    /// Where we stood on finding that there is no way, so as not to search the map on every tick.
    stuck_at: Option<Pos>,
    is_shortest: bool,
}

impl Route {
    /// A route that spends the time to find a shortest walk, even where a quick search finds one.
    pub(crate) fn shortest() -> Self {
        Self { is_shortest: true, ..Self::default() }
    }

    /// The next step towards `goal`. `None` when you are there, or there is no way.
    pub fn step(&mut self, world: &World, goal: Pos) -> Option<Action> {
        self.next_dir(world.terrain(), world.you().pos(), goal).map(|dir| Action::Step { dir })
    }

    /// The tiles still to walk, in order.
    pub fn ahead(&self) -> impl ExactSizeIterator<Item = Pos> {
        self.ahead.iter().rev().copied()
    }

    fn next_dir(&mut self, terrain: &Terrain, here: Pos, goal: Pos) -> Option<Dir> {
        if self.goal != Some(goal) {
            self.change_goal(terrain, here, goal);
        }
        self.ahead.pop_if(|next| *next == here);
        let on_course = self.ahead.last().is_some_and(|next| next.distance(here) == 1);
        if here == goal {
            self.ahead.clear();
        } else if !on_course && self.stuck_at != Some(here) {
            self.plan(terrain, here, goal);
        }
        here.dir_to(*self.ahead.last()?)
    }

    /// A far goal that has moved one tile, as a creature does, only changes the end of the walk.
    fn change_goal(&mut self, terrain: &Terrain, here: Pos, goal: Pos) {
        const FAR: usize = 12;
        let nudged = self.ahead.first().is_some_and(|end| end.distance(goal) == 1);
        // The cap stops the walk from growing into the whole trail of a creature that circles.
        let worth_keeping = (FAR..=4 * here.distance(goal) as usize).contains(&self.ahead.len());
        if !(nudged && worth_keeping && terrain.is_walkable(goal)) {
            self.ahead.clear();
        } else if let Some(index) = self.ahead.iter().position(|&pos| pos == goal) {
            self.ahead.drain(..index);
        } else {
            self.ahead.insert(0, goal);
        }
        (self.goal, self.stuck_at) = (Some(goal), None);
    }

    fn plan(&mut self, terrain: &Terrain, here: Pos, goal: Pos) {
        let quick =
            (!self.is_shortest).then(|| find_path_within(terrain, here, goal, QUICK_BUDGET));
        let quick = quick.filter(|path| path.last() == Some(&goal));
        self.ahead = quick.or_else(|| find_path(terrain, here, goal)).unwrap_or_default();
        self.stuck_at = self.ahead.is_empty().then_some(here);
        self.ahead.reverse();
    }
}

#[cfg(test)]
mod tests {
    use pathfinding::directed::bfs::bfs;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use tenhertz_shared::rogue::{TerrainDocument, TerrainKind, Tile};

    use super::*;

    const SIDE: i32 = 30;

    /// A third walls, with two open tiles on it that may or may not be joined.
    fn maze(seed: u64) -> (Terrain, Pos, Pos) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut document = TerrainDocument::default();
        document.legend.insert('.', Tile::of(TerrainKind::Grass));
        let mut row = || (0..SIDE).map(|_| if rng.random_bool(0.33) { '#' } else { '.' }).collect();
        document.rows = (0..SIDE).map(|_| row()).collect();
        let terrain = Terrain::new(&document);
        let open: Vec<_> = terrain.positions().filter(|&pos| terrain.is_walkable(pos)).collect();
        let [from, to] = [(); 2].map(|()| open[rng.random_range(0..open.len())]);
        (terrain, from, to)
    }

    fn assert_walkable(terrain: &Terrain, mut at: Pos, path: &[Pos]) {
        for &next in path {
            assert!(at.distance(next) == 1 && terrain.is_walkable(next), "{at:?} to {next:?}");
            at = next;
        }
    }

    #[test]
    fn a_star_is_as_short_as_breadth_first_search() {
        let mut cut_off = 0;
        for seed in 0..200 {
            let (terrain, from, to) = maze(seed);
            let around = |pos: &Pos| {
                let around = Dir::ALL.map(|dir| pos.step(dir));
                around.into_iter().filter(|&next| terrain.is_walkable(next))
            };
            let shortest = bfs(&from, around, |&pos| pos == to).map(|path| path.len() - 1);
            let path = find_path(&terrain, from, to);
            assert_eq!(path.as_ref().map(Vec::len), shortest, "seed {seed}");
            assert_walkable(&terrain, from, &path.unwrap_or_default());
            cut_off += usize::from(shortest.is_none());
        }
        assert!((1..150).contains(&cut_off), "{cut_off} mazes had no way through");
    }

    #[test]
    fn the_bounded_search_keeps_to_its_budget_and_never_loses_ground() {
        for seed in 0..200 {
            let (terrain, from, to) = maze(seed);
            let short = find_path_within(&terrain, from, to, 10);
            assert_walkable(&terrain, from, &short);
            assert!(short.len() < 10, "seed {seed}");
            assert!(short.last().is_none_or(|end| end.distance(to) < from.distance(to)));
            let end = find_path_within(&terrain, from, to, usize::MAX).pop().unwrap_or(from);
            assert_eq!(end == to, find_path(&terrain, from, to).is_some(), "seed {seed}");
        }
    }

    #[test]
    fn a_route_reaches_a_goal_that_moves_though_some_steps_are_lost() {
        for seed in 0..200 {
            let (terrain, mut here, mut goal) = maze(seed);
            let joined = find_path(&terrain, here, goal).is_some();
            let mut route = Route::default();
            for tick in 0..500 {
                let drifted = goal.step(Dir::ALL[tick * 7 / 3 % 4]);
                if tick < 30 && terrain.is_walkable(drifted) {
                    goal = drifted;
                }
                let dir = route.next_dir(&terrain, here, goal).filter(|_| tick % 5 != 0);
                here = dir.map_or(here, |dir| here.step(dir));
                assert!(terrain.is_walkable(here), "seed {seed}");
            }
            assert_eq!(here == goal, joined, "seed {seed}");
        }
    }
}
