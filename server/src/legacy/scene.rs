//! One tick of a round in the protocol's terms. Each part is encoded when a player first sees it.

use std::{
    any::Any,
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use tenhertz_shared::{
    game::{Audience, Seat, TICK_MS, Tick},
    rogue::{self, EventKind, Id, Inventory, Pos, RogueFrame, Slot, Standing, WatchView, Window},
};

use super::{
    definitions,
    round_info::RoundInfo,
    sprites,
    wire::{Creature, Encoded, Event, GroundItem, Score, escape},
};
use crate::engine::Snapshot;

/// An event's id is its tick, shifted by this much, and its place within that tick.
const EVENT_BITS: u32 = 20;

/// The most scores that a UI update lists.
const SCORES: usize = 100;

pub(super) struct Scene {
    pub tick: Tick,
    /// Everything, private or not. What reaches a player is chosen by [`super::sight`].
    pub world: WatchView,
    pub events: Arc<[SceneEvent]>,
    creatures: Vec<OnceLock<Encoded<Creature>>>,
    items: Vec<OnceLock<Encoded<GroundItem>>>,
    scores: OnceLock<Vec<Encoded<Score>>>,
}

/// The player in one seat.
#[derive(Clone, Copy)]
pub(super) struct Me<'a> {
    pub body: &'a rogue::Creature,
    pub standing: &'a Standing,
    pub held: &'a Inventory,
}

/// An event, and what decides who sees it.
pub(super) struct SceneEvent {
    pub event: Event,
    pub at: Pos,
    /// The creatures that it names, which may be the same one.
    pub cast: [Id; 2],
    encoded: OnceLock<Encoded<Event>>,
}

impl SceneEvent {
    pub fn encoded(&self) -> Encoded<Event> {
        self.encoded.get_or_init(|| Encoded::new(&self.event)).clone()
    }
}

impl Scene {
    /// `previous` is the scene of the tick before, without which no one is seen to step.
    pub fn new(round: &RoundInfo, snapshot: &Snapshot, previous: Option<&Self>) -> Self {
        let frame = (&*snapshot.frame as &dyn Any).downcast_ref::<RogueFrame>();
        let world = frame.expect("old clients play only rogue").watch_view(Audience::Admin);
        Self {
            tick: snapshot.tick,
            events: scene_events(round, snapshot.tick, &world, previous).into(),
            creatures: vec![OnceLock::new(); world.creatures.len()],
            items: vec![OnceLock::new(); world.items.len()],
            scores: OnceLock::new(),
            world,
        }
    }

    pub fn seconds_left(&self) -> i32 {
        (self.world.ticks_left * TICK_MS / 1000) as i32
    }

    pub fn creature(&self, id: Id) -> Option<&rogue::Creature> {
        let index = self.world.creatures.binary_search_by_key(&id, |creature| creature.id).ok()?;
        Some(&self.world.creatures[index])
    }

