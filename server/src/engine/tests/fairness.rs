//! What is rated, and what keeps matchmaking fair.

use super::*;

#[test]
fn only_accounts_that_came_in_the_first_fifth_of_a_public_round_are_rated() {
    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    bench.join_as(1, None, rogue());
    bench.join(2, json!({ "game": "rogue", "room": "friends" }));
    bench.join(3, json!({ "game": "rogue", "options": { "round_ticks": 60 } }));
    bench.run(10);
    bench.join(4, rogue());
    bench.run(1);
    bench.join(5, rogue());
    bench.run(1);
    let rated: Vec<_> = (0..6).filter(|&id| bench.is_rated(id)).collect();
    assert_eq!(rated, [0, 4]);
}

#[test]
fn a_guest_makes_a_duel_unrated() {
    let mut bench = Bench::new(|_| {});
    (0..3).for_each(|id| bench.join(id, tictactoe()));
    bench.join_as(3, None, tictactoe());
    bench.run(1);
    assert_eq!([0, 1, 2, 3].map(|id| bench.is_rated(id)), [true, true, false, false]);
}

#[test]
fn worlds_are_evened_out_at_each_new_round_and_merged_when_one_will_do() {
    let sizes = |bench: &Bench, players: std::ops::Range<u64>| {
        let mut sizes = std::collections::BTreeMap::<_, usize>::new();
        players.for_each(|id| {
            *sizes.entry(bench.start_of(id).snapshot.info.room.to_string()).or_default() += 1
        });
        Vec::from_iter(sizes.into_values())
    };
    // The second world opens with the first, in its break, or in the middle of its round.
    for delay in [0, 3, 25] {
        let mut bench = Bench::new(|_| {});
        (0..100).for_each(|id| bench.join(id, rogue()));
        bench.run(delay);
        (100..150).for_each(|id| bench.join(id, rogue()));
        bench.run(1);
        assert_eq!(sizes(&bench, 0..150), [100, 50]);
        bench.run(64);
        assert_eq!(sizes(&bench, 0..150), [75, 75], "{delay}");
        (90..150).for_each(|id| bench.engine.handle(Command::Leave(PlayerId(id))));
        bench.run(65);
        assert_eq!((sizes(&bench, 0..90), bench.engine.room_count()), (vec![90], 1), "{delay}");
    }
}

#[test]
fn each_unrated_seat_says_why() {
    use Unrated::*;
    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    bench.join_as(1, None, rogue());
    bench.join(2, json!({ "game": "rogue", "room": "r1" }));
    bench.join(3, json!({ "game": "rogue", "room": "friends" }));
    bench.join(4, json!({ "game": "rogue", "options": { "round_ticks": 60 } }));
    (5..7).for_each(|id| bench.join_as(id, Some(99), tictactoe()));
    bench.join(7, tictactoe());
    bench.join_as(8, None, tictactoe());
    bench.run(11);
    bench.join(9, rogue());
    bench.run(1);
    let reasons = [
        Guest,
        NamedWorld,
        NamedRoom,
        CustomOptions,
        SameAccount,
        SameAccount,
        GuestOpponent,
        Guest,
        JoinedLate,
    ];
    assert_eq!(bench.unrated(0), None);
    assert_eq!(Vec::from_iter((1..10).map(|id| bench.unrated(id))), reasons.map(Some));
    bench.run(55);
    assert_eq!([2, 9].map(|id| bench.unrated(id)), [Some(NamedWorld), None], "in the next round");
}

#[test]
fn a_round_is_rated_only_if_four_fifths_of_it_were_played() {
    for (ticks, expected) in [(39, Some(Unrated::CutShort)), (40, None)] {
        let mut bench = Bench::new(|_| {});
        bench.join(0, rogue());
        bench.run(ticks);
        bench.engine.handle(Command::Drain);
        bench.run(1);
        assert_eq!(bench.finished()[0].unrated(Seat(0)), expected);
    }
}

#[test]
fn timing_counts_ticks_answered_late_and_missed_and_the_time_away() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, rogue()));
    bench.run(1);
    for tick in 0..50 {
        match tick {
            0..=19 => bench.act(0, tick, wait()),
            21..=30 => (0..2).for_each(|_| bench.act(0, tick - 1, wait())),
            35 | 42 => bench.engine.handle(Command::Connected(PlayerId(0), tick == 42)),
            _ => {}
        }
        bench.act(
            1,
            tick,
            json!({ "do": "step", "dir": if tick % 2 == 0 { "east" } else { "west" } }),
        );
        bench.run(1);
    }
    let [passer, walker] = bench.finished()[0].activity[..] else { panic!("two seats") };
    let timing =
        Timing { answered: 30, late: 10, missed: 20, disconnected_ms: 700, round_trip_ms: None };
    assert_eq!((passer.timing, passer.played), (timing, false));
    assert_eq!(
        (walker.timing, walker.played),
        (Timing { answered: 50, ..Timing::default() }, true)
    );
}

#[test]
fn an_account_waits_twice_as_long_after_each_quit_until_it_stops_quitting() {
    let mut bench = Bench::new(|_| {});
    let mut waits = Vec::new();
    for quit in 0..11 {
        // Each time it is another bot of the account, against a new opponent.
        let (bot, opponent) = (2 * quit, 2 * quit + 1);
        bench.join(opponent, tictactoe());
        bench.join_as(bot, Some(99), tictactoe());
        let told = bench.now;
        while bench.starts(bot).is_empty() {
            bench.run(1);
        }
        waits.push((bench.now - told).as_secs());
        bench.engine.handle(Command::Leave(PlayerId(bot)));
        bench.run(if quit == 9 { 3000 } else { 0 });
    }
    assert_eq!(waits, [0, 0, 1, 2, 4, 8, 16, 32, 64, 64, 0]);
    let starts_in = bench.notices(8).find_map(|notice| match notice {
        Notice::Waiting(waiting) => waiting.starts_in,
        _ => None,
    });
    assert_eq!(starts_in, Some(40));
}
