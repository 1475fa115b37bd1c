//! Tic-tac-toe as a room plays it: options, deadlines, forfeits and placings.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use schemars::{Schema, SchemaGenerator};

use super::{
    Action, Board, Cell, GAME_OVER, MARKS, OFF_BOARD, Options, Picture, Setup, Status, TAKEN, View,
    WatchView, check_players, check_size, miss::Miss, moments,
};
use crate::{
    game::{
        BadOptions, Game, Info, Input, Moment, Opening, Outcome, Placing, Plan, Refusal, Rules,
        Seat, Seating, Stat, Tick, Turn,
    },
    options,
};

const NOT_YOUR_TURN: Refusal = Refusal::new("not_your_turn", "wait until `your_turn` is true");

/// Tic-tac-toe, for a server to host.
#[derive(Clone, Copy, Debug, Default)]
pub struct TicTacToe;

fn resolve(options: &Options) -> Result<Setup, BadOptions> {
    let players = check_players(options.players.unwrap_or(2))?;
    Ok(Setup {
        size: check_size(options.size.unwrap_or(3))?,
        players,
        turn_ticks: options::turn_ticks(options.turn_ticks)?,
        marks: MARKS[..players].to_vec(),
    })
}

impl Rules for TicTacToe {
    const INFO: Info = Info {
        name: "tictactoe",
        title: "Tic-tac-toe",
        rules_version: 1,
        variants: &["3x3"],
        solo: false,
        refusals: &[NOT_YOUR_TURN, TAKEN, OFF_BOARD, GAME_OVER],
    };

    type Options = Options;
    type World = ();
    type Game = Match;

    fn plan(&self, options: Options) -> Result<Plan<Options>, BadOptions> {
        let Setup { size, players, turn_ticks, .. } = resolve(&options)?;
        let crowd = if players == 2 { String::new() } else { format!("-{players}players") };
        let variant = format!("{size}x{size}{crowd}{}", options::turn_suffix(turn_ticks));
        Ok(Plan {
            options: Options {
                size: Some(size as i64),
                players: Some(players as i64),
                turn_ticks: Some(turn_ticks as i64),
            },
            ranked: Self::INFO.variants.contains(&variant.as_str()),
            variant,
            seating: Seating::Fixed(players),
            min_seats: None,
            length: None,
        })
    }

    fn start(&self, options: &Options, opening: &Opening) -> Result<Match, BadOptions> {
        let setup = resolve(options)?;
        let board = Board::new(setup.size, setup.players)?
            .with_random_starter(&mut ChaCha8Rng::seed_from_u64(opening.seed));
        let deadline = opening.tick.saturating_add(setup.turn_ticks);
        let (starter, misses) = (board.to_move(), Default::default());
        Ok(Match { setup, board, deadline, last: None, forfeits: Vec::new(), starter, misses })
    }

    fn world(&self) {}

    fn from_world((): ()) -> Result<Self, BadOptions> {
        Ok(Self)
    }

    fn schemas(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        vec![
            ("setup", generator.subschema_for::<Setup>()),
            ("view", generator.subschema_for::<View>()),
            ("watch_view", generator.subschema_for::<WatchView>()),
        ]
    }
}

/// A match in a room.
#[derive(Clone, Debug)]
pub struct Match {
    setup: Setup,
    board: Board,
    deadline: Tick,
    last: Option<Cell>,
    /// Earliest first.
    forfeits: Vec<Seat>,
    starter: Option<Seat>,
    /// By seat.
    misses: [Misses; MARKS.len()],
}

/// The moves of one seat that overlooked a line with one cell to go.
#[derive(Clone, Copy, Debug, Default)]
struct Misses {
    wins: i64,
    blocks: i64,
}

impl Match {
    fn mark(&mut self, seat: Seat, mover: Option<Seat>, cell: Cell) -> Result<(), Refusal> {
        // A turn that began within this step has not been announced, so it cannot be played yet.
        if self.board.to_move().is_some_and(|to_move| to_move != seat || mover != Some(seat)) {
            return Err(NOT_YOUR_TURN);
        }
        let before = self.board;
        if let Status::ToMove(next) = self.board.play(cell)? {
            let misses = &mut self.misses[seat.index()];
            match Miss::of(&before, seat, cell, next) {
                Some(Miss::Win(_)) => misses.wins += 1,
                Some(Miss::Block(..)) => misses.blocks += 1,
                None => {}
            }
        }
        self.last = Some(cell);
        Ok(())
    }

    fn forfeit(&mut self, seat: Seat) {
        if self.board.forfeit(seat) {
            self.forfeits.push(seat);
        }
    }

    fn placing(&self, seat: Seat) -> Placing {
        let forfeit = self.forfeits.iter().position(|&out| out == seat);
        let (rank, score) = match (forfeit, self.board.status()) {
            (Some(earlier), _) => ((self.setup.players - earlier) as u32, 0),
            (None, Status::Won(winner)) if winner == seat => (1, 2),
            (None, Status::Won(_)) => (2, 0),
            (None, Status::Drawn | Status::ToMove(_)) => (1, 1),
        };
        let won = self.board.status() == Status::Won(seat);
        Placing { seat, rank, score, won, forfeit: forfeit.is_some() }
    }
}

impl Game for Match {
    type Action = Action;
    type Frame = Picture;

    fn setup(&self) -> serde_json::Value {
        serde_json::json!(self.setup)
    }

    fn step(&mut self, tick: Tick, inputs: &[Input<Action>], outcomes: &mut Vec<Outcome>) {
        let mover = self.board.to_move();
        for input in inputs {
            match *input {
                Input::Act(seat, Action::Mark { row, col }) => {
                    outcomes.push((seat, self.mark(seat, mover, (row, col))));
                }
                Input::Leave(seat) => self.forfeit(seat),
                Input::Join(..) | Input::Connected(..) => {}
            }
        }
        if let Some(late) = mover.filter(|_| tick >= self.deadline && self.board.to_move() == mover)
        {
            self.forfeit(late);
        }
        if self.board.to_move() != mover {
            self.deadline = tick.saturating_add(self.setup.turn_ticks);
        }
    }

    fn turn(&self) -> Option<Turn> {
        self.board.to_move().map(|seat| Turn { seat, deadline: self.deadline })
    }

    fn is_over(&self) -> bool {
        self.board.to_move().is_none()
    }

    fn placings(&self) -> Vec<Placing> {
        let mut placings: Vec<_> = self.board.seats().map(|seat| self.placing(seat)).collect();
        placings.sort_by_key(|placing| placing.rank);
        placings
    }

    fn stats(&self, seat: Seat) -> Vec<Stat> {
        let size = self.board.size();
        let cells = (0..size).flat_map(|row| (0..size).map(move |col| (row, col)));
        let marks = cells.filter(|&cell| self.board.owner(cell) == Some(seat)).count();
        let misses = self.misses.get(seat.index()).copied().unwrap_or_default();
        vec![
            Stat::new("moved_first", i64::from(self.starter == Some(seat))),
            Stat::new("marks", marks as i64),
            Stat::new("wins_missed", misses.wins),
            Stat::new("blocks_missed", misses.blocks),
        ]
    }

    fn moments(&self, before: &Picture, names: &[String]) -> Vec<Moment> {
        Vec::from_iter(moments::describe(&before.board, &self.board, names))
    }

    fn frame(&mut self) -> Picture {
        Picture { board: self.board, last: self.last }
    }
}
