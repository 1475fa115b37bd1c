//! What a match is played for. It is fixed when the room opens, and stored with the result.

use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub admission: Admission,
    pub purpose: Purpose,
    /// Whether results may change ratings. Some seats may still be left out, such as a guest's.
    pub rated: bool,
    pub season: Arc<str>,
}

/// How players get into a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    /// By matchmaking.
    Public,
    /// By the room's name.
    Named,
    /// It holds one player, and the house bots that the player asked for.
    Private,
    /// Whoever arranged the match chose the players.
    Arranged,
}

/// Why a match is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// For a place on the leaderboard.
    Ladder,
    Practice,
}

impl Terms {
    /// The terms of a match that changes no rating.
    pub fn practice(admission: Admission, season: Arc<str>) -> Self {
        Self { admission, purpose: Purpose::Practice, rated: false, season }
    }
}

impl Admission {
    /// As the database has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Named => "named",
            Self::Private => "private",
            Self::Arranged => "arranged",
        }
    }
}

impl Purpose {
    /// As the database has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ladder => "ladder",
            Self::Practice => "practice",
        }
    }
}
