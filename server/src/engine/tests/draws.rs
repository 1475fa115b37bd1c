//! Matches with a range of seats, which shrines has.

use std::ops::Range;

use super::*;

fn shrines() -> Value {
    json!({ "game": "rogue", "options": { "rules": "shrines" } })
}

fn with(mut join: Value, field: &str, value: Value) -> Value {
    join[field] = value;
    join
}

impl Bench {
    /// The players of the last match of each of `ids`. A match is listed once.
    fn groups(&self, ids: Range<u64>) -> BTreeSet<BTreeSet<String>> {
        ids.map(|id| self.start_of(id).snapshot.names().into_iter().collect()).collect()
    }

    fn sizes(&self, ids: Range<u64>) -> Vec<usize> {
        let mut sizes = Vec::from_iter(self.groups(ids).iter().map(BTreeSet::len));
        sizes.sort_unstable();
        sizes
    }

    /// Seats the house bots that have been called for since the last time. Returns how many.
    fn send_house_bots(&mut self) -> usize {
        let calls = self.log.extract_if(.., |event| matches!(event, Event::BotsWanted(..)));
        let mut sent = 0;
        for call in Vec::from_iter(calls) {
            let Event::BotsWanted(request, count) = call else { unreachable!() };
            for _ in 0..count {
                sent += 1;
                let id = PlayerId(1_000_000 + self.now.as_millis() as u64 + sent as u64);
                let who = Arc::new(Identity::of_house("random", &id.0.to_string()));
                let bot = Member { hired: true, ..Member::new(id, who) };
                self.engine.handle(Command::Join(bot, request.clone()));
            }
        }
        sent
    }

    /// Runs the loop. Each of `ids` joins again when its match ends, as an SDK does.
    fn play_on(&mut self, ids: Range<u64>, join: &Value, ticks: u32) {
        for _ in 0..ticks {
            let known = self.finished().len();
            self.run(1);
            let ended = self.finished().split_off(known).into_iter().flat_map(|it| &it.players);
            for id in Vec::from_iter(ended.map(|player| player.0).filter(|id| ids.contains(id))) {
                self.join(id, join.clone());
            }
            self.send_house_bots();
        }
    }
}

fn with_house_bots() -> Bench {
    Bench::new(|settings| settings.house_wait = Some(Duration::from_secs(5)))
}

#[test]
fn a_queue_waits_for_four_and_then_five_seconds_or_one_if_it_is_full() {
    let mut bench = Bench::new(|_| {});
    (0..3).for_each(|id| bench.join(id, shrines()));
    bench.run(200);
    bench.join(3, shrines());
    bench.run(50);
    let told = bench.notices(0).map(|notice| match notice {
        Notice::Waiting(it) => (it.have, it.need, it.starts_in),
        _ => panic!("it has started"),
    });
    assert!(told.eq([(1, 4, None), (2, 4, None), (3, 4, None), (4, 4, Some(50))]));
    bench.join(4, shrines());
    bench.run(1);
    assert_eq!(bench.sizes(0..5), [5]);

    (5..22).for_each(|id| bench.join(id, shrines()));
    bench.run(11);
    assert_eq!(bench.sizes(5..22), [5, 6, 6]);
}

#[test]
fn the_order_of_joining_does_not_decide_the_groups() {
    let groups = |key| {
        let mut bench = Bench::new(|settings| settings.key = [key; 32]);
        (0..16).for_each(|id| bench.join(id, shrines()));
        bench.run(11);
        assert_eq!(bench.sizes(0..16), [8, 8]);
        bench.groups(0..16)
    };
    assert_ne!(groups(1), groups(2));
}

