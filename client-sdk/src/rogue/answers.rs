//! The simple level: the author answers questions, and the SDK turns the answers into actions.

use std::collections::BTreeSet;

use tenhertz_shared::wire::End;

use super::{
    Action, Carried, Creature, EffectKind, Id, Item, Pos, Potion, Route, Strategy, World,
    banking::{self, ShrineTrip},
};
use crate::Context;

/// The questions of the simple level. [`Pilot::answering`](super::Pilot::answering) makes the
/// answers a bot.
///
/// On each tick it does the first of these that applies: drink, equip, bank, attack what is in
/// range, go after the nearest pile or wanted creature or item, and walk to
/// [`where_to`](Self::where_to).
pub trait Answers: Send + 'static {
    /// Where to go next? Asked when there is nothing to do and the last place has been reached.
    /// `None` stands still for a tick.
    fn where_to(&mut self, world: &World) -> Option<Pos>;

    /// Attack this living creature? By default, any monster.
    fn should_attack(&mut self, _world: &World, creature: &Creature) -> bool {
        !creature.is_player()
    }

    /// Fetch this item? By default, potions and better gear.
    fn should_pick_up(&mut self, world: &World, item: &Item) -> bool {
        world.potion(&item.kind).is_some() || world.is_upgrade(&item.kind)
    }

    /// Equip this weapon or armour from the inventory? By default, if it is better. Gear that is
    /// not wanted is dropped when the inventory fills.
    fn should_equip(&mut self, world: &World, item: &Carried) -> bool {
        world.is_upgrade(&item.kind)
    }

    /// Drink this potion now? By default, below half health, unless one like it is at work.
    fn should_drink(&mut self, world: &World, potion: &Potion) -> bool {
        let you = world.you();
        let at_work = |effect: EffectKind| you.effects.iter().any(|on| on.effect == effect);
        you.hp < you.max_hp / 2 && !at_work(potion.effect)
    }

    /// Go to the nearest shrine, and wait there until banked and healed? It is asked only under
    /// the `shrines` rules. By default, with a load worth 20 levels of monster, below half health,
    /// or when the round is about to end.
    fn should_bank(&mut self, world: &World) -> bool {
        banking::is_due(world)
    }

    /// A round begins.
    fn start(&mut self, _world: &World) {}

    /// The round is over.
    fn end(&mut self, _end: &End) {}
}

/// The [`Strategy`] that drives by [`Answers`].
pub struct Answering<A> {
    answers: A,
    memory: Memory,
}

#[derive(Default)]
struct Memory {
    /// The creature or item being gone after, and where it was last seen. It is kept until the
    /// matter is settled, since the way round a wall often passes closer to something else.
    errand: Option<(Id, Pos)>,
    destination: Option<Pos>,
    route: Route,
    shrine_trip: ShrineTrip,
    /// What proved out of reach, or was dropped on purpose.
    given_up: BTreeSet<Id>,
    deaths: u32,
}

impl<A: Answers> Answering<A> {
    pub(super) fn new(answers: A) -> Self {
        Self { answers, memory: Memory::default() }
    }

    fn use_inventory(&mut self, world: &World) -> Option<Action> {
        let answers = &mut self.answers;
        if let Some((item, _)) = world.potions().find(|(_, it)| answers.should_drink(world, it)) {
            return Some(Action::Drink { item });
        }
        if let Some(gear) = world.spare_gear().find(|gear| answers.should_equip(world, gear)) {
            return Some(Action::Equip { item: gear.id });
        }
        let item = world.spare_gear().next().filter(|_| !world.has_room())?.id;
        self.memory.given_up.insert(item);
        Some(Action::Drop { item })
    }

    fn attack_in_range(&mut self, world: &World) -> Option<Action> {
        let in_range = world.view().creatures.iter().filter(|other| world.can_attack(other));
        let wanted = in_range.filter(|other| self.answers.should_attack(world, other));
        wanted.min_by_key(|other| other.hp).map(|other| Action::Attack { target: other.id })
    }

