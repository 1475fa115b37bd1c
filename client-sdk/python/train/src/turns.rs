//! A match of a turn-based game. Its views are small, so they cross into Python as JSON.

use std::sync::{Mutex, MutexGuard};

use pyo3::{exceptions::PyValueError, prelude::*, types::PyType};
use tenhertz_shared::{
    game::{AnyAction, AnyGame, AnyRules, Audience, Input, Opening, Plan, Seat, Seating, Tick},
    minesweeper::Minesweeper,
    tictactoe::TicTacToe,
};

use crate::{agents, replay, value_error};

/// A seat, and its action as JSON.
type Move = (u32, String);
/// The arguments that make a match again as it stands.
type Arguments<'a> = (&'static str, String, u64, &'a [Move]);

#[pyclass(module = "tenhertz_train._native")]
pub struct TurnMatch {
    rules: &'static dyn AnyRules,
    /// Python may share an object between threads, and a game is not `Sync`.
    game: Mutex<Box<dyn AnyGame>>,
    plan: Plan,
    opening: Opening,
    /// One for each tick until the match was over.
    moves: Vec<Move>,
}

impl TurnMatch {
    fn game(&self) -> MutexGuard<'_, Box<dyn AnyGame>> {
        self.game.lock().expect("the rules have panicked in this match")
    }

    fn input(&self, seat: u32, action: &str) -> PyResult<Input<AnyAction>> {
        Ok(Input::Act(Seat(seat), self.rules.parse_action(action).map_err(value_error)?))
    }
}

#[pymethods]
impl TurnMatch {
    /// The match after `moves`.
    #[new]
    #[pyo3(signature = (game, options, seed, moves = Vec::new()))]
    fn new(game: &str, options: &str, seed: u64, moves: Vec<Move>) -> PyResult<Self> {
        let rules: &dyn AnyRules = match game {
            "tictactoe" => &TicTacToe,
            "minesweeper" => &Minesweeper,
            _ => return Err(PyValueError::new_err(format!("{game} is not a turn-based game"))),
        };
        let options = serde_json::from_str(options).map_err(value_error)?;
        let plan = rules.plan(&options).map_err(value_error)?;
        let Seating::Fixed(players) = plan.seating else { unreachable!("{game} has fixed seats") };
        let opening = Opening::new(seed, 0, agents(players));
        let game = rules.start(&plan.options, &opening).map_err(value_error)?.into();
        let mut this = Self { rules, game, plan, opening, moves: Vec::new() };
        for (seat, action) in moves {
            this.act(seat, action)?;
        }
        Ok(this)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Arguments<'_>) {
        let (game, options) = (self.rules.info().name, self.plan.options.to_string());
        (py.get_type::<Self>(), (game, options, self.opening.seed, &self.moves))
    }

    fn setup(&self) -> String {
        self.game().setup().to_string()
    }

    fn view(&self, seat: u32) -> PyResult<String> {
        let mut json = Vec::new();
        self.game().frame().write_view(Audience::Player(Seat(seat)), &mut json);
        String::from_utf8(json).map_err(value_error)
    }

    fn to_move(&self) -> Option<u32> {
        self.game().turn().map(|turn| turn.seat.0)
    }

    /// Plays a tick, and returns the reason if the action was refused.
    fn act(&mut self, seat: u32, action: String) -> PyResult<Option<&'static str>> {
        let (input, mut outcomes) = (self.input(seat, &action)?, Vec::new());
        let tick = self.moves.len() as Tick + 1;
        if !self.game().is_over() {
            self.moves.push((seat, action));
        }
        self.game().step(tick, &[input], &mut outcomes);
        Ok(outcomes.pop().and_then(|(_, outcome)| Some(outcome.err()?.reason)))
    }

    /// The match so far, as an uncompressed replay.
    fn replay(&self) -> PyResult<Vec<u8>> {
        let inputs = self.moves.iter().map(|(seat, action)| Ok(vec![self.input(*seat, action)?]));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        replay::write(self.rules, &self.plan, &self.opening, inputs.into_iter())
    }

    /// Each seat's rank, and whether it won, in seat order.
    fn placings(&self) -> Vec<(u32, bool)> {
        let mut placings = self.game().placings();
        placings.sort_by_key(|placing| placing.seat);
        placings.iter().map(|placing| (placing.rank, placing.won)).collect()
    }
}
