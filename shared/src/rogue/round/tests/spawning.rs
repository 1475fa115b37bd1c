//! What appears where, and what comes back.

use super::*;
use crate::rogue::{Behaviour, Species};

fn round_in(world: &Arc<World>, seed: u64, players: usize) -> Round {
    let entrants = vec![Entrant::new("someone", None); players];
    Round::new(world, RuleSet::Classic, 3_000, &Opening::new(seed, 0, entrants))
}

#[test]
fn players_start_in_town_and_their_number_adds_no_spawns() {
    let world = default_world();
    for players in [1, 300] {
        let mut round = round_in(&world, 1, players);
        assert!(round.players.iter().all(|p| world.terrain().tile(p.state.body.pos).town));
        assert_eq!(round.monsters.len(), world.census().posts + world.census().roamers);
        assert_eq!(round.frame().items_in(world.terrain().whole()).count(), world.census().loot);
    }
}

#[test]
fn without_a_town_players_start_away_from_monsters() {
    let world = stage_world(&(".".repeat(60) + "\n").repeat(20));
    let clearance = |seed| {
        let round = round_in(&world, seed, 1);
        let start = round.players[0].state.body.pos;
        round.monsters.iter().map(|monster| monster.body.pos.distance(start)).min().unwrap()
    };
    assert!((0..20).all(|seed| clearance(seed) >= 9));
}

#[test]
fn levels_and_loot_follow_danger_and_all_five_behaviours_appear() {
    let world = default_world();
    let (terrain, mut round) = (world.terrain(), round_in(&world, 4, 0));
    let mut behaviours = Vec::new();
    for monster in &round.monsters {
        let above = monster.body.level - i32::from(terrain.danger(monster.body.pos));
        assert!((0..=1).contains(&above), "{monster:?}");
        let Species::Monster(kind) = monster.body.species else { panic!("{monster:?}") };
        behaviours.push(world.monster(kind).1.behaviour);
    }
    use Behaviour::*;
    assert!([Hunter, Guard, Sentry, Grazer, Timid].iter().all(|one| behaviours.contains(one)));
    for item in round.frame().items_in(terrain.whole()) {
        let [low, high] = world.item(item.kind).1.danger;
        assert!((low..=high).contains(&terrain.danger(item.pos)), "{item:?}");
    }
}

#[test]
fn loot_and_guards_come_back_even_at_the_edge() {
    let world = stage_world("G$.:");
    let mut stage = Stage { round: round_in(&world, 1, 1) };
    let (guard, item) = (stage.round.monsters[0].body.id, stage.view(ADA).items[0].id);
    assert!(stage.creature(guard).is_alive());
    stage.creature(guard).hp = 1;
    stage.body(ADA).pos = Pos::new(0, 0);
    stage.attack(ADA, guard).unwrap();
    stage.act(ADA, Action::PickUp { item }).unwrap();
    (stage.body(ADA).protected, stage.round.players[0].protected_until) = (true, Tick::MAX);
    let mut count_after = |ticks| {
        stage.wait(ticks);
        let view = stage.view(ADA);
        (view.creatures.len(), view.items.len())
    };
    assert_eq!(
        [RESPAWN_TICKS - 2, 1, 1, 2 * RESPAWN_TICKS].map(&mut count_after),
        [(0, 0), (1, 0), (1, 1), (1, 1)]
    );
}

#[test]
fn a_killed_roamer_is_replaced_away_from_players() {
    let mut stage = Stage::field(&[(50, 4)]);
    stage.equip(ADA, "maul");
    for _ in 0..30 {
        let roamer = stage.spawn("grazer", 1, (50, 4));
        stage.attack(ADA, roamer).unwrap();
        while stage.round.last_id == roamer {
            assert!(stage.round.now < 2_000, "no roamer came");
            stage.wait(1);
        }
        let [new] = &stage.round.monsters.split_off(0)[..] else { panic!("one for one") };
        assert!(new.body.pos.distance(Pos::new(50, 4)) >= SPAWN_CLEARANCE);
    }
}
