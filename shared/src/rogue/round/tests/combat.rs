//! Walking, attacking, dying and what they score.

use std::collections::BTreeSet;

use super::*;

/// What each of `count` attacks by Ada on Bob takes from him; `None` for a miss.
fn blows(stage: &mut Stage, count: usize) -> Vec<Option<i32>> {
    let blow = |_| {
        stage.body(BOB).hp = PLAYER_HP;
        let bob = stage.body(BOB).id;
        stage.attack(ADA, bob).unwrap();
        let damage = stage.round.deeds[0].event.damage;
        assert_eq!(stage.body(BOB).hp, PLAYER_HP - damage.unwrap_or(0));
        damage
    };
    (0..count).map(blow).collect()
}

#[test]
fn terrain_and_the_edge_block_a_step_but_creatures_do_not() {
    let mut stage = Stage::new("..#\n~..", &[(0, 0), (1, 0)]);
    let mut step = |dir| stage.act(ADA, Action::Step { dir });
    let blocked = Err(refusal::BLOCKED);
    assert_eq!([step(Dir::West), step(Dir::North), step(Dir::South)], [blocked; 3]);
    assert_eq!([step(Dir::East), step(Dir::East)], [Ok(()), blocked]);
    assert_eq!([stage.body(ADA).pos, stage.body(BOB).pos], [Pos::new(1, 0); 2]);
}

#[test]
fn dice_roll_from_one_and_no_armour_is_always_hit() {
    let mut stage = Stage::field(&[(5, 5), (6, 5)]);
    stage.equip(ADA, "sword");
    let seen: BTreeSet<_> = blows(&mut stage, 300).into_iter().collect();
    assert_eq!(seen, (6..=10).map(Some).collect(), "2d3 + 4");
}

#[test]
fn every_point_of_armour_helps() {
    let mut stage = Stage::field(&[(5, 5), (6, 5)]);
    for (armour, defence) in [("cap", 2), ("helm", 5), ("plate", 20)] {
        stage.equip(BOB, armour);
        assert_eq!(stage.body(BOB).defence, defence);
        let rate = blows(&mut stage, 4_000).iter().flatten().count() as f64 / 4_000.0;
        assert!((rate - 20.0 / f64::from(20 + defence)).abs() < 0.025, "{armour}: {rate}");
    }
}

#[test]
fn range_is_manhattan_and_walls_but_not_water_stop_arrows() {
    let mut stage = Stage::new("..#.....\n..~.....\n........", &[(0, 0), (1, 1)]);
    let bob = stage.body(BOB).id;
    assert_eq!(stage.attack(ADA, bob), Err(refusal::OUT_OF_RANGE));
    stage.equip(ADA, "bow");
    let mut shoot = |y, x| {
        (stage.body(ADA).pos, stage.body(BOB).pos) = (Pos::new(0, y), Pos::new(x, y));
        stage.attack(ADA, bob)
    };
    assert_eq!(shoot(0, 4), Err(refusal::NO_LINE_OF_SIGHT));
    assert_eq!(shoot(1, 6), Ok(()));
    assert_eq!(shoot(2, 7), Err(refusal::OUT_OF_RANGE));
}

#[test]
fn what_is_out_of_view_is_refused_like_what_does_not_exist() {
    let mut stage = Stage::field(&[(5, 5), (99, 5)]);
    for target in [stage.body(ADA).id, stage.body(BOB).id, Id(u32::MAX)] {
        assert_eq!(stage.attack(ADA, target), Err(refusal::NO_TARGET));
    }
    let item = stage.lay("bow", Pos::new(99, 5));
    assert_eq!(stage.act(ADA, Action::PickUp { item }), Err(refusal::NO_ITEM));
}

#[test]
fn an_attack_from_outside_the_window_is_not_told() {
    let mut stage = Stage::field(&[(80, 5), (79, 5), (0, 5)]);
    let bob = stage.body(BOB).id;
    stage.attack(ADA, bob).unwrap();
    assert_eq!((stage.view(BOB).events.len(), stage.view(Seat(2)).events.len()), (1, 0));
}

#[test]
fn the_killing_blow_scores_by_level_and_the_corpse_is_cleared() {
    let mut stage = Stage::field(&[(5, 5)]);
    stage.equip(ADA, "maul");
    let monster = stage.spawn("grazer", 4, (5, 5));
    assert_eq!(stage.creature(monster).max_hp, 80);
    assert_eq!(stage.earnings(ADA, |stage| stage.attack(ADA, monster).unwrap()), 400);
    assert_eq!(stage.attack(ADA, monster), Err(refusal::NO_TARGET));
    assert_eq!(stage.view(ADA).creature(monster).unwrap().hp, 0);
    stage.wait(CORPSE_TICKS);
    assert!(stage.view(ADA).creature(monster).is_none());
}

