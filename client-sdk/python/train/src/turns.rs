//! A match of a turn-based game. Its views are small, so they cross into Python as JSON.

use std::sync::{Mutex, MutexGuard};

use pyo3::{exceptions::PyValueError, prelude::*};
use tenhertz_shared::{
    game::{AnyGame, AnyRules, Audience, Input, Seat, Seating, Tick},
    minesweeper::Minesweeper,
    tictactoe::TicTacToe,
};

use crate::{opening, value_error};

#[pyclass(module = "tenhertz_train._native")]
pub struct TurnMatch {
    rules: &'static dyn AnyRules,
    /// Python may share an object between threads, and a game is not `Sync`.
    game: Mutex<Box<dyn AnyGame>>,
    tick: Tick,
}

impl TurnMatch {
    fn game(&self) -> MutexGuard<'_, Box<dyn AnyGame>> {
        self.game.lock().expect("the rules have panicked in this match")
    }
}

#[pymethods]
impl TurnMatch {
    #[new]
    fn new(game: &str, options: &str, seed: u64) -> PyResult<Self> {
        let rules: &dyn AnyRules = match game {
            "tictactoe" => &TicTacToe,
            "minesweeper" => &Minesweeper,
            _ => return Err(PyValueError::new_err(format!("{game} is not a turn-based game"))),
        };
        let options = serde_json::from_str(options).map_err(value_error)?;
        let plan = rules.plan(&options).map_err(value_error)?;
        let Seating::Fixed(players) = plan.seating else { unreachable!("{game} has fixed seats") };
        let game = rules.start(&plan.options, &opening(seed, players)).map_err(value_error)?;
        Ok(Self { rules, game: game.into(), tick: 0 })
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
    fn act(&mut self, seat: u32, action: &str) -> PyResult<Option<&'static str>> {
        let action = self.rules.parse_action(action).map_err(value_error)?;
        self.tick += 1;
        let mut outcomes = Vec::new();
        self.game().step(self.tick, &[Input::Act(Seat(seat), action)], &mut outcomes);
        Ok(outcomes.pop().and_then(|(_, outcome)| Some(outcome.err()?.reason)))
    }

    /// Each seat's rank, and whether it won, in seat order.
    fn placings(&self) -> Vec<(u32, bool)> {
        let mut placings = self.game().placings();
        placings.sort_by_key(|placing| placing.seat);
        placings.iter().map(|placing| (placing.rank, placing.won)).collect()
    }
}
