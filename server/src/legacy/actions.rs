//! Turns an old action into one of rogue's, and what came of it into a reply.

use std::sync::Arc;

use pathfinding::prelude::bfs;
use tenhertz_shared::rogue::{self, Dir, Id, ItemClass, Pos};

use super::{
    definitions,
    scene::SceneEvent,
    sight::Sight,
    wire::{Action, AttackResult, Event, Position, Reply, StepFailure},
};

/// An item can be taken from the player's own tile or the next.
const PICK_UP_RANGE: i32 = 1;

/// An action for the loop, and the replies for its two outcomes.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub action: rogue::Action,
    pub if_played: Reply,
    pub if_refused: Reply,
}

impl Move {
    pub const WAIT: Self =
        Self { action: rogue::Action::Wait, if_played: Reply::Null, if_refused: Reply::Null };

    /// The reply for a player with the creature `me`, given the `events` since the move was made.
    pub fn reply(&self, played: bool, me: Id, events: &[Arc<[SceneEvent]>]) -> Reply {
        let own = events.iter().flat_map(|tick| tick.iter()).filter(|h| h.cast[0] == me);
        let mut hits = own.filter_map(|scene_event| match scene_event.event {
            Event::Attack { hit: true, damage_done, .. } => Some(damage_done),
            _ => None,
        });
        match self.if_played {
            _ if !played => self.if_refused,
            Reply::Attack { target_creature_id, .. } => {
                hits.next_back().map_or(self.if_played, |damage_dealt| Reply::Attack {
                    result: AttackResult::Hit,
                    damage_dealt,
                    target_creature_id,
                })
            }
            reply => reply,
        }
    }
}

/// The move for `action`, or the reply if the frame in `sight` shows that there is none to make.
/// Answering those here spares the player the tick, as the original does.
pub(super) fn interpret(action: Action, sight: Sight) -> Result<Move, Reply> {
    let if_refused = refusal(action, sight);
    let possible = sight.me.body.is_alive().then(|| attempt(action, sight)).flatten();
    let (action, if_played) = possible.ok_or(if_refused)?;
    Ok(Move { action, if_played, if_refused })
}

fn attempt(action: Action, sight: Sight) -> Option<(rogue::Action, Reply)> {
    let Sight { round, scene, me, window } = sight;
    let carried = |id| me.held.inventory.iter().find(|item| i64::from(item.id.0) == id);
    Some(match action {
        Action::Step { destination } => {
            let (from, to) =
                (me.body.pos(), on_map(destination, round.setup.width, round.setup.height)?);
            let action = match from.dir_to(to) {
                Some(dir) if round.scenery.terrain.is_walkable(to) => rogue::Action::Step { dir },
                None if from == to => rogue::Action::Wait,
                _ => return None,
            };
            (
                action,
                Reply::Step { success: true, new_position: Some(destination), fail_reason: None },
            )
        }
        Action::Attack { target_creature_id } => {
            let target = scene.creature(Id(target_creature_id.try_into().ok()?))?;
            let is_foe =
                target.id != me.body.id && target.is_alive() && window.contains(target.pos());
            let (from, range) = (me.body.pos(), round.setup.weapon(&me.body.weapon)?.range);
            if !is_foe || target.protected || from.distance(target.pos()) > range {
                return None;
            }
            // The Java library checks only the distance, so its bots would repeat this for ever.
            if !round.scenery.terrain.line_of_sight(from, target.pos()) {
                let dir = step_towards(target.pos(), range, sight)?;
                return Some((rogue::Action::Step { dir }, refusal(action, sight)));
            }
            let miss =
                Reply::Attack { result: AttackResult::Miss, damage_dealt: 0, target_creature_id };
            (rogue::Action::Attack { target: target.id }, miss)
        }
        Action::MoveItem { object_id, drop_item } => {
            let action = if drop_item {
                rogue::Action::Drop { item: carried(object_id)?.id }
            } else {
                let item = scene.world.items.iter().find(|it| i64::from(it.id.0) == object_id)?;
                let is_near = me.body.pos().distance(item.pos()) <= PICK_UP_RANGE;
                let has_room = me.held.inventory.len() < round.setup.inventory_limit;
                (is_near && has_room).then_some(rogue::Action::PickUp { item: item.id })?
            };
            (action, Reply::MoveItem { success: true, object_id, drop_item })
        }
        Action::Equip { object_id } => {
            let item = carried(object_id)?;
            round.setup.items.get(&item.kind)?.slot()?;
            (rogue::Action::Equip { item: item.id }, Reply::Equip { success: true, object_id })
        }
        Action::Drink { id } => {
            let item = carried(id)?;
            let ItemClass::Potion(potion) = round.setup.items.get(&item.kind)?.class else {
                return None;
            };
            let effect = definitions::effect(potion.effect, potion.magnitude, potion.ticks);
            (rogue::Action::Drink { item: item.id }, Reply::Drink { success: true, id, effect })
        }
        Action::Null => return None,
    })
}

/// The first step of the shortest walk to `target` within the view. That is the way that a bot
/// takes by itself once it is out of range, so the two never undo each other's steps. Where there
/// is no such walk, it leads to the nearest tile from which a weapon of `range` can strike.
fn step_towards(target: Pos, range: i32, Sight { round, me, window, .. }: Sight) -> Option<Dir> {
    let (from, terrain) = (me.body.pos(), &round.scenery.terrain);
    let neighbours = |pos: &Pos| {
        let all = Dir::ALL.map(|dir| pos.step(dir)).into_iter();
        all.filter(|&next| window.contains(next) && terrain.is_walkable(next))
    };
    let can_strike =
        |&pos: &Pos| pos.distance(target) <= range && terrain.line_of_sight(pos, target);
    let walk = bfs(&from, neighbours, |&pos| pos == target)
        .or_else(|| bfs(&from, neighbours, can_strike))?;
    from.dir_to(*walk.get(1)?)
}

fn refusal(action: Action, Sight { round, me, .. }: Sight) -> Reply {
    let alive = me.body.is_alive();
    match action {
        Action::Step { destination } => {
            let blocked =
                alive && on_map(destination, round.setup.width, round.setup.height).is_some();
            let reason = if blocked { StepFailure::Blocked } else { StepFailure::Other };
            Reply::Step { success: false, new_position: None, fail_reason: Some(reason) }
        }
        Action::Attack { target_creature_id } => Reply::Attack {
            result: AttackResult::CouldNotAttack,
            damage_dealt: 0,
            target_creature_id: if alive { -1 } else { target_creature_id },
        },
        Action::MoveItem { object_id, drop_item } => {
            Reply::MoveItem { success: false, object_id, drop_item }
        }
        Action::Equip { object_id } => Reply::Equip { success: false, object_id },
        Action::Drink { id } => Reply::Drink { success: false, id, effect: None },
        Action::Null => Reply::Null,
    }
}

/// Checked before any arithmetic, since a client may send any number.
fn on_map(Position { x, y }: Position, width: i32, height: i32) -> Option<Pos> {
    ((0..width).contains(&x) && (0..height).contains(&y)).then_some(Pos::new(x, y))
}
