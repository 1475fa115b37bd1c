//! The five behaviours, and the chase that they share. Every monster here sees 5 tiles.

use std::collections::BTreeSet;

use super::*;

/// The tiles that `monster` stands on over the next `ticks`.
fn trail(stage: &mut Stage, monster: Id, ticks: Tick) -> BTreeSet<Pos> {
    let next = |_| {
        stage.wait(1);
        stage.creature(monster).pos
    };
    (0..ticks).map(next).collect()
}

fn is_hurt(stage: &mut Stage, seat: Seat) -> bool {
    stage.body(seat).hp < PLAYER_HP
}

#[test]
fn a_hunter_roams_and_goes_for_the_nearest_player_in_sight() {
    let mut stage = Stage::field(&[(0, 0), (0, 0)]);
    let hunter = stage.spawn("hunter", 1, (50, 4));
    let trail = trail(&mut stage, hunter, 400);
    let terrain = stage.round.world.terrain();
    assert!(trail.len() > 15, "it roams");
    assert!(trail.iter().all(|&pos| terrain.danger(pos) == terrain.danger(Pos::new(50, 4))));

    let Pos { x, y } = stage.creature(hunter).pos;
    (stage.body(ADA).pos, stage.body(BOB).pos) = (Pos::new(x + 5, y), Pos::new(x - 4, y));
    stage.wait(10);
    assert_eq!((is_hurt(&mut stage, ADA), is_hurt(&mut stage, BOB)), (false, true));
}

#[test]
fn a_guard_paces_its_beat_and_minds_only_those_near_its_post() {
    let mut stage = Stage::field(&[(56, 4)]);
    let (guard, fellow) = (stage.spawn("guard", 1, (50, 4)), stage.spawn("guard", 1, (50, 4)));
    let trail = trail(&mut stage, guard, 600);
    assert!(trail.len() > 4 && trail.iter().all(|pos| pos.distance(Pos::new(50, 4)) <= GUARD_BEAT));
    assert!(!is_hurt(&mut stage, ADA));
    assert_eq!(stage.creature(fellow).hp, 50, "monsters leave each other alone");
    stage.body(ADA).pos.x = 55;
    stage.wait(16);
    assert!(is_hurt(&mut stage, ADA));
}

#[test]
fn a_sentry_stands_then_chases_to_its_leash_then_heals_and_walks_back() {
    let mut stage = Stage::field(&[(26, 4)]);
    let sentry = stage.spawn("sentry", 1, (20, 4));
    assert_eq!(trail(&mut stage, sentry, 50), [Pos::new(20, 4)].into());
    stage.creature(sentry).hp = 1;
    stage.body(ADA).pos.x = 25;
    stage.wait(1);
    stage.body(ADA).pos.x = 60;
    let furthest = trail(&mut stage, sentry, 40).pop_last();
    assert_eq!((furthest, stage.creature(sentry).hp), (Some(Pos::new(20 + LEASH, 4)), 50));
    stage.wait(40);
    assert_eq!(stage.creature(sentry).pos, Pos::new(20, 4));
}

#[test]
fn a_grazer_roams_in_peace_until_it_is_attacked() {
    let mut stage = Stage::field(&[(50, 4)]);
    let grazer = stage.spawn("grazer", 1, (50, 4));
    assert!(trail(&mut stage, grazer, 200).len() > 8 && !is_hurt(&mut stage, ADA));
    stage.body(ADA).pos = stage.creature(grazer).pos;
    stage.attack(ADA, grazer).unwrap();
    assert!(is_hurt(&mut stage, ADA));
}

#[test]
fn a_timid_monster_stands_until_attacked_and_then_runs() {
    let mut stage = Stage::field(&[(49, 4)]);
    let timid = stage.spawn("timid", 1, (50, 4));
    assert_eq!(trail(&mut stage, timid, 50).len(), 1);
    stage.attack(ADA, timid).unwrap();
    let distances = trail(&mut stage, timid, 40).into_iter().map(|p| p.distance(Pos::new(49, 4)));
    assert_eq!(distances.max(), Some(SAFE_DISTANCE + 1));
    assert!(!is_hurt(&mut stage, ADA));
}

#[test]
fn a_monster_strikes_on_its_own_tile_at_its_pace_and_harder_with_level() {
    for (level, damage) in [(1, 1), (8, 5)] {
        let mut stage = Stage::field(&[(50, 4)]);
        stage.spawn("sentry", level, (50, 4));
        stage.wait(1 + 30);
        assert_eq!(stage.body(ADA).hp, PLAYER_HP - 10 * damage);
    }
}

#[test]
fn a_monster_notices_neither_the_protected_nor_those_behind_a_wall() {
    let mut stage = Stage::new("..#..\n..#..\n.....", &[(0, 0), (4, 1)]);
    stage.body(BOB).protected = true;
    let sentry = stage.spawn("sentry", 1, (4, 0));
    assert_eq!(trail(&mut stage, sentry, 20).len(), 1);
    assert!(!is_hurt(&mut stage, ADA) && !is_hurt(&mut stage, BOB));
}

#[test]
fn a_chase_finds_its_way_round_water_and_back() {
    let rows = "........\n..~~~~..\n.....~..\n.....~..\n..~~~~..\n........";
    let mut stage = Stage::new(rows, &[(7, 2)]);
    let sentry = stage.spawn("sentry", 1, (4, 2));
    stage.wait(30);
    assert!(is_hurt(&mut stage, ADA));
    stage.body(ADA).protected = true;
    stage.round.players[0].protected_until = Tick::MAX;
    assert!(trail(&mut stage, sentry, 30).len() >= 9, "it walks");
    assert_eq!(stage.creature(sentry).pos, Pos::new(4, 2));
}

#[test]
fn a_monster_shot_from_across_a_river_gets_out_of_range() {
    let mut stage = Stage::new(&format!(".~{}", ".".repeat(30)), &[(0, 0)]);
    stage.equip(ADA, "bow");
    let sentry = stage.spawn("sentry", 1, (2, 0));
    let shots = (0..20).filter(|_| stage.attack(ADA, sentry).is_ok()).count();
    assert!((1..=12).contains(&shots), "{shots}");
}
