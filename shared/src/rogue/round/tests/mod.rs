//! Tests of the rules. This file has the stage that they are played on.

mod behaviours;
mod combat;
mod items;
mod seats;
mod shrines;
mod simulation;
mod spawning;

use std::sync::Arc;

use serde_json::json;

use super::{ground::Origin, *};
use crate::{
    game::{Entrant, Refusal},
    rogue::{
        Dir, GroundItem, MonsterKindId, PlayerState, Pos, refusal,
        rule_set::CLASSIC,
        world::tests::{LEGEND, default_world, with_our_tables},
    },
};

const REVIVE_TICKS: Tick = CLASSIC.revive_ticks;
const RESPAWN_TICKS: Tick = CLASSIC.respawn_ticks;

const ADA: Seat = Seat(0);
const BOB: Seat = Seat(1);

/// A round with round numbers: fists deal 1, and every monster is named after its behaviour.
struct Stage {
    round: Round,
}

impl Stage {
    /// Unprotected players of separate accounts, standing at `places` among `rows`. No monsters.
    fn new(rows: &str, places: &[(i32, i32)]) -> Self {
        let entrant = |index| Entrant::new(format!("p{index}"), Some(index as i64));
        let opening = Opening::new(1, 0, (0..places.len()).map(entrant).collect());
        let mut round = Round::new(&stage_world(rows), RuleSet::Classic, 100_000, &opening);
        round.monsters.clear();
        for (player, &(x, y)) in round.players.iter_mut().zip(places) {
            (player.state.body.pos, player.state.body.protected) = (Pos::new(x, y), false);
        }
        Self { round }
    }

    /// An open field of 100 × 9 tiles, with a town tile in its north-west corner.
    fn field(places: &[(i32, i32)]) -> Self {
        let row = ".".repeat(100) + "\n";
        Self::new(&row.repeat(9).replacen('.', ":", 1), places)
    }

    fn step(&mut self, inputs: &[Input<Action>]) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        self.round.step(self.round.now + 1, inputs, &mut outcomes);
        outcomes
    }

    fn wait(&mut self, ticks: Tick) {
        for _ in 0..ticks {
            self.step(&[]);
        }
    }

    fn act(&mut self, seat: Seat, action: Action) -> Result<(), Refusal> {
        self.step(&[Input::Act(seat, action)])[0].1
    }

    fn attack(&mut self, seat: Seat, target: Id) -> Result<(), Refusal> {
        self.act(seat, Action::Attack { target })
    }

    /// `killer` strikes down `victim` where the killer stands.
    fn kill(&mut self, killer: Seat, victim: Seat) {
        let pos = self.body(killer).pos;
        let body = self.body(victim);
        (body.pos, body.hp, body.protected, body.defence) = (pos, 1, false, 0);
        let target = body.id;
        self.attack(killer, target).unwrap();
    }

    fn player(&mut self, seat: Seat) -> &mut PlayerState {
        &mut self.round.players[seat.index()].state
    }

    fn body(&mut self, seat: Seat) -> &mut Body {
        &mut self.player(seat).body
    }

    /// The points that `play` earns `seat`, besides those for staying alive.
    fn earnings(&mut self, seat: Seat, play: impl FnOnce(&mut Self)) -> i64 {
        let (score, start) = (self.player(seat).score, self.round.now);
        play(self);
        self.player(seat).score - score - (self.round.now - start) as i64
    }

    fn spawn(&mut self, name: &str, level: i32, (x, y): (i32, i32)) -> Id {
        let kind = self.round.world.monsters().iter().position(|(known, _)| known == name);
        self.round.add_monster(MonsterKindId(kind.unwrap() as u16), level, Pos::new(x, y));
        self.round.last_id
    }

    fn creature(&mut self, id: Id) -> &mut Body {
        let fighter = self.round.fighter(id).unwrap();
        self.round.body_mut(fighter)
    }

    fn lay(&mut self, name: &str, pos: Pos) -> Id {
        let (id, kind) = (self.round.next_id(), self.round.world.item_named(name).unwrap());
        self.round.ground.put(GroundItem { id, pos, kind }, Origin::Litter(Tick::MAX));
        id
    }

    fn give(&mut self, seat: Seat, name: &str) -> Id {
        let pos = self.body(seat).pos;
        let item = self.lay(name, pos);
        self.act(seat, Action::PickUp { item }).unwrap();
        item
    }

    fn equip(&mut self, seat: Seat, name: &str) -> Id {
        let item = self.give(seat, name);
        self.act(seat, Action::Equip { item }).unwrap();
        item
    }

    fn drink(&mut self, seat: Seat, name: &str) {
        let item = self.give(seat, name);
        self.act(seat, Action::Drink { item }).unwrap();
    }

    fn view(&mut self, seat: Seat) -> crate::rogue::View {
        self.round.frame().view(seat).unwrap()
    }
}

fn stage_world(rows: &str) -> Arc<World> {
    let item = |mut kind: serde_json::Value| {
        (kind["sprite"], kind["danger"], kind["weight"]) = (json!("fist"), json!([1, 9]), json!(1));
        kind
    };
    let weapon = |dice, sides, plus, range| {
        item(json!({"type": "weapon", "dice": dice, "sides": sides, "plus": plus, "accuracy": 20,
            "range": range}))
    };
    let armour = |slot, defence| item(json!({"type": "armour", "slot": slot, "defence": defence}));
    let potion = |effect, magnitude, ticks| {
        item(json!({"type": "potion", "effect": effect, "magnitude": magnitude, "ticks": ticks}))
    };
    let items = json!({
        "fists": weapon(1, 1, 0, 1), "bow": weapon(1, 1, 0, 6), "sword": weapon(2, 3, 4, 1),
        "maul": weapon(1, 1, 99, 1), "cap": armour("head", 2), "helm": armour("head", 5),
        "plate": armour("chest", 15), "tonic": potion("heal", 20, 3), "ward": potion("ward", 50, 10),
    });
    let monsters = ["hunter", "guard", "sentry", "grazer", "timid"].map(|name| {
        let kind = json!({"sprite": "rat", "behaviour": name, "levels": [1, 9], "hp": 40,
            "hp_per_level": 10, "weapon": "fists", "defence": 0, "sight": 5, "step_ticks": 2,
            "attack_ticks": 3, "weight": 1});
        (name.to_owned(), kind)
    });
    let monsters = serde_json::Value::from_iter(monsters).to_string();
    Arc::new(World::parse(&format!("{LEGEND}{rows}"), &monsters, &items.to_string()).unwrap())
}
