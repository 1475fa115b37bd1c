//! A seeded simulation of the real engine, hub, router, seat driver and SDK, in virtual time. Its
//! players join, leave, stall, drop, reconnect, outstay their grace and are kicked, at random.

use std::{any::Any, collections::HashMap, sync::Arc};

use futures::FutureExt;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use tenhertz_sdk::{
    Client, Context,
    rogue::{Pilot, Strategy, World},
};
use tenhertz_shared::{
    game::Seat,
    rogue::{Action, Dir, Pos, RogueFrame, View},
    wire::ErrorCode,
};
use tokio::sync::mpsc;

use crate::{
    base::{Identity, Limits},
    engine::{Command, Event, Inbox, Pace, PlayerId, Snapshot, TICK, tests::Bench},
    games::Games,
    hub::{Hub, PlayerConnection, ResultWriter, Router},
    protocol::{Mail, SeatDriver, parse},
};

const JOIN: &str = r#"{"type":"join","game":"rogue","options":{"round_ticks":400}}"#;
const GRACE_TICKS: u32 = 8;
/// The break between rounds, and a little more.
const TICKS_TO_BE_SEATED: u32 = 15;

/// Walks straight out of town, so that windows slide and monsters come and go, and takes what it can.
struct Walker {
    rng: ChaCha8Rng,
    heading: Dir,
}

impl Strategy for Walker {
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

/// The server without its thread and its sockets.
struct Server {
    bench: Bench,
    hub: Arc<Hub>,
    router: Router,
    commands: mpsc::Receiver<Command>,
    /// The id under which each identity has joined and not left, as the engine has heard it.
    joined: HashMap<String, PlayerId>,
}

impl Server {
    fn new(seed: u64) -> Self {
        let (inbox, commands) = Inbox::new();
        let limits = Limits { grace: TICK * GRACE_TICKS, ..Limits::standard() };
        let hub = Hub::new(inbox, ResultWriter::new(1000).0, Pace::Realtime, &limits);
        let router = Router::new(hub.clone(), None, mpsc::unbounded_channel().0);
        let bench = Bench::new(|settings| settings.key = [seed as u8; 32]);
        Self { bench, hub, router, commands, joined: HashMap::new() }
    }

    async fn tick(&mut self, case: &str) {
        while let Ok(command) = self.commands.try_recv() {
            match &command {
                Command::Join(member, _) => {
                    let id = self.joined.entry(member.who.key.clone()).or_insert(member.id);
                    assert_eq!(*id, member.id, "{case}: it joined before its earlier id left");
                }
                Command::Leave(player) => self.joined.retain(|_, id| id != player),
                _ => {}
            }
            self.bench.engine.handle(command);
        }
        self.bench.now += TICK;
        self.bench.engine.advance(self.bench.now);
        for event in self.bench.engine.take_events() {
            assert!(!matches!(event, Event::Failed { .. }), "{case}");
            self.router.route(event);
        }
        tokio::time::advance(TICK).await;
        self.hub.remove_expired().await;
    }
}

struct Peer {
    who: Identity,
    games: Games,
    client: Client<Pilot<Walker>>,
    session: Option<(PlayerConnection, SeatDriver)>,
    seat: Seat,
    stalled: u32,
    /// Ticks since it sent `join` without a seat, until it gets one.
    waiting: Option<u32>,
    seated: bool,
}

#[derive(Default, Debug)]
struct Seen {
    deltas: u32,
    whole_views: u32,
    events: usize,
    inventories: usize,
    /// Connections that took over a player, and those that came too late and made a new one.
    resumed: u32,
    renewed: u32,
}

impl Peer {
    fn new(account: u64, games: &Games, seed: u64) -> Self {
        let map: Arc<str> = games.get("rogue").unwrap().map().unwrap().json.as_str().into();
        let walker =
            Walker { rng: ChaCha8Rng::seed_from_u64(seed << 8 | account), heading: Dir::East };
        Self {
            who: Identity::of_account(account as i64, format!("p{account}")),
            games: games.clone(),
            client: Client::new(Pilot::new(walker), move |_| Ok(map.clone())),
            session: None,
            seat: Seat(0),
            stalled: 0,
            waiting: None,
            seated: false,
        }
    }

