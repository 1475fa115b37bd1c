//! Two whole rounds, in which a strict old client does all that the protocol allows.

use std::{fs, sync::atomic::Ordering};

use serde_json::{Value, json};
use tenhertz_shared::rogue::{Dir, Pos};
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use super::{
    client::{Knowledge, Wire, connect, int, list, pos, register},
    referee::{NATIVE, OLD, Referee},
};
use crate::harness::Server;

const TOWN: Pos = Pos::new(50, 25);
const ROUND_TICKS: i64 = 500;

/// A crossroads in a lake that is larger than the view: a guard to the west, and loot to the east.
fn crossroads() -> String {
    let tile = |x, y| match (x, y) {
        (50, 25) => ':',
        (20, 25) => 'g',
        (51..90, 25) => '$',
        (50, _) | (_, 25) => '=',
        _ => '~',
    };
    let rows: Vec<String> = (0..50).map(|y| (0..100).map(|x| tile(x, y)).collect()).collect();
    let legend = ": = cobbles town\ng = road post\n$ = road loot\n= = road\n~ = water";
    format!("[legend]\n{legend}\n[map]\n{}", rows.join("\n"))
}

struct Bot<'a> {
    server: &'a Server,
    referee: Referee,
    wire: Wire,
    known: Knowledge,
    /// Every action since it started afresh. Its id is its place here.
    sent: Vec<Value>,
    health_checks: usize,
}

impl<'a> Bot<'a> {
    fn new(server: &'a Server, referee: Referee) -> Self {
        let (wire, known) = (Wire::open(server), Knowledge::default());
        Self { server, referee, wire, known, sent: Vec::new(), health_checks: 0 }
    }

    fn start_afresh(&mut self) {
        (self.known, self.sent) = Default::default();
        self.connect(json!({}));
        self.next_frame();
    }

    /// The old socket closes only once the new one is open.
    fn connect(&mut self, changes: Value) {
        let (wire, answer) = Wire::greet(self.server, &connect(OLD, changes));
        assert_eq!(answer["connectResult"], "SUCCESS");
        (self.wire, self.known.round) = (wire, int(&answer["roundEntered"]));
        self.known.change_socket();
    }

    /// Reads one message. Returns whether it was a frame, which the referee has then checked.
    fn read(&mut self) -> bool {
        let message = self.wire.recv().unwrap();
        self.known.learn(&message);
        if message["type"] == "JsonHealthCheck" {
            self.health_checks += 1;
            self.wire.send(&json!({ "type": "JsonHealthCheckResponse", "id": message["id"] }));
        }
        let is_frame = message["type"] == "JsonFrameUpdate";
        if is_frame {
            self.referee.check(&self.known);
        }
        is_frame
    }

    fn next_frame(&mut self) {
        while !self.read() {}
    }

    fn send(&mut self, action: Value) -> i64 {
        let id = self.sent.len() as i64;
        let message = json!({ "type": "JsonActionMessage", "messageId": id, "action": action });
        self.wire.send(&message);
        self.sent.push(message);
        id
    }

    /// Waits for the reply to `id`, and for the frame that shows its result.
    fn reply(&mut self, id: i64) -> Value {
        while !self.known.replies.contains_key(&id) {
            self.next_frame();
        }
        self.known.replies[&id].clone()
    }

    fn act(&mut self, action: Value) -> Value {
        let id = self.send(action);
        self.reply(id)
    }

    fn idle(&mut self) {
        assert_eq!(self.act(json!({ "type": "JsonNullAction" }))["type"], "JsonNullActionResponse");
    }

    fn tick(&self) -> i64 {
        int(&self.known.frame["gameTicks"])
    }

    fn pos(&self) -> Pos {
        pos(&self.known.me()["position"])
    }

    fn walk(&mut self, dir: Dir) {
        let to = self.pos().step(dir);
        assert_eq!(pos(&self.act(step(to))["newPosition"]), to);
        assert_eq!(self.pos(), to);
    }

    /// The id of something in the inventory whose definition has `field`.
    fn carried(&self, field: &str) -> Option<Value> {
        let mut inventory = list(&self.known.frame["selfState"]["inventory"]).iter();
        let item = inventory
            .find(|item| self.known.definition(&item["containedObject"]).get(field).is_some());
        item.map(|item| item["id"].clone())
    }

    fn native_id(&self) -> Value {
        let mut creatures = list(&self.known.world()["visibleCreatures"]).iter();
        creatures.find(|creature| creature["name"] == NATIVE).unwrap()["creatureId"].clone()
    }
}

fn step(to: Pos) -> Value {
    json!({ "type": "JsonStepAction", "destination": to })
}

fn attack(target: &Value) -> Value {
    json!({ "type": "JsonCombatAction", "targetCreatureId": target })
}

