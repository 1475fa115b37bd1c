//! Picking up, dropping, equipping and drinking.

use super::*;
use crate::rogue::Slot;

#[test]
fn an_item_keeps_its_id_from_the_ground_and_back() {
    let mut stage = Stage::field(&[(5, 5)]);
    let item = stage.lay("bow", Pos::new(6, 6));
    assert_eq!(stage.act(ADA, Action::PickUp { item }), Err(refusal::OUT_OF_RANGE));
    assert_eq!(stage.act(ADA, Action::Drop { item }), Err(refusal::NOT_CARRIED));
    stage.act(ADA, Action::Step { dir: Dir::East }).unwrap();
    stage.act(ADA, Action::PickUp { item }).unwrap();
    let view = stage.view(ADA);
    assert_eq!((view.you.inventory[0].id, view.item(item)), (item, None));
    stage.act(ADA, Action::Drop { item }).unwrap();
    assert_eq!(stage.view(ADA).item(item).unwrap().pos(), Pos::new(6, 5));
    stage.wait(LITTER_TICKS);
    assert_eq!(stage.view(ADA).item(item), None);
}

#[test]
fn equipping_swaps_and_fists_never_become_an_item() {
    let mut stage = Stage::field(&[(5, 5)]);
    let bow = stage.equip(ADA, "bow");
    assert!(stage.view(ADA).you.inventory.is_empty());
    let sword = stage.equip(ADA, "sword");
    let you = stage.view(ADA).you;
    assert_eq!((&*you.weapon, you.equipment[&Slot::Weapon].id), ("sword", sword));
    assert_eq!(you.inventory.iter().map(|item| item.id).collect::<Vec<_>>(), [bow]);
}

#[test]
fn gear_scores_by_how_much_it_beats_the_best_so_far() {
    let mut stage = Stage::field(&[(5, 5)]);
    let gear = ["cap", "helm", "cap", "helm", "plate", "bow", "sword", "bow", "sword"];
    let points = gear.map(|name| stage.earnings(ADA, |stage| _ = stage.equip(ADA, name)));
    assert_eq!(points, [40, 60, 0, 0, 300, 0, 90, 0, 0]);
}

#[test]
fn an_item_used_the_wrong_way_is_refused_and_kept() {
    let mut stage = Stage::field(&[(5, 5)]);
    let (tonic, cap) = (stage.give(ADA, "tonic"), stage.give(ADA, "cap"));
    assert_eq!(stage.act(ADA, Action::Equip { item: tonic }), Err(refusal::WRONG_ITEM));
    assert_eq!(stage.act(ADA, Action::Drink { item: cap }), Err(refusal::WRONG_ITEM));
    assert_eq!(stage.view(ADA).you.inventory.len(), 2);
}

#[test]
fn a_full_inventory_leaves_the_item_lying() {
    let mut stage = Stage::field(&[(5, 5)]);
    (0..INVENTORY_LIMIT).for_each(|_| _ = stage.give(ADA, "cap"));
    let item = stage.lay("cap", Pos::new(5, 5));
    assert_eq!(stage.act(ADA, Action::PickUp { item }), Err(refusal::INVENTORY_FULL));
    assert!(stage.view(ADA).item(item).is_some());
}

#[test]
fn healing_lasts_its_ticks_and_stops_at_full_health() {
    let mut stage = Stage::field(&[(5, 5)]);
    stage.body(ADA).hp = 100;
    assert_eq!(stage.earnings(ADA, |stage| stage.drink(ADA, "tonic")), 10);
    assert_eq!((stage.body(ADA).hp, stage.view(ADA).you.effects[0].ticks), (120, 2));
    stage.wait(50);
    assert_eq!((stage.body(ADA).hp, stage.view(ADA).you.effects.len()), (160, 0));
    stage.body(ADA).hp = 245;
    stage.drink(ADA, "tonic");
    assert_eq!(stage.body(ADA).hp, PLAYER_HP);
}

#[test]
fn wards_multiply_and_wear_off() {
    let mut stage = Stage::field(&[(5, 5), (5, 5)]);
    stage.equip(ADA, "maul");
    stage.drink(BOB, "ward");
    stage.drink(BOB, "ward");
    let bob = stage.body(BOB).id;
    stage.attack(ADA, bob).unwrap();
    assert_eq!(stage.body(BOB).hp, PLAYER_HP - 25);
    stage.wait(8);
    stage.attack(ADA, bob).unwrap();
    assert_eq!(stage.body(BOB).hp, PLAYER_HP - 125);
}

#[test]
fn one_potion_too_many_ends_the_oldest() {
    let mut stage = Stage::field(&[(5, 5)]);
    (0..=MAX_EFFECTS).for_each(|_| stage.drink(ADA, "ward"));
    let left: Vec<_> = stage.view(ADA).you.effects.iter().map(|effect| effect.ticks).collect();
    assert_eq!(left, [3, 5, 7, 9]);
}
