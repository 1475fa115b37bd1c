//! Minesweeper as a room plays it: variants, deadlines and the score.

use schemars::{Schema, SchemaGenerator};

use super::{
    ALREADY_OPEN, Action, Cell, Content, Event, FLAGGED, FirstClick, GAME_OVER, Grid, Layout,
    NOT_FLAGGED, OFF_BOARD, Options, Picture, Setup, State, View, WatchView, moments,
};
use crate::{
    game::{
        BadOptions, Game, Info, Input, Moment, Opening, Outcome, Placing, Plan, Refusal, Rules,
        Seat, Seating, Stat, Tick, Turn,
    },
    options,
};

const NO_CELLS: Refusal = Refusal::new("no_cells", "list at least one [row, col] in `cells`");
const PLAYER: Seat = Seat(0);

/// Minesweeper, for a server to host.
#[derive(Clone, Copy, Debug, Default)]
pub struct Minesweeper;

fn variant(layout: Layout, turn_ticks: Tick) -> String {
    let board = match (layout.rows(), layout.cols(), layout.mines()) {
        (9, 9, 10) => "beginner".into(),
        (16, 16, 40) => "intermediate".into(),
        (16, 30, 99) => "expert".into(),
        (rows, cols, mines) => format!("{rows}x{cols}-{mines}mines"),
    };
    let first_click = match layout.first_click() {
        FirstClick::Any => "-any",
        FirstClick::Safe => "",
        FirstClick::Opening => "-opening",
    };
    format!("{board}{first_click}{}", options::turn_suffix(turn_ticks))
}

impl Rules for Minesweeper {
    const INFO: Info = Info {
        name: "minesweeper",
        title: "Minesweeper",
        rules_version: 1,
        variants: &["beginner", "intermediate", "expert"],
        solo: true,
        refusals: &[OFF_BOARD, ALREADY_OPEN, FLAGGED, NOT_FLAGGED, NO_CELLS, GAME_OVER],
    };

    type Options = Options;
    type World = ();
    type Game = Match;

    fn plan(&self, options: Options) -> Result<Plan<Options>, BadOptions> {
        let layout = options.layout()?;
        let turn_ticks = options::turn_ticks(options.turn_ticks)?;
        let variant = variant(layout, turn_ticks);
        Ok(Plan {
            options: Options {
                rows: Some(layout.rows() as i64),
                cols: Some(layout.cols() as i64),
                mines: Some(layout.mines() as i64),
                first_click: Some(layout.first_click()),
                turn_ticks: Some(turn_ticks as i64),
            },
            ranked: Self::INFO.variants.contains(&variant.as_str()),
            variant,
            seating: Seating::Fixed(1),
            min_seats: None,
            length: None,
        })
    }

    fn start(&self, options: &Options, opening: &Opening) -> Result<Match, BadOptions> {
        let layout = options.layout()?;
        let turn_ticks = options::turn_ticks(options.turn_ticks)?;
        Ok(Match {
            grid: Grid::new(layout, opening.seed, &mut |_| {}),
            turn_ticks,
            deadline: opening.tick.saturating_add(turn_ticks),
            ever_flagged: vec![false; layout.rows() * layout.cols()],
            clicks: 0,
            forfeit: false,
        })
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
    grid: Grid,
    turn_ticks: Tick,
    deadline: Tick,
    ever_flagged: Vec<bool>,
    /// The cells that the player has opened by naming them, a mine included.
    clicks: i64,
    forfeit: bool,
}

impl Match {
    /// Plays an action. It is refused if a cell is off the board, or if no cell changes.
    ///
    /// Only opening a cell, or flagging one for the first time, renews the deadline. There are
    /// only so many such moves, so a match cannot be kept going for ever.
    fn act(&mut self, tick: Tick, action: &Action) -> Result<(), Refusal> {
        let (Action::Open { cells } | Action::Flag { cells } | Action::Unflag { cells }) = action;
        let layout = self.grid.layout();
        if cells.iter().any(|&cell| layout.index(cell).is_none()) {
            return Err(OFF_BOARD);
        }
        let mut report = |event| {
            let is_new = match event {
                Event::CellOpened(..) => true,
                Event::CellFlagged((row, col), _) => {
                    !std::mem::replace(&mut self.ever_flagged[row * layout.cols() + col], true)
                }
                _ => false,
            };
            if is_new {
                self.deadline = tick.saturating_add(self.turn_ticks);
            }
        };
        let apply = |&cell: &Cell| match action {
            Action::Open { .. } => self.grid.open(cell, &mut report).map(|_| self.clicks += 1),
            Action::Flag { .. } => self.grid.set_flag(cell, true, &mut report),
            Action::Unflag { .. } => self.grid.set_flag(cell, false, &mut report),
        };
        cells.iter().map(apply).reduce(Result::or).unwrap_or(Err(NO_CELLS))
    }

    fn forfeit(&mut self) {
        self.forfeit |= !self.is_over();
        self.grid.give_up(&mut |_| {});
    }
}

impl Game for Match {
    type Action = Action;
    type Frame = Picture;

    fn setup(&self) -> serde_json::Value {
        serde_json::json!(Setup::new(self.grid.layout(), self.turn_ticks))
    }

    fn step(&mut self, tick: Tick, inputs: &[Input<Action>], outcomes: &mut Vec<Outcome>) {
        for input in inputs {
            match input {
                Input::Act(seat, action) => outcomes.push((*seat, self.act(tick, action))),
                Input::Leave(_) => self.forfeit(),
                Input::Join(..) | Input::Connected(..) => {}
            }
        }
        if tick >= self.deadline {
            self.forfeit();
        }
    }

    fn turn(&self) -> Option<Turn> {
        (!self.is_over()).then_some(Turn { seat: PLAYER, deadline: self.deadline })
    }

    fn is_over(&self) -> bool {
        self.grid.state() != State::Playing
    }

    fn placings(&self) -> Vec<Placing> {
        let (score, won) = (self.grid.opened() as i64, self.grid.state() == State::Won);
        vec![Placing { seat: PLAYER, rank: 1, score, won, forfeit: self.forfeit }]
    }

    fn stats(&self, _: Seat) -> Vec<Stat> {
        let mines_hit = i64::from(self.grid.exploded().is_some());
        let safe_clicks = self.clicks - mines_hit;
        let flagged = |on_mine: bool| {
            let squares = self.grid.iter().zip(&self.ever_flagged).filter(|(_, flagged)| **flagged);
            squares.filter(|((_, it), _)| (it.content == Content::Mine) == on_mine).count() as i64
        };
        vec![
            Stat::new("points_from_clicks", safe_clicks),
            Stat::new("points_from_regions", self.grid.opened() as i64 - safe_clicks),
            Stat::new("mines_hit", mines_hit),
            Stat::new("mines_flagged", flagged(true)),
            Stat::new("safe_cells_flagged", flagged(false)),
        ]
    }

    fn moments(&self, before: &Picture, names: &[String]) -> Vec<Moment> {
        Vec::from_iter(moments::describe(&before.0, &self.grid, &names[PLAYER.index()]))
    }

    fn frame(&mut self) -> Picture {
        Picture(self.grid.clone())
    }
}
