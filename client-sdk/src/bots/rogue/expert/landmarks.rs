//! The length of the walk between any two tiles, estimated without a search.
//!
//! A walk from A to B is at least as long as the difference between their walks to any third tile.
//! With a dozen such tiles, spread over the map, that bound notices most rivers and walls.

use crate::rogue::{DistanceField, Pos, Terrain, World};

const COUNT: usize = 12;
/// One tile in so many is tried as a landmark.
const SAMPLE_STRIDE: usize = 7;

pub(super) struct Landmarks(Vec<DistanceField>);

/// A tile, and its walk to each landmark.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pos: Pos,
    walks: [i32; COUNT],
}

impl Landmarks {
    /// The first landmark is where you stand.
    pub fn new(world: &World) -> Self {
        Self(vec![DistanceField::new(world.terrain(), [world.you().pos()])])
    }

    /// Adds a landmark as far as can be from the others, unless there are enough. Each needs a
    /// search of the whole map, so making them all at once would be too much for one tick.
    pub fn add_one(&mut self, terrain: &Terrain) {
        if self.0.len() < COUNT {
            let gap = |pos: &Pos| self.0.iter().map(|field| field.steps(*pos)).min();
            let furthest = terrain.positions().step_by(SAMPLE_STRIDE).max_by_key(gap);
            self.0.push(DistanceField::new(terrain, furthest));
        }
    }

    pub fn first(&self) -> &DistanceField {
        &self.0[0]
    }

    pub fn place(&self, pos: Pos) -> Place {
        let walk = |index: usize| self.0.get(index).and_then(|field| field.steps(pos));
        Place { pos, walks: std::array::from_fn(|index| walk(index).unwrap_or(0) as i32) }
    }
}

impl Place {
    pub fn walk_to(&self, other: &Self) -> f64 {
        let bounds = self.walks.iter().zip(&other.walks).map(|(a, b)| (a - b).abs());
        bounds.fold(self.pos.distance(other.pos), i32::max).into()
    }
}
