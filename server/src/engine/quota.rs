//! Counts rooms and their bundled opponents against the server's limits.

use std::collections::HashMap;

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use super::{JoinRequest, Member, Settings};
use crate::base::Admission;

/// The last quarter of the bundled bots goes only to rooms that ask for at most this many. So one
/// client that opens many large rooms leaves some for everyone else.
const FEW_OPPONENTS: usize = 3;

/// Whose limit a named or private room counts against.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Opener {
    Account(i64),
    /// A guest costs nothing to make, so all of them share one limit.
    Guests,
}

/// What one room counts for.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    opener: Option<Opener>,
    pub opponents: usize,
}

impl Claim {
    /// For the room that `request` would open.
    pub fn of(member: &Member, request: &JoinRequest) -> Self {
        let opener = member.who.account.map_or(Opener::Guests, Opener::Account);
        let opener = (request.admission() != Admission::Public).then_some(opener);
        Self { opener, opponents: request.opponents.len() }
    }
}

/// A limit that a new room would pass.
#[derive(Clone, Copy)]
pub(super) enum Shortage {
    Rooms,
    RoomsOf(Opener),
    Opponents,
}

impl Shortage {
    /// Whether it would help to close a room with this claim.
    pub fn is_eased_by(self, claim: Claim) -> bool {
        match self {
            Self::Rooms => true,
            Self::RoomsOf(opener) => claim.opener == Some(opener),
            Self::Opponents => claim.opponents > 0,
        }
    }

    pub fn refusal(self, settings: &Settings) -> ErrorMessage {
        let Settings { max_rooms, max_rooms_per_player, .. } = settings;
        match self {
            Self::Rooms => ErrorCode::ServerFull.because(format!(
                "the server is at its limit of {max_rooms} rooms; try again later"
            )),
            Self::RoomsOf(Opener::Account(_)) => ErrorCode::RateLimited.because(format!(
                "an account may have {max_rooms_per_player} rooms open; leave one"
            )),
            Self::RoomsOf(Opener::Guests) => ErrorCode::ServerFull
                .because("guests have opened all the rooms that they may; sign in with a password"),
            Self::Opponents => ErrorCode::ServerFull
                .because("too many bundled bots are playing; ask for fewer `opponents`, or wait"),
        }
    }
}

/// The sum of all claims.
#[derive(Default)]
pub(super) struct Quota {
    rooms: usize,
    by_opener: HashMap<Opener, usize>,
    opponents: usize,
}

impl Quota {
    pub fn shortage(&self, claim: Claim, settings: &Settings) -> Option<Shortage> {
        let is_at_limit = |opener: &Opener| {
            let limit = match opener {
                Opener::Account(_) => settings.max_rooms_per_player,
                Opener::Guests => settings.max_rooms.div_ceil(2),
            };
            self.by_opener.get(opener) >= Some(&limit)
        };
        let kept = if claim.opponents > FEW_OPPONENTS { settings.max_opponents / 4 } else { 0 };
        if let Some(opener) = claim.opener.filter(is_at_limit) {
            Some(Shortage::RoomsOf(opener))
        } else if claim.opponents > 0
            && self.opponents + claim.opponents + kept > settings.max_opponents
        {
            Some(Shortage::Opponents)
        } else {
            (self.rooms >= settings.max_rooms).then_some(Shortage::Rooms)
        }
    }

    pub fn add(&mut self, claim: Claim) {
        self.rooms += 1;
        self.opponents += claim.opponents;
        if let Some(opener) = claim.opener {
            *self.by_opener.entry(opener).or_default() += 1;
        }
    }

    pub fn remove(&mut self, claim: Claim) {
        self.rooms -= 1;
        self.opponents -= claim.opponents;
        if let Some(opener) = claim.opener
            && let Some(count) = self.by_opener.remove(&opener).filter(|count| *count > 1)
        {
            self.by_opener.insert(opener, count - 1);
        }
    }
}
