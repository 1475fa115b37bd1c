//! A client that panics wherever the Java one would drop a message, throw or freeze.

use std::{
    collections::{HashMap, HashSet},
    io::{Read, Write},
};

use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde_json::{Value, json};
use tenhertz_shared::rogue::Pos;
use tokio_tungstenite::tungstenite::{Message, protocol::frame::coding::CloseCode};

use super::shapes;
use crate::harness::{Client, Reply, Server, request};

/// The order of one tick's messages. Stored replies may also follow a full frame.
const ORDER: [&str; 5] = [
    "JsonActionMessageResponse",
    "JsonUpdateBrowserUI",
    "JsonFrameUpdate",
    "JsonClientInterrupt",
    "JsonHealthCheck",
];

pub fn register(server: &Server, name: &str, password: &str) -> Reply {
    let body = json!({ "username": name, "password": password }).to_string();
    let url = server.url("/RogueCloudServer/database/user/name/ignored");
    request("PUT", &url, &[("content-type", "application/json")], body.as_bytes())
}

pub fn zlib(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The `ClientConnect` of a client that has just started, with `changes` made to it.
pub fn connect(name: &str, changes: Value) -> Value {
    let mut message = json!({
        "type": "ClientConnect", "uuid": "laptop", "username": name, "password": "Secret",
        "clientVersion": "19.4", "roundToEnter": null, "lastActionResponseReceived": -1,
        "initialConnect": true,
    });
    message.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap());
    message
}

