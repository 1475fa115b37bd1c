//! Who moves first, who comes and goes, and how a round is planned and ends.

use super::*;
use crate::{
    game::{Rules, Seating},
    rogue::{MAX_ROUND_TICKS, Options, Rogue},
};

fn rejoin(seat: Seat) -> Input<Action> {
    Input::Join(seat, Entrant::new("again", None))
}

/// Which of three players gets each of 900 items that all three reach for.
fn races(arrival: [u32; 3]) -> Vec<Seat> {
    let mut stage = Stage::field(&[(5, 5); 3]);
    let race = |_| {
        let item = stage.lay("cap", Pos::new(5, 5));
        let outcomes =
            stage.step(&arrival.map(|seat| Input::Act(Seat(seat), Action::PickUp { item })));
        let winners: Vec<_> = outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).collect();
        assert_eq!(winners.len(), 1);
        stage.player(winners[0].0).kit_mut().inventory.clear();
        winners[0].0
    };
    (0..900).map(race).collect()
}

#[test]
fn neither_seat_nor_arrival_decides_who_moves_first() {
    let winners = races([0, 1, 2]);
    assert_eq!(winners, races([2, 0, 1]));
    for seat in (0..3).map(Seat) {
        let wins = winners.iter().filter(|&&winner| winner == seat).count();
        assert!((255..=345).contains(&wins), "{seat:?} won {wins} of 900");
    }
}

#[test]
fn a_dropped_player_stays_can_be_killed_and_earns_nothing() {
    let mut stage = Stage::field(&[(5, 5), (5, 5), (5, 5)]);
    stage.wait(3);
    stage.step(&[Input::Connected(BOB, false), Input::Connected(Seat(2), false)]);
    stage.wait(5);
    stage.kill(ADA, Seat(2));
    assert_eq!((stage.player(BOB).score, stage.player(Seat(2)).deaths), (3, 1));
    stage.step(&[Input::Connected(BOB, true)]);
    assert_eq!(stage.player(BOB).score, 4);
}

#[test]
fn one_who_leaves_returns_just_as_it_left() {
    let mut stage = Stage::field(&[(5, 5), (9, 5)]);
    stage.equip(BOB, "sword");
    stage.body(BOB).hp = 7;
    let before = stage.view(BOB).you;
    stage.step(&[Input::Leave(BOB)]);
    assert!(stage.view(ADA).creature(before.id).is_none());
    stage.wait(20);
    stage.step(&[rejoin(BOB)]);
    assert_eq!(stage.view(ADA).creature(before.id), Some(&before.creature));
    assert_eq!(stage.player(BOB).score, before.score + 1);
}

#[test]
fn leaving_escapes_neither_a_fight_nor_death() {
    let mut stage = Stage::field(&[(5, 5), (5, 5)]);
    let bob = stage.body(BOB).id;
    stage.attack(ADA, bob).unwrap();
    stage.step(&[Input::Leave(BOB)]);
    stage.wait(LINGER_TICKS - 2);
    stage.kill(ADA, BOB);
    stage.wait(LINGER_TICKS);
    assert!(stage.view(ADA).creature(bob).is_none());
    stage.step(&[rejoin(BOB)]);
    assert_eq!(stage.player(BOB).revive_in, REVIVE_TICKS - LINGER_TICKS - 1);
}

#[test]
fn placings_share_ranks_and_keep_those_who_left() {
    let mut stage = Stage::field(&[(5, 5); 3]);
    let placings = |stage: &Stage| -> Vec<_> {
        stage.round.placings().iter().map(|p| (p.seat.0, p.rank, p.won, p.forfeit)).collect()
    };
    stage.step(&[Input::Leave(ADA)]);
    assert_eq!(placings(&stage), [(1, 1, false, false), (2, 1, false, false), (0, 3, false, true)]);
    stage.drink(Seat(2), "tonic");
    assert_eq!(placings(&stage), [(2, 1, true, false), (1, 2, false, false), (0, 3, false, true)]);
}

#[test]
fn a_round_lasts_its_ticks_from_wherever_the_clock_stands() {
    let rogue = Rogue::new(with_our_tables(&format!("{LEGEND}..")).unwrap(), 3_000);
    let mut round = rogue.start(&Options::lasting(2), &Opening::new(1, 500, Vec::new())).unwrap();
    for (tick, ticks_left) in [(501, 1), (502, 0)] {
        assert!(!round.is_over());
        round.step(tick, &[], &mut Vec::new());
        assert_eq!(round.frame().ticks_left(), ticks_left);
    }
    assert!(round.is_over());
}

#[test]
fn only_the_usual_length_is_ranked() {
    let rogue = Rogue::new(with_our_tables(&format!("{LEGEND}..")).unwrap(), 3_000);
    let usual = rogue.plan(Options::default()).unwrap();
    assert_eq!((usual.ranked, usual.seating), (true, Seating::Open { rated_ticks: 600 }));
    assert_eq!(rogue.plan(Options::lasting(3_000)).unwrap(), usual);
    let short = rogue.plan(Options::lasting(50)).unwrap();
    assert_eq!((&*usual.variant, &*short.variant, short.ranked), ("standard", "50-ticks", false));
    for ticks in [0, MAX_ROUND_TICKS + 1] {
        assert!(rogue.plan(Options::lasting(ticks)).unwrap_err().0.contains("1 to 864000"));
    }
    assert_eq!(Rogue::from_world(rogue.world()).unwrap().map(), rogue.map());
}
