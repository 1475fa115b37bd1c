//! What happened during one tick. Steps are not events: positions show them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Id;
use crate::rogue::Pos;

/// The kinds of event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// `by` hit `target` for `damage`.
    Hit,
    /// `by` attacked `target` and missed.
    Miss,
    /// `by` killed `target`.
    Kill,
    /// `by` came back to life.
    Revive,
    /// `by` picked up the item `target`, a `kind`.
    PickUp,
    /// `by` dropped the item `target`, a `kind`, by choice or in dying.
    Drop,
    /// `by` equipped the item `target`, a `kind`.
    Equip,
    /// `by` drank the item `target`, a `kind`.
    Drink,
    /// `by` banked `points` at a shrine, and was healed.
    Bank,
    /// `by` dropped its load of `points`, in dying or in leaving.
    DropLoad,
    /// `by` took `points` from a pile.
    TakeLoad,
    /// An event from a newer server. Ignore it.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// Something that a creature did this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Event")]
#[non_exhaustive]
pub struct Event<Kind = String> {
    /// What happened.
    #[serde(rename = "type")]
    pub what: EventKind,
    /// Where: the target's tile in a fight, and otherwise that of `by`.
    pub x: i32,
    /// See `x`.
    pub y: i32,
    /// The creature that did it.
    pub by: Id,
    /// The creature or item that it was done to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Id>,
    /// The hit points that a `hit` took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<i32>,
    /// The item's kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The points that were banked, dropped or taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<i64>,
}

impl<Kind> Event<Kind> {
    /// Where it happened.
    pub fn pos(&self) -> Pos {
        Pos::new(self.x, self.y)
    }
}