#[test]
fn death_costs_time_and_gear_and_ends_in_town_at_full_health() {
    let mut stage = Stage::field(&[(30, 5), (30, 5)]);
    stage.equip(BOB, "helm");
    (0..60).for_each(|_| _ = stage.give(BOB, "cap"));
    stage.drink(BOB, "ward");
    stage.equip(ADA, "maul");
    let score = stage.player(BOB).score;
    stage.kill(ADA, BOB);

    let view = stage.view(BOB);
    assert_eq!((view.you.hp, view.you.revive_in, view.you.deaths), (0, REVIVE_TICKS, 1));
    assert!(view.you.effects.is_empty());
    assert!((20..=41).contains(&view.items.len()), "about half: {}", view.items.len());
    assert_eq!(view.items.len() + view.you.inventory.len() + view.you.equipment.len(), 61);
    assert_eq!(view.you.defence, 5 * view.you.equipment.len() as i32);

    stage.wait(REVIVE_TICKS - 1);
    assert_eq!(stage.body(BOB).hp, 0);
    stage.wait(1);
    let you = stage.view(BOB).you;
    assert_eq!((you.pos(), you.hp, you.max_hp), (Pos::new(0, 0), PLAYER_HP, PLAYER_HP));
    assert_eq!((you.protected, you.score), (true, score));
}

#[test]
fn the_dead_can_only_wait() {
    let mut stage = Stage::field(&[(5, 5), (5, 5)]);
    stage.kill(ADA, BOB);
    let (item, target) = (stage.lay("tonic", Pos::new(5, 5)), stage.body(ADA).id);
    for action in [
        Action::Step { dir: Dir::East },
        Action::Attack { target },
        Action::PickUp { item },
        Action::Drop { item },
        Action::Equip { item },
        Action::Drink { item },
    ] {
        assert_eq!(stage.act(BOB, action), Err(refusal::DEAD));
    }
    assert_eq!(stage.act(BOB, Action::Wait), Ok(()));
}

#[test]
fn protection_is_brief_and_ends_with_an_attack() {
    let mut stage = Stage::field(&[(0, 0)]);
    let join = |seat| Input::Join(seat, Entrant::new("late", None));
    stage.step(&[join(BOB), join(Seat(2))]);
    let (ada, bob) = (stage.body(ADA).id, stage.body(BOB).id);
    assert_eq!(stage.attack(ADA, bob), Err(refusal::PROTECTED));
    stage.attack(BOB, ada).unwrap();
    assert_eq!(stage.attack(ADA, bob), Ok(()));
    stage.wait(PROTECTION_TICKS - 4);
    assert!(stage.body(Seat(2)).protected);
    stage.wait(1);
    assert!(!stage.body(Seat(2)).protected);
}

#[test]
fn a_player_scores_once_and_never_if_a_guest_or_of_the_same_account() {
    let mut stage = Stage::field(&[(5, 5); 4]);
    stage.round.players[2].account = None;
    stage.round.players[3].account = stage.round.players[0].account;
    let mut kill = |victim| stage.earnings(ADA, |stage| stage.kill(ADA, victim));
    assert_eq!([kill(BOB), kill(BOB), kill(Seat(2)), kill(Seat(3))], [500, 0, 0, 0]);
}

#[test]
fn stats_count_kills_deaths_and_the_hit_points_really_taken() {
    let mut stage = Stage::field(&[(50, 4), (50, 4)]);
    stage.equip(ADA, "maul");
    let monster = stage.spawn("timid", 2, (50, 4));
    stage.attack(ADA, monster).unwrap();
    stage.kill(ADA, BOB);
    let names =
        ["points_from_monsters", "points_from_players", "monsters_killed", "players_killed"];
    let figures = |seat| {
        let stats = stage.round.stats(seat);
        let names = names.into_iter().chain(["deaths", "damage_dealt", "damage_taken"]);
        Vec::from_iter(names.map(|name| stats.iter().find(|it| it.name == name).unwrap().value))
    };
    assert_eq!([figures(ADA), figures(BOB)], [[200, 500, 1, 1, 0, 61, 0], [0, 0, 0, 0, 1, 0, 1]]);
}
