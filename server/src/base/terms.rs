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
    pub stage: Option<StageRound>,
}

/// One round of a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StageRound {
    /// The stage's id in the database.
    pub id: i64,
    pub name: Arc<str>,
    /// From 1.
    pub round: u32,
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
    Stage,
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
        Self { admission, purpose, unrated, season, stage: None }
    }

    /// The terms of a hosted match outside a stage. Unless it is `unrated`, it is on the ladder.
    pub fn hosted(unrated: Option<Unrated>, season: Arc<str>) -> Self {
        let purpose = if unrated.is_some() { Purpose::Practice } else { Purpose::Ladder };
        Self { admission: Admission::Arranged, purpose, unrated, season, stage: None }
    }

    pub fn of_stage(round: StageRound, season: Arc<str>) -> Self {
        let (admission, purpose) = (Admission::Arranged, Purpose::Stage);
        Self { admission, purpose, unrated: Some(Unrated::Stage), season, stage: Some(round) }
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
            Self::Stage => "stage",
        }
    }
}
