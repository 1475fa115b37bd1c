//! Why a result changes no rating.

use serde::{Deserialize, Serialize};

/// Its serde name is the `unrated_reason` that clients get and the database keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unrated {
    Guest,
    GuestOpponent,
    SameAccount,
    NamedRoom,
    ChosenOpponents,
    CustomOptions,
    Arranged,
    NamedWorld,
    JoinedLate,
    CutShort,
    HouseCopy,
    NoOpponent,
    Void,
    Stage,
    LeftForStage,
    Trial,
    /// The result is from before reasons were kept, or its reason is from a later release.
    #[serde(other)]
    NotRecorded,
}

impl Unrated {
    pub fn code(self) -> String {
        serde_json::from_value(serde_json::json!(self)).expect("a variant is a string")
    }

    pub fn from_code(code: Option<String>) -> Self {
        serde_json::from_value(code.into()).unwrap_or(Self::NotRecorded)
    }

    /// What pages say.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Guest => "played as a guest",
            Self::GuestOpponent => "an opponent was a guest",
            Self::SameAccount => "all were bots of one account",
            Self::NamedRoom => "played in a named room",
            Self::ChosenOpponents => "the opponents were chosen",
            Self::CustomOptions => "the options were not standard",
            Self::Arranged => "an arranged practice match",
            Self::NamedWorld => "chose its world by name",
            Self::JoinedLate => "joined after the first fifth",
            Self::CutShort => "the match was cut short",
            Self::HouseCopy => "a second copy of a house bot",
            Self::NoOpponent => "no real game against a rated opponent",
            Self::Void => "the organiser made it void",
            Self::Stage => "part of a stage",
            Self::LeftForStage => "was moved to a stage",
            Self::Trial => "the trial of a new version",
            Self::NotRecorded => "the reason was not recorded",
        }
    }
}
