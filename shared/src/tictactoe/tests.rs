use std::collections::HashSet;

use serde_json::{Value, json};

use super::*;
use crate::game::{AnyRules, Audience, Frame, Game, Input, Opening, Refusal, Rules, Seat, Tick};

#[test]
fn three_by_three_has_the_known_counts() {
    fn visit(board: Board, positions: &mut HashSet<Board>, endings: &mut [u32; 3]) {
        positions.insert(board);
        match board.status() {
            Status::Won(seat) => endings[seat.index()] += 1,
            Status::Drawn => endings[2] += 1,
            Status::ToMove(_) => board.free_cells().for_each(|cell| {
                let mut next = board;
                next.play(cell).unwrap();
                visit(next, positions, endings);
            }),
        }
    }
    let (mut positions, mut endings) = (HashSet::new(), [0; 3]);
    visit(Board::new(3, 2).unwrap(), &mut positions, &mut endings);
    assert_eq!(positions.len(), 5_478);
    assert_eq!(endings, [131_184, 77_904, 46_080]);
}

#[test]
fn every_line_wins_at_every_size_and_not_a_move_sooner() {
    for size in 3..=10 {
        let line = |cell: &dyn Fn(usize) -> Cell| (0..size).map(cell).collect::<Vec<_>>();
        let mut lines = vec![line(&|step| (step, step)), line(&|step| (step, size - 1 - step))];
        for index in 0..size {
            lines.extend([line(&|col| (index, col)), line(&|row| (row, index))]);
        }
        for line in lines {
            let mut board = Board::new(size, 2).unwrap();
            for &cell in &line[1..] {
                assert_eq!(board.play(cell), Ok(Status::ToMove(Seat(1))));
                let elsewhere = board.free_cells().find(|cell| !line.contains(cell)).unwrap();
                assert_eq!(board.play(elsewhere), Ok(Status::ToMove(Seat(0))));
            }
            assert!(board.would_win(Seat(0), line[0]) && !board.would_win(Seat(0), line[1]));
            assert_eq!(board.play(line[0]), Ok(Status::Won(Seat(0))), "{line:?}");
            assert_eq!(board.winning_line(), line);
            assert_eq!(Board::from_rows(&board.rows(), 2, Seat(1)), Some(board));
        }
    }
}

#[test]
fn malformed_rows_are_no_board() {
    for rows in [["...", "...", ".."], ["...", "...", "..W"], ["...", "...", "é."]] {
        assert_eq!(Board::from_rows(&rows, 2, Seat(0)), None, "{rows:?}");
    }
    assert_eq!(Board::from_rows(&["..."; 3], 2, Seat(2)), None);
}

#[test]
fn only_the_standard_game_is_ranked() {
    for (options, variant, ranked) in [
        (Value::Null, "3x3", true),
        (json!({"size": 3, "players": 2, "turn_ticks": 50}), "3x3", true),
        (json!({"size": 4}), "4x4", false),
        (json!({"players": 3}), "3x3-3players", false),
        (json!({"turn_ticks": 6000}), "3x3-turn6000", false),
    ] {
        let plan = AnyRules::plan(&TicTacToe, &options).unwrap();
        assert_eq!((plan.variant.as_str(), plan.ranked), (variant, ranked));
    }
}

#[test]
fn impossible_options_name_the_limit() {
    for (options, message) in [
        (json!({"size": 11}), "Size must be between 3 and 10. You set: 11"),
        (json!({"size": -1}), "Size must be between 3 and 10. You set: -1"),
        (json!({"players": 4}), "Players must be between 2 and 3. You set: 4"),
        (json!({"turn_ticks": 0}), "turn_ticks must be between 1 and 6000. You set: 0"),
        (json!({"sise": 3}), "unknown field `sise`"),
    ] {
        let error = AnyRules::plan(&TicTacToe, &options).unwrap_err().0;
        assert!(error.contains(message), "{error}");
    }
}

/// A match whose first frame is tick 100, and its seats in order of play.
fn start(players: u32, seed: u64) -> (Match, Vec<Seat>) {
    let options = Options { players: Some(players.into()), ..Options::default() };
    let game = Rules::start(&TicTacToe, &options, &Opening::new(seed, 100, Vec::new())).unwrap();
    let first = game.turn().unwrap().seat;
    (game, (0..players).map(|step| Seat((first.0 + step) % players)).collect())
}

