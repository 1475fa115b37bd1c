//! Distance fields: one search that gives the length of the walk from every tile.

use tenhertz_shared::rogue::Window;

use super::{Dir, Pos, Terrain};

const NO_WAY: u32 = u32::MAX;

/// For every tile, the number of steps to the nearest of some sources.
///
/// Making one visits the whole map, and reading it costs nothing. So use it in place of
/// [`find_path`](super::find_path) to compare many goals, or to walk to a goal that never moves.
#[derive(Clone, Debug)]
pub struct DistanceField {
    map: Window,
    /// Row by row.
    steps: Vec<u32>,
}

impl DistanceField {
    /// Measures the walks to `sources`. One that cannot be walked on is left out.
    pub fn new(terrain: &Terrain, sources: impl IntoIterator<Item = Pos>) -> Self {
        let mut steps = vec![NO_WAY; (terrain.width() * terrain.height()) as usize];
        let mut visit = |pos: Pos, count: u32| {
            let steps = &mut steps[terrain.index(pos)?];
            (*steps == NO_WAY && terrain.is_walkable(pos)).then(|| *steps = count).map(|()| pos)
        };
        let mut edge: Vec<_> = sources.into_iter().filter_map(|pos| visit(pos, 0)).collect();
        let (mut next, mut count) = (Vec::new(), 0);
        while !edge.is_empty() {
            count += 1;
            for Pos { x, y } in edge.drain(..) {
                for (x, y) in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)] {
                    if let Some(pos) = visit(Pos { x, y }, count) {
                        next.push(pos);
                    }
                }
            }
            std::mem::swap(&mut edge, &mut next);
        }
        Self { map: terrain.whole(), steps }
    }

    /// The steps from `pos` to the nearest source. `None` if there is no way.
    pub fn steps(&self, pos: Pos) -> Option<u32> {
        let index = self.map.contains(pos).then(|| (pos.y * self.map.width + pos.x) as usize)?;
        Some(self.steps[index]).filter(|&steps| steps != NO_WAY)
    }

    /// The way from `pos` towards the nearest source. `None` on a source, or if there is no way.
    pub fn next_step(&self, pos: Pos) -> Option<Dir> {
        let closer = self.steps(pos)?.checked_sub(1)?;
        Dir::ALL.into_iter().find(|&dir| self.steps(pos.step(dir)) == Some(closer))
    }
}
