//! What the shrines rules change: loads, banking, piles, and a fair map from the seed.

use super::*;
use crate::{
    game::{Rules, Seating},
    rogue::{Options, Rogue, Species, Terrain, rule_set::SHRINES, world::STARTS},
};

const BANK_TICKS: Tick = SHRINES.bank_ticks.unwrap();

fn entrants(count: usize) -> Vec<Entrant> {
    (0..count).map(|index| Entrant::new(format!("p{index}"), Some(index as i64))).collect()
}

fn shrines_round(world: &Arc<World>, seed: u64, players: usize) -> Round {
    Round::new(world, RuleSet::Shrines, 3_000, &Opening::new(seed, 0, entrants(players)))
}

impl Stage {
    /// Unprotected players on one tile of town, and no monsters.
    fn shrines(players: usize) -> Self {
        let mut round = shrines_round(&stage_world("."), 1, players);
        round.monsters.clear();
        let middle = round.world.town_centre().unwrap();
        for player in &mut round.players {
            (player.state.body.pos, player.state.body.protected) = (middle, false);
        }
        Self { round }
    }

    fn go_to_shrine(&mut self, seat: Seat) {
        self.body(seat).pos = self.round.world.terrain().marked(|tile| tile.shrine)[0];
    }

    fn load_and_score(&mut self, seat: Seat) -> (i64, i64) {
        (self.body(seat).load, self.player(seat).score)
    }

    fn events(&mut self) -> Vec<(EventKind, Option<i64>)> {
        self.view(ADA).events.iter().map(|event| (event.what, event.points)).collect()
    }
}

/// A timid monster of level 1 beside the players: 50 hit points, 100 points, and no blows.
fn prey(stage: &mut Stage) -> Id {
    let pos = stage.body(ADA).pos;
    let id = stage.spawn("timid", 1, (pos.x, pos.y));
    stage.round.monsters[0].busy_until = Tick::MAX;
    id
}

#[test]
fn a_monsters_points_are_split_by_the_hit_points_taken() {
    let mut stage = Stage::shrines(2);
    stage.equip(BOB, "maul");
    let monster = prey(&mut stage);
    (0..40).for_each(|_| stage.attack(ADA, monster).unwrap());
    assert_eq!(stage.load_and_score(ADA), (0, 0), "nothing is paid until it dies");
    stage.attack(BOB, monster).unwrap();
    assert_eq!([ADA, BOB].map(|seat| stage.load_and_score(seat)), [(80, 0), (20, 0)]);
}

#[test]
fn damage_is_forgotten_when_a_monster_heals_and_the_dead_get_no_share() {
    let mut stage = Stage::shrines(3);
    stage.equip(BOB, "maul");
    let monster = prey(&mut stage);
    (0..10).for_each(|_| stage.attack(ADA, monster).unwrap());
    (stage.round.monsters[0].mood, stage.round.monsters[0].busy_until) =
        (monsters::Mood::Homing, 0);
    stage.wait(1);
    stage.round.monsters[0].busy_until = Tick::MAX;
    (0..10).for_each(|_| stage.attack(Seat(2), monster).unwrap());
    stage.kill(ADA, Seat(2));
    stage.attack(BOB, monster).unwrap();
    assert_eq!([ADA, BOB, Seat(2)].map(|seat| stage.body(seat).load), [0, 80, 0]);
}

#[test]
fn a_monster_that_is_shot_from_beyond_its_leash_runs_and_does_not_heal_there() {
    let mut stage = Stage::shrines(1);
    stage.equip(ADA, "bow");
    let pos = stage.body(ADA).pos;
    let monster = stage.spawn("guard", 1, (pos.x + 3, pos.y));
    stage.round.monsters[0].home = Pos::new(pos.x + 3 + LEASH, pos.y);
    (0..2).for_each(|_| stage.attack(ADA, monster).unwrap());
    let body = *stage.creature(monster);
    assert_eq!((body.max_hp - body.hp, body.pos.distance(pos)), (2, 4));
}

