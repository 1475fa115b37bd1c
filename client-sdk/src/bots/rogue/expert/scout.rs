//! Lists the stops that a search chooses from: what is in view, remembered, or due to appear.

use std::collections::BTreeSet;

use tenhertz_shared::game::Tick;

use super::{
    Style,
    gear::{self, Gear},
    landmarks::Landmarks,
    rivals::{Competition, Rivals},
    stops::{Goal, Prize, Stop},
};
use crate::{
    bots::rogue::{melee, odds},
    rogue::{Behaviour, Creature, Dir, DistanceField, ItemClass, ItemKind, Pos, World},
};

/// The most stops that a search chooses from. Each is a bit of a `u64`.
const STOPS_MAX: usize = 40;
/// Ticks added to each walk in choosing them, so that rich stops further off are among them.
const OVERHEAD: f64 = 20.0;
/// After so long out of view, a monster is as likely to be gone as to be where it was.
const POSTED_HALF_LIFE: f64 = 1000.0;
const ROAMING_HALF_LIFE: f64 = 200.0;
/// The chance that a post or a loot tile which is out of view turns out to be empty.
const POST_DOUBT: f64 = 0.15;
const LOOT_DOUBT: f64 = 0.3;
/// The hit points that a ward saves for each per cent of its strength.
const HP_PER_WARD_PERCENT: f64 = 2.0;
/// A monster near a stop strikes for this share of the fight there, and these ticks besides.
const BYSTANDER_SHARE: f64 = 0.6;
const BYSTANDER_TICKS: f64 = 6.0;

/// A loot tile.
struct Spot {
    pos: Pos,
    /// The kind of item last seen there.
    kind: Option<String>,
    /// The `ticks_left` when it was found to be empty.
    emptied_at: Option<Tick>,
}

/// What the bot knows of the map, beyond what the SDK keeps.
pub(super) struct Scout {
    landmarks: Landmarks,
    spots: Vec<Spot>,
    /// By danger, a typical monster at a post.
    keepers: Vec<Option<Creature>>,
}

impl Scout {
    pub fn new(world: &World) -> Self {
        let spot = |pos| Spot { pos, kind: None, emptied_at: None };
        Self {
            landmarks: Landmarks::new(world),
            spots: world.terrain().marked(|tile| tile.loot).into_iter().map(spot).collect(),
            keepers: (0..=9).map(|danger| typical_keeper(world, danger.max(1))).collect(),
        }
    }

    /// The way from `pos` to where the bot began the round.
    pub fn way_back(&self, pos: Pos) -> Option<Dir> {
        self.landmarks.first().next_step(pos)
    }

    pub fn observe(&mut self, world: &World) {
        self.landmarks.add_one(world.terrain());
        let view = world.confirmed_view();
        let window = world.terrain().window(view.you.pos());
        for spot in self.spots.iter_mut().filter(|spot| window.contains(spot.pos)) {
            match view.items.iter().find(|item| item.pos() == spot.pos) {
                Some(item) if spot.emptied_at.is_some() || spot.kind.is_none() => {
                    (spot.kind, spot.emptied_at) = (Some(item.kind.clone()), None);
                }
                Some(_) => {}
                None => {
                    let is_recent =
                        |then: &Tick| then.abs_diff(view.ticks_left) <= world.setup().respawn_ticks;
                    spot.emptied_at = spot.emptied_at.filter(is_recent).or(Some(view.ticks_left));
                }
            }
        }
    }

    /// The most promising stops, with the `current` goal among them.
    pub fn stops(
        &self,
        world: &World,
        style: &Style,
        rivals: &Rivals,
        current: Option<Goal>,
    ) -> Vec<Stop> {
        let gear = Gear::of(world);
        let mut all = self.monsters(world);
        all.extend(self.items(world, gear));
        all.extend(rivals.prey(world, style));
        all.extend(world.view().piles.iter().map(|pile| {
            let prize = Prize { points: pile.points as f64, ..Prize::default() };
            (Goal::TakePile(pile.pos()), pile.pos(), prize)
        }));
        all.extend(world.shrines().iter().map(|&pos| (Goal::Bank(pos), pos, Prize::default())));

        let from_here = DistanceField::new(world.terrain(), [world.you().pos()]);
        let reachable = all.into_iter().filter_map(|(goal, pos, prize)| {
            let walk = f64::from(from_here.steps(pos)?);
            let ticks = walk.max(prize.ready_in) + prize.fight_ticks + OVERHEAD;
            let promise = match goal {
                Goal::Bank(_) => f64::INFINITY,
                _ if Some(goal) == current => f64::INFINITY,
                _ => prize.rough_worth(world, gear) / ticks,
            };
            (promise > 0.0).then_some((promise, goal, pos, walk, prize))
        });
        let mut best: Vec<_> = reachable.collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(STOPS_MAX);

        let stop = |(_, goal, pos, walk, mut prize): (f64, Goal, Pos, f64, Prize)| {
            prize.damage += bystander_damage(world, goal, pos, prize.fight_ticks);
            let to_shrine =
                world.setup().bank_ticks.and_then(|_| world.shrine_distances().steps(pos));
            let (place, competition) = (self.landmarks.place(pos), Competition::default());
            Stop {
                goal,
                place,
                walk,
                walk_to_shrine: to_shrine.unwrap_or(0).into(),
                prize,
                competition,
            }
        };
        let mut stops: Vec<_> = best.into_iter().map(stop).collect();
        rivals.compete(world, &self.landmarks, &mut stops);
        stops
    }

