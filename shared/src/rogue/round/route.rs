//! How a monster finds its way: straight while it can, and otherwise by a bounded search.

use super::numbers::LEASH;
use crate::rogue::{Dir, Pos, Terrain, Window};

/// The search covers the square around a monster's home that holds all it can have walked on.
/// So its cost is bounded, and it always finds the way back.
const RADIUS: i32 = LEASH + 1;
const SIDE: usize = 2 * RADIUS as usize + 1;

/// A route is planned afresh once its goal has moved further than this.
const DRIFT: i32 = 3;

/// Up to 32 steps, two bits each, the next in the lowest bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Route {
    steps: u64,
    length: u8,
    goal: Pos,
}

impl Route {
    /// The tile after `from` on the way to `goal`, or `None` if there is no way near `home`.
    pub(super) fn advance(
        &mut self,
        terrain: &Terrain,
        home: Pos,
        from: Pos,
        goal: Pos,
    ) -> Option<Pos> {
        if self.length == 0 || self.goal.distance(goal) > DRIFT {
            *self = Self::default();
            if let Some(next) = straight(terrain, from, goal) {
                return Some(next);
            }
            *self = search(terrain, Window::square(home, RADIUS), from, goal)?;
        }
        let dir = Dir::ALL[(self.steps & 3) as usize];
        self.steps >>= 2;
        self.length = self.length.checked_sub(1)?;
        Some(from.step(dir))
    }
}

/// The first step of a walk that closes on `goal` with every step, if the plainest such gets there.
fn straight(terrain: &Terrain, from: Pos, goal: Pos) -> Option<Pos> {
    let closer = |&pos: &Pos| {
        let (dx, dy) = (goal.x - pos.x, goal.y - pos.y);
        let across = Pos::new(pos.x + dx.signum(), pos.y);
        let along = Pos::new(pos.x, pos.y + dy.signum());
        let choices = if dx.abs() >= dy.abs() { [across, along] } else { [along, across] };
        choices.into_iter().find(|&next| next != pos && terrain.is_walkable(next))
    };
    let first = closer(&from)?;
    (std::iter::successors(Some(first), closer).last() == Some(goal)).then_some(first)
}

/// Spreads out from `goal` within `area` until it meets `from`. It allocates nothing.
fn search(terrain: &Terrain, area: Window, from: Pos, goal: Pos) -> Option<Route> {
    if !area.contains(goal) {
        return None;
    }
    let cell = |pos: Pos| (pos.y - area.y) as usize * SIDE + (pos.x - area.x) as usize;
    // For each tile reached, the way from it towards the goal.
    let mut onward = [None; SIDE * SIDE];
    let mut queue = [0_u16; SIDE * SIDE];
    onward[cell(goal)] = Some(Dir::North);
    queue[0] = cell(goal) as u16;
    let (mut next, mut end) = (0, 1);
    while next < end {
        let index = usize::from(queue[next]);
        let pos = Pos::new(area.x + (index % SIDE) as i32, area.y + (index / SIDE) as i32);
        if pos == from {
            return Some(follow(from, goal, |pos| onward[cell(pos)]));
        }
        for neighbour in Dir::ALL.map(|dir| pos.step(dir)) {
            if area.contains(neighbour)
                && onward[cell(neighbour)].is_none()
                && terrain.is_walkable(neighbour)
            {
                onward[cell(neighbour)] = neighbour.dir_to(pos);
                queue[end] = cell(neighbour) as u16;
                end += 1;
            }
        }
        next += 1;
    }
    None
}

fn follow(mut pos: Pos, goal: Pos, onward: impl Fn(Pos) -> Option<Dir>) -> Route {
    let mut route = Route { goal, ..Route::default() };
    while let Some(dir) = onward(pos).filter(|_| pos != goal && route.length < 32) {
        // `Dir::ALL` is in the order of the discriminants.
        route.steps |= (dir as u64) << (2 * route.length);
        route.length += 1;
        pos = pos.step(dir);
    }
    route
}