#[test]
fn standing_on_a_shrine_banks_and_heals() {
    let mut stage = Stage::shrines(1);
    (stage.body(ADA).load, stage.body(ADA).hp) = (700, 10);
    stage.wait(2 * BANK_TICKS);
    stage.go_to_shrine(ADA);
    stage.wait(BANK_TICKS - 1);
    assert_eq!(
        (stage.load_and_score(ADA), stage.view(ADA).you.banking),
        ((700, 0), BANK_TICKS as u32 - 1)
    );
    stage.wait(1);
    assert_eq!((stage.load_and_score(ADA), stage.body(ADA).hp), ((0, 700), PLAYER_HP));
    assert_eq!(stage.events(), [(EventKind::Bank, Some(700))]);
    stage.wait(1);
    assert_eq!(stage.body(ADA).banking, 0, "there is nothing left to wait for");
}

#[test]
fn a_players_hit_a_step_off_or_a_dropped_connection_starts_the_wait_again() {
    let interruptions: [fn(&mut Stage); 3] = [
        |stage| {
            let target = stage.body(ADA).id;
            stage.attack(BOB, target).unwrap();
        },
        |stage| {
            stage.body(ADA).pos.x += 1;
            stage.wait(1);
            stage.go_to_shrine(ADA);
        },
        |stage| {
            stage.step(&[Input::Connected(ADA, false)]);
            stage.step(&[Input::Connected(ADA, true)]);
        },
    ];
    for interrupt in interruptions {
        let mut stage = Stage::shrines(2);
        stage.body(ADA).load = 700;
        [ADA, BOB].into_iter().for_each(|seat| stage.go_to_shrine(seat));
        stage.wait(BANK_TICKS - 1);
        interrupt(&mut stage);
        stage.wait(BANK_TICKS - 2);
        assert_eq!(stage.load_and_score(ADA), (700, 0));
        stage.wait(2);
        assert_eq!(stage.load_and_score(ADA), (0, 700));
    }
}

#[test]
fn death_drops_the_load_and_keeps_the_gear_and_those_on_the_tile_share_the_pile() {
    let mut stage = Stage::shrines(3);
    let (eve, start) = (Seat(2), stage.round.starts[2]);
    let sword = stage.equip(eve, "sword");
    (0..20).for_each(|_| _ = stage.give(eve, "tonic"));
    (stage.body(eve).load, stage.body(eve).hp) = (900, 1);
    stage.body(eve).pos.x += 1;
    let (target, pos) = (stage.body(eve).id, stage.body(eve).pos);
    stage.attack(ADA, target).unwrap();
    assert_eq!(stage.view(BOB).piles, [Pile { x: pos.x, y: pos.y, points: 900 }]);
    assert!(stage.events().contains(&(EventKind::DropLoad, Some(900))));
    assert_eq!(stage.load_and_score(ADA), (0, 0), "the kill itself scores nothing");

    let east = Action::Step { dir: Dir::East };
    stage.step(&[Input::Act(ADA, east), Input::Act(BOB, east)]);
    assert_eq!([ADA, BOB, eve].map(|seat| stage.body(seat).load), [450, 450, 0]);
    assert_eq!(stage.view(ADA).piles, []);

    stage.wait(SHRINES.revive_ticks);
    let you = stage.view(eve).you;
    assert_eq!((you.pos(), you.inventory.len()), (start, 20));
    assert_eq!(you.equipment.values().map(|item| item.id).collect::<Vec<_>>(), [sword]);
}

#[test]
fn leaving_drops_the_load() {
    let mut stage = Stage::shrines(2);
    stage.body(BOB).load = 300;
    stage.body(BOB).pos.x += 2;
    stage.step(&[Input::Leave(BOB)]);
    assert_eq!(stage.view(ADA).piles.iter().map(|pile| pile.points).collect::<Vec<_>>(), [300]);
}

