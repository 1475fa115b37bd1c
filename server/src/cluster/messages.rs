//! What pods send each other. Pods of two releases meet during an upgrade, so the JSON of these
//! types must not change: that includes the name of every variant and field.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenhertz_shared::wire::ErrorMessage;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    base::{Identity, Lateness},
    protocol::{WatchOptions, encode},
    storage::Pod,
};

/// Why one pod calls another.
#[derive(Serialize, Deserialize)]
pub(crate) enum PeerCall {
    /// To relay a player. One who `is_moving` was welcomed before, and has left its last host.
    Play {
        who: Identity,
        delta: bool,
        is_moving: bool,
        edge: Pod,
    },
    /// To relay a client of protocol 19.4, with its `ClientConnect` less the password.
    PlayLegacy {
        who: Identity,
        connect: serde_json::Value,
    },
    /// To relay one room to a watcher.
    Watch(WatchOptions),
    /// To relay one bot's view to its author. An older pod would ignore the `bot` of a `Watch`, and
    /// show the whole room.
    WatchBot(WatchOptions),
    Ask(PeerRequest),
}

/// What one pod may ask of another.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum PeerRequest {
    Has(LeaseKey),
    Rooms,
    Players,
    /// One account's players.
    PlayersOf(i64),
    Remove(PlayerFilter, ErrorMessage),
    EndRound(Option<String>),
}

/// Players to remove.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum PlayerFilter {
    /// By the name that others see, in lower case.
    Named(String),
    /// All of an account's, whose credentials have ended.
    Account(i64),
}

/// A player in the admin's list, or in its author's. An older pod sends only the first six fields.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlayerSummary {
    pub name: String,
    pub room: Option<String>,
    pub game: Option<String>,
    pub connected: bool,
    pub guest: bool,
    pub house: bool,
    /// The name of its account.
    pub account: Option<String>,
    pub round_trip_ms: Option<f64>,
    #[serde(flatten)]
    pub lateness: Lateness,
}

/// Something that only one pod may have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LeaseKey {
    /// By its [`Identity::key`].
    Player(String),
    GuestName(String),
    Room(String),
    /// Where players wait to be matched, by game and options.
    Queue(String),
    /// The playing of a stage, by its id. Its entrants all go to the pod that has this.
    Stage(i64),
}

/// What a native player's edge and host say to each other. These are the binary messages of their
/// relay, and the player's own are the text ones.
#[derive(Serialize, Deserialize)]
pub(crate) enum RelayControl {
    /// From the host, first: the player is in, under this name.
    Admitted(String),
    /// From the host: a `join` or `leave` has been dealt with here.
    Stayed,
    /// From the host, last: the player belongs on that pod, where it is to send this `join`.
    Moved(Pod, Option<String>),
    /// From the edge: it is about to stop, so send the player away unless it is in a match.
    Draining,
    /// From the edge: the player has answered a ping this quickly. An older host ignores it.
    RoundTrip(Duration),
}

impl From<RelayControl> for Message {
    fn from(signal: RelayControl) -> Self {
        Self::binary(encode::json(&signal))
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;

    fn assert_read_and_written<T: Serialize + DeserializeOwned>(messages: Value) {
        assert_eq!(json!(serde_json::from_value::<Vec<T>>(messages.clone()).unwrap()), messages);
    }

    #[test]
    fn the_json_is_that_of_the_first_release() {
        let who = json!({ "key": "a", "name": "A", "account": 1, "bot": null, "house": false });
        let pod = json!({ "id": 1, "address": "127.0.0.1:1" });
        let kicked = json!({ "code": "kicked", "message": "" });
        assert_read_and_written::<PeerCall>(json!([
            { "Play": { "who": who, "delta": true, "is_moving": false, "edge": pod } },
            { "PlayLegacy": { "who": who, "connect": {} } },
            { "Watch": { "role": "admin", "room": "r1", "delta": false } },
            { "Ask": "Rooms" },
        ]));
        assert_read_and_written::<PeerRequest>(json!([
            "Players",
            { "EndRound": null },
            { "Has": { "Player": "a" } },
            { "Has": { "Room": "a" } },
            { "Remove": [{ "Named": "a" }, kicked] },
            { "Remove": [{ "Account": 1 }, kicked] },
        ]));
        assert_read_and_written::<RelayControl>(json!([
            { "Admitted": "a" }, "Stayed", { "Moved": [pod, null] }, "Draining"
        ]));
    }
}
