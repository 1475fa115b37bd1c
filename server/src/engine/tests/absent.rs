//! Players who are away keep their places until those who are here need them.

use super::{super::absent::SUSPENDED_MAX, *};

fn against(count: usize) -> Value {
    json!({ "game": "rogue", "opponents": vec!["random"; count] })
}

fn in_room(mut join: Value, room: &str) -> Value {
    join["room"] = room.into();
    join
}

impl Bench {
    fn set_connected(&mut self, id: u64, connected: bool) {
        self.engine.handle(Command::Connected(PlayerId(id), connected));
    }

    /// Joins as a guest, plays a tick and drops.
    fn crash(&mut self, id: u64, join: Value) {
        self.join_as(id, None, join);
        self.run(1);
        self.set_connected(id, false);
    }

    fn has_left(&self, id: u64) -> bool {
        self.notices(id).any(|notice| matches!(notice, Notice::Left(_)))
    }
}

#[test]
fn a_named_world_stands_still_while_all_its_players_are_away_and_a_public_one_does_not() {
    let mut bench = Bench::new(|_| {});
    bench.crash(0, in_room(rogue(), "cave"));
    bench.crash(1, rogue());
    bench.run(100);
    assert_eq!(bench.ticks(0), [0, 1]);
    assert_eq!(bench.finished().len(), 1);

    bench.set_connected(0, true);
    bench.run(2);
    assert_eq!(bench.ticks(0), [0, 1, 2, 3]);

    bench.set_connected(0, false);
    bench.run(2);
    bench.engine.handle(Command::Drain);
    bench.run(2);
    assert_eq!((bench.finished().len(), bench.engine.room_count()), (2, 0));
}

#[test]
fn only_the_newest_suspended_worlds_are_kept() {
    let mut bench = Bench::new(|_| {});
    (0..30).for_each(|id| bench.crash(id, against(15)));
    bench.run(2);
    assert_eq!(bench.engine.room_count(), SUSPENDED_MAX / 16);
}

#[test]
fn opponents_are_limited_and_some_are_kept_for_small_rooms() {
    let mut bench = Bench::new(|settings| settings.max_opponents = 24);
    for (id, count) in (0..).zip([16, 4, 3, 3, 3]) {
        bench.join_as(id, None, against(count));
    }
    bench.run(1);
    let full = Some(ErrorCode::ServerFull);
    assert_eq!([0, 1, 2, 3, 4].map(|id| bench.error(id)), [None, full, None, None, full]);

    bench.set_connected(0, false);
    bench.join_as(5, None, against(12));
    bench.run(1);
    assert_eq!((bench.error(5), bench.engine.room_count()), (None, 3));
}

#[test]
fn guests_may_open_half_the_rooms() {
    let mut bench = Bench::new(|settings| settings.max_rooms = 4);
    for (id, account) in (0..).zip([None, None, None, Some(1)]) {
        bench.join_as(id, account, in_room(tictactoe(), &format!("room{id}")));
    }
    bench.join_as(4, None, tictactoe());
    bench.run(1);
    let errors = [0, 1, 2, 3, 4].map(|id| bench.error(id));
    assert_eq!(errors, [None, None, Some(ErrorCode::ServerFull), None, None]);
}

#[test]
fn a_full_server_closes_the_room_that_was_left_first_unless_a_rating_is_at_stake() {
    let mut bench = Bench::new(|settings| settings.max_rooms = 3);
    let minesweeper = || json!({ "game": "minesweeper" });
    bench.join(0, minesweeper());
    bench.run(1);
    bench.set_connected(0, false);
    (1..=4).for_each(|id| bench.crash(id, minesweeper()));
    bench.run(1);
    let ended = bench.finished().into_iter().map(|f| f.last.roster[0].who.name.as_str());
    assert_eq!(Vec::from_iter(ended), ["p1", "p2"]);
    assert!(bench.is_rated(0) && bench.error(4).is_none());
}

#[test]
fn a_guest_who_is_away_gives_up_its_seat_before_another_world_opens() {
    let mut bench = Bench::new(|settings| settings.world_seats = 3);
    bench.join(0, rogue());
    bench.run(1);
    bench.set_connected(0, false);
    (1..=4).for_each(|id| bench.crash(id, rogue()));
    bench.run(1);
    assert_eq!(bench.engine.room_count(), 1);
    assert_eq!([0, 1, 2, 3, 4].map(|id| bench.has_left(id)), [false, true, true, false, false]);
}