#[test]
fn every_start_faces_the_same_map_and_can_reach_all_of_it() {
    let tables = default_world();
    for seed in 0..60 {
        let mut round = shrines_round(&tables, seed, STARTS);
        let (frame, last) = (round.frame(), round.world.terrain().width() - 1);
        let terrain = frame.world().terrain();
        let mut things = std::collections::BTreeMap::new();
        for body in frame.creatures_in(terrain.whole()) {
            let kind = if let Species::Monster(kind) = body.species { Some(kind) } else { None };
            things.insert(body.pos, format!("{kind:?} {}", body.level));
        }
        things.extend(frame.items_in(terrain.whole()).map(|it| (it.pos, format!("{:?}", it.kind))));
        let at = |pos: Pos| (terrain.tile(pos), terrain.danger(pos), things.get(&pos));
        for pos in terrain.positions() {
            // These two mirrors make all eight.
            assert_eq!(at(pos), at(Pos::new(last - pos.x, pos.y)), "seed {seed}");
            assert_eq!(at(pos), at(Pos::new(pos.y, pos.x)), "seed {seed}");
        }
        let spots = terrain.marked(|tile| tile.post || tile.loot || tile.shrine);
        let open = |pos: &Pos| {
            Dir::ALL.map(|dir| pos.step(dir)).into_iter().filter(|&it| terrain.is_walkable(it))
        };
        let reached: std::collections::BTreeSet<_> =
            pathfinding::prelude::bfs_reach(round.starts[0], open).collect();
        assert!(spots.iter().chain(&round.starts).all(|pos| reached.contains(pos)), "seed {seed}");
        assert!(
            round.monsters.len() >= 48 && things.len() == spots.len() - 4 + STARTS,
            "seed {seed}"
        );
    }
}

#[test]
fn a_post_and_a_loot_tile_always_get_the_same_again() {
    let mut stage = Stage { round: shrines_round(&default_world(), 1, 1) };
    let (monster, item) = (stage.round.monsters[0].body, stage.view(ADA).items[0].clone());
    stage.body(ADA).pos = item.pos();
    stage.act(ADA, Action::PickUp { item: item.id }).unwrap();
    stage.body(ADA).pos = stage.round.starts[0];
    stage.round.monsters[0].body.hp = 0;
    stage.round.fell(0);
    stage.wait(SHRINES.respawn_ticks);
    let again = stage.round.monsters.last().unwrap().body;
    assert!(again.id != monster.id && again == Body { id: again.id, ..monster });
    assert!(
        stage.view(ADA).items.iter().any(|it| (it.pos(), &it.kind) == (item.pos(), &item.kind))
    );
}

#[test]
fn the_map_can_be_had_from_its_id_alone_and_differs_by_seed() {
    let rogue = Rogue::new(with_our_tables(&format!("{LEGEND}..")).unwrap(), 3_000);
    let ids = [1, 2].map(|seed| {
        let round = shrines_round(&default_world(), seed, 4);
        let id = round.setup()["map"].as_str().unwrap().replace("/api/maps/", "");
        let document = serde_json::from_str(&rogue.find_map(&id).unwrap().json).unwrap();
        assert_eq!(&Terrain::new(&document), round.world.terrain());
        id
    });
    assert_ne!(ids[0], ids[1]);
    for id in
        ["", "shrines1-", "shrines1-1", "shrines1-+00000000000000f", "shrines1-000000000000000F"]
    {
        assert_eq!(rogue.find_map(id), None, "{id}");
    }
}

#[test]
fn shrines_has_its_own_variant_and_classic_keeps_its_options() {
    let rogue = Rogue::new(with_our_tables(&format!("{LEGEND}..")).unwrap(), 3_000);
    let shrines = Options::default().with_rules(RuleSet::Shrines);
    let plan = rogue.plan(shrines).unwrap();
    assert_eq!((&*plan.variant, plan.ranked, plan.seating), ("shrines", true, Seating::Fixed(8)));
    assert_eq!(plan.seats(), Some(4..=8));
    let short = rogue.plan(Options::lasting(50).with_rules(RuleSet::Shrines)).unwrap();
    assert_eq!((&*short.variant, short.ranked), ("shrines-50-ticks", false));
    let classic = rogue.plan(serde_json::from_value(json!({"rules": "classic"})).unwrap());
    assert_eq!(json!(classic.unwrap().options), json!({"round_ticks": 3_000}));
    assert!(rogue.start(&shrines, &Opening::new(1, 0, entrants(9))).is_err());

    let items = &stage_world(".").text().items.clone();
    let empty = Rogue::new(World::parse(&format!("{LEGEND}.."), "{}", items).unwrap(), 3_000);
    assert!(empty.plan(shrines).unwrap_err().0.contains("needs a guard or a sentry"));
}