    fn wants_creature(&mut self, world: &World, creature: &Creature) -> bool {
        creature.is_alive() && !creature.protected && self.answers.should_attack(world, creature)
    }

    fn wants_item(&mut self, world: &World, item: &Item) -> bool {
        world.has_room() && self.answers.should_pick_up(world, item)
    }

    /// The errand with its newest position, if it is still worth running.
    fn review(&mut self, world: &World, (id, last_seen): (Id, Pos)) -> Option<(Id, Pos)> {
        let pos = if let Some(creature) = world.view().creature(id) {
            self.wants_creature(world, creature).then(|| creature.pos())
        } else if let Some(item) = world.known_item(id) {
            self.wants_item(world, item).then(|| item.pos())
        } else {
            let window = world.terrain().window(world.confirmed_view().you.pos());
            (!window.contains(last_seen)).then_some(last_seen)
        };
        Some((id, pos?))
    }

    fn nearest_errand(&mut self, world: &World) -> Option<(Id, Pos)> {
        let creatures = world.view().creatures.iter().map(|other| (other.id, other.pos()));
        let items = world.view().items.iter().map(|item| (item.id, item.pos()));
        let mut in_view: Vec<_> = creatures.chain(items).collect();
        in_view.retain(|(id, _)| !self.memory.given_up.contains(id));
        in_view.sort_by_cached_key(|&(id, pos)| world.distance(pos) + world.extra_chase(id));
        in_view.into_iter().find_map(|errand| self.review(world, errand))
    }

    fn run_errand(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let current = self.memory.errand.and_then(|errand| self.review(world, errand));
        self.memory.errand = current.or_else(|| self.nearest_errand(world));
        let pile =
            world.view().piles.iter().map(|pile| pile.pos()).min_by_key(|&pos| world.distance(pos));
        let is_nearer = |pile: &Pos| {
            self.memory.errand.is_none_or(|(_, pos)| world.distance(*pile) <= world.distance(pos))
        };
        if let Some(pile) = pile.filter(is_nearer) {
            context.say("fetching: a pile");
            context.mark(pile.x, pile.y);
            return self.memory.route.step(world, pile);
        }
        let (id, pos) = self.memory.errand?;
        match world.known_item(id) {
            Some(item) if world.can_reach(item) => return Some(Action::PickUp { item: id }),
            Some(item) => {
                context.say(format!("fetching: {}", item.kind));
                context.mark(pos.x, pos.y);
            }
            None => {
                let kind = world.view().creature(id).map_or("something", |other| &other.kind);
                context.say(format!("chasing: {kind}"));
            }
        }
        let step = self.memory.route.step(world, pos);
        if step.is_none() {
            self.memory.given_up.insert(id);
            self.memory.errand = None;
        }
        step
    }

    fn travel(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let Memory { destination, route, .. } = &mut self.memory;
        let step = destination.and_then(|goal| route.step(world, goal)).or_else(|| {
            *destination = self.answers.where_to(world);
            route.step(world, (*destination)?)
        })?;
        let goal = (*destination)?;
        context.say("travelling");
        context.mark(goal.x, goal.y);
        Some(step)
    }
}

impl<A: Answers> Strategy for Answering<A> {
    fn start(&mut self, world: &World) {
        self.memory = Memory::default();
        self.answers.start(world);
    }

    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let deaths = world.you().deaths;
        if deaths != self.memory.deaths {
            self.memory = Memory { deaths, ..Memory::default() };
        }
        self.use_inventory(world)
            .or_else(|| {
                self.memory.shrine_trip.act(world, context, || self.answers.should_bank(world))
            })
            .or_else(|| self.attack_in_range(world))
            .or_else(|| self.run_errand(world, context))
            .or_else(|| self.travel(world, context))
    }

    fn end(&mut self, end: &End) {
        self.answers.end(end);
    }
}
