//! Attacks and pick-ups that cannot reach, which the Java client's bots send as a matter of course.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::Message;

use super::client::{Knowledge, Wire, connect, int, list, pos, register, zlib};
use crate::harness::Server;

/// A monster that stays at its post and notices no one.
const MONSTERS: &str = r#"{"dummy": {"sprite": "golem", "behaviour": "sentry", "levels": [1, 1],
    "hp": 100000, "hp_per_level": 0, "weapon": "fists", "defence": 0, "sight": 0, "step_ticks": 100,
    "attack_ticks": 100, "weight": 1}}"#;

/// The weapon that every player starts with has a range of 5.
const ITEMS: &str = r#"{
    "fists": {"type": "weapon", "dice": 1, "sides": 1, "plus": 0, "accuracy": 20, "range": 5,
        "sprite": "bow", "danger": [1, 9], "weight": 0},
    "tea": {"type": "potion", "effect": "heal", "magnitude": 1, "ticks": 1,
        "sprite": "potion_red", "danger": [0, 9], "weight": 1}}"#;

/// One old client, alone in a lockstep world.
struct Archer {
    _server: Server,
    wire: Wire,
    known: Knowledge,
    sent: i64,
}

impl Archer {
    fn in_map(rows: &str) -> Self {
        let legend =
            ". = grass\n: = road town\nG = grass post\n$ = grass loot\n# = wall\n~ = water";
        let (folder, map) = (TempDir::new().unwrap(), format!("[legend]\n{legend}\n[map]\n{rows}"));
        for (name, text) in [("map.txt", &*map), ("monsters.json", MONSTERS), ("items.json", ITEMS)]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let world = folder.path().to_str().unwrap();
        let server =
            Server::start(&["--pace", "lockstep", "--lockstep-deadline", "0s", "--world", world]);
        assert_eq!(register(&server, "archer", "secret").status, 200);
        let (wire, answer) = Wire::greet(&server, &connect("archer", json!({})));
        assert_eq!(answer["connectResult"], "SUCCESS");
        let mut archer = Self { _server: server, wire, known: Knowledge::default(), sent: 0 };
        archer.next_frame();
        archer
    }

    fn next_frame(&mut self) {
        loop {
            let message = self.wire.recv().unwrap();
            self.known.learn(&message);
            if message["type"] == "JsonFrameUpdate" {
                return;
            }
        }
    }

    /// Queues an action for the next write.
    fn send(&mut self, action: &Value) -> i64 {
        self.sent += 1;
        let message =
            json!({"type": "JsonActionMessage", "messageId": self.sent, "action": action});
        self.wire.0.socket.write(Message::binary(zlib(message.to_string()))).unwrap();
        self.sent
    }

    fn reply(&mut self, id: i64) -> Value {
        self.wire.0.socket.flush().unwrap();
        while !self.known.replies.contains_key(&id) {
            self.next_frame();
        }
        self.known.replies[&id].clone()
    }

    fn act(&mut self, action: &Value) -> Value {
        let id = self.send(action);
        self.reply(id)
    }

    fn attack(&self) -> Value {
        let mut creatures = list(&self.known.world()["visibleCreatures"]).iter();
        let monster = creatures.find(|creature| creature["player"] == false).unwrap();
        json!({"type": "JsonCombatAction", "targetCreatureId": monster["creatureId"]})
    }

    fn pick_up(&self, x: i32) -> Value {
        let mut items = list(&self.known.world()["visibleObjects"]).iter();
        let id = &items.find(|item| pos(&item["position"]).x == x).unwrap()["objectId"];
        json!({"type": "JsonMoveInventoryItemAction", "objectId": id, "dropItem": false})
    }
}

#[test]
fn an_action_that_cannot_be_played_does_not_use_the_tick() {
    let mut archer = Archer::in_map(":$.$....G");
    let potion = archer.act(&archer.pick_up(1));
    assert_eq!(potion["success"], true);
    let equip = json!({"type": "JsonEquipAction", "objectId": potion["objectId"]});
    for action in [archer.attack(), archer.pick_up(3), equip] {
        // A lockstep room passes the tick as soon as the queue is empty, so that must not happen.
        // All go in one write, and the server reads the rest while it plays these 30 idle steps.
        let stay = json!({"type": "JsonStepAction", "destination": {"x": 0, "y": 0}});
        let ids: Vec<_> =
            (0..60).map(|n| archer.send(if n < 30 { &stay } else { &action })).collect();
        archer.reply(ids[29]);
        let began = int(&archer.known.frame["gameTicks"]);
        let last = archer.reply(ids[59]);
        assert!(last["success"] == false || last["result"] == "COULD_NOT_ATTACK", "{last}");
        let ticks = int(&archer.known.frame["gameTicks"]) - began;
        assert!(ticks < 30, "{action} took {ticks} ticks");
    }
}

#[test]
fn an_attack_that_only_a_wall_stops_is_a_step_towards_the_target() {
    let mut archer = Archer::in_map(":#G\n.#.\n...");
    let attack = archer.attack();
    for y in 1..=2 {
        assert_eq!(archer.act(&attack)["result"], "COULD_NOT_ATTACK");
        assert_eq!(archer.known.me()["position"], json!({"x": 0, "y": y}));
    }
    assert!((0..3).any(|_| archer.act(&attack)["result"] == "HIT"));
}

#[test]
fn with_no_way_to_the_target_in_view_it_is_a_step_towards_a_clear_shot() {
    // The only way round the water leaves the view, which ends 40 rows down.
    let rows = format!(":#G\n{}...", ".~.\n".repeat(45));
    let mut archer = Archer::in_map(&rows);
    let attack = archer.attack();
    assert_eq!(archer.act(&attack)["result"], "COULD_NOT_ATTACK");
    assert!((0..3).any(|_| archer.act(&attack)["result"] == "HIT"));
}