pub fn int(value: &Value) -> i64 {
    value.as_i64().unwrap_or_else(|| panic!("{value} is not an integer"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

pub fn pos(value: &Value) -> Pos {
    Pos::new(int(&value["x"]) as i32, int(&value["y"]) as i32)
}

/// A socket that checks the framing and the fields of every message.
pub struct Wire(pub Client);

impl Wire {
    pub fn open(server: &Server) -> Self {
        Self(Client::connect(server.address, "/RogueCloudServer/api/client"))
    }

    /// Opens a socket and sends `connect`. Returns it with the answer.
    pub fn greet(server: &Server, connect: &Value) -> (Self, Value) {
        let mut wire = Self::open(server);
        wire.send(connect);
        let answer = wire.recv().expect("an answer to ClientConnect");
        (wire, answer)
    }

    pub fn send(&mut self, message: &Value) {
        self.0.socket.send(Message::binary(zlib(message.to_string()))).unwrap();
    }

    /// Reads up to the next message of this type.
    pub fn until(&mut self, kind: &str) -> Value {
        std::iter::repeat_with(|| self.recv().unwrap()).find(|m| m["type"] == kind).unwrap()
    }

    /// Reads up to the end of the socket.
    pub fn close_code(&mut self) -> CloseCode {
        std::iter::repeat_with(|| self.recv()).find_map(Result::err).unwrap()
    }

    /// The next message, or the code that the server closed the socket with.
    pub fn recv(&mut self) -> Result<Value, CloseCode> {
        let payload = loop {
            match self.0.socket.read().unwrap() {
                Message::Binary(payload) => break payload,
                Message::Close(frame) => return Err(frame.unwrap().code),
                Message::Text(text) => panic!("the client cannot read text: {text}"),
                _ => {}
            }
        };
        assert!(payload.len() <= 128 << 10, "a message of {} bytes", payload.len());
        let mut json = String::new();
        ZlibDecoder::new(&payload[..]).read_to_string(&mut json).unwrap();
        assert!(json.is_ascii(), "{json}");
        let message = serde_json::from_str(&json).unwrap();
        shapes::check(&message, "*");
        Ok(message)
    }
}

/// What a client has learnt since it last started afresh.
#[derive(Default)]
pub struct Knowledge {
    pub round: i64,
    /// The last frame, and the UI update that came before it.
    pub frame: Value,
    pub ui: Value,
    pub passable: HashMap<Pos, bool>,
    pub definitions: HashMap<i64, Value>,
    pub replies: HashMap<i64, Value>,
    /// The number of the interrupt that followed the last frame.
    pub interrupt: Option<i64>,
    event_ids: HashSet<i64>,
    /// The place in [`ORDER`] of the last message, or `None` at the start of a socket.
    stage: Option<usize>,
    next_frame: Option<i64>,
}

impl Knowledge {
    /// The frame count may jump on a new socket, whose first frame must therefore be full.
    pub fn change_socket(&mut self) {
        (self.stage, self.next_frame) = (None, None);
    }

    pub fn world(&self) -> &Value {
        &self.frame["worldState"]
    }

    pub fn creature(&self, id: &Value) -> &Value {
        let mut creatures = list(&self.world()["visibleCreatures"]).iter();
        creatures.find(|creature| creature["creatureId"] == *id).expect("a creature in the frame")
    }

    pub fn me(&self) -> &Value {
        self.creature(&self.frame["selfState"]["playerId"])
    }

    pub fn definition(&self, id: &Value) -> &Value {
        self.definitions.get(&int(id)).unwrap_or_else(|| panic!("{id} was never defined"))
    }

    /// Takes in a message of a round in play.
    pub fn learn(&mut self, message: &Value) {
        let stage = ORDER.iter().position(|kind| message["type"] == *kind).expect("a known type");
        match (self.stage.replace(stage), stage) {
            (Some(1), next) => assert_eq!(next, 2, "a frame follows a UI update"),
            (Some(last), 2) => assert_eq!(last, 0, "a UI update comes between frames"),
            (last, 3) => assert_eq!(last, Some(2), "an interrupt follows a frame"),
            _ => {}
        }
        match stage {
            0 => drop(
                self.replies.insert(int(&message["messageId"]), message["actionResponse"].clone()),
            ),
            1 => self.ui = message.clone(),
            2 => self.learn_frame(message),
            3 => {
                assert_eq!(message["round"], self.round);
                self.interrupt = Some(int(&message["interruptNumber"]));
            }
            _ => {}
        }
    }

    fn learn_frame(&mut self, frame: &Value) {
        let (number, full) = (int(&frame["frame"]), frame["full"] == true);
        assert!(self.frame["frame"].as_i64() < Some(number));
        assert_eq!(self.next_frame.replace(number + 1), (!full).then_some(number));
        (self.frame, self.interrupt) = (frame.clone(), None);

        let world = &frame["worldState"];
        for definition in
            ["weapons", "armours", "drinkables"].iter().flat_map(|key| list(&world[key]))
        {
            assert!(int(&definition["tile"]) > 0);
            let earlier = self.definitions.insert(int(&definition["id"]), definition.clone());
            assert_eq!(earlier, None, "a definition is sent once");
        }
        list(&world["frames"]).iter().for_each(|patch| self.learn_terrain(patch, world));
        list(&world["events"]).iter().for_each(|event| self.learn_event(event, full));
        for creature in list(&world["visibleCreatures"]) {
            assert!(self.definition(&creature["weaponId"])["hitRating"].is_i64());
            assert!(int(&creature["tileTypeNumber"]) > 0);
        }
        assert_eq!(self.me()["player"], true);
    }

    fn learn_terrain(&mut self, patch: &Value, world: &Value) {
        let (width, cells) = (int(&patch["w"]), list(&patch["data"]));
        assert_eq!(cells.len() as i64, width * int(&patch["h"]));
        let left = int(&world["clientViewPosX"]) + int(&patch["x"]);
        let top = int(&world["clientViewPosY"]) + int(&patch["y"]);
        for (index, cell) in (0..).zip(cells) {
            let at = Pos::new((left + index % width) as i32, (top + index / width) as i32);
            self.passable.insert(at, cell[0] == 1);
        }
    }

    fn learn_event(&mut self, event: &Value, may_repeat: bool) {
        let id = int(event.get("eventId").unwrap_or(&event["id"]));
        assert!(self.event_ids.insert(id) || may_repeat, "{event} would be dropped as a repeat");
        for named in ["creatureId", "attackerId", "defenderId", "playerId"] {
            event.get(named).map(|id| self.creature(id));
        }
        event.get("objectId").map(|id| self.definition(id));
    }
}
