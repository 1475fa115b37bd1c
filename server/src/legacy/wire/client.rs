//! What an old client sends.
//!
//! As in the original, a missing field takes its zero value, and an unknown one spoils the message
//! unless it is inside `action`.

use serde::{Deserialize, Serialize};

use super::Position;

/// A message from a client. It has no `Debug`, so that a password cannot reach a log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(in crate::legacy) enum ClientMessage {
    #[serde(rename = "ClientConnect")]
    Connect(Connect),
    #[serde(rename = "JsonActionMessage")]
    Action {
        #[serde(default)]
        message_id: i64,
        action: Action,
    },
    #[serde(rename = "JsonHealthCheckResponse")]
    Healthy {
        #[serde(default)]
        id: i64,
    },
}

/// The first message on every socket.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(in crate::legacy) struct Connect {
    /// Names the installation, which keeps it on disk.
    pub uuid: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub client_version: Option<String>,
    /// The round to resume.
    pub round_to_enter: Option<i64>,
    /// Stored replies with higher ids are sent again.
    pub last_action_response_received: Option<i64>,
    /// Whether the client remembers nothing, and counts its actions from 0 again.
    pub initial_connect: bool,
}

/// One move. Its ids name items in the world, never definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(in crate::legacy) enum Action {
    #[serde(rename = "JsonStepAction")]
    Step { destination: Position },
    #[serde(rename = "JsonCombatAction")]
    Attack {
        #[serde(default)]
        target_creature_id: i64,
    },
    #[serde(rename = "JsonMoveInventoryItemAction")]
    MoveItem {
        #[serde(default)]
        object_id: i64,
        #[serde(default)]
        drop_item: bool,
    },
    #[serde(rename = "JsonEquipAction")]
    Equip {
        #[serde(default)]
        object_id: i64,
    },
    #[serde(rename = "JsonDrinkItemAction")]
    Drink {
        #[serde(default)]
        id: i64,
    },
    #[serde(rename = "JsonNullAction")]
    Null,
}
