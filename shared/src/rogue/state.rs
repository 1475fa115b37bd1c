//! The plain data that a round keeps and its frames copy: numbers in place of names, no JSON.

use std::sync::{Arc, OnceLock};

use super::{
    Carried, Effect, EffectKind, Event, Id, ItemKindId, MonsterKindId, Pos, Presence, Slot,
};
use crate::game::{Seat, Tick};

/// What a creature is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    /// The player in this seat.
    Player(Seat),
    /// A monster of this kind.
    Monster(MonsterKindId),
}

/// What anyone can see of a creature: a [`Creature`](super::Creature) without its strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Body {
    /// Its id.
    pub id: Id,
    /// Its tile.
    pub pos: Pos,
    /// What it is.
    pub species: Species,
    /// Hit points. At 0 it is a corpse.
    pub hp: i32,
    /// Hit points when unhurt.
    pub max_hp: i32,
    /// Its level.
    pub level: i32,
    /// Makes it harder to hit.
    pub defence: i32,
    /// What it attacks with.
    pub weapon: ItemKindId,
    /// Whether it cannot be attacked.
    pub protected: bool,
    /// The points that it carries and has not banked.
    pub load: i64,
    /// The ticks for which it has been banking.
    pub banking: u32,
}

impl Body {
    /// Whether it is more than a corpse.
    pub fn is_alive(&self) -> bool {
        self.hp > 0
    }
}

/// An item on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroundItem {
    /// Its id.
    pub id: Id,
    /// Its tile.
    pub pos: Pos,
    /// What it is.
    pub kind: ItemKindId,
}

/// One seat's state, private parts included.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayerState {
    /// Its creature.
    pub body: Body,
    /// Points this round.
    pub score: i64,
    /// Killing blows this round.
    pub kills: u32,
    /// Deaths this round.
    pub deaths: u32,
    /// Ticks until it revives; 0 while alive.
    pub revive_in: Tick,
    /// Whether its player is here.
    pub presence: Presence,
    /// What it holds. Frames share one copy for as long as it does not change.
    pub kit: Arc<Kit>,
}

impl PlayerState {
    /// The kit, to change. The frames that share it keep the old one.
    pub(super) fn kit_mut(&mut self) -> &mut Kit {
        let kit = Arc::make_mut(&mut self.kit);
        kit.json.take();
        kit
    }
}

/// What a player carries, wears and has drunk.
#[derive(Clone, Debug, Default)]
pub struct Kit {
    pub(super) inventory: Vec<Carried<ItemKindId>>,
    /// By [`Slot`].
    pub(super) equipment: [Option<Carried<ItemKindId>>; Slot::ALL.len()],
    pub(super) effects: Vec<Dose>,
    /// The `inventory` and `equipment` fields of a view, once one has been written.
    pub(super) json: OnceLock<Vec<u8>>,
}

impl Kit {
    /// What is carried, in the order it came.
    pub fn inventory(&self) -> &[Carried<ItemKindId>] {
        &self.inventory
    }

    /// The item in each slot that has one.
    #[inline]
    pub fn equipment(&self) -> impl Iterator<Item = (Slot, Carried<ItemKindId>)> + Clone {
        Slot::ALL.iter().zip(&self.equipment).filter_map(|(&slot, &item)| Some((slot, item?)))
    }
}

/// A potion at work. It holds its last tick, not a count, so that a kit need not change each tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dose {
    pub(super) effect: EffectKind,
    pub(super) magnitude: i32,
    pub(super) last_tick: Tick,
}

impl Dose {
    pub(super) fn at(self, now: Tick) -> Effect {
        Effect { effect: self.effect, magnitude: self.magnitude, ticks: self.last_tick - now }
    }
}

/// An event, and where its doer stood. A player is told of it only if it sees both places.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deed {
    pub(super) event: Event<ItemKindId>,
    pub(super) from: Pos,
}
