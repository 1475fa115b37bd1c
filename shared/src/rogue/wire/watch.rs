//! What a watcher sees: the whole world, and the standings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    BadDelta, Carried, Creature, CreaturePatch, Effect, Equipment, Event, Id, Item, Pile,
    delta::{merge_creatures, merge_items, patch, upsert},
};
use crate::game::{Seat, Tick};

/// The whole world on one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RogueWatchView")]
#[non_exhaustive]
pub struct WatchView {
    /// Ticks until the round ends.
    pub ticks_left: Tick,
    /// Every creature, in id order.
    pub creatures: Vec<Creature>,
    /// Every item on the ground, in id order.
    pub items: Vec<Item>,
    /// All that happened on this tick.
    pub events: Vec<Event>,
    /// The loads that lie on the ground, oldest first. Absent when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub piles: Vec<Pile>,
    /// Every seat, in seat order. Sort by `score` for a ranking.
    pub standings: Vec<Standing>,
    /// What each seat holds, in seat order. Only the admin gets these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inventories: Vec<Inventory>,
}

/// How one seat is faring.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RogueStanding")]
#[non_exhaustive]
pub struct Standing {
    /// The seat.
    pub seat: Seat,
    /// Its creature.
    pub id: Id,
    /// Its player.
    pub name: String,
    /// Points this round.
    pub score: i64,
    /// Killing blows this round.
    pub kills: u32,
    /// Deaths this round.
    pub deaths: u32,
    /// Whether the player is here.
    pub presence: Presence,
}

/// Whether a seat's player is here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Presence {
    /// Connected.
    #[default]
    Playing,
    /// Its connection is down. Its creature stays, and earns nothing.
    Dropped,
    /// It gave up its seat.
    Left,
}

/// The private state of one seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Inventory {
    /// The seat.
    pub seat: Seat,
    /// What it carries.
    pub inventory: Vec<Carried>,
    /// What it wields and wears.
    pub equipment: Equipment,
    /// The potions at work in it.
    pub effects: Vec<Effect>,
}

/// The changes to a [`WatchView`]. An absent key means no change, or no events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "RogueWatchDelta")]
#[non_exhaustive]
pub struct WatchDelta {
    /// Ticks until the round ends.
    pub ticks_left: Option<Tick>,
    /// New creatures, whole, and the changed fields of the others.
    pub creatures: Vec<CreaturePatch>,
    /// Items that appeared or moved, whole.
    pub items: Vec<Item>,
    /// The creatures and items that are no more.
    pub gone: Vec<Id>,
    /// This tick's events. They replace the last tick's.
    pub events: Vec<Event>,
    /// All the piles, if any changed.
    pub piles: Option<Vec<Pile>>,
    /// New seats, whole, and the changed fields of the others.
    pub standings: Vec<StandingPatch>,
    /// The entries that changed, whole.
    pub inventories: Vec<Inventory>,
}

patch! {
    /// A new seat's whole standing, or the fields that changed in a known one.
    StandingPatch for Standing {
        /// The seat.
        pub seat: Seat,
    }
    id: Id, name: String, score: i64, kills: u32, deaths: u32, presence: Presence,
}

impl WatchView {
    /// Turns the view of a delta's `base` into that of its own tick.
    pub fn apply(&mut self, delta: WatchDelta) -> Result<(), BadDelta> {
        self.ticks_left = delta.ticks_left.unwrap_or(self.ticks_left);
        self.events = delta.events;
        if let Some(piles) = delta.piles {
            self.piles = piles;
        }
        for patch in delta.standings {
            let seat = patch.seat;
            if seat.index() == self.standings.len() && patch.name.is_some() {
                self.standings.push(Standing { seat, ..Standing::default() });
            }
            patch.merge(self.standings.get_mut(seat.index()).ok_or(BadDelta(seat.0))?);
        }
        upsert(&mut self.inventories, delta.inventories, |entry| entry.seat);
        merge_items(&mut self.items, delta.items, &delta.gone);
        merge_creatures(&mut self.creatures, delta.creatures, &delta.gone)
    }
}