fn move_item(id: &Value, drop: bool) -> Value {
    json!({ "type": "JsonMoveInventoryItemAction", "objectId": id, "dropItem": drop })
}

fn equip(id: &Value) -> Value {
    json!({ "type": "JsonEquipAction", "objectId": id })
}

fn drink(id: &Value) -> Value {
    json!({ "type": "JsonDrinkItemAction", "id": id })
}

#[test]
fn a_strict_client_plays_two_rounds_beside_a_native_bot() {
    let map = tempfile::NamedTempFile::new().unwrap();
    fs::write(&map, crossroads()).unwrap();
    let flags = "--pace lockstep --lockstep-deadline 0s --seed 1 --round 50s --pause 1s --map";
    let server =
        Server::start(&[flags.split(' ').collect(), vec![map.path().to_str().unwrap()]].concat());
    assert_eq!(register(&server, OLD, "secret").status, 200);
    let mut bot = Bot::new(&server, Referee::start(&server));

    bot.start_afresh();
    assert_eq!((&bot.known.frame["frame"], bot.pos()), (&json!(1), TOWN));
    is_refused_the_impossible(&mut bot);
    takes_five_steps_at_once(&mut bot);
    stalls(&mut bot);
    strikes_the_native_bot(&mut bot);
    resumes_with_a_step_under_way(&mut bot);
    uses_items(&mut bot);
    dies_and_starts_afresh(&mut bot);
    let first_round = bot.known.round;
    sees_the_round_out(&mut bot);

    bot.start_afresh();
    assert!(bot.known.round > first_round);
    assert_eq!(bot.known.frame["frame"], 1);
    bot.walk(Dir::North);
    sees_the_round_out(&mut bot);
    assert!(bot.health_checks >= 8, "{} health checks", bot.health_checks);

    let board = server.get("/api/leaderboard?game=rogue").json();
    for name in [OLD, NATIVE] {
        let entry = list(&board["entries"]).iter().find(|entry| entry["name"] == name);
        assert!(
            entry.is_some_and(|entry| entry["games"] == 2 && entry["rating"].is_number()),
            "{board}"
        );
    }
}

fn is_refused_the_impossible(bot: &mut Bot) {
    let (nothing, me) = (json!(999_999_999_999_i64), bot.known.me()["creatureId"].clone());
    assert_eq!(bot.act(step(TOWN))["success"], true);
    assert_eq!(bot.act(step(Pos::new(51, 26)))["failReason"], "BLOCKED");
    assert_eq!(bot.act(step(Pos::new(i32::MIN, -1)))["failReason"], "OTHER");
    for target in [&me, &nothing] {
        let reply = bot.act(attack(target));
        assert_eq!(
            (&reply["result"], &reply["targetCreatureId"]),
            (&json!("COULD_NOT_ATTACK"), &json!(-1))
        );
    }
    let far =
        list(&bot.known.world()["visibleObjects"]).iter().max_by_key(|item| pos(&item["position"]));
    let far = far.unwrap()["objectId"].clone();
    for action in [move_item(&far, false), move_item(&far, true), equip(&nothing), drink(&nothing)]
    {
        assert_eq!(bot.act(action)["success"], false);
    }

    // A message that is not understood gets no reply, and leaves the socket open.
    bot.wire.send(
        &json!({ "type": "JsonActionMessage", "messageId": 900, "action": { "type": "Dance" } }),
    );
    bot.idle();
    assert!(!bot.known.replies.contains_key(&900));
}

fn takes_five_steps_at_once(bot: &mut Bot) {
    let path: Vec<_> = (1..=5).map(|n| Pos::new(TOWN.x, TOWN.y - n)).collect();
    let (tick, ids) = (bot.tick(), Vec::from_iter(path.iter().map(|&to| bot.send(step(to)))));
    for (n, (id, to)) in (1..).zip(ids.into_iter().zip(path)) {
        assert_eq!(pos(&bot.reply(id)["newPosition"]), to);
        assert_eq!((bot.tick(), bot.pos()), (tick + n, to));
    }
    assert_eq!(bot.act(step(bot.pos().step(Dir::East)))["failReason"], "BLOCKED");
    (0..5).for_each(|_| bot.walk(Dir::South));
}

/// It queues thirty moves, and reads nothing until the world has played them all.
fn stalls(bot: &mut Bot) {
    let ids: Vec<_> = (0..30).map(|_| bot.send(step(TOWN))).collect();
    bot.referee.view((bot.known.round, bot.tick() + 30));
    assert!(ids.into_iter().all(|id| bot.reply(id)["success"] == true));
}

