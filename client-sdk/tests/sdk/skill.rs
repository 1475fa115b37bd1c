//! Skill pays in rogue. The rules are run directly, and each bot sees only its own messages.

use std::{fs, path::Path, sync::Arc, thread};

use serde_json::{Value, json};
use tenhertz_sdk::{
    Bot, Client, Context, bots,
    rogue::{Action, Pilot, Strategy, World as Known},
    shared::{
        game::{Audience, Entrant, Frame, Game, Input, Opening, Rules, Seat},
        rogue::{Options, Rogue, World},
        wire::ClientMessage,
    },
};

const SEEDS: u64 = 20;
const ROUND_TICKS: u64 = 3000;
const LINE_UP: [&str; 5] = ["advanced", "advanced without gear", "simple", "random", "idle"];

struct Idle;

impl Strategy for Idle {
    fn act(&mut self, _: &Known, _: &mut Context) -> Option<Action> {
        None
    }
}

pub fn rogue(round_ticks: u64) -> Rogue {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let [map, monsters, items] = ["map.txt", "resources/monsters.json", "resources/items.json"]
        .map(|file| fs::read_to_string(root.join(file)).unwrap());
    Rogue::new(World::parse(&map, &monsters, &items).unwrap(), round_ticks)
}

fn seat(rogue: &Rogue, name: &str, seed: u64, mut setup: Value) -> Client {
    if name.ends_with("without gear") {
        // It is not told what any weapon or armour on the ground is, so it wastes no time on them.
        let items = setup["items"].as_object_mut().unwrap();
        items.retain(|_, kind| kind["type"] == "potion" || kind["weight"] == 0);
    }
    let bot: Box<dyn Bot> = match name {
        "idle" => Box::new(Pilot::new(Idle)),
        _ => bots::make("rogue", name.split(' ').next().unwrap(), seed).unwrap(),
    };
    started(rogue, bot, setup)
}

pub fn started<B: Bot>(rogue: &Rogue, bot: B, setup: Value) -> Client<B> {
    let map: Arc<str> = rogue.map().unwrap().json.as_str().into();
    let mut client = Client::new(bot, move |_| Ok(map.clone()));
    client.receive(&crate::client::start("rogue", "m1", setup).to_string()).unwrap();
    client
}

pub fn tick_message(frame: &impl Frame, seat: Seat, tick: u64) -> String {
    let mut json = format!(r#"{{"type":"tick","tick":{tick},"#).into_bytes();
    if tick == 0 {
        json.extend(br#""view":"#);
        frame.write_view(Audience::Player(seat), &mut json);
    } else {
        json.extend(format!(r#""base":{},"delta":"#, tick - 1).bytes());
        assert!(frame.write_delta(Audience::Player(seat), &mut json));
    }
    String::from_utf8(json).unwrap() + "}"
}

/// The scores of one round, in the order of the line-up.
fn play(rogue: &Rogue, seed: u64) -> [i64; LINE_UP.len()] {
    let entrants = LINE_UP.iter().map(|name| Entrant::new(*name, None)).collect();
    let mut round = rogue.start(&Options::default(), &Opening::new(seed, 0, entrants)).unwrap();
    let mut clients = LINE_UP.map(|name| seat(rogue, name, !seed, round.setup()));
    for tick in 0.. {
        let (frame, mut inputs, mut outcomes) = (round.frame(), Vec::new(), Vec::new());
        for (index, client) in clients.iter_mut().enumerate() {
            client.receive(&tick_message(&frame, Seat::at(index), tick)).unwrap();
            for answer in client.respond() {
                if let ClientMessage::Act(act) = serde_json::from_str(&answer).unwrap() {
                    inputs.push(Input::Act(Seat::at(index), act.action));
                }
            }
        }
        // Lockstep needs an answer to every tick but the last.
        assert_eq!(inputs.len(), if round.is_over() { 0 } else { LINE_UP.len() });
        if round.is_over() {
            break;
        }
        round.step(tick + 1, &inputs, &mut outcomes);
    }
    let mut scores = [0; LINE_UP.len()];
    round.placings().iter().for_each(|placing| scores[placing.seat.index()] = placing.score);
    scores
}

#[test]
fn better_bots_score_more_and_gear_matters() {
    let rogue = &rogue(ROUND_TICKS);
    let rounds: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..SEEDS).map(|seed| scope.spawn(move || play(rogue, seed))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    println!("{LINE_UP:?}\n{}", json!(rounds));
    let beats = |one: &str, other: &str| {
        let [one, other] =
            [one, other].map(|name| LINE_UP.iter().position(|it| *it == name).unwrap());
        rounds.iter().filter(|scores| scores[one] > scores[other]).count()
    };
    assert!(beats("advanced", "simple") >= 16);
    assert_eq!([beats("simple", "random"), beats("simple", "idle")], [20, 20]);
    assert!(beats("advanced", "advanced without gear") >= 16);
}
