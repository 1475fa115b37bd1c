//! What a match is played for. It is fixed when the room opens, and stored with the result.

use std::sync::Arc;

use super::Unrated;

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub admission: Admission,
    pub purpose: Purpose,
    /// Why no result is rated. With `None`, some may still be left out, such as a guest's.
    pub unrated: Option<Unrated>,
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
    /// The terms of a server's own room, or of a match that is played for nothing more. Only
    /// matchmaking with `standard` options is rated.
    pub fn new(admission: Admission, standard: bool, season: Arc<str>) -> Self {
        let (purpose, unrated) = match admission {
            Admission::Public => (Purpose::Ladder, (!standard).then_some(Unrated::CustomOptions)),
            Admission::Named => (Purpose::Practice, Some(Unrated::NamedRoom)),
            Admission::Private => (Purpose::Practice, Some(Unrated::ChosenOpponents)),
            Admission::Arranged => (Purpose::Practice, Some(Unrated::Arranged)),
        };
        Self { admission, purpose, unrated, season }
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