    /// `None` once the seat has been given up.
    pub fn player(&self, seat: Seat) -> Option<Me<'_>> {
        let standing = self.world.standings.get(seat.index())?;
        let held = self.world.inventories.binary_search_by_key(&seat, |held| held.seat).ok()?;
        Some(Me {
            body: self.creature(standing.id)?,
            standing,
            held: &self.world.inventories[held],
        })
    }

    /// The creatures in `window`. Only `me` is shown with its effects, which are private.
    pub fn creatures_in(
        &self,
        window: Window,
        me: Me,
        round: &RoundInfo,
    ) -> Vec<Encoded<Creature>> {
        let all = self.world.creatures.iter().zip(&self.creatures);
        let seen = all.filter(|(creature, _)| window.contains(creature.pos()));
        let encode = |creature, effects| Encoded::new(&self.describe(creature, effects, round));
        seen.map(|(creature, shared)| match creature.id == me.body.id {
            true if !me.held.effects.is_empty() => encode(creature, &me.held.effects),
            _ => shared.get_or_init(|| encode(creature, &[])).clone(),
        })
        .collect()
    }

    pub fn items_in(&self, window: Window, round: &RoundInfo) -> Vec<Encoded<GroundItem>> {
        let all = self.world.items.iter().zip(&self.items);
        let seen = all.filter(|(item, _)| window.contains(item.pos()));
        let encode = |item: &rogue::Item| {
            Encoded::new(&GroundItem {
                object_id: item.id.0.into(),
                contained_object_id: round.definitions.id(&item.kind),
                position: item.pos().into(),
            })
        };
        seen.map(|(item, shared)| shared.get_or_init(|| encode(item)).clone()).collect()
    }

    /// The rank of `score` as things stand.
    pub fn rank(&self, score: i64) -> i64 {
        1 + self.world.standings.iter().filter(|other| other.score > score).count() as i64
    }

    /// The leaders, best first.
    pub fn scores(&self) -> &[Encoded<Score>] {
        self.scores.get_or_init(|| {
            let mut standings: Vec<_> = self.world.standings.iter().collect();
            standings.sort_by_key(|standing| Reverse(standing.score));
            let encode = |&Standing { ref name, score, .. }| {
                Encoded::new(&Score { username: escape(name), score, rank: self.rank(score) })
            };
            standings.into_iter().take(SCORES).map(encode).collect()
        })
    }

    fn describe(
        &self,
        creature: &rogue::Creature,
        effects: &[rogue::Effect],
        round: &RoundInfo,
    ) -> Creature {
        let player = creature.name.as_ref().and_then(|_| {
            self.player(self.world.standings.iter().find(|s| s.id == creature.id)?.seat)
        });
        let worn = player.iter().flat_map(|player| &player.held.equipment);
        let armour = worn.filter(|(slot, _)| **slot != Slot::Weapon);
        let sprite = round.setup.monsters.get(&creature.kind).map_or("", |kind| &kind.sprite);
        Creature {
            creature_id: creature.id.0.into(),
            name: name_of(creature).into(),
            player: creature.is_player(),
            position: creature.pos().into(),
            curr_hp: creature.hp,
            max_hp: creature.max_hp,
            level: creature.level,
            tile_type_number: match player {
                Some(player) => sprites::player(player.standing.seat.index()),
                None => sprites::number(sprite),
            },
            weapon_id: round.definitions.id(&creature.weapon),
            armour_ids: armour.map(|(_, piece)| round.definitions.id(&piece.kind)).collect(),
            effects: (effects.iter())
                .filter_map(|at_work| {
                    definitions::effect(at_work.effect, at_work.magnitude, at_work.ticks)
                })
                .collect(),
        }
    }
}

/// A player's name, or a monster's kind.
pub(super) fn name_of(creature: &rogue::Creature) -> &str {
    creature.name.as_deref().unwrap_or(&creature.kind)
}

/// Rogue's events, and then the steps, which it leaves to be read from positions.
fn scene_events(
    round: &RoundInfo,
    tick: Tick,
    world: &WatchView,
    previous: Option<&Scene>,
) -> Vec<SceneEvent> {
    // The client asks for "last turn's events" by the tick before that of the frame they came in.
    let frame = round.game_ticks(tick) - 1;
    let first_id = frame << EVENT_BITS;
    let scene_event = |event, at, cast| SceneEvent { event, at, cast, encoded: OnceLock::new() };

    let deeds = (first_id..).zip(&world.events).filter_map(|(id, deed)| {
        let opponent =
            deed.target.filter(|_| matches!(deed.what, EventKind::Hit | EventKind::Miss));
        let cast = [deed.by, opponent.unwrap_or(deed.by)];
        Some(scene_event(translate(round, deed, frame, id)?, deed.pos(), cast))
    });
    let step_ids = first_id + world.events.len() as i64..;
    let steps = step_ids.zip(&world.creatures).filter_map(|(event_id, creature)| {
        let before = previous?.creature(creature.id).filter(|before| before.is_alive())?;
        let (from, to) = (before.pos(), creature.pos());
        let creature_id = creature.id.0.into();
        let step = Event::Step { frame, event_id, creature_id, from: from.into(), to: to.into() };
        (from.distance(to) == 1).then(|| scene_event(step, to, [creature.id; 2]))
    });
    deeds.chain(steps).collect()
}

/// `None` for a kill or a revival, which the protocol shows only by hit points.
fn translate(round: &RoundInfo, deed: &rogue::Event, frame: i64, id: i64) -> Option<Event> {
    let by = deed.by.0.into();
    let item = deed.kind.as_deref().map(|kind| round.definitions.id(kind));
    Some(match deed.what {
        EventKind::Hit | EventKind::Miss => Event::Attack {
            frame,
            id,
            attacker_id: by,
            defender_id: deed.target?.0.into(),
            hit: deed.what == EventKind::Hit,
            damage_done: deed.damage.unwrap_or(0),
        },
        EventKind::PickUp | EventKind::Drop => {
            let drop_item = deed.what == EventKind::Drop;
            Event::MoveItem { frame, id, creature_id: by, object_id: item?, drop_item }
        }
        EventKind::Equip => Event::Equip { frame, id, creature_id: by, object_id: item? },
        EventKind::Drink => Event::Drink { frame, id, player_id: by, object_id: item? },
        _ => return None,
    })
}
