//! What a game says of a step, for the summary of a replay.

use super::Seat;

/// Something worth telling that happened in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moment {
    /// Such as `bank`. A summary that has no room for every moment takes some of each kind.
    pub kind: &'static str,
    /// How much it matters beside others of its kind. The greatest are told first.
    pub weight: i64,
    /// The players that it is about.
    pub seats: Vec<Seat>,
    /// One sentence without a full stop, such as `ada banked 300 points at (4, 7)`.
    pub text: String,
}

impl Moment {
    /// A moment with these fields, in their order.
    pub fn new(kind: &'static str, weight: i64, seats: &[Seat], text: String) -> Self {
        Self { kind, weight, seats: seats.to_vec(), text }
    }
}
