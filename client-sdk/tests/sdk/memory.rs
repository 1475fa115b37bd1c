//! What the SDK works out for a rogue bot, held to what the rules really do.

use std::sync::mpsc;

use tenhertz_sdk::{
    Context,
    rogue::{
        Action, DistanceField, EventKind, Id, Pilot, Pos, Route, RuleSet, Strategy, World,
        find_path,
    },
    shared::game::Game,
};

use crate::rounds;

struct Script<F>(F);

impl<F: FnMut(&World) -> Option<Action> + Send + 'static> Strategy for Script<F> {
    fn act(&mut self, world: &World, _: &mut Context) -> Option<Action> {
        (self.0)(world)
    }
}

/// Plays `script` alone, and returns all that it reported.
fn play<T: Send + 'static>(
    rules: RuleSet,
    (seed, ticks): (u64, u64),
    mut script: impl FnMut(&World, &dyn Fn(T)) -> Option<Action> + Send + 'static,
) -> Vec<T> {
    let (rogue, (sender, reports)) = (rounds::rogue(ticks), mpsc::channel());
    let mut round = rounds::new_round(&rogue, rules, seed, 1);
    let bot = Script(move |world: &World| script(world, &|it| sender.send(it).unwrap()));
    let client = rounds::started(&rogue, Pilot::new(bot), round.setup());
    rounds::play(&mut round, &mut [client]);
    reports.try_iter().collect()
}

fn hunt(world: &World, route: &mut Route, target: Id) -> Option<Action> {
    let monster = world.view().creature(target).filter(|it| it.is_alive())?;
    let attack = world.can_attack(monster).then_some(Action::Attack { target });
    attack.or_else(|| route.step(world, monster.pos()))
}

#[test]
fn a_distance_field_gives_shortest_walks_to_the_nearest_source() {
    let checked = play(RuleSet::Shrines, (1, 1), |world, report| {
        let (terrain, field) = (world.terrain(), world.shrine_distances());
        for pos in terrain.positions().step_by(41).filter(|&pos| terrain.is_walkable(pos)) {
            let walks = world.shrines().iter().filter_map(|&to| find_path(terrain, pos, to));
            let shortest = walks.map(|walk| walk.len() as u32).min();
            let walk = std::iter::successors(Some(pos), |&at| Some(at.step(field.next_step(at)?)));
            assert_eq!(field.steps(pos), shortest);
            assert_eq!(walk.count() as u32 - 1, shortest.unwrap_or(0));
            report(());
        }
        assert_eq!(field.steps(Pos::new(-1, 0)), None);
        assert_eq!(DistanceField::new(terrain, []).steps(world.you().pos()), None);
        None
    });
    assert!(checked.len() > 50);
}

#[test]
fn a_post_counts_down_to_the_tick_on_which_its_monster_returns() {
    let (mut route, mut chosen, mut last) = (Route::default(), None, 0);
    let returns = play(RuleSet::Shrines, (1, 700), move |world, report| {
        let nearest = || world.posts().min_by_key(|post| world.distance(post.pos)).unwrap();
        let (pos, first) =
            *chosen.get_or_insert_with(|| (nearest().pos, nearest().monster.unwrap().id));
        let post = world.posts().find(|post| post.pos == pos).unwrap();
        if std::mem::replace(&mut last, post.returns_in) > 0 && post.returns_in == 0 {
            let monster = post.monster.unwrap();
            report((monster.id != first, monster.pos() == pos));
        }
        hunt(world, &mut route, first).or_else(|| route.step(world, world.setup().town?))
    });
    assert_eq!(returns, [(true, true)]);
}

#[test]
fn a_monster_is_remembered_out_of_view_and_forgotten_when_its_tile_is_seen_empty() {
    let mut route = Route::default();
    let remembered = play(RuleSet::Classic, (1, 160), move |world, report| {
        let window = world.terrain().window(world.you().pos());
        let old: Vec<_> = world.known_monsters().filter(|it| it.ticks_ago > 0).collect();
        assert!(old.iter().all(|it| !window.contains(it.creature.pos())));
        assert!(old.iter().all(|it| world.view().creature(it.creature.id).is_none()));
        assert_eq!(world.known_monsters().count(), old.len() + world.monsters().count());
        report(old.iter().map(|it| it.ticks_ago).max().unwrap_or(0));
        let far = world.terrain().marked(|tile| tile.loot)[0];
        route.step(world, if world.view().ticks_left > 80 { far } else { world.setup().town? })
    });
    assert!(remembered[0] == 0 && remembered[79] > 40, "{remembered:?}");
}

#[test]
fn a_fight_estimate_is_close_to_the_mean_of_real_fights() {
    let mut totals = [0.0; 4];
    for seed in 0..30 {
        let (mut route, mut target, mut begun) = (Route::default(), None, false);
        let figures = play(RuleSet::Shrines, (seed, 60), move |world, report| {
            let nearest = || world.monsters().min_by_key(|it| world.distance(it.pos())).unwrap().id;
            let target = *target.get_or_insert_with(nearest);
            let action = hunt(world, &mut route, target);
            let hits = world.view().events.iter().filter(|it| it.what == EventKind::Hit);
            let taken = hits.filter(|it| it.by == target && begun).filter_map(|it| it.damage);
            report([0.0, 0.0, 0.0, taken.sum::<i32>().into()]);
            if matches!(action, Some(Action::Attack { .. })) {
                report([0.0, 0.0, 1.0, 0.0]);
                if !std::mem::replace(&mut begun, true) {
                    let estimate = world.estimate_fight(world.view().creature(target)?);
                    report([estimate.ticks, estimate.damage, 0.0, 0.0]);
                }
            }
            action
        });
        figures.iter().for_each(|row| (0..4).for_each(|index| totals[index] += row[index]));
    }
    let [ticks, damage, real_ticks, real_damage] = totals;
    assert!((0.85..1.15).contains(&(ticks / real_ticks)), "{totals:?}");
    assert!((0.75..1.25).contains(&(damage / real_damage)), "{totals:?}");
}