#[test]
fn an_account_has_one_seat_in_a_match_and_its_other_bots_wait_for_the_next() {
    let mut bench = with_house_bots();
    (0..5).for_each(|id| bench.join_as(id, Some(99), shrines()));
    (5..12).for_each(|id| bench.join(id, shrines()));
    bench.run(11);
    assert_eq!(bench.sizes(0..2), [4, 5]);
    assert!(bench.starts(2).is_empty());
    bench.play_on(0..0, &shrines(), 160);
    let groups = bench.groups(0..5);
    assert_eq!(groups.len(), 5, "{groups:?}");
    assert!((0..12).all(|id| bench.is_rated(id)));
}

#[test]
fn house_bots_fill_up_to_four_and_are_called_again_if_a_player_leaves() {
    let mut bench = with_house_bots();
    (0..2).for_each(|id| bench.join(id, shrines()));
    bench.run(50);
    bench.engine.handle(Command::Connected(PlayerId(1), false));
    assert_eq!(bench.send_house_bots(), 2);
    bench.run(50);
    assert_eq!(bench.send_house_bots(), 1);
    bench.run(1);
    assert_eq!(bench.sizes(0..1), [4]);
}

#[test]
fn players_who_came_at_different_times_meet_in_their_second_or_third_match() {
    let mut bench = with_house_bots();
    let join = with(shrines(), "options", json!({ "rules": "shrines", "round_ticks": 300 }));
    for id in 0..4 {
        bench.join(id, join.clone());
        bench.play_on(0..4, &join, 60);
    }
    assert_eq!(bench.groups(0..4).len(), 4);
    bench.play_on(0..4, &join, 600);
    assert_eq!(bench.groups(0..4), [["p0", "p1", "p2", "p3"].map(String::from).into()].into());
}

#[test]
fn a_full_server_turns_away_those_for_whom_it_has_no_room() {
    let mut bench = Bench::new(|settings| settings.max_rooms = 1);
    (0..10).for_each(|id| bench.join(id, shrines()));
    bench.run(12);
    let is_refused = |id: &u64| bench.error(*id) == Some(ErrorCode::ServerFull);
    assert_eq!((0..10).filter(is_refused).count(), 5);
    assert!((0..10).all(|id| is_refused(&id) == bench.starts(id).is_empty()));
}

#[test]
fn a_guest_is_unrated_and_the_others_are_not() {
    let mut bench = Bench::new(|_| {});
    bench.join_as(0, None, shrines());
    (1..4).for_each(|id| bench.join(id, shrines()));
    bench.run(51);
    assert_eq!([0, 1, 2, 3].map(|id| bench.unrated(id)), [Some(Unrated::Guest), None, None, None]);
}

#[test]
fn a_match_that_all_have_left_is_played_out_only_if_it_is_rated() {
    for account in [Some(1), None] {
        let mut bench = with_house_bots();
        bench.join_as(0, account, shrines());
        bench.play_on(0..0, &shrines(), 55);
        bench.engine.handle(Command::Leave(PlayerId(0)));
        bench.run(50);
        let finished = bench.finished()[0];
        assert_eq!(finished.cut_short, account.is_none());
        assert_eq!(finished.placings.iter().filter(|placing| placing.forfeit).count(), 1);
        assert_eq!(bench.engine.room_count(), 0);
    }
}

#[test]
fn draining_and_the_admin_end_a_match_at_once() {
    for command in [Command::Drain, Command::EndRound(None)] {
        let mut bench = Bench::new(|_| {});
        (0..8).for_each(|id| bench.join(id, shrines()));
        bench.run(20);
        bench.engine.handle(command);
        bench.run(1);
        assert_eq!(bench.finished()[0].unrated(Seat(0)), Some(Unrated::CutShort));
        assert_eq!(bench.engine.room_count(), 0);
    }
}

#[test]
fn a_named_room_seats_one_accounts_bots_and_waits_again_after_each() {
    let (mut bench, join) = (with_house_bots(), with(shrines(), "room", "friends".into()));
    for id in 0..6 {
        bench.join_as(id, Some(99), join.clone());
        bench.run(45);
    }
    bench.run(6);
    assert_eq!((bench.sizes(0..6), bench.unrated(0)), (vec![6], Some(Unrated::NamedRoom)));
}
