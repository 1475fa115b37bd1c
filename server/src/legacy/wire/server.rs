//! What an old client is sent.

use serde::{Deserialize, Serialize};

use super::{Effect, FrameUpdate, Position, UiUpdate};

/// A message to a client.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(in crate::legacy) enum ServerMessage {
    #[serde(rename = "ClientConnectResponse")]
    Connected { connect_result: ConnectResult, round_entered: Option<i64> },
    #[serde(rename = "JsonFrameUpdate")]
    Frame(FrameUpdate),
    #[serde(rename = "JsonActionMessageResponse")]
    Reply { message_id: i64, action_response: Reply },
    #[serde(rename = "JsonHealthCheck")]
    HealthCheck { id: i64 },
    /// The player is dead. The client discards its bot and connects afresh, once for each number.
    #[serde(rename = "JsonClientInterrupt")]
    Interrupt { round: i64, interrupt_number: i32 },
    #[serde(rename = "JsonRoundComplete")]
    RoundComplete { next_round_in_seconds: i32 },
    #[serde(rename = "JsonUpdateBrowserUI")]
    Ui(UiUpdate),
}

/// The answer to `ClientConnect`. The client retries after every failure, for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(in crate::legacy) enum ConnectResult {
    Success,
    FailInvalidClientApiVersion,
    FailInvalidCredentials,
    /// The client asks again in 10 s.
    FailRoundNotStarted,
    /// The client starts afresh in 7 s.
    FailRoundOver,
    FailOther,
}

/// What came of an action. Unused fields are null: the client throws on a missing one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(in crate::legacy) enum Reply {
    #[serde(rename = "JsonStepActionResponse")]
    Step { success: bool, new_position: Option<Position>, fail_reason: Option<StepFailure> },
    #[serde(rename = "JsonCombatActionResponse")]
    Attack { result: AttackResult, damage_dealt: i32, target_creature_id: i64 },
    #[serde(rename = "JsonPickUpItemActionResponse")]
    MoveItem { success: bool, object_id: i64, drop_item: bool },
    #[serde(rename = "JsonEquipActionResponse")]
    Equip { success: bool, object_id: i64 },
    #[serde(rename = "JsonDrinkItemActionResponse")]
    Drink { success: bool, id: i64, effect: Option<Effect> },
    #[serde(rename = "JsonNullActionResponse")]
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(in crate::legacy) enum StepFailure {
    /// A wall, or a tile that is not next to the player.
    Blocked,
    /// The player is dead, or the tile is off the map.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(in crate::legacy) enum AttackResult {
    Hit,
    Miss,
    CouldNotAttack,
}
