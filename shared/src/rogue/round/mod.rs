//! One round in play: its state, and the order of a tick.
//!
//! Each phase has a file. None allocates in the usual tick, and none depends on hash order.

mod actions;
mod combat;
mod ground;
mod loads;
mod moments;
mod monsters;
mod numbers;
mod players;
mod route;
mod spawn;
mod stats;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::{ground::Ground, monsters::Monster, numbers::*, players::Player};
use super::{
    Action, Body, Event, EventKind, Id, Pile, Pos, Presence, RogueFrame, RuleSet, Setup, UNARMED,
    World,
    bands::Bands,
    chance::Chance,
    frame::{Layer, Snapshot},
    rule_set::RoundRules,
    state::Deed,
    world::Arena,
};
use crate::game::{Game, Input, Moment, Opening, Outcome, Placing, Seat, Stat, Tick, Turn};

/// One round of rogue.
#[derive(Clone, Debug)]
pub struct Round {
    world: Arc<World>,
    rule_set: RuleSet,
    rules: RoundRules,
    chance: Chance,
    /// The room's tick when the round began. Every other tick here counts from it.
    opened: Tick,
    now: Tick,
    length: Tick,
    last_id: Id,
    /// By seat, and so in id order.
    players: Vec<Player>,
    /// By seat. Frames share the list until someone joins.
    names: Arc<Vec<Arc<str>>>,
    /// Where the players are, once they have all acted.
    player_index: Bands,
    /// In id order.
    monsters: Vec<Monster>,
    ground: Ground,
    piles: Vec<Pile>,
    /// By seat, on a map that gives each player a start of its own.
    starts: Vec<Pos>,
    respawns: spawn::Respawns,
    deeds: Vec<Deed>,
    /// This tick's actions. Kept between steps for its capacity.
    queue: Vec<(Seat, Action)>,
    last_snapshot: Option<Arc<Snapshot>>,
}

impl Round {
    pub(super) fn new(
        world: &Arc<World>,
        rule_set: RuleSet,
        length: Tick,
        opening: &Opening,
    ) -> Self {
        let mut chance = Chance::new(opening.seed);
        let world = match rule_set {
            RuleSet::Classic => Arc::clone(world),
            RuleSet::Shrines => Arc::new(Arena::new(chance.public_seed()).into_world(world)),
        };
        let mut round = Self {
            starts: spawn::deal_starts(&world.places.starts, opening.entrants.len(), &mut chance),
            world,
            rule_set,
            rules: rule_set.rules(),
            chance,
            opened: opening.tick,
            now: 0,
            length,
            last_id: Id(0),
            players: Vec::new(),
            names: Arc::default(),
            player_index: Bands::default(),
            monsters: Vec::new(),
            ground: Ground::default(),
            piles: Vec::new(),
            respawns: spawn::Respawns::default(),
            deeds: Vec::new(),
            queue: Vec::new(),
            last_snapshot: None,
        };
        round.populate();
        for (index, entrant) in opening.entrants.iter().enumerate() {
            round.join(Seat::at(index), entrant);
        }
        round
    }

    fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.players.len()).map(Seat::at)
    }

    fn next_id(&mut self) -> Id {
        self.last_id.0 += 1;
        self.last_id
    }

    /// Records that `doer` did `what` where it stands, and returns the event for its details.
    fn record(&mut self, what: EventKind, doer: &Body) -> &mut Event<super::ItemKindId> {
        let (by, from) = (doer.id, doer.pos);
        let (target, damage, kind, points) = (None, None, None, None);
        let event = Event { what, x: from.x, y: from.y, by, target, damage, kind, points };
        let index = self.deeds.len();
        self.deeds.push(Deed { event, from });
        &mut self.deeds[index].event
    }

    /// Plays the queued actions in an order that owes nothing to seats or to who answered first.
    fn play_actions(&mut self, outcomes: &mut Vec<Outcome>) {
        let mut queue = std::mem::take(&mut self.queue);
        queue.sort_unstable_by_key(|&(seat, _)| seat);
        self.chance.shuffle(&mut queue);
        outcomes.extend(queue.drain(..).map(|(seat, action)| (seat, self.act(seat, action))));
        self.queue = queue;
    }

    /// Every creature in the world, in id order.
    fn bodies(&self) -> Vec<Body> {
        let mut bodies = Vec::with_capacity(self.players.len() + self.monsters.len());
        let mut monsters = &self.monsters[..];
        for player in self.players.iter().filter(|player| player.in_world) {
            let body = player.state.body;
            let older = monsters.iter().take_while(|monster| monster.body.id < body.id).count();
            bodies.extend(monsters[..older].iter().map(|monster| monster.body));
            monsters = &monsters[older..];
            bodies.push(body);
        }
        bodies.extend(monsters.iter().map(|monster| monster.body));
        bodies
    }
}

