//! A seeded simulation of the real engine, mailbox, encoder and SDK, with players who join, leave,
//! stall, drop and reconnect at random.

use std::{any::Any, sync::Arc};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use tenhertz_sdk::{
    Client, Context,
    rogue::{Pilot, Strategy, World},
};
use tenhertz_shared::{
    game::{Audience, Tick},
    rogue::{Action, Dir, Pos, RogueFrame, View},
    wire::ActResult,
};

use super::{Mail, mailbox::Mailbox};
use crate::{
    engine::{
        Act, Command, Event, PlayerId, Seated, Snapshot, TICK,
        tests::{Bench, rogue},
    },
    protocol::{encode, parse},
};

/// Walks straight out of town, so that windows slide and monsters come and go, and takes what it can.
struct Rambler {
    rng: ChaCha8Rng,
    heading: Dir,
}

impl Strategy for Rambler {
    fn act(&mut self, world: &World, _: &mut Context) -> Option<Action> {
        if let Some(item) = world.view().items.iter().find(|item| world.can_reach(item)) {
            return Some(Action::PickUp { item: item.id });
        }
        if let Some(prey) = world.view().creatures.iter().find(|other| world.can_attack(other)) {
            return Some(Action::Attack { target: prey.id });
        }
        if self.rng.random_ratio(1, 12) {
            self.heading = Dir::ALL[self.rng.random_range(0..4)];
        }
        Some(Action::Step { dir: self.heading })
    }
}

struct Peer {
    id: PlayerId,
    mailbox: Mailbox,
    client: Client<Pilot<Rambler>>,
    connected: bool,
    stalled: u32,
    seated: Option<Seated>,
    sent: Option<Tick>,
}

#[derive(Default, Debug)]
struct Seen {
    deltas: u32,
    whole_views: u32,
    events: usize,
    inventories: usize,
}

impl Peer {
    fn new(id: u64, bench: &Bench, seed: u64) -> Self {
        let map: Arc<str> = bench.games.get("rogue").unwrap().map().unwrap().json.as_str().into();
        let rambler =
            Rambler { rng: ChaCha8Rng::seed_from_u64(seed << 8 | id), heading: Dir::East };
        Self {
            id: PlayerId(id),
            mailbox: Mailbox::default(),
            client: Client::new(Pilot::new(rambler), move |_| Ok(map.clone())),
            connected: true,
            stalled: 0,
            seated: None,
            sent: None,
        }
    }

    fn misbehave(&mut self, bench: &mut Bench, rng: &mut ChaCha8Rng) {
        let mut join = rogue();
        join["options"] = serde_json::json!({ "round_ticks": 400 });
        match rng.random_range(0..200) {
            0..8 => bench.join(self.id.0, join),
            8 if self.id.0 > 0 => bench.engine.handle(Command::Leave(self.id)),
            9 | 10 => self.stalled = rng.random_range(1..30),
            11 => {
                self.connected = false;
                bench.engine.handle(Command::Connected(self.id, false));
            }
            12..20 if !self.connected || rng.random_ratio(1, 8) => {
                (self.connected, self.seated) = (true, None);
                self.mailbox.start_over();
                bench.engine.handle(Command::Connected(self.id, true));
            }
            _ => self.stalled = self.stalled.saturating_sub(1),
        }
    }

    fn read(&mut self, seen: &mut Seen, case: &str) {
        while let Some(mail) = self.mailbox.take() {
            match mail {
                Mail::Start(seated) => {
                    self.client.receive(str::from_utf8(&encode::start(&seated)).unwrap()).unwrap();
                    (self.seated, self.sent) = (Some(seated), None);
                }
                Mail::Tick(snapshot, results) => self.see(&snapshot, &results, seen, case),
                _ => {}
            }
        }
    }

    fn see(&mut self, snapshot: &Snapshot, results: &[ActResult], seen: &mut Seen, case: &str) {
        let seat = self.seated.as_ref().expect("`start` comes first").seat;
        let (held, mut text) = (self.sent.replace(snapshot.tick), Vec::new());
        encode::tick(snapshot, Audience::Player(seat), held, results, &mut text);
        let text = String::from_utf8(text).unwrap();
        self.client.receive(&text).expect(case);

        let frame: &RogueFrame = (&*snapshot.frame as &dyn Any).downcast_ref().unwrap();
        let view = self.client.bot().view().unwrap();
        assert_eq!(Some(view), frame.view(seat).as_ref(), "{case}");
        assert_in_window(view, &snapshot.info.setup, case);
        let message: Value = serde_json::from_str(&text).unwrap();
        assert_nothing_private(message.get("delta").unwrap_or(&message["view"]), case);

        seen.deltas += u32::from(message.get("delta").is_some());
        seen.whole_views += u32::from(message.get("view").is_some());
        seen.events += view.events.len();
        seen.inventories += view.you.inventory.len();
    }

    fn answer(&mut self, bench: &mut Bench) {
        for text in self.client.respond() {
            let Some(Seated { snapshot, .. }) = &self.seated else { return };
            let Ok(parse::Request::Act { tick, action }) = parse::request(&text, 32) else {
                continue;
            };
            let action = Ok(snapshot.info.rules.parse_action(action).unwrap());
            let (match_number, tick) = (snapshot.info.number, tick.unwrap());
            bench.engine.handle(Command::Act(Act { player: self.id, match_number, tick, action }));
        }
    }
}

/// The window is worked out here from the specification, not by the code under test.
fn assert_in_window(view: &View, setup: &Value, case: &str) {
    let side = |name: &str| setup[name].as_i64().unwrap() as i32;
    let left = (view.you.x - 40).clamp(0, side("width") - 80);
    let top = (view.you.y - 20).clamp(0, side("height") - 40);
    let inside = |p: Pos| (left..left + 80).contains(&p.x) && (top..top + 40).contains(&p.y);
    assert!(view.creatures.iter().all(|creature| inside(creature.pos())), "{case}");
    assert!(view.items.iter().all(|item| inside(item.pos())), "{case}");
    assert!(view.events.iter().all(|event| inside(event.pos())), "{case}");
}

fn assert_nothing_private(view: &Value, case: &str) {
    let mut others = view.clone();
    others.as_object_mut().unwrap().remove("you");
    let others = others.to_string();
    for private in ["inventory", "equipment", "effects", "score", "revive_in", "seed"] {
        assert!(!others.contains(&format!("\"{private}\"")), "{case}: {others}");
    }
}

#[test]
fn a_view_rebuilt_from_deltas_is_the_servers_on_every_tick() {
    let mut seen = Seen::default();
    for seed in 0..4 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut bench = Bench::new(|settings| settings.key = [seed as u8; 32]);
        let mut peers: Vec<_> = (0..6).map(|id| Peer::new(id, &bench, seed)).collect();
        for tick in 0..600 {
            peers.iter_mut().for_each(|peer| peer.misbehave(&mut bench, &mut rng));
            bench.now += TICK;
            bench.engine.advance(bench.now);
            for event in bench.engine.take_events() {
                if let Event::Player(id, notice) = event {
                    peers[id.0 as usize].mailbox.post(notice);
                }
            }
            for peer in peers.iter_mut().filter(|peer| peer.connected && peer.stalled == 0) {
                peer.read(&mut seen, &format!("seed {seed}, tick {tick}, {:?}", peer.id));
                peer.answer(&mut bench);
            }
        }
    }
    let Seen { deltas, whole_views, events, inventories } = seen;
    assert!(deltas > 5000 && whole_views > 100 && events > 100 && inventories > 0, "{seen:?}");
}