fn mark(seat: Seat, row: usize, col: usize) -> Input<Action> {
    Input::Act(seat, Action::Mark { row, col })
}

fn step(game: &mut Match, tick: Tick, inputs: &[Input<Action>]) -> Vec<Result<(), &'static str>> {
    let mut outcomes = Vec::new();
    game.step(tick, inputs, &mut outcomes);
    outcomes.iter().map(|(_, outcome)| outcome.map_err(|no: Refusal| no.reason)).collect()
}

fn ranks(game: &Match) -> Vec<(Seat, u32, bool)> {
    game.placings().iter().map(|placing| (placing.seat, placing.rank, placing.forfeit)).collect()
}

#[test]
fn the_seed_picks_who_starts() {
    let starters: HashSet<_> = (0..30).map(|seed| start(3, seed).1[0]).collect();
    assert_eq!(starters.len(), 3);
}

#[test]
fn a_refused_move_leaves_the_turn_and_its_deadline() {
    let (mut game, seats) = start(2, 1);
    let both = [mark(seats[0], 1, 1), mark(seats[1], 0, 0)];
    assert_eq!(step(&mut game, 101, &both), [Ok(()), Err("not_your_turn")]);
    assert_eq!(step(&mut game, 102, &[mark(seats[1], 1, 1)]), [Err("taken")]);
    assert_eq!(step(&mut game, 103, &[mark(seats[1], 0, 3)]), [Err("off_board")]);
    assert_eq!(game.turn().map(|turn| (turn.seat, turn.deadline)), Some((seats[1], 151)));
    assert_eq!(step(&mut game, 151, &[mark(seats[1], 0, 0)]), [Ok(())]);
    step(&mut game, 201, &[]);
    assert!(game.is_over());
    assert_eq!(ranks(&game), [(seats[1], 1, false), (seats[0], 2, true)]);
}

#[test]
fn two_play_on_around_the_marks_of_a_third_who_left() {
    let (mut game, seats) = start(3, 2);
    step(&mut game, 101, &[mark(seats[0], 0, 0)]);
    step(&mut game, 102, &[Input::Leave(seats[0])]);
    assert_eq!(game.turn().unwrap().deadline, 151);
    assert_eq!(step(&mut game, 103, &[mark(seats[1], 0, 0)]), [Err("taken")]);

    let mut json = Vec::new();
    game.frame().write_view(Audience::Player(seats[1]), &mut json);
    let view: View = serde_json::from_slice(&json).unwrap();
    let setup = serde_json::from_value(game.setup()).unwrap();
    assert_eq!(view.to_board(&setup), Some(game.frame().board));

    for (tick, (player, col)) in (104..).zip([(1, 0), (2, 0), (1, 1), (2, 1), (1, 2)]) {
        assert_eq!(step(&mut game, tick, &[mark(seats[player], player, col)]), [Ok(())]);
    }
    assert_eq!(ranks(&game), [(seats[1], 1, false), (seats[2], 2, false), (seats[0], 3, true)]);
}

#[test]
fn stats_count_the_wins_and_blocks_that_were_missed() {
    let (mut game, seats) = start(2, 1);
    // The second player never blocks the top row, and the first takes it only at its second chance.
    let cells = [(0, 0), (1, 0), (0, 1), (2, 1), (1, 2), (2, 0), (0, 2)];
    for (turn, (row, col)) in cells.into_iter().enumerate() {
        assert_eq!(
            step(&mut game, 101 + turn as Tick, &[mark(seats[turn % 2], row, col)]),
            [Ok(())]
        );
    }
    let stats = |seat| Vec::from_iter(game.stats(seat).iter().map(|it| (it.name, it.value)));
    let named = |values: [i64; 4]| {
        Vec::from_iter(
            ["moved_first", "marks", "wins_missed", "blocks_missed"].into_iter().zip(values),
        )
    };
    assert_eq!([stats(seats[0]), stats(seats[1])], [named([1, 4, 1, 0]), named([0, 3, 0, 2])]);
}