    async fn misbehave(&mut self, hub: &Arc<Hub>, rng: &mut ChaCha8Rng, seen: &mut Seen) {
        match (rng.random_range(0..400), &self.session) {
            (0..40, None) | (40, _) => {
                let is_known = hub.players().find(&self.who.key).is_some();
                *(if is_known { &mut seen.resumed } else { &mut seen.renewed }) += 1;
                let connection = hub.connect(self.who.clone()).await.unwrap();
                let driver = SeatDriver::new(connection.player().id, true);
                (self.session, self.seated) = (Some((connection, driver)), false);
                self.join().await;
            }
            (0..16, Some(_)) => self.join().await,
            (41, Some(_)) if self.who.account > Some(1) => {
                self.send(r#"{"type":"leave"}"#).await;
                self.waiting = None;
            }
            (42, Some((connection, _))) if self.who.account > Some(1) => {
                hub.remove(connection.player(), ErrorCode::Kicked.because("")).await;
                self.session = None;
            }
            (43..47, _) => self.session = None,
            (47..51, _) => self.stalled = rng.random_range(1..30),
            _ => self.stalled = self.stalled.saturating_sub(1),
        }
    }

    async fn join(&mut self) {
        self.send(JOIN).await;
        self.waiting = (!self.seated).then_some(self.waiting.unwrap_or(0));
    }

    async fn send(&mut self, text: &str) {
        let Some((connection, driver)) = &mut self.session else { return };
        if let (Some(command), _) =
            driver.on_request(parse::request(text, 32).unwrap(), &self.games)
        {
            connection.submit(command).await;
        }
    }

    /// Reads all that is waiting, and answers it.
    async fn play(&mut self, seen: &mut Seen, case: &str) {
        let Some((connection, mut driver)) = self.session.take() else {
            return self.waiting = None;
        };
        while let Some(mail) = connection.next().now_or_never() {
            let (mail, mut shown) = (mail.unwrap(), None);
            match &mail {
                Mail::Start(seated) => {
                    (self.seat, self.seated, self.waiting) = (seated.seat, true, None)
                }
                Mail::Tick(snapshot, _) => shown = Some(snapshot.clone()),
                Mail::End(_) | Mail::Left => self.seated = false,
                _ => {}
            }
            let Some(text) = driver.message_for(mail).map(|json| String::from_utf8(json).unwrap())
            else {
                continue;
            };
            self.client.receive(&text).expect(case);
            shown.inspect(|snapshot| self.check_view(snapshot, &text, seen, case));
        }
        self.waiting = self.waiting.map(|ticks| ticks + 1);
        assert!(self.waiting < Some(TICKS_TO_BE_SEATED), "{case}: it never got `start`");
        self.session = Some((connection, driver));
        for text in self.client.respond() {
            self.send(&text).await;
        }
    }

    fn check_view(&self, snapshot: &Snapshot, text: &str, seen: &mut Seen, case: &str) {
        let frame: &RogueFrame = (&*snapshot.frame as &dyn Any).downcast_ref().unwrap();
        let view = self.client.bot().view().unwrap();
        assert_eq!(Some(view), frame.view(self.seat).as_ref(), "{case}");
        assert_in_window(view, &snapshot.info.setup, case);
        let message: Value = serde_json::from_str(text).unwrap();
        assert_nothing_private(message.get("delta").unwrap_or(&message["view"]), case);
        let seats = snapshot.roster.iter().filter(|occupant| occupant.who.key == self.who.key);
        assert_eq!(seats.count(), 1, "{case}");

        seen.deltas += u32::from(message.get("delta").is_some());
        seen.whole_views += u32::from(message.get("view").is_some());
        seen.events += view.events.len();
        seen.inventories += view.you.inventory.len();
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

#[tokio::test(start_paused = true)]
async fn players_who_come_and_go_are_seated_see_the_servers_view_and_leave_nothing_behind() {
    let mut seen = Seen::default();
    for seed in 0..4 {
        let (mut rng, mut server) = (ChaCha8Rng::seed_from_u64(seed), Server::new(seed));
        let mut peers: Vec<_> = (1..=6).map(|n| Peer::new(n, &server.bench.games, seed)).collect();
        for tick in 0..600 {
            for peer in &mut peers {
                peer.misbehave(&server.hub, &mut rng, &mut seen).await;
            }
            let case = format!("seed {seed}, tick {tick}");
            server.tick(&case).await;
            for peer in peers.iter_mut().filter(|peer| peer.stalled == 0) {
                peer.play(&mut seen, &format!("{case}, {}", peer.who.name)).await;
            }
        }
        drop(peers);
        for _ in 0..GRACE_TICKS + 4 {
            server.tick("after all have dropped").await;
        }
        let Server { hub, bench, .. } = server;
        assert_eq!((hub.players().count(), bench.engine.room_count()), (0, 0), "seed {seed}");
        assert!(hub.feeds().rooms().is_empty(), "seed {seed}");
    }
    let Seen { deltas, whole_views, events, inventories, resumed, renewed } = seen;
    assert!(deltas > 5000 && whole_views > 100 && events > 100 && inventories > 0, "{seen:?}");
    assert!(resumed > 50 && renewed > 50, "{seen:?}");
}
