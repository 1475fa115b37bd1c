//! When rooms step, and what each action gets back.

use super::*;

#[test]
fn every_action_gets_exactly_one_result() {
    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    bench.run(5);
    for tick in [3, 4, 9] {
        bench.act(0, tick, wait());
    }
    bench.run(1);
    for tick in [4, 2] {
        bench.act(0, tick, wait());
    }
    bench.run(46);
    bench.act(0, 50, wait());
    bench.run(1);
    assert_eq!(
        bench.results(0),
        [
            (3, "superseded", 0),
            (9, "future_tick", 0),
            (4, "ok", 0),
            (4, "duplicate", 0),
            (2, "ok", 3),
            (50, "round_over", 0),
        ]
    );
}

#[test]
fn rounds_follow_one_another_and_ticks_never_restart() {
    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    bench.run(60);
    assert_eq!((bench.starts(0).len(), bench.finished().len()), (1, 1), "the break lasts 1 s");
    bench.run(51);
    assert_eq!(bench.ticks(0), (0..=101).collect::<Vec<_>>());
    let seeds: BTreeSet<_> = bench.finished().iter().map(|f| f.last.info.opening.seed).collect();
    assert_eq!(seeds.len(), 2);
}

#[test]
fn a_key_gives_a_game_the_same_seeds_whatever_else_is_played() {
    let seed = |key, crowded| {
        let mut bench = Bench::new(|settings| settings.key = [key; 32]);
        if crowded {
            bench.join(1, rogue());
        }
        bench.join(0, json!({ "game": "minesweeper" }));
        bench.run(1);
        bench.start_of(0).snapshot.info.opening.seed
    };
    assert_eq!(seed(1, false), seed(1, true));
    assert_ne!(seed(1, false), seed(2, false));
}

#[test]
fn a_match_of_turns_makes_no_frame_while_nothing_happens() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, tictactoe()));
    bench.run(80);
    assert_eq!(bench.ticks(0), [0, 50], "the opening, and the forfeit");
    assert_eq!(bench.engine.room_count(), 0);
}

#[test]
fn lockstep_steps_when_all_have_acted_or_at_the_deadline() {
    let mut bench = Bench::new(|settings| settings.pace = Pace::Lockstep);
    (0..2).for_each(|id| bench.join(id, rogue()));
    bench.advance();
    bench.act(0, 0, wait());
    bench.run(10);
    assert_eq!(bench.ticks(0), [0]);
    bench.act(1, 0, wait());
    bench.advance();
    assert_eq!(bench.ticks(0), [0, 1]);

    bench.act(0, 1, wait());
    bench.run(49);
    assert_eq!(bench.ticks(0), [0, 1]);
    bench.run(1);
    assert_eq!(bench.ticks(0), [0, 1, 2]);

    // The late answer does not stand in for the next, or the bot would stay a tick behind for good.
    bench.act(1, 1, wait());
    bench.act(0, 2, wait());
    bench.advance();
    assert_eq!(bench.ticks(0), [0, 1, 2]);
}

#[test]
fn lockstep_without_a_deadline_waits_for_ever_but_not_for_one_who_has_dropped() {
    let mut bench = Bench::new(|s| (s.pace, s.lockstep_deadline) = (Pace::Lockstep, None));
    (0..2).for_each(|id| bench.join(id, rogue()));
    bench.advance();
    bench.act(0, 0, wait());
    bench.run(10_000);
    assert_eq!(bench.ticks(0), [0]);
    bench.engine.handle(Command::Connected(PlayerId(1), false));
    bench.advance();
    assert_eq!(bench.ticks(0), [0, 1]);
}
