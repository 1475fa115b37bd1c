//! Plays rounds of rogue on the rules directly. Each bot sees only its own messages.
//!
//! The benchmark `skill` uses this file too.

use std::{fs, path::Path, sync::Arc};

use serde_json::{Value, json};
use tenhertz_sdk::{
    Bot, Client,
    shared::{
        game::{Audience, Entrant, Frame, Game, Input, Opening, Rules, Seat},
        rogue::{Options, Rogue, Round, RuleSet, World},
        wire::ClientMessage,
    },
};

/// The game in the default world.
pub fn rogue(round_ticks: u64) -> Rogue {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let [map, monsters, items] = ["map.txt", "resources/monsters.json", "resources/items.json"]
        .map(|file| fs::read_to_string(root.join(file)).unwrap());
    Rogue::new(World::parse(&map, &monsters, &items).unwrap(), round_ticks)
}

pub fn new_round(rogue: &Rogue, rules: RuleSet, seed: u64, players: usize) -> Round {
    let entrants = (0..players).map(|seat| Entrant::new(format!("p{seat}"), None)).collect();
    rogue.start(&Options::default().with_rules(rules), &Opening::new(seed, 0, entrants)).unwrap()
}

/// A client of `bot` that has been sent `start`.
pub fn started<B: Bot>(rogue: &Rogue, bot: B, setup: Value) -> Client<B> {
    let id = setup["map"].as_str().unwrap().trim_start_matches("/api/maps/");
    let map: Arc<str> = rogue.find_map(id).unwrap().json.into();
    let mut client = Client::new(bot, move |_| Ok(map.clone()));
    let start = json!({"type": "start", "match": "m1", "room": "r1", "game": "rogue", "seat": 0,
        "players": [], "rated": false, "setup": setup});
    client.receive(&start.to_string()).unwrap();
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

/// Plays `round` to its end between `clients`, by seat, and returns their scores.
pub fn play<B: Bot>(round: &mut Round, clients: &mut [Client<B>]) -> Vec<i64> {
    for tick in 0.. {
        let (frame, mut inputs, mut outcomes) = (round.frame(), Vec::new(), Vec::new());
        for (index, client) in clients.iter_mut().enumerate() {
            client.receive(&tick_message(&frame, Seat::at(index), tick)).unwrap();
            // The action comes after any debug note.
            if let Some(answer) = client.respond().pop()
                && let ClientMessage::Act(act) = serde_json::from_str(&answer).unwrap()
            {
                inputs.push(Input::Act(Seat::at(index), act.action));
            }
        }
        // Lockstep needs an answer to every tick but the last.
        assert_eq!(inputs.len(), if round.is_over() { 0 } else { clients.len() });
        if round.is_over() {
            break;
        }
        round.step(tick + 1, &inputs, &mut outcomes);
    }
    round.frame().players().iter().map(|player| player.score).collect()
}
