//! Where to go: the monster or item that pays most per tick, or else the most promising unseen loot.

use std::collections::BTreeMap;

use tenhertz_shared::game::Tick;

use crate::{
    Context,
    bots::rogue::{
        melee::MARGIN,
        odds::{self, Fight},
    },
    rogue::{Action, Creature, Id, Item, Pile, Pos, Route, World},
};

/// Ticks between looks at all the choices.
const RETHINK_TICKS: Tick = 5;
/// A new goal must pay this many times the present one, or it would dither between two.
const LOYALTY: f64 = 1.4;
/// Ticks added to every trip, so that a trifle underfoot does not beat a prize a few steps off.
const OVERHEAD: f64 = 6.0;
/// The same under shrines, where a far prize is often taken by someone else.
const SHRINES_OVERHEAD: f64 = 2.0;
/// A player whose walk to a monster is under this share of ours leaves us this share of its worth.
const MUCH_NEARER: f64 = 0.6;
const CONTESTED_SHARE: f64 = 0.3;
/// How long a goal that turned out to be a long way round is left alone.
const SHUN_TICKS: Tick = 200;
/// After this long out of sight, a place is as good as new.
const FORGET_TICKS: f64 = 600.0;
/// The levels of monster that a new place is hoped to be worth, for each degree of its danger.
const HOPE: f64 = 0.8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Kill(Id),
    Fetch(Id),
    TakePile(Pos),
    /// An index into the planner's places.
    Scout(usize),
}

struct Place {
    pos: Pos,
    /// The `ticks_left` when it was last in view.
    seen: Option<Tick>,
}

#[derive(Default)]
pub(super) struct Planner {
    places: Vec<Place>,
    goal: Option<Goal>,
    route: Route,
    /// Each with the `ticks_left` when it was given up.
    shunned: BTreeMap<Goal, Tick>,
}

impl Planner {
    /// Its places are where loot appears or, on a map that does not say, all over.
    pub fn new(world: &World) -> Self {
        let mut spots = world.terrain().marked(|tile| tile.loot);
        if spots.is_empty() {
            spots.extend(world.unseen());
        }
        let places = spots.into_iter().map(|pos| Place { pos, seen: None }).collect();
        Self { places, ..Self::default() }
    }

    pub fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let now = world.view().ticks_left;
        let settled = self.goal.and_then(|goal| self.locate(world, goal)).is_none();
        if settled || now.is_multiple_of(RETHINK_TICKS) {
            self.rethink(world);
        }
        let goal = self.goal?;
        let pos = self.locate(world, goal)?;
        if let Some(action) = describe_or_finish(world, goal, context) {
            return Some(action);
        }
        let step = self.route.step(world, pos);
        // Goals are chosen as the crow flies, and the crow knows nothing of rivers.
        let long_way_round = self.route.ahead().len() as i32 > 2 * world.distance(pos) + 30;
        if step.is_none() || (long_way_round && !matches!(goal, Goal::Scout(_))) {
            self.shunned.insert(goal, now);
            self.goal = None;
        }
        step
    }

    fn locate(&self, world: &World, goal: Goal) -> Option<Pos> {
        match goal {
            Goal::Kill(id) => {
                world.view().creature(id).filter(|it| it.is_alive()).map(Creature::pos)
            }
            Goal::Fetch(id) => world.known_item(id).map(Item::pos),
            Goal::TakePile(pos) => world.view().piles.iter().map(Pile::pos).find(|&it| it == pos),
            Goal::Scout(index) => Some(self.places[index].pos),
        }
    }

    fn rethink(&mut self, world: &World) {
        let seen = world.confirmed_view();
        let (now, window) = (seen.ticks_left, world.terrain().window(seen.you.pos()));
        self.shunned.retain(|_, then| then.abs_diff(now) < SHUN_TICKS);
        for place in self.places.iter_mut().filter(|place| window.contains(place.pos)) {
            place.seen = Some(now);
        }

        let prices = Prices::of(world);
        let kills = world.monsters().map(|it| (Goal::Kill(it.id), prices.kill(it)));
        let fetches = world.known_items().map(|it| (Goal::Fetch(it.id), prices.fetch(it)));
        let piles = world.view().piles.iter().map(|it| (Goal::TakePile(it.pos()), prices.take(it)));
        let places = self.places.iter().enumerate();
        let scouts = places.map(|(index, place)| (Goal::Scout(index), prices.scout(place)));
        let choices = (kills.chain(fetches).chain(piles).chain(scouts))
            .filter(|(goal, pay)| *pay > 0.0 && !self.shunned.contains_key(goal))
            .map(|(goal, pay)| (goal, if Some(goal) == self.goal { pay * LOYALTY } else { pay }));
        self.goal = choices.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(goal, _)| goal);
    }
}

