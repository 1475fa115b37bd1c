//! Tiles, directions, windows and sight: the geometry that the rules and the bots must agree on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many tiles a player sees from west to east.
pub const VIEW_WIDTH: i32 = 80;
/// How many tiles a player sees from north to south.
pub const VIEW_HEIGHT: i32 = 40;

/// A tile.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct Pos {
    /// From the west edge.
    pub x: i32,
    /// From the north edge.
    pub y: i32,
}

impl Pos {
    /// The tile at (`x`, `y`).
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The Manhattan distance, by which every range and reach is measured.
    pub const fn distance(self, other: Self) -> i32 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }

    /// The next tile in `dir`.
    pub const fn step(self, dir: Dir) -> Self {
        match dir {
            Dir::North => Self::new(self.x, self.y - 1),
            Dir::South => Self::new(self.x, self.y + 1),
            Dir::East => Self::new(self.x + 1, self.y),
            Dir::West => Self::new(self.x - 1, self.y),
        }
    }

    /// The direction of `next`, if it is exactly one step away.
    pub fn dir_to(self, next: Self) -> Option<Dir> {
        Dir::ALL.into_iter().find(|&dir| self.step(dir) == next)
    }
}

/// A way to step. There are no diagonals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dir {
    /// Towards smaller `y`.
    North,
    /// Towards greater `y`.
    South,
    /// Towards greater `x`.
    East,
    /// Towards smaller `x`.
    West,
}

impl Dir {
    /// All four.
    pub const ALL: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Its west edge.
    pub x: i32,
    /// Its north edge.
    pub y: i32,
    /// Its width in tiles.
    pub width: i32,
    /// Its height in tiles.
    pub height: i32,
}

impl Window {
    /// What a player at `pos` sees of a `width` × `height` world: 80 × 40 tiles around it, pushed
    /// back inside the map. Walls hide nothing.
    #[inline]
    pub fn around(pos: Pos, width: i32, height: i32) -> Self {
        Self {
            x: (pos.x - VIEW_WIDTH / 2).min(width - VIEW_WIDTH).max(0),
            y: (pos.y - VIEW_HEIGHT / 2).min(height - VIEW_HEIGHT).max(0),
            width: VIEW_WIDTH.min(width),
            height: VIEW_HEIGHT.min(height),
        }
    }

    /// The square that reaches `radius` tiles from `centre` each way. It may overhang the map.
    pub const fn square(centre: Pos, radius: i32) -> Self {
        let side = 2 * radius + 1;
        Self { x: centre.x - radius, y: centre.y - radius, width: side, height: side }
    }

    /// Whether `pos` lies inside.
    #[inline]
    pub const fn contains(self, pos: Pos) -> bool {
        // A negative offset wraps to a huge one, so one comparison checks both edges.
        (((pos.x - self.x) as u32) < self.width as u32)
            & (((pos.y - self.y) as u32) < self.height as u32)
    }
}

/// Whether no tile strictly between `from` and `to` is `solid`. It is the same in both directions.
///
/// The line is sampled once per tile along its longer axis. Where it runs exactly between two
/// tiles, it is blocked only if both are solid.
pub fn line_of_sight(from: Pos, to: Pos, solid: impl Fn(Pos) -> bool) -> bool {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let steps = dx.abs().max(dy.abs());
    (1..steps).all(|i| {
        // With a bias of 0 a half rounds up, and with 1 it rounds down.
        let round = |span: i32, bias: i32| (2 * span * i + steps - bias).div_euclid(2 * steps);
        let tile = |bias| Pos::new(from.x + round(dx, bias), from.y + round(dy, bias));
        !solid(tile(0)) || !solid(tile(1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_pushed_back_inside_the_map() {
        let corner = |x, y| {
            let window = Window::around(Pos::new(x, y), 160, 190);
            (window.x, window.y)
        };
        assert_eq!([corner(3, 3), corner(80, 95), corner(159, 189)], [(0, 0), (40, 75), (80, 150)]);
        let small = Window::around(Pos::new(9, 4), 10, 5);
        assert_eq!(small, Window { x: 0, y: 0, width: 10, height: 5 });
        assert!(small.contains(Pos::new(9, 4)));
        assert!(!small.contains(Pos::new(10, 4)) && !small.contains(Pos::new(0, -1)));
    }

    #[test]
    fn sight_is_blocked_by_what_lies_between_and_is_symmetric() {
        let wall = |pos: Pos| pos.x == 2 && pos.y != 3;
        assert!(!line_of_sight(Pos::new(0, 0), Pos::new(4, 0), wall));
        assert!(line_of_sight(Pos::new(0, 3), Pos::new(4, 3), wall));
        let tiles = || (0..49).map(|n| Pos::new(n % 7, n / 7));
        for (a, b) in tiles().flat_map(|a| tiles().map(move |b| (a, b))) {
            assert_eq!(line_of_sight(a, b, wall), line_of_sight(b, a, wall), "{a:?} {b:?}");
        }
    }
}
