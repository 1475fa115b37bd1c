//! Which monsters are chasing you or running away, and where they are likely to step.
//!
//! With lag, a player who aims at where such a monster was may never hit it: one that runs is
//! gone, and one that chases can mirror the player's steps for ever.

use std::collections::BTreeMap;

use tenhertz_shared::game::Tick;

use super::{Behaviour, Dir, Id, Pos, Setup, Terrain, View};

/// A monster that steps towards you from further away is not taken to be chasing you.
const CHASE_RANGE: i32 = 6;

/// The living monsters in view, by id. A view does not say what a monster is doing, so that is
/// inferred from one view to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Tracks(BTreeMap<Id, Track>);

#[derive(Clone, Copy, Debug)]
struct Track {
    pos: Pos,
    /// Where it last stood idle. It goes no further than the leash from there.
    home: Pos,
    is_timid: bool,
    step_ticks: Tick,
    /// The ticks until its next step, or 0 if it is neither chasing nor running.
    steps_in: Tick,
}

impl Tracks {
    /// Takes in the server's next view.
    pub fn observe(&mut self, view: &View, setup: &Setup) {
        let you = view.you.pos();
        let tracks = view.creatures.iter().filter(|it| it.is_alive()).filter_map(|monster| {
            let (kind, pos) = (setup.monsters.get(&monster.kind)?, monster.pos());
            let (is_timid, step_ticks) = (kind.behaviour == Behaviour::Timid, kind.step_ticks);
            let idle = Track { pos, home: pos, is_timid, step_ticks, steps_in: 0 };
            let last = self.0.get(&monster.id).unwrap_or(&idle);
            let closes_in = pos.distance(you) < last.pos.distance(you).min(CHASE_RANGE);
            let steps_in = if pos == last.pos {
                // One that was due to step and did not has stopped.
                last.steps_in.saturating_sub(1)
            } else if is_timid || closes_in {
                step_ticks
            } else {
                0
            };
            let home = if steps_in > 0 { last.home } else { pos };
            Some((monster.id, Track { home, steps_in, ..idle }))
        });
        self.0 = tracks.collect();
    }

    /// You attack the creature `id`.
    pub fn provoke(&mut self, id: Id) {
        if let Some(track) = self.0.get_mut(&id).filter(|track| track.is_timid) {
            track.steps_in = track.steps_in.max(1);
        }
    }

    /// Plays the monsters' part of one tick on `view`.
    pub fn advance(&mut self, view: &mut View, setup: &Setup, terrain: &Terrain) {
        let you = view.you.pos();
        for monster in view.creatures.iter_mut().filter(|it| it.is_alive()) {
            let Some(track) = self.0.get_mut(&monster.id) else { continue };
            let is_due = track.steps_in == 1;
            track.steps_in = track.steps_in.saturating_sub(1);
            let range = || setup.weapon(&monster.weapon).map_or(1, |weapon| weapon.range);
            if is_due && (track.is_timid || track.pos.distance(you) > range()) {
                track.step(you, setup.leash, terrain);
                (monster.x, monster.y) = (track.pos.x, track.pos.y);
            }
        }
    }
}

impl Track {
    /// Takes the straightest step towards `you`, or away if it is timid.
    fn step(&mut self, you: Pos, leash: i32, terrain: &Terrain) {
        let sign = if self.is_timid { -1 } else { 1 };
        let gap = |pos: &Pos| sign * ((pos.x - you.x).pow(2) + (pos.y - you.y).pow(2));
        // In a tie, a monster that chases goes east or west.
        let steps = [Dir::East, Dir::West, Dir::North, Dir::South].map(|dir| self.pos.step(dir));
        let is_open = |pos: &Pos| terrain.is_walkable(*pos) && pos.distance(self.home) <= leash;
        self.pos = steps.into_iter().filter(is_open).min_by_key(gap).unwrap_or(self.pos);
        self.steps_in = self.step_ticks;
    }
}
