//! Lobbies, and the rounds of a stage.

use super::*;
use crate::base::StageRound;

const STAGE: i64 = 7;

impl Bench {
    fn open_lobby(&mut self, join: Value, entrants: impl IntoIterator<Item = u64>) {
        let request = parse::join(serde_json::from_value(join).unwrap(), &self.games).unwrap();
        let lobby = Lobby {
            stage: StageRound { id: STAGE, name: "heats".into(), round: 1 },
            rules: request.rules,
            plan: request.plan,
            entrants: entrants.into_iter().map(|id| format!("p{id}")).collect(),
        };
        self.engine.handle(Command::SetLobbies([lobby].into()));
    }

    fn start_round(&mut self, groups: &[&[u64]]) {
        let entrant = |&id: &u64| member(id, &format!("p{id}"), Some(id as i64 + 1));
        let groups = groups.iter().map(|group| group.iter().map(entrant).collect()).collect();
        self.engine.handle(Command::StartRound(STAGE, groups));
        self.run(1);
    }

    fn in_lobby(&mut self) -> Vec<u64> {
        self.run(1);
        let report = self.log.iter().rev().find_map(|event| match event {
            Event::Lobby(STAGE, members) => Some(members),
            _ => None,
        });
        let ids: BTreeSet<_> = report.into_iter().flatten().map(|member| member.id.0).collect();
        ids.into_iter().collect()
    }

    fn rounds_over(&self) -> usize {
        self.log.iter().filter(|event| matches!(event, Event::RoundOver(STAGE))).count()
    }

    fn is_in_stage(&self, id: u64) -> bool {
        self.start_of(id).snapshot.info.terms.stage.is_some()
    }
}

/// Players 0 to 3 are in the first round of a rogue stage, in pairs.
fn in_pairs() -> Bench {
    let mut bench = Bench::new(|_| {});
    bench.open_lobby(rogue(), 0..4);
    (0..4).for_each(|id| bench.join(id, rogue()));
    bench.start_round(&[&[0, 1], &[3, 2]]);
    bench
}

#[test]
fn entrants_leave_their_worlds_with_an_ending_and_no_loss_of_rating() {
    let mut bench = Bench::new(|_| {});
    (0..2).for_each(|id| bench.join(id, rogue()));
    bench.join(2, json!({ "game": "rogue", "room": "practice" }));
    bench.run(5);
    bench.open_lobby(rogue(), [0, 2, 3]);
    bench.join(3, json!({ "game": "rogue", "opponents": ["simple"] }));
    assert_eq!(bench.in_lobby(), [0, 2, 3]);
    let told = |event: &Event| matches!(event, Event::Withdrawn(it) if it.players == [PlayerId(0)]);
    assert!(bench.log.iter().any(told));

    bench.run(50);
    let finished = bench.finished();
    let ladder = finished.iter().find(|it| it.last.roster.len() == 2).unwrap();
    assert_eq!([0, 1].map(|seat| ladder.unrated(Seat(seat))), [Some(Unrated::LeftForStage), None]);

    bench.engine.handle(Command::SetLobbies([].into()));
    bench.run(20);
    assert_eq!(bench.start_of(0).snapshot.info.room, bench.start_of(1).snapshot.info.room);
    assert_eq!(
        (bench.starts(2).len(), bench.start_of(2).snapshot.info.room.as_str()),
        (2, "practice")
    );
}

#[test]
fn groups_start_together_from_one_seed_and_go_back_to_the_lobby() {
    let mut bench = in_pairs();
    let [first, second] = [0, 2].map(|id| bench.start_of(id).snapshot.clone());
    assert_eq!(first.info.opening.seed, second.info.opening.seed);
    assert_eq!([first.names(), second.names()], [["p0", "p1"], ["p3", "p2"]]);
    assert_eq!((bench.in_lobby(), bench.unrated(0)), (vec![], Some(Unrated::Stage)));
    assert_eq!(bench.ticks(0), bench.ticks(2));

    bench.engine.handle(Command::Connected(PlayerId(1), false));
    bench.run(50);
    assert_eq!((bench.finished().len(), bench.rounds_over()), (2, 1));
    assert_eq!(bench.in_lobby(), [0, 1, 2, 3]);
    bench.start_round(&[&[0, 1, 2, 3]]);
    assert_ne!(bench.start_of(0).snapshot.info.opening.seed, first.info.opening.seed);
    bench.run(50);
    assert!(bench.finished()[2].activity[1].timing.disconnected_ms >= 4000);
}

#[test]
fn no_one_else_gets_into_a_stages_room_and_no_entrant_into_another_group() {
    let mut bench = in_pairs();
    for room in ["r1", "r2", "r3"] {
        bench.join(9, json!({ "game": "rogue", "room": room }));
        bench.join(0, json!({ "game": "rogue", "room": room }));
        bench.run(1);
        assert_eq!(bench.error(9), Some(ErrorCode::RoomFull));
    }
    assert_eq!((bench.starts(9).len(), bench.starts(0).len()), (0, 1));
    bench.join(9, rogue());
    bench.run(2);
    assert!(!bench.is_in_stage(9));
}

#[test]
fn leaving_cuts_no_round_and_the_seat_is_kept() {
    let mut bench = in_pairs();
    (0..2).for_each(|id| bench.engine.handle(Command::Leave(PlayerId(id))));
    bench.engine.handle(Command::EndRound(None));
    bench.run(10);
    bench.join_member(member(11, "p1", Some(2)), rogue());
    bench.run(50);
    assert_eq!((bench.start_of(11).seat, bench.is_in_stage(11)), (Seat(1), true));
    assert_eq!(Vec::from_iter(bench.finished().iter().map(|it| it.cut_short)), [false; 2]);
}

#[test]
fn ending_one_match_cuts_the_whole_round_however_late() {
    let mut bench = in_pairs();
    bench.run(45);
    let room = bench.start_of(0).snapshot.info.room.clone();
    bench.engine.handle(Command::EndRound(Some(room)));
    bench.run(1);
    assert_eq!(Vec::from_iter(bench.finished().iter().map(|it| it.cut_short)), [true; 2]);
    assert_eq!(bench.rounds_over(), 1);
}

#[test]
fn one_who_left_after_the_draw_forfeits_and_is_not_disturbed() {
    let mut bench = Bench::new(|_| {});
    bench.open_lobby(tictactoe(), 0..2);
    (0..2).for_each(|id| bench.join(id, tictactoe()));
    assert_eq!(bench.in_lobby(), [0, 1]);
    bench.join(1, rogue());
    bench.start_round(&[&[0, 1]]);
    bench.run(2);
    let placings = &bench.finished()[0].placings;
    assert_eq!((placings[0].seat, placings[1].forfeit), (Seat(0), true));
    assert_eq!((bench.starts(1).len(), bench.is_in_stage(1), bench.rounds_over()), (1, false, 1));
}
