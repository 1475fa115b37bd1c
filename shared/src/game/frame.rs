//! The picture of a match that leaves the game thread.

use std::any::Any;

use serde::Serialize;

use super::{Plain, Seat};

/// Who a view is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// A player: what its seat can see, and its own private state.
    Player(Seat),
    /// Any watcher, who may be helping a player: nothing private and nothing hidden.
    Public,
    /// The admin, or the viewer of a finished match: everything.
    Admin,
}

/// An immutable picture of a match after one step, shared by all who see it.
///
/// Making one should be cheap, since that happens on the game thread. Encoding happens later, on
/// other threads, and a frame with many viewers should encode each part once and copy the bytes.
pub trait Frame: Any + Plain + Sync {
    /// Appends the whole view, as one compact JSON object.
    fn write_view(&self, audience: Audience, out: &mut Vec<u8>);

    /// Appends what changed since the previous frame, as one compact JSON object. Returns `false`,
    /// having appended nothing, if there is no such delta; the whole view is then sent.
    fn write_delta(&self, _audience: Audience, _out: &mut Vec<u8>) -> bool {
        false
    }
}

/// Appends `value` as compact JSON.
///
/// # Panics
/// If `value` has no JSON form, as a map with keys that are not strings has none.
pub fn write_json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("wire types have a JSON form");
}
