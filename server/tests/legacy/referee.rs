//! A native bot that also watches as the admin, and so can say what each old frame should hold.
//!
//! The room is in lockstep, and the bot answers a tick only once it has the admin's view of it. So
//! there is a view of every tick.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use serde::Deserialize;
use serde_json::{Value, json};
use tenhertz_shared::rogue::{
    Action, Creature, Dir, EventKind, Id, ItemClass, Pos, Presence, Setup, Slot, Terrain, WatchView,
};

use super::client::{Knowledge, int, list, pos};
use crate::harness::{Client, Server, WAIT_TIMEOUT};

pub const NATIVE: &str = "native";
pub const OLD: &str = "old bøt";

/// A round's id, and a tick as the old protocol counts them.
type Moment = (i64, i64);

pub struct Referee {
    /// While set, the native bot goes for the old one.
    pub hunting: Arc<AtomicBool>,
    setup: Setup,
    terrain: Terrain,
    arriving: Receiver<(Moment, WatchView)>,
    views: HashMap<Moment, WatchView>,
}

impl Referee {
    pub fn start(server: &Server) -> Self {
        let mut bot = server.account(NATIVE);
        bot.join(json!({ "game": "rogue" }));
        let start = bot.until("start");
        let setup = Setup::deserialize(&start["setup"]).unwrap();
        let terrain = Terrain::new(&serde_json::from_slice(&server.get(&setup.map).bytes).unwrap());
        let (watcher, hunting) = (server.watch(""), Arc::new(AtomicBool::new(false)));
        let ((views, arriving), flag) = (mpsc::channel(), hunting.clone());
        thread::spawn(move || play(bot, watcher, start, &flag, &views));
        Self { hunting, setup, terrain, arriving, views: HashMap::new() }
    }

    /// Waits for the world to reach `moment`.
    pub fn view(&mut self, moment: Moment) -> &WatchView {
        while !self.views.contains_key(&moment) {
            let (moment, view) = self.arriving.recv_timeout(WAIT_TIMEOUT).unwrap();
            self.views.insert(moment, view);
        }
        &self.views[&moment]
    }

    /// Panics unless what the client knows after its last frame is so.
    pub fn check(&mut self, known: &Knowledge) {
        let tick = int(&known.frame["gameTicks"]);
        self.view((known.round, tick));
        let (view, world) = (&self.views[&(known.round, tick)], known.world());
        let standing = view.standings.iter().find(|standing| standing.name == OLD).unwrap();
        let me = view.creatures.iter().find(|creature| creature.id == standing.id).unwrap();
        assert_eq!(known.frame["selfState"]["playerId"], me.id.0);
        assert_eq!(world["roundSecsLeft"], view.ticks_left / 10);
        assert_eq!(
            [&world["worldWidth"], &world["worldHeight"]],
            [self.setup.width, self.setup.height]
        );
        if known.frame["frame"] != 1 {
            assert_eq!(
                [&known.ui["gameTicks"], &known.ui["currentPlayerScore"]],
                [tick, standing.score]
            );
        }

        let window = self.terrain.window(me.pos());
        let frame =
            ["PosX", "PosY", "Width", "Height"].map(|key| &world[format!("clientView{key}")]);
        assert_eq!(frame, [window.x, window.y, window.width, window.height]);
        for tile in self.terrain.positions().filter(|tile| window.contains(*tile)) {
            assert_eq!(
                known.passable.get(&tile),
                Some(&self.terrain.is_walkable(tile)),
                "{tile:?}"
            );
        }

        let creatures: Vec<_> =
            view.creatures.iter().filter(|c| window.contains(c.pos())).collect();
        pairs(&world["visibleCreatures"], &creatures, |sent, c| {
            self.check_creature(known, sent, c)
        });
        let items: Vec<_> = view.items.iter().filter(|item| window.contains(item.pos())).collect();
        pairs(&world["visibleObjects"], &items, |sent, item| {
            assert_eq!((id(&sent["objectId"]), pos(&sent["position"])), (item.id, item.pos()));
            self.check_kind(known, &sent["containedObjectId"], &item.kind);
        });
        let held = &view.inventories[standing.seat.index()];
        pairs(&known.frame["selfState"]["inventory"], &held.inventory, |sent, item| {
            assert_eq!(id(&sent["id"]), item.id);
            self.check_kind(known, &sent["containedObject"], &item.kind);
        });
        let worn: Vec<_> =
            held.equipment.iter().filter(|(slot, _)| **slot != Slot::Weapon).collect();
        pairs(&known.me()["armourIds"], &worn, |sent, (_, piece)| {
            self.check_kind(known, sent, &piece.kind)
        });
        pairs(&known.me()["effects"], &held.effects, |sent, effect| {
            assert_eq!(
                [&sent["magnitude"], &sent["remainingTurns"]],
                [effect.magnitude, effect.ticks as i32]
            );
        });
        if known.frame["full"] == false {
            let before = &self.views[&(known.round, tick - 1)];
            self.check_events(known, before, view, &creatures);
        }
    }

    fn check_creature(&self, known: &Knowledge, sent: &Value, creature: &Creature) {
        assert_eq!(
            (id(&sent["creatureId"]), pos(&sent["position"])),
            (creature.id, creature.pos())
        );
        assert_eq!(&sent["name"], creature.name.as_ref().unwrap_or(&creature.kind));
        assert_eq!(sent["player"], creature.is_player());
        let numbers = ["currHp", "maxHp", "level"].map(|key| &sent[key]);
        assert_eq!(numbers, [creature.hp, creature.max_hp, creature.level]);
        self.check_kind(known, &sent["weaponId"], &creature.weapon);
    }

