//! Rogue bots whose actions take effect late. The rules are run directly.

use std::{
    collections::VecDeque,
    sync::mpsc::{self, Receiver, Sender},
};

use serde_json::{Value, json};
use tenhertz_sdk::{
    Bot, Client, Context, bots,
    rogue::{Action, Creature, Dir, Id, Pilot, Route, Strategy, View, World},
    shared::{
        game::{Entrant, Game, Input, Opening, Rules, Seat},
        rogue::{Options, Rogue},
        wire::{ActResult, ClientMessage},
    },
};

use crate::{
    client::start,
    rounds::{rogue, started, tick_message},
};

/// Plays a round alone, with every action `lag` ticks late, and returns the score.
fn play(rogue: &Rogue, bot: impl Bot, seed: u64, lag: usize) -> i64 {
    play_missing(rogue, bot, seed, lag, |_| false)
}

/// The same, for a bot that is too slow to answer the ticks that it `misses`.
fn play_missing(
    rogue: &Rogue,
    bot: impl Bot,
    seed: u64,
    lag: usize,
    misses: fn(u64) -> bool,
) -> i64 {
    let (seat, opening) = (Seat::at(0), Opening::new(seed, 0, vec![Entrant::new("ada", None)]));
    let mut round = rogue.start(&Options::default(), &opening).unwrap();
    let mut client = started(rogue, bot, round.setup());
    let (mut in_flight, mut results) = (VecDeque::from(vec![None; lag]), Vec::new());
    for tick in 0.. {
        let mut message = tick_message(&round.frame(), seat, tick);
        message.insert_str(message.len() - 1, &format!(r#","results":{}"#, json!(results)));
        client.receive(&message).unwrap();
        if round.is_over() {
            break;
        }
        in_flight.push_back((!misses(tick)).then(|| {
            let answer = client.respond().pop().unwrap();
            let ClientMessage::Act(act) = serde_json::from_str(&answer).unwrap() else { panic!() };
            Input::Act(seat, act.action)
        }));
        let (inputs, mut outcomes) = (Vec::from_iter(in_flight.pop_front().unwrap()), Vec::new());
        round.step(tick + 1, &inputs, &mut outcomes);
        let late = lag as u64;
        results = outcomes.iter().map(|&(_, it)| ActResult::new(tick - late, it, late)).collect();
    }
    round.placings()[0].score
}

#[test]
fn the_bundled_bots_keep_most_of_their_score() {
    let rogue = rogue(300);
    for name in ["simple", "advanced"] {
        let total = |lag| -> i64 {
            let bot = |seed: u64| bots::make("rogue", name, !seed).unwrap();
            (0..20).map(|seed| play(&rogue, bot(seed), seed, lag)).sum()
        };
        let [prompt, one, three] = [0, 1, 3].map(total);
        let scores = format!("{name}: {prompt}, {one}, {three}");
        assert!(one * 100 >= prompt * 85 && three * 100 >= prompt * 70, "{scores}");
    }
}

#[test]
fn a_bot_that_answers_five_ticks_in_six_keeps_most_of_its_score() {
    let (rogue, bot) = (rogue(300), |seed: u64| bots::make("rogue", "simple", !seed).unwrap());
    let prompt: i64 = (0..20).map(|seed| play(&rogue, bot(seed), seed, 0)).sum();
    let slow: i64 =
        (0..20).map(|seed| play_missing(&rogue, bot(seed), seed, 1, |tick| tick % 6 == 5)).sum();
    assert!(slow * 100 >= prompt * 60, "{slow} of {prompt}");
}

/// Reports each decision's predicted and confirmed views, and leaves the choice to another.
struct Recorder<S>(S, Sender<(View, View)>);

impl<S: Strategy> Strategy for Recorder<S> {
    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        self.1.send((world.view().clone(), world.confirmed_view().clone())).unwrap();
        self.0.act(world, context)
    }
}

/// Fetches every item, then equips, drinks or drops it by turns, whether or not the rules allow that.
#[derive(Default)]
struct Collector(Route, Vec<Id>);

impl Strategy for Collector {
    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        if let Some(item) = world.you().inventory.first().map(|item| item.id) {
            self.1.push(item);
            let uses = [Action::Drink { item }, Action::Equip { item }, Action::Drop { item }];
            return Some(uses[context.tick as usize % 3]);
        }
        let new = world.known_items().filter(|item| !self.1.contains(&item.id));
        match new.min_by_key(|item| item.id) {
            Some(item) if world.can_reach(item) => Some(Action::PickUp { item: item.id }),
            _ if context.tick.is_multiple_of(7) => Some(Action::Step { dir: Dir::North }),
            item => self.0.step(world, item.map(|item| item.pos()).or(world.nearest_unseen())?),
        }
    }
}