    /// The monsters in view or remembered, and those expected at posts.
    fn monsters(&self, world: &World) -> Vec<(Goal, Pos, Prize)> {
        let mut found = Vec::new();
        let mut known = BTreeSet::new();
        for seen in world.known_monsters() {
            let (monster, mut prize) = (seen.creature, fight(world, seen.creature));
            let keeps_post =
                world.monster_kind(monster).is_some_and(|it| it.behaviour.keeps_post());
            let half_life = if keeps_post { POSTED_HALF_LIFE } else { ROAMING_HALF_LIFE };
            prize.doubt = 1.0 - 0.5_f64.powf(seen.ticks_ago as f64 / half_life);
            let goal = if seen.ticks_ago == 0 {
                Goal::Kill(monster.id)
            } else {
                Goal::Visit(monster.pos())
            };
            known.insert(monster.id);
            found.push((goal, monster.pos(), prize));
        }
        for post in
            world.posts().filter(|post| post.monster.is_none_or(|it| !known.contains(&it.id)))
        {
            let typical = self.keepers[usize::from(world.terrain().danger(post.pos))].as_ref();
            let Some(monster) = post.monster.or(typical) else { continue };
            let unhurt = &mut monster.clone();
            unhurt.hp = monster.max_hp;
            let doubt = if world.shrines().is_empty() { POST_DOUBT } else { 0.0 };
            let prize = Prize { ready_in: post.returns_in as f64, doubt, ..fight(world, unhurt) };
            found.push((Goal::Visit(post.pos), post.pos, prize));
        }
        found
    }

    /// The items that are known, and those expected on loot tiles.
    fn items(&self, world: &World, gear: Gear) -> Vec<(Goal, Pos, Prize)> {
        let of_kind = |kind: &str| world.item_kind(kind).map(item).unwrap_or_default();
        let known = world.known_items().filter(|_| world.has_room());
        let mut found: Vec<_> =
            known.map(|it| (Goal::Fetch(it.id), it.pos(), of_kind(&it.kind))).collect();
        let hopes: Vec<_> =
            (0..=9).map(|danger| typical_item(world, gear, danger.max(1))).collect();
        for spot in
            self.spots.iter().filter(|spot| spot.kind.is_none() || spot.emptied_at.is_some())
        {
            let since =
                spot.emptied_at.map_or(Tick::MAX, |then| then.abs_diff(world.view().ticks_left));
            let ready_in = world.setup().respawn_ticks.saturating_sub(since) as f64;
            // Under the shrines rules, a tile always gets the same item.
            let prize = match spot.kind.as_ref().filter(|_| !world.shrines().is_empty()) {
                Some(kind) => of_kind(kind),
                None => hopes[usize::from(world.terrain().danger(spot.pos))],
            };
            found.push((Goal::Visit(spot.pos), spot.pos, Prize { ready_in, ..prize }));
        }
        found
    }
}

fn fight(world: &World, monster: &Creature) -> Prize {
    let estimate = world.estimate_fight(monster);
    let kind = world.monster_kind(monster);
    let reach = melee::reach(world, world.you());
    // One that runs takes a step for every other blow.
    let runs = kind.is_some_and(|kind| kind.behaviour == Behaviour::Timid) && reach < 3;
    // The damage that we have dealt already pays only if it dies.
    let is_begun = world.distance(monster.pos()) <= reach + 1;
    let whole = (world.setup().points.monster_level * i64::from(monster.level)) as f64;
    Prize {
        points: if is_begun { whole } else { estimate.points },
        fight_ticks: (estimate.ticks + 0.5) * if runs { 2.0 } else { 1.0 },
        damage: estimate.damage,
        reach: reach.into(),
        ..Prize::default()
    }
}

fn item(kind: &ItemKind) -> Prize {
    let healing = match &kind.class {
        ItemClass::Potion(potion) => {
            odds::healing(potion).unwrap_or(f64::from(potion.magnitude) * HP_PER_WARD_PERCENT)
        }
        _ => 0.0,
    };
    Prize { healing, piece: gear::piece(&kind.class), reach: 1.0, ..Prize::default() }
}

/// The mean of the items that appear at `danger`.
fn typical_item(world: &World, gear: Gear, danger: u8) -> Prize {
    let kinds =
        world.setup().items.values().filter(|it| (it.danger[0]..=it.danger[1]).contains(&danger));
    let total = f64::from(kinds.clone().map(|kind| kind.weight).sum::<u32>().max(1));
    let mut mean = Prize { reach: 1.0, doubt: LOOT_DOUBT, ..Prize::default() };
    for kind in kinds {
        let (share, prize) = (f64::from(kind.weight) / total, item(kind));
        mean.hoped_gain += share * gear.gain_from(prize.piece);
        mean.healing += share * prize.healing;
    }
    mean
}

/// The commonest guard or sentry at `danger`.
fn typical_keeper(world: &World, danger: i32) -> Option<Creature> {
    let kinds = world.setup().monsters.iter().filter(|(_, kind)| kind.behaviour.keeps_post());
    let (name, kind) =
        kinds.max_by_key(|(_, it)| ((it.levels[0]..=it.levels[1]).contains(&danger), it.weight))?;
    let mut monster = Creature::default();
    monster.level = danger.clamp(kind.levels[0], kind.levels[1]);
    monster.max_hp = kind.hp + kind.hp_per_level * monster.level;
    (monster.kind, monster.weapon, monster.defence) =
        (name.clone(), kind.weapon.clone(), kind.defence);
    Some(monster)
}

/// The damage from the other monsters that would notice a bot which stays at `pos` for `ticks`.
fn bystander_damage(world: &World, goal: Goal, pos: Pos, ticks: f64) -> f64 {
    let others = world.monsters().filter(|it| goal != Goal::Kill(it.id));
    let threat: f64 =
        others.filter(|it| odds::notices(world, it, pos)).map(|it| world.threat(it)).sum();
    threat * (ticks * BYSTANDER_SHARE + BYSTANDER_TICKS)
}
