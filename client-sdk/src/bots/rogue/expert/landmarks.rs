//! The length of the walk between any two tiles, estimated without a search.
//!
//! A walk from A to B is at least as long as the difference between their walks to any third tile.
//! With a dozen such tiles, spread over the map, that bound notices most rivers and walls.

use crate::rogue::{DistanceField, Pos, World};

const COUNT: usize = 12;

pub(super) struct Landmarks(Vec<DistanceField>);

/// A tile, and its walk to each landmark.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pos: Pos,
    walks: [i32; COUNT],
}

impl Landmarks {
    /// Each landmark is as far as can be from the earlier ones. The first is where you stand.
    pub fn new(world: &World) -> Self {
        let terrain = world.terrain();
        let mut fields = vec![DistanceField::new(terrain, [world.you().pos()])];
        let candidates: Vec<_> = terrain.positions().step_by(7).collect();
        while fields.len() < COUNT {
            let gap = |pos: &&Pos| fields.iter().map(|field| field.steps(**pos)).min();
            fields.push(DistanceField::new(terrain, candidates.iter().max_by_key(gap).copied()));
        }
        Self(fields)
    }

    pub fn first(&self) -> &DistanceField {
        &self.0[0]
    }

    pub fn place(&self, pos: Pos) -> Place {
        Place { pos, walks: std::array::from_fn(|i| self.0[i].steps(pos).unwrap_or(0) as i32) }
    }
}

impl Place {
    pub fn walk_to(&self, other: &Self) -> f64 {
        let bounds = self.walks.iter().zip(&other.walks).map(|(a, b)| (a - b).abs());
        bounds.fold(self.pos.distance(other.pos), i32::max).into()
    }
}
