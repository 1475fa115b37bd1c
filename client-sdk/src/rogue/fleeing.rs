//! Which monsters are running away, and where they are likely to step.
//!
//! With lag, a player who aims at where such a monster was never hits it. Other monsters come to
//! the player or stay put, so they need no prediction.

use std::collections::BTreeMap;

use tenhertz_shared::game::Tick;

use super::{Behaviour, Dir, Id, Pos, Setup, Terrain, View};

/// The living timid monsters in view, by id. A view does not say what a monster is doing, so that
/// is inferred from one view to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct TimidMonsters(BTreeMap<Id, Track>);

#[derive(Clone, Copy, Debug)]
struct Track {
    pos: Pos,
    /// Where it last stood idle. It runs no further than the leash from there.
    home: Pos,
    step_ticks: Tick,
    /// While it is running, the ticks until its next step, from 1.
    steps_in: Option<Tick>,
}

impl TimidMonsters {
    /// Takes in the server's next view.
    pub fn observe(&mut self, view: &View, setup: &Setup) {
        let tracks = view.creatures.iter().filter(|it| it.is_alive()).filter_map(|monster| {
            let kind = setup.monsters.get(&monster.kind)?;
            (kind.behaviour == Behaviour::Timid).then(|| {
                let (pos, step_ticks) = (monster.pos(), kind.step_ticks);
                let last = self.0.get(&monster.id);
                let steps_in = match last {
                    Some(last) if last.pos != pos => Some(step_ticks),
                    // One that was due to step and did not has stopped running.
                    _ => last.and_then(|last| last.steps_in).filter(|&n| n > 1).map(|n| n - 1),
                };
                let home = last.filter(|_| steps_in.is_some()).map_or(pos, |last| last.home);
                (monster.id, Track { pos, home, step_ticks, steps_in })
            })
        });
        self.0 = tracks.collect();
    }

    /// You attack the creature `id`.
    pub fn provoke(&mut self, id: Id) {
        if let Some(track) = self.0.get_mut(&id) {
            track.steps_in.get_or_insert(1);
        }
    }

    /// Plays their part of one tick on `view`.
    pub fn advance(&mut self, view: &mut View, setup: &Setup, terrain: &Terrain) {
        let you = view.you.pos();
        for monster in view.creatures.iter_mut().filter(|it| it.is_alive()) {
            let Some(track) = self.0.get_mut(&monster.id) else { continue };
            match track.steps_in {
                Some(..=1) => {
                    // Of the steps that gain as much, the rules draw one. This takes the straightest.
                    let gap = |pos: &Pos| (pos.x - you.x).pow(2) + (pos.y - you.y).pow(2);
                    let steps = Dir::ALL.into_iter().map(|dir| track.pos.step(dir));
                    let open = steps.filter(|&pos| {
                        terrain.is_walkable(pos) && pos.distance(track.home) <= setup.leash
                    });
                    track.pos = open.min_by_key(|pos| -gap(pos)).unwrap_or(track.pos);
                    track.steps_in = Some(track.step_ticks);
                    (monster.x, monster.y) = (track.pos.x, track.pos.y);
                }
                steps_in => track.steps_in = steps_in.map(|ticks| ticks - 1),
            }
        }
    }
}
