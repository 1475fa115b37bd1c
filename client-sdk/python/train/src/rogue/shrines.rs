//! What an observation has in shrines, after all that it has in classic.

use tenhertz_sdk::rogue::DistanceField;
use tenhertz_shared::{
    game::Tick,
    rogue::{Dir, Pos, Terrain, Window},
};

use super::{
    encoding::PLAYERS,
    features::{Cursor, flag, offset, scale},
    nearest::Layer,
    scene::{Figure, Scene, Target},
};

const SHRINES: usize = 4;
const PILES: usize = 4;
/// Loads and piles are given as a share of this many points.
const FULL_LOAD: i32 = 5000;

/// Name, rows and columns, in order.
pub const PARTS: [(&str, usize, usize); 4] =
    [("bank", 1, 9), ("shrines", SHRINES, 2), ("loads", PLAYERS, 2), ("piles", PILES, 4)];

pub struct Shrines {
    tiles: Layer<Pos>,
    /// To the nearest shrine.
    walks: DistanceField,
    bank_ticks: i32,
}

impl Shrines {
    pub fn new(terrain: &Terrain, bank_ticks: Tick) -> Self {
        let tiles = terrain.marked(|tile| tile.shrine);
        let walks = DistanceField::new(terrain, tiles.iter().copied());
        Self { tiles: Layer::new(tiles, |&pos| pos), walks, bank_ticks: bank_ticks as i32 }
    }

    /// `players` are those in the observation's rows.
    pub fn encode(
        &self,
        scene: &Scene,
        you: &Figure,
        window: Window,
        players: &[Option<&Target>; PLAYERS],
        out: &mut Cursor,
    ) {
        let steps = |pos| self.walks.steps(pos).map_or(i32::MAX, |steps| steps as i32);
        let walk = steps(you.pos);
        let spare = (scene.ticks_left as i32 - self.bank_ticks).saturating_sub(walk);
        let [load, banking] = self.load(you.load, you.banking);
        let [north, south, east, west] = Dir::ALL.map(|dir| flag(steps(you.pos.step(dir)) < walk));
        let (is_there, walk, spare) = (flag(walk == 0), scale(walk, 50), scale(spare, 100));
        out.rows(1)[0] = [load, banking, is_there, walk, spare, north, south, east, west];

        let shrines = self.tiles.nearest::<SHRINES>(you.pos, window);
        for (row, &pos) in out.rows(SHRINES).iter_mut().zip(shrines.into_iter().flatten()) {
            *row = offset(you.pos, pos);
        }
        for (row, other) in out.rows(PLAYERS).iter_mut().zip(players.iter().flatten()) {
            *row = self.load(other.load, other.banking);
        }
        let piles = scene.piles.nearest::<PILES>(you.pos, window);
        for (row, pile) in out.rows(PILES).iter_mut().zip(piles.into_iter().flatten()) {
            let [dx, dy] = offset(you.pos, pile.pos());
            *row = [1.0, dx, dy, points(pile.points)];
        }
    }

    fn load(&self, load: i64, banking: u32) -> [f32; 2] {
        [points(load), scale(banking as i32, self.bank_ticks)]
    }
}

fn points(points: i64) -> f32 {
    scale(points.min(FULL_LOAD.into()) as i32, FULL_LOAD)
}