#[test]
fn what_is_predicted_of_the_player_comes_true() {
    const LAG: usize = 4;
    let (rogue, mut kinds) = (rogue(600), Vec::new());
    for seed in 0..6 {
        let (sender, seen) = mpsc::channel();
        play(&rogue, Pilot::new(Recorder(Collector::default(), sender)), seed, LAG);
        let seen: Vec<_> = seen.iter().take_while(|(_, view)| view.you.deaths == 0).collect();
        for ((predicted, _), (_, real)) in seen.iter().zip(&seen[LAG..]).skip(LAG) {
            // Monsters take health, and the score is not predicted.
            let mut expected = predicted.you.clone();
            (expected.creature.hp, expected.score) = (real.you.hp, real.you.score);
            expected.creature.protected = real.you.protected;
            assert_eq!(expected, real.you, "seed {seed}");
            assert!(predicted.you.hp >= real.you.hp, "seed {seed}");
            kinds.extend(real.events.iter().map(|event| json!(event.what)));
        }
    }
    for kind in ["pick_up", "drop", "equip", "drink"] {
        assert!(kinds.contains(&json!(kind)), "no {kind}");
    }
}

#[test]
fn without_lag_a_bot_is_shown_the_servers_own_view() {
    let (sender, seen) = mpsc::channel();
    play(&rogue(300), Pilot::new(Recorder(Collector::default(), sender)), 1, 0);
    assert_eq!(seen.iter().filter(|(predicted, confirmed)| predicted == confirmed).count(), 300);
}

struct East;

impl Strategy for East {
    fn act(&mut self, _: &World, _: &mut Context) -> Option<Action> {
        Some(Action::Step { dir: Dir::East })
    }
}

/// A bot that walks east along a corridor, which ends at x = 5.
struct Corridor(Client<Pilot<Recorder<East>>>, Receiver<(View, View)>, Value);

impl Corridor {
    fn new() -> Self {
        let opening = Opening::new(0, 0, vec![Entrant::new("ada", None)]);
        let setup = rogue(9).start(&Options::default(), &opening).unwrap().setup();
        let map = json!({"width": 6, "height": 1, "rows": ["......"], "danger": [],
            "legend": {".": {"terrain": "grass", "walkable": true, "solid": false}}});
        let (sender, seen) = mpsc::channel();
        let bot = Pilot::new(Recorder(East, sender));
        let client = Client::new(bot, move |_| Ok(map.to_string().into()));
        let mut corridor = Self(client, seen, start("rogue", "m1", setup));
        corridor.connect();
        corridor
    }

    fn connect(&mut self) {
        self.0.receive(&self.2.to_string()).unwrap();
    }

    /// Says that the player is at `x`, and returns the x that the bot planned from.
    fn tick(&mut self, tick: u64, x: i32, results: Value) -> i32 {
        self.show(tick, x, results, View::default()).you.x
    }

    /// The same, with all else as in `view`. Returns the view that the bot planned from.
    fn show(&mut self, tick: u64, x: i32, results: Value, mut view: View) -> View {
        (view.ticks_left, view.you.creature.x, view.you.creature.hp) = (9, x, 1);
        let message = json!({"type": "tick", "tick": tick, "view": view, "results": results});
        self.0.receive(&message.to_string()).unwrap();
        self.0.respond();
        self.1.try_recv().unwrap().0
    }
}

#[test]
fn a_bot_recovers_from_an_action_that_is_superseded_refused_or_lost() {
    let refused = |tick, reason| json!({"tick": tick, "ok": false, "reason": reason});
    let mut corridor = Corridor::new();
    assert_eq!([0, 1, 2].map(|tick| corridor.tick(tick, 0, json!([]))), [0, 1, 2]);
    assert_eq!(corridor.tick(3, 1, json!([refused(0, "superseded"), {"tick": 1, "ok": true}])), 2);
    assert_eq!(corridor.tick(4, 1, json!([refused(2, "blocked")])), 2);
    assert_eq!([5, 6, 7, 8].map(|tick| corridor.tick(tick, 1, json!([]))), [3, 4, 5, 5]);
    corridor.connect();
    assert_eq!(corridor.tick(20, 2, json!([])), 2);
}

#[test]
fn a_monster_that_closes_in_is_expected_to_come_within_its_reach() {
    // The player is at the corridor's end, so its own steps change nothing.
    let mut corridor = Corridor::new();
    let expected = [(0, 0), (1, 1), (2, 2), (3, 2), (4, 1)].map(|(tick, x)| {
        let (mut view, mut bat) = (View::default(), Creature::default());
        (bat.kind, bat.weapon, bat.hp, bat.x) = ("dusk_bat".into(), "nip".into(), 1, x);
        view.creatures.push(bat);
        corridor.show(tick, 5, json!([]), view).creatures[0].x
    });
    assert_eq!(expected, [0, 2, 4, 2, 1]);
}