/// Notes the goal for the bot's owner, and returns the action that achieves it if it is in reach.
fn describe_or_finish(world: &World, goal: Goal, context: &mut Context) -> Option<Action> {
    match goal {
        Goal::Kill(target) => {
            let monster = world.view().creature(target)?;
            context.say(format!("hunting: {}", monster.kind));
            world.can_attack(monster).then_some(Action::Attack { target })
        }
        Goal::Fetch(id) => {
            let item = world.known_item(id)?;
            context.say(format!("fetching: {}", item.kind));
            context.mark(item.x, item.y).color = Some("gold".into());
            world.can_reach(item).then_some(Action::PickUp { item: id })
        }
        Goal::TakePile(_) => {
            context.say("fetching: a pile");
            None
        }
        Goal::Scout(_) => {
            context.say("scouting");
            None
        }
    }
}

/// Turns each kind of goal into points per tick. 0 or less is not worth doing.
struct Prices<'w> {
    world: &'w World,
    stamina: f64,
    health: f64,
}

impl<'w> Prices<'w> {
    fn of(world: &'w World) -> Self {
        Self { world, stamina: odds::stamina(world), health: odds::price_of_health(world) }
    }

    fn kill(&self, monster: &Creature) -> f64 {
        let friends = Fight::around(self.world, monster.pos(), Some(monster));
        let fights = [Fight::against(self.world, monster), friends];
        let fight = fights.into_iter().filter(|fight| fight.ticks > 0.0).sum();
        self.rate(0.0, monster.pos(), fight) * self.share_left(monster.pos())
    }

    /// Under shrines monsters are scarce, and one that another player is much nearer to will be gone.
    fn share_left(&self, pos: Pos) -> f64 {
        let world = self.world;
        let is_nearer = |other: &Creature| {
            f64::from(other.pos().distance(pos)) < MUCH_NEARER * f64::from(world.distance(pos))
        };
        if !world.shrines().is_empty() && world.players().any(is_nearer) {
            CONTESTED_SHARE
        } else {
            1.0
        }
    }

    fn fetch(&self, item: &Item) -> f64 {
        let worth = odds::worth(self.world, &item.kind);
        if worth <= 0.0 {
            return 0.0;
        }
        self.rate(worth, item.pos(), Fight::around(self.world, item.pos(), None))
    }

    fn take(&self, pile: &Pile) -> f64 {
        self.rate(pile.points as f64, pile.pos(), Fight::around(self.world, pile.pos(), None))
    }

    fn scout(&self, place: &Place) -> f64 {
        let world = self.world;
        let age =
            place.seen.map_or(FORGET_TICKS, |then| then.abs_diff(world.view().ticks_left) as f64);
        let danger = f64::from(world.terrain().danger(place.pos).max(1));
        let hope = HOPE * danger * world.setup().points.monster_level as f64;
        self.rate(hope * (age / FORGET_TICKS).min(1.0), place.pos, Fight::default())
    }

    fn rate(&self, prize: f64, pos: Pos, fight: Fight) -> f64 {
        if fight.harm * MARGIN > self.stamina {
            return 0.0;
        }
        let overhead = if self.world.shrines().is_empty() { OVERHEAD } else { SHRINES_OVERHEAD };
        let ticks = f64::from(self.world.distance(pos)) + fight.ticks + overhead;
        (prize + fight.points - fight.harm * self.health) / ticks
    }
}