    fn check_kind(&self, known: &Knowledge, definition: &Value, kind: &str) {
        let sent = known.definition(definition);
        match self.setup.items[kind].class {
            ItemClass::Weapon(weapon) => {
                let keys =
                    ["numAttackDice", "attackDiceSize", "attackPlus", "hitRating", "attackRange"];
                let numbers =
                    [weapon.dice, weapon.sides, weapon.plus, weapon.accuracy, weapon.range];
                assert_eq!(keys.map(|key| &sent[key]), numbers);
            }
            ItemClass::Armour(armour) => {
                assert_eq!(sent["defense"], armour.defence);
                assert_eq!(sent["type"], format!("{:?}", armour.slot));
            }
            ItemClass::Potion(potion) => {
                return assert_eq!(sent["effect"]["magnitude"], potion.magnitude);
            }
            _ => unreachable!(),
        }
        assert_eq!(sent["name"], kind);
    }

    fn check_events(
        &self,
        known: &Knowledge,
        before: &WatchView,
        view: &WatchView,
        seen: &[&Creature],
    ) {
        let is_seen = |id| seen.iter().any(|creature| creature.id == id);
        let deeds = view.events.iter().filter(|deed| is_seen(deed.by)).filter_map(|deed| match deed.what {
            EventKind::Hit | EventKind::Miss if is_seen(deed.target?) => Some(json!({
                "type": "JsonCombatActionEvent", "attackerId": deed.by, "defenderId": deed.target,
                "hit": deed.what == EventKind::Hit, "damageDone": deed.damage.unwrap_or(0),
            })),
            EventKind::PickUp | EventKind::Drop => Some(json!({
                "type": "JsonMoveInventoryItemActionEvent", "creatureId": deed.by,
                "dropItem": deed.what == EventKind::Drop, "objectId": deed.kind,
            })),
            EventKind::Equip => {
                Some(json!({ "type": "JsonEquipActionEvent", "creatureId": deed.by, "objectId": deed.kind }))
            }
            EventKind::Drink => {
                Some(json!({ "type": "JsonDrinkItemActionEvent", "playerId": deed.by, "objectId": deed.kind }))
            }
            _ => None,
        });
        let steps = seen.iter().filter_map(|creature| {
            let from = before.creatures.iter().find(|was| was.id == creature.id && was.is_alive())?.pos();
            let step = json!({
                "type": "JsonStepActionEvent", "creatureId": creature.id, "from": from, "to": creature.pos(),
            });
            (from != creature.pos()).then_some(step)
        });
        pairs(&known.world()["events"], &Vec::from_iter(deeds.chain(steps)), |sent, expected| {
            assert_eq!(sent["frame"], int(&known.frame["gameTicks"]) - 1);
            for (key, value) in expected.as_object().unwrap() {
                match key.as_str() {
                    "objectId" => self.check_kind(known, &sent[key], value.as_str().unwrap()),
                    _ => assert_eq!(&sent[key], value, "{sent}"),
                }
            }
        });
    }
}

fn id(value: &Value) -> Id {
    Id(int(value) as u32)
}

fn pairs<T>(sent: &Value, expected: &[T], check: impl Fn(&Value, &T)) {
    assert_eq!(list(sent).len(), expected.len(), "{sent}");
    list(sent).iter().zip(expected).for_each(|(sent, expected)| check(sent, expected));
}

/// Plays until the server goes.
fn play(
    mut bot: Client,
    mut watcher: Client,
    mut start: Value,
    hunting: &AtomicBool,
    views: &Sender<(Moment, WatchView)>,
) -> Option<()> {
    loop {
        let message = bot.try_recv()?;
        if message["type"] == "start" {
            start = message;
        } else if message["type"] == "tick" {
            let is_now = |seen: &Value| seen["type"] == "tick" && seen["tick"] == message["tick"];
            let seen = std::iter::from_fn(|| watcher.try_recv()).find(is_now)?;
            let view = WatchView::deserialize(&seen["view"]).unwrap();
            let round = start["match"].as_str().unwrap()[1..].parse().unwrap();
            let tick = int(&start["setup"]["round_ticks"]) - view.ticks_left as i64 + 1;
            let is_here =
                view.standings.iter().any(|s| s.name == OLD && s.presence == Presence::Playing);
            let action = if hunting.load(Ordering::Relaxed) { hunt(&view) } else { Action::Wait };
            views.send(((round, tick), view)).ok()?;
            if !is_here {
                // Alone, it would race through the round before the old client could connect.
                thread::sleep(Duration::from_millis(200));
            }
            let act = json!({ "type": "act", "tick": message["tick"], "action": action });
            bot.socket.send(act.to_string().into()).ok()?;
        }
    }
}

/// The old bot is always on the road that runs east from town, when it is hunted.
fn hunt(view: &WatchView) -> Action {
    let find = |name| view.creatures.iter().find(|c| c.name.as_deref() == Some(name)).unwrap();
    let (me, prey): (Pos, _) = (find(NATIVE).pos(), find(OLD));
    match me.distance(prey.pos()) {
        0 | 1 => Action::Attack { target: prey.id },
        _ => Action::Step { dir: Dir::East },
    }
}
