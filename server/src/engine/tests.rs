//! The engine in virtual time.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tenhertz_shared::{
    game::{AnyAction, Tick},
    wire::ErrorCode,
};

use super::*;
use crate::{
    base::{Admission, Identity, Terms},
    games::Games,
    protocol::parse,
};

/// An engine, and all that it has reported.
pub(crate) struct Bench {
    pub engine: Engine,
    pub games: Games,
    pub now: Duration,
    log: Vec<Event>,
}

impl Bench {
    /// Rogue rounds last 5 s, with a break of 1 s.
    pub fn new(adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings {
            pace: Pace::Realtime,
            lockstep_deadline: Some(Duration::from_secs(5)),
            pause: Duration::from_secs(1),
            world_seats: 100,
            house_wait: None,
            max_rooms: 100,
            max_rooms_per_player: 2,
            key: [0; 32],
            room_prefix: "r".into(),
            last_match: 0,
            season: "default".into(),
        };
        adjust(&mut settings);
        let games = Games::bundled(&Default::default(), Duration::from_secs(5)).unwrap();
        Self { engine: Engine::new(settings), games, now: Duration::ZERO, log: Vec::new() }
    }

    /// Joins as the player `id`, of the account of that number.
    fn join(&mut self, id: u64, join: Value) {
        self.join_as(id, Some(id as i64 + 1), join);
    }

    fn join_as(&mut self, id: u64, account: Option<i64>, join: Value) {
        self.join_member(member(id, &format!("p{id}"), account), join);
    }

    fn join_member(&mut self, member: Member, join: Value) {
        let request = parse::join(serde_json::from_value(join).unwrap(), &self.games).unwrap();
        self.engine.handle(Command::Join(member, Box::new(request)));
    }

    fn act(&mut self, id: u64, tick: Tick, action: Value) {
        let info = self.start_of(id).snapshot.info.clone();
        let action = Ok(info.rules.parse_action(&action.to_string()).unwrap());
        let act = Act { player: PlayerId(id), match_number: info.number, tick, action };
        self.engine.handle(Command::Act(act));
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += TICK;
            self.advance();
        }
    }

    /// One pass of the loop, with no time passing.
    fn advance(&mut self) {
        self.engine.advance(self.now);
        self.log.extend(self.engine.take_events());
    }

    fn notices(&self, id: u64) -> impl DoubleEndedIterator<Item = &Notice> {
        self.log.iter().filter_map(move |event| match event {
            Event::Player(player, notice) if player.0 == id => Some(notice),
            _ => None,
        })
    }

    fn starts(&self, id: u64) -> Vec<&Seated> {
        let starts = self.notices(id).filter_map(|notice| match notice {
            Notice::Start(seated) => Some(seated),
            _ => None,
        });
        starts.collect()
    }

    fn start_of(&self, id: u64) -> &Seated {
        self.starts(id).pop().expect("it has been seated")
    }

    fn is_rated(&self, id: u64) -> bool {
        let Seated { seat, snapshot } = self.start_of(id);
        snapshot.roster[seat.index()].rated
    }

    fn ticks(&self, id: u64) -> Vec<Tick> {
        let ticks = self.notices(id).filter_map(|notice| match notice {
            Notice::Tick(snapshot, _) => Some(snapshot.tick),
            _ => None,
        });
        ticks.collect()
    }

    /// Each result as its tick, its reason or `ok`, and how late it was.
    fn results(&self, id: u64) -> Vec<(Tick, &str, Tick)> {
        let results = self.notices(id).filter_map(|notice| match notice {
            Notice::Tick(_, result) => result.as_ref(),
            Notice::Refused(result) => Some(result),
            _ => None,
        });
        results.map(|r| (r.tick, r.reason.as_deref().unwrap_or("ok"), r.late)).collect()
    }

    fn error(&self, id: u64) -> Option<ErrorCode> {
        self.notices(id).rev().find_map(|notice| match notice {
            Notice::Error(error) => Some(error.code),
            _ => None,
        })
    }

    fn finished(&self) -> Vec<&Finished> {
        let finished = self.log.iter().filter_map(|event| match event {
            Event::Finished(finished) => Some(&**finished),
            _ => None,
        });
        finished.collect()
    }
}

fn member(id: u64, name: &str, account: Option<i64>) -> Member {
    let who = Identity { key: name.into(), name: name.into(), account, bot: None, house: false };
    Member { id: PlayerId(id), who: Arc::new(who), hired: false }
}

fn rogue() -> Value {
    json!({ "game": "rogue" })
}

fn tictactoe() -> Value {
    json!({ "game": "tictactoe" })
}

fn wait() -> Value {
    json!({ "do": "wait" })
}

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
fn another_world_opens_when_all_are_full() {
    let mut bench = Bench::new(|settings| settings.world_seats = 2);
    (0..5).for_each(|id| bench.join(id, rogue()));
    bench.run(1);
    let rooms: Vec<_> =
        (0..5).map(|id| bench.start_of(id).snapshot.info.room.to_string()).collect();
    assert_eq!(rooms, ["r1", "r1", "r2", "r2", "r3"]);
}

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
    assert!(finished.last.roster.iter().all(|occupant| occupant.rated));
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
fn a_match_of_turns_makes_no_frame_while_nothing_happens() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, tictactoe()));
    bench.run(80);
    assert_eq!(bench.ticks(0), [0, 50], "the opening, and the forfeit");
    assert_eq!(bench.engine.room_count(), 0);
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
        let terms = Terms::practice(Admission::Arranged, "default".into());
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
