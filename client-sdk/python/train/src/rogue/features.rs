//! The numbers that describe a creature, and how they are scaled. Each lies between -1 and 1.

use std::array;

use tenhertz_shared::rogue::{Behaviour, Pos, VIEW_HEIGHT, Weapon};

use super::scene::Figure;

/// Those of a creature that are the same for all who see it.
pub const FIGURE_FEATURES: usize = 9;

/// Offsets are given as a share of this distance.
const FAR: i32 = VIEW_HEIGHT;
/// The share for each offset from `-FAR` to `FAR`. Looking it up is faster than dividing.
const SPANS: [f32; 2 * FAR as usize + 1] = {
    let (mut spans, mut index) = ([0.0; _], 0);
    while index <= 2 * FAR {
        spans[index as usize] = (index - FAR) as f32 / FAR as f32;
        index += 1;
    }
    spans
};

/// The part of an observation that is still to be written. It starts as zeros.
pub struct Cursor<'a>(pub &'a mut [f32]);

impl<'a> Cursor<'a> {
    /// The next part, which has `count` rows.
    pub fn rows<const COLUMNS: usize>(&mut self, count: usize) -> &'a mut [[f32; COLUMNS]] {
        let part = self.0.split_off_mut(..count * COLUMNS).expect("there is room for every part");
        part.as_chunks_mut().0
    }
}

#[inline]
pub fn figure(figure: &Figure) -> [f32; FIGURE_FEATURES] {
    let behaviour = figure.monster.map(|kind| kind.behaviour);
    let attack_ticks = figure.monster.map_or(1, |kind| kind.attack_ticks as i32);
    let [hp, health, level, damage, range, defence, pace, peaceful] = scale_all([
        (figure.hp, 500),
        (figure.hp, figure.max_hp),
        (figure.level, 50),
        damage(figure.weapon, figure.level),
        (figure.weapon.range, 10),
        (figure.defence, 100),
        (1, attack_ticks),
        (matches!(behaviour, Some(Behaviour::Grazer | Behaviour::Timid)).into(), 1),
    ]);
    [hp, health, level, damage, range, defence, pace, peaceful, flag(figure.protected)]
}

/// Scales each value by the number beside it. Together, they take one division for every four.
pub fn scale_all<const N: usize>(shares: [(i32, i32); N]) -> [f32; N] {
    array::from_fn(|index| scale(shares[index].0, shares[index].1))
}

pub fn scale(value: i32, full: i32) -> f32 {
    (value as f32 / full.max(1) as f32).clamp(-1.0, 1.0)
}

pub fn flag(on: bool) -> f32 {
    f32::from(u8::from(on))
}

/// The mean damage, as a share of 50. Both are doubled, since a mean may end in a half.
pub fn damage(weapon: &Weapon, level: i32) -> (i32, i32) {
    (((2.0 * weapon.mean_damage(level)) as i32).max(0), 100)
}

/// Both axes have one scale, so that a policy sees directions undistorted.
pub fn offset(from: Pos, to: Pos) -> [f32; 2] {
    [to.x - from.x, to.y - from.y].map(|span| SPANS[(span.clamp(-FAR, FAR) + FAR) as usize])
}
