//! Skill pays in rogue. The benchmark `skill` measures by how much.

use std::thread;

use serde_json::{Value, json};
use tenhertz_sdk::{
    Bot, Client, Context, bots,
    rogue::{Action, Pilot, RuleSet, Strategy, World as Known},
    shared::{
        game::{Game, Seat},
        rogue::Rogue,
    },
};

use crate::rounds;

const SEEDS: u64 = 20;
const ROUND_TICKS: u64 = 3000;
const LINE_UP: [&str; 5] = ["advanced", "advanced without gear", "simple", "random", "idle"];

struct Idle;

impl Strategy for Idle {
    fn act(&mut self, _: &Known, _: &mut Context) -> Option<Action> {
        None
    }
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
    rounds::started(rogue, bot, setup)
}

/// The scores of one round, in the order of the line-up.
fn play(rogue: &Rogue, rules: RuleSet, line_up: &[&str], seed: u64) -> Vec<i64> {
    let mut round = rounds::new_round(rogue, rules, seed, line_up.len());
    let mut clients: Vec<_> =
        line_up.iter().map(|name| seat(rogue, name, !seed, round.setup())).collect();
    rounds::play(&mut round, &mut clients)
}

#[test]
fn better_bots_score_more_and_gear_matters() {
    let rogue = &rounds::rogue(ROUND_TICKS);
    let rounds: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..SEEDS)
            .map(|seed| scope.spawn(move || play(rogue, RuleSet::Classic, &LINE_UP, seed)))
            .collect();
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

#[test]
fn under_shrines_every_bot_banks_and_the_raider_takes_loads() {
    let rogue = &rounds::rogue(1_200);
    let line_up = ["expert", "farmer", "raider", "guard", "advanced", "simple"];
    let mut round = rounds::new_round(rogue, RuleSet::Shrines, 1, line_up.len());
    let mut clients = line_up.map(|name| seat(rogue, name, 1, round.setup()));
    let scores = rounds::play(&mut round, &mut clients);
    assert!(scores.iter().all(|score| *score > 0), "{scores:?}");
    let stat = |seat: usize, name: &str| {
        round.stats(Seat::at(seat)).iter().find(|stat| stat.name == name).unwrap().value
    };
    assert!(stat(2, "players_killed") > 0 && stat(2, "points_from_piles") > 0);
}

#[test]
fn in_classic_the_expert_outscores_advanced_and_harms_no_player() {
    let (rogue, mut totals) = (&rounds::rogue(1_000), [0, 0]);
    for seed in 0..3 {
        let mut round = rounds::new_round(rogue, RuleSet::Classic, seed, 2);
        let mut clients = ["expert", "advanced"].map(|name| seat(rogue, name, seed, round.setup()));
        let scores = rounds::play(&mut round, &mut clients);
        totals = [totals[0] + scores[0], totals[1] + scores[1]];
        assert!(round.stats(Seat(0)).iter().any(|it| (it.name, it.value) == ("players_killed", 0)));
    }
    assert!(totals[0] > totals[1], "{totals:?}");
}