fn strikes_the_native_bot(bot: &mut Bot) {
    let native = bot.native_id();
    let health = int(&bot.known.creature(&native)["currHp"]);
    let reply = bot.act(attack(&native));
    assert_eq!((&reply["result"], &reply["targetCreatureId"]), (&json!("HIT"), &native));
    assert!(int(&reply["damageDealt"]) > 0);
    assert_eq!(bot.known.creature(&native)["currHp"], health - int(&reply["damageDealt"]));
    assert!(bot.known.ui["newEventHtml"][0].as_str().unwrap().contains(NATIVE));
    assert_eq!(bot.known.ui["combatEvents"][0]["damage"], reply["damageDealt"]);
}

fn resumes_with_a_step_under_way(bot: &mut Bot) {
    bot.walk(Dir::East);
    let (round, to) = (bot.known.round, bot.pos().step(Dir::East));
    let id = bot.send(step(to));
    bot.known.replies.clear();
    bot.connect(json!({ "initialConnect": false, "roundToEnter": round, "lastActionResponseReceived": id - 3 }));
    assert_eq!(bot.known.round, round);
    bot.sent.iter().for_each(|message| bot.wire.send(message));

    bot.next_frame();
    let mut history = list(&bot.known.world()["events"]).iter();
    assert!(history.any(|event| event["type"] == "JsonCombatActionEvent"));
    while bot.known.replies.len() < 3 {
        bot.read();
    }
    bot.idle();
    bot.idle();
    // Had the actions that it sent again been played, it would have more replies, and be elsewhere.
    assert_eq!(bot.known.replies.keys().min(), Some(&(id - 2)));
    assert_eq!((pos(&bot.known.replies[&id]["newPosition"]), bot.pos()), (to, to));
}

fn uses_items(bot: &mut Bot) {
    let fields = ["hitRating", "defense", "effect"];
    while fields.iter().any(|field| bot.carried(field).is_none()) {
        let mut items = list(&bot.known.world()["visibleObjects"]).iter();
        match items
            .find(|item| pos(&item["position"]) == bot.pos())
            .map(|item| item["objectId"].clone())
        {
            Some(id) => assert_eq!(bot.act(move_item(&id, false))["success"], true),
            None => bot.walk(Dir::East),
        }
    }
    let [weapon, armour, potion] = fields.map(|field| bot.carried(field).unwrap());
    assert_eq!(
        bot.act(drink(&weapon)),
        json!({
            "type": "JsonDrinkItemActionResponse", "success": false, "id": weapon, "effect": null,
        })
    );
    assert_eq!(bot.act(equip(&potion))["success"], false);
    for action in
        [move_item(&weapon, true), move_item(&weapon, false), equip(&weapon), equip(&armour)]
    {
        assert_eq!(bot.act(action)["success"], true);
    }
    assert_eq!(list(&bot.known.me()["armourIds"]).len(), 1);
    assert_eq!(list(&bot.known.ui["equipment"]).len(), 2);
    assert!(int(&bot.act(drink(&potion))["effect"]["magnitude"]) > 0);
}

fn dies_and_starts_afresh(bot: &mut Bot) {
    bot.referee.hunting.store(true, Ordering::Relaxed);
    while int(&bot.known.me()["currHp"]) > 0 {
        assert_eq!(bot.known.interrupt, None);
        bot.idle();
    }
    bot.referee.hunting.store(false, Ordering::Relaxed);
    bot.read();
    assert_eq!(bot.known.interrupt, Some(1));

    let (me, frame) = (bot.known.me()["creatureId"].clone(), int(&bot.known.frame["frame"]));
    bot.start_afresh();
    assert_eq!(
        (&bot.known.me()["creatureId"], &bot.known.frame["frame"]),
        (&me, &json!(frame + 1))
    );
    assert_eq!(bot.act(step(bot.pos()))["failReason"], "OTHER");
    let native = bot.native_id();
    assert_eq!(bot.act(attack(&native))["targetCreatureId"], native);
    while int(&bot.known.me()["currHp"]) <= 0 {
        bot.idle();
    }
    assert_eq!(bot.pos(), TOWN);
}

fn sees_the_round_out(bot: &mut Bot) {
    while bot.tick() <= ROUND_TICKS {
        bot.idle();
        match bot.tick() % 50 {
            0 => assert_eq!(list(&bot.known.ui["currentRoundScores"]).len(), 2),
            25 => assert_eq!(bot.known.ui["stats"][0]["username"], OLD),
            _ => {}
        }
    }
    let rest = bot.wire.until("JsonUpdateBrowserUI");
    assert_eq!(rest["roundState"]["type"], "INACTIVE");
    assert_eq!(rest["currentPlayerScore"], bot.known.ui["currentPlayerScore"]);
    assert_eq!(bot.wire.recv().unwrap()["type"], "JsonRoundComplete");
    assert_eq!(bot.wire.close_code(), CloseCode::Normal);

    let resume = connect(OLD, json!({ "initialConnect": false, "roundToEnter": bot.known.round }));
    assert_eq!(Wire::greet(bot.server, &resume).1["connectResult"], "FAIL_ROUND_OVER");
}