impl Game for Round {
    type Action = Action;
    type Frame = RogueFrame;

    fn setup(&self) -> serde_json::Value {
        let world = &self.world;
        let setup = Setup {
            rules: self.rule_set,
            width: world.terrain().width(),
            height: world.terrain().height(),
            map: format!("/api/maps/{}", world.document().id),
            town: world.town_centre(),
            round_ticks: self.length,
            revive_ticks: self.rules.revive_ticks,
            protection_ticks: PROTECTION_TICKS,
            inventory_limit: INVENTORY_LIMIT,
            leash: LEASH,
            respawn_ticks: self.rules.respawn_ticks,
            corpse_ticks: CORPSE_TICKS,
            litter_ticks: LITTER_TICKS,
            linger_ticks: LINGER_TICKS,
            stroll_ticks: STROLL_TICKS,
            calm_ticks: CALM_TICKS,
            max_effects: MAX_EFFECTS,
            pick_up_range: PICK_UP_RANGE,
            player_hp: PLAYER_HP,
            safe_distance: SAFE_DISTANCE,
            guard_beat: GUARD_BEAT,
            spawn_clearance: SPAWN_CLEARANCE,
            bank_ticks: self.rules.bank_ticks,
            points: self.rules.points,
            unarmed: UNARMED.into(),
            monsters: world.monsters().iter().cloned().collect(),
            items: world.items().iter().cloned().collect(),
        };
        serde_json::to_value(setup).expect("the setup has a JSON form")
    }

    fn step(&mut self, tick: Tick, inputs: &[Input<Action>], outcomes: &mut Vec<Outcome>) {
        self.now = tick.saturating_sub(self.opened).max(self.now);
        self.deeds.clear();
        for input in inputs {
            match input {
                Input::Join(seat, entrant) => self.join(*seat, entrant),
                Input::Leave(seat) => self.leave(*seat),
                Input::Connected(seat, connected) => self.connect(*seat, *connected),
                Input::Act(seat, action) => self.queue.push((*seat, *action)),
            }
        }
        self.play_actions(outcomes);
        let positions = self.players.iter().map(|player| Some(player.state.body.pos));
        self.player_index.rebuild(self.world.terrain(), positions);
        self.move_monsters();
        self.take_piles();
        self.bank_loads();
        self.tend_players();
        self.restock();
    }

    fn turn(&self) -> Option<Turn> {
        None
    }

    fn is_pass(action: &Action) -> bool {
        matches!(action, Action::Wait)
    }

    fn is_over(&self) -> bool {
        self.now >= self.length
    }

    fn placings(&self) -> Vec<Placing> {
        let mut order: Vec<_> = self.players.iter().map(|player| &player.state).zip(0..).collect();
        order.sort_by_key(|(state, _)| std::cmp::Reverse(state.score));
        let placing = |&(state, seat): &(&super::PlayerState, u32)| {
            let ahead = order.partition_point(|(other, _)| other.score > state.score);
            let shared = order.get(1).is_some_and(|(second, _)| second.score == state.score);
            Placing {
                seat: Seat(seat),
                rank: ahead as u32 + 1,
                score: state.score,
                won: ahead == 0 && !shared,
                forfeit: state.presence == Presence::Left,
            }
        };
        order.iter().map(placing).collect()
    }

    fn stats(&self, seat: Seat) -> Vec<Stat> {
        self.stats_of(seat)
    }

    fn moments(&self, before: &RogueFrame, _names: &[String]) -> Vec<Moment> {
        self.moments_since(before)
    }

    fn frame(&mut self) -> RogueFrame {
        let snapshot = Arc::new(Snapshot {
            world: Arc::clone(&self.world),
            now: self.now,
            ticks_left: self.length.saturating_sub(self.now),
            creatures: Layer::new(self.bodies()),
            items: self.ground.layer(),
            players: self.players.iter().map(|player| player.state.clone()).collect(),
            names: Arc::clone(&self.names),
            deeds: self.deeds.clone(),
            piles: self.piles.clone(),
        });
        let before = self.last_snapshot.replace(Arc::clone(&snapshot));
        RogueFrame::new(snapshot, before)
    }
}
