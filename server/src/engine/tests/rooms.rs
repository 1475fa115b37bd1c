//! Joining, leaving, and rooms that fail.

use super::*;

#[test]
fn another_world_opens_when_all_are_full() {
    let mut bench = Bench::new(|settings| settings.world_seats = 2);
    (0..5).for_each(|id| bench.join(id, rogue()));
    bench.run(1);
    let rooms: Vec<_> =
        (0..5).map(|id| bench.start_of(id).snapshot.info.room.to_string()).collect();
    assert_eq!(rooms, ["r1", "r1", "r2", "r2", "r3"]);
}

#[test]
fn leaving_a_round_avoids_no_result_and_rejoining_gives_the_same_seat() {
    let mut bench = Bench::new(|_| {});
    (0..3).for_each(|id| bench.join(id, rogue()));
    bench.run(20);
    for id in [0, 1] {
        bench.engine.handle(Command::Leave(PlayerId(id)));
    }
    bench.run(5);
    bench.join(1, rogue());
    bench.run(30);
    assert_eq!(bench.starts(1).iter().map(|start| start.seat.0).collect::<Vec<_>>(), [1, 1]);
    let finished = bench.finished()[0];
    assert_eq!(finished.placings.len(), 3);
    assert!(finished.last.roster.iter().all(|occupant| occupant.unrated.is_none()));
    assert_eq!(finished.players, [PlayerId(1), PlayerId(2)]);
}

#[test]
fn an_abandoned_world_stores_its_round_and_closes() {
    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    bench.run(3);
    bench.engine.handle(Command::Leave(PlayerId(0)));
    bench.run(1);
    assert_eq!((bench.finished().len(), bench.engine.room_count()), (1, 0));
}

#[test]
fn a_player_who_is_away_is_not_entered_for_the_next_round_until_it_returns() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, rogue()));
    bench.run(5);
    bench.engine.handle(Command::Connected(PlayerId(1), false));
    bench.run(60);
    assert_eq!(bench.start_of(0).snapshot.names(), ["p0"]);
    bench.engine.handle(Command::Connected(PlayerId(1), true));
    bench.run(1);
    assert_eq!(bench.start_of(1).snapshot.names(), ["p0", "p1"]);
}

#[test]
fn a_house_bot_is_called_once_after_five_seconds_and_never_to_a_named_room() {
    let mut bench = Bench::new(|settings| settings.house_wait = Some(Duration::from_secs(5)));
    let calls =
        |bench: &Bench| bench.log.iter().filter(|e| matches!(e, Event::BotsWanted(_, 1))).count();
    bench.join(0, tictactoe());
    bench.join(1, json!({ "game": "tictactoe", "room": "friends" }));
    bench.run(49);
    assert_eq!(calls(&bench), 0);
    bench.run(100);
    assert_eq!(calls(&bench), 1);
}

#[test]
fn rooms_are_limited_in_all_and_for_each_account() {
    let mut bench = Bench::new(|settings| settings.max_rooms = 3);
    let named = |id: u64| json!({ "game": "tictactoe", "room": format!("room{id}") });
    (0..3).for_each(|id| bench.join_as(id, Some(7), named(id)));
    (3..5).for_each(|id| bench.join(id, named(id)));
    bench.run(1);
    let errors = [0, 1, 2, 3, 4].map(|id| bench.error(id));
    assert_eq!(
        errors,
        [None, None, Some(ErrorCode::RateLimited), None, Some(ErrorCode::ServerFull)]
    );

    bench.engine.handle(Command::Leave(PlayerId(0)));
    bench.run(1);
    bench.join_as(5, Some(7), named(5));
    bench.run(1);
    assert_eq!(bench.error(5), None);
}

#[test]
fn a_player_under_a_new_id_keeps_its_seat_when_the_old_id_leaves_late() {
    // In a round, and in the break after one.
    for ticks_before in [1, 52] {
        let mut bench = Bench::new(|_| {});
        bench.join_member(member(0, "ada", Some(1)), rogue());
        bench.run(ticks_before);
        bench.join_member(member(1, "ada", Some(1)), rogue());
        bench.run(if ticks_before == 1 { 0 } else { 10 });
        bench.engine.handle(Command::Leave(PlayerId(0)));
        bench.run(2);
        assert_eq!(bench.start_of(1).snapshot.names(), ["ada"]);
        assert!(bench.ticks(1).len() >= 2);
        bench.engine.handle(Command::Leave(PlayerId(1)));
        bench.run(1);
        assert_eq!((bench.engine.room_count(), bench.error(1)), (0, None));
    }
}

#[test]
fn a_command_that_panics_closes_only_its_own_room() {
    #[derive(serde::Serialize)]
    struct PanicsWhenDropped;
    impl Drop for PanicsWhenDropped {
        fn drop(&mut self) {
            panic!("a fault in a game's action, on purpose");
        }
    }

    let mut bench = Bench::new(|_| {});
    bench.join(0, rogue());
    (1..3).for_each(|id| bench.join(id, tictactoe()));
    bench.run(1);
    let action = Ok(AnyAction::new(PanicsWhenDropped));
    bench.engine.handle(Command::Act(Act {
        player: PlayerId(1),
        match_number: 0,
        tick: 0,
        action,
    }));
    bench.run(1);
    let failed = Some(ErrorCode::RoomFailed);
    assert_eq!([0, 1, 2].map(|id| bench.error(id)), [None, failed, failed]);
    (1..3).for_each(|id| bench.join(id, tictactoe()));
    bench.run(1);
    assert_eq!((bench.ticks(0).len(), bench.starts(1).len()), (3, 2));
}

#[test]
fn a_member_who_drops_or_leaves_as_a_match_is_arranged_forfeits_it() {
    for command in [Command::Connected(PlayerId(1), false), Command::Leave(PlayerId(1))] {
        let mut bench = Bench::new(|_| {});
        let rules = bench.games.get("tictactoe").unwrap().clone();
        let plan = rules.plan(&Value::Null).unwrap();
        let terms = Terms::new(Admission::Arranged, true, "default".into());
        let members = vec![member(0, "ada", Some(1)), member(1, "bo", Some(2))];
        bench.engine.handle(Command::Arrange(Box::new(Arrangement {
            rules,
            plan,
            terms,
            seed: 1,
            members,
        })));
        bench.engine.handle(command);
        bench.run(60);
        assert!(bench.finished()[0].placings.iter().any(|placing| placing.forfeit));
        assert_eq!(bench.engine.room_count(), 0);
    }
}

#[test]
fn a_player_in_a_match_may_name_its_room_in_any_letter_case() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, json!({ "game": "tictactoe", "room": "Lab" })));
    bench.run(1);
    bench.join(0, json!({ "game": "tictactoe", "room": "lAB" }));
    bench.run(1);
    assert_eq!(bench.error(0), None);
}
