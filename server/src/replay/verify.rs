//! Plays a replay's inputs through today's rules, and compares every frame and the result.

use std::{io::Read, mem, sync::Arc};

use serde_json::{Value, value::RawValue};
use tenhertz_shared::{
    game::{
        AnyAction, AnyGame, AnyRules, Audience, Frame, Input, Opening, Outcome, Plan, Seat,
        Seating, Stat, Tick, Turn,
    },
    wire::{End, Standing},
};

use super::{
    ReadError, Reader,
    format::{self, Header, Inputs},
    reader::{Line, TickLine},
};
use crate::games::Games;

/// Far beyond any room's clock, and far enough from overflow for rules to add to.
const TICK_MAX: Tick = 1 << 53;

#[derive(Debug, thiserror::Error)]
pub(crate) enum VerifyError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the replay is from other rules: {0}. It can still be watched")]
    OtherRules(String),
    #[error("the replay differs at tick {tick}: {what}")]
    Differs { tick: Tick, what: String },
}

/// A replay that its seed and inputs reproduce.
#[derive(Debug)]
pub(crate) struct Verified {
    pub game: &'static str,
    pub variant: String,
    pub ticks: Tick,
    pub end: End,
    /// The game's own figures at the end, by seat.
    pub stats: Vec<Vec<Stat>>,
}

/// A step that has just been played again.
pub(super) struct Step<'a> {
    pub tick: Tick,
    /// The ticks since the match began, and those that it lasts in all if that is fixed.
    pub ticks_played: Tick,
    pub length: Option<Tick>,
    pub game: &'a dyn AnyGame,
    pub before: &'a dyn Frame,
    pub turn_before: Option<Turn>,
    /// By seat.
    pub names: &'a [String],
    pub inputs: &'a [Input<AnyAction>],
    pub outcomes: &'a [Outcome],
}

pub(crate) fn verify(file: impl Read, games: &Games) -> Result<Verified, VerifyError> {
    simulate(file, games, &mut |_| {})
}

/// Verifies `file`, and shows each step to `on_step`.
pub(super) fn simulate(
    file: impl Read,
    games: &Games,
    on_step: &mut dyn FnMut(Step),
) -> Result<Verified, VerifyError> {
    let (header, mut reader) = Reader::open(file)?;
    let outcome = Simulation::start(&header, games)
        .and_then(|simulation| simulation.run(&mut reader, on_step));
    // Damage can pass for a difference until the checksum at the end of the file is reached.
    if !matches!(outcome, Err(VerifyError::Read(_))) {
        reader.copy_lines(|_| {})?;
    }
    outcome
}

struct Simulation {
    rules: Arc<dyn AnyRules>,
    game: Box<dyn AnyGame>,
    plan: Plan,
    /// By seat.
    names: Vec<String>,
    first_tick: Tick,
    /// The tick of the newest frame, and that frame once the file has shown it.
    tick: Tick,
    frame: Option<Box<dyn Frame>>,
    /// The first tick whose inputs do not match their checksum.
    edited: Option<Tick>,
}

fn differs<T>(tick: Tick, what: impl Into<String>) -> Result<T, VerifyError> {
    Err(VerifyError::Differs { tick, what: what.into() })
}

impl Simulation {
    fn start(header: &Header, games: &Games) -> Result<Self, VerifyError> {
        let (name, recorded) = (&header.game, header.rules_version);
        let Some(rules) = games.get(name) else {
            return Err(VerifyError::OtherRules(format!("this tenhertz has no game {name:?}")));
        };
        let ours = rules.info().rules_version;
        if ours != recorded {
            let why = format!("it has version {recorded} of {name}, and this tenhertz has {ours}");
            return Err(VerifyError::OtherRules(why));
        }

        let corrupt = |why: &str| ReadError::Corrupt(format!("line 1: {}", why.escape_debug()));
        let seed = header.seed.parse().map_err(|_| corrupt("the seed is not a number"))?;
        let rules = rules.in_world(&header.world).map_err(|bad| corrupt(&bad.0))?;
        let plan = rules.plan(&header.options).map_err(|bad| corrupt(&bad.0))?;
        if plan.seats().is_some_and(|seats| !seats.contains(&header.entrants.len())) {
            return Err(corrupt("the entrants do not fill the seats").into());
        }
        if header.tick > TICK_MAX {
            return Err(corrupt("the tick is out of range").into());
        }
        let opening = Opening::new(seed, header.tick, header.entrants.clone());
        Ok(Self {
            game: rules.start(&plan.options, &opening).map_err(|bad| corrupt(&bad.0))?,
            rules,
            plan,
            names: opening.entrants.into_iter().map(|entrant| entrant.name).collect(),
            first_tick: header.tick,
            tick: header.tick,
            frame: None,
            edited: None,
        })
    }

    fn run(
        mut self,
        reader: &mut Reader,
        on_step: &mut dyn FnMut(Step),
    ) -> Result<Verified, VerifyError> {
        let mut pending: Option<Inputs> = None;
        loop {
            match (reader.next()?.ok_or(ReadError::Truncated)?, pending.take()) {
                (Line::Tick(line), inputs)
                    if inputs.as_ref().is_none_or(|i| i.tick == line.tick) =>
                {
                    self.advance(line.tick, inputs, on_step)?;
                    self.compare(&line)?;
                }
                (Line::Unknown, inputs) => pending = inputs,
                (_, Some(inputs)) => return differs(inputs.tick, "it has inputs but no frame"),
                (Line::Inputs(inputs), None) => pending = Some(inputs),
                (Line::End(end), None) => return self.finish(end),
                (Line::Start(_) | Line::Tick(_), None) => {}
            }
        }
    }

    fn advance(
        &mut self,
        tick: Tick,
        inputs: Option<Inputs>,
        on_step: &mut dyn FnMut(Step),
    ) -> Result<(), VerifyError> {
        let Some(before) = self.frame.take() else {
            let is_opening = tick == self.tick && inputs.is_none();
            return if is_opening { Ok(()) } else { differs(self.tick, "its frame is missing") };
        };
        if self.game.is_over() {
            return differs(tick, "the match was over already");
        }
        // A turn-based game may skip ticks, but never past its deadline.
        let turn_before = self.game.turn();
        let latest = turn_before.map_or(0, |turn| turn.deadline).max(self.tick + 1);
        if !(self.tick + 1..=latest).contains(&tick) {
            return differs(tick, format!("it cannot follow tick {}", self.tick));
        }
        self.tick = tick;
        let inputs = inputs.map_or(Ok(Vec::new()), |inputs| self.admit(inputs))?;
        let mut outcomes = Vec::new();
        self.game.step(tick, &inputs, &mut outcomes);
        on_step(Step {
            tick,
            ticks_played: tick - self.first_tick,
            length: self.plan.length,
            game: &*self.game,
            before: &*before,
            turn_before,
            names: &self.names,
            inputs: &inputs,
            outcomes: &outcomes,
        });
        Ok(())
    }

    /// Checks what rules may take for granted: that seats exist, and act once.
    fn admit(&mut self, line: Inputs) -> Result<Vec<Input<AnyAction>>, VerifyError> {
        let mut acted = vec![false; self.names.len()];
        let mut inputs = Vec::new();
        for input in &line.inputs {
            let seats = self.names.len();
            let is_possible = match input {
                Input::Act(seat, _) => {
                    acted.get_mut(seat.index()).is_some_and(|a| !mem::replace(a, true))
                }
                Input::Join(seat, entrant) => {
                    self.names.extend((seat.index() == seats).then(|| entrant.name.clone()));
                    matches!(self.plan.seating, Seating::Open { .. }) && seat.index() <= seats
                }
                Input::Leave(seat) | Input::Connected(seat, _) => seat.index() < seats,
                _ => false,
            };
            let action = match input {
                Input::Act(_, json) => self.rules.parse_action(json.get()).ok(),
                _ => None,
            };
            if !is_possible || action.is_some() != matches!(input, Input::Act(..)) {
                return differs(line.tick, "it has an input that no room would play");
            }
            inputs.push(input.map(|_| action.expect("an act's action was read")));
        }
        if format::write_inputs(line.tick, &inputs, &mut Vec::new()) != line.crc {
            self.edited.get_or_insert(line.tick);
        }
        Ok(inputs)
    }

    fn compare(&mut self, line: &TickLine) -> Result<(), VerifyError> {
        let (frame, mut ours) = (self.frame.insert(self.game.frame()), Vec::new());
        let is_same = match (&line.view, &line.delta) {
            (Some(view), None) => {
                frame.write_view(Audience::Admin, &mut ours);
                is_same_json(view, &ours)
            }
            (None, Some(delta)) => {
                frame.write_delta(Audience::Admin, &mut ours) && is_same_json(delta, &ours)
            }
            _ => false,
        };
        // The last frame of a match that was cut short names no turn.
        let turn = self.game.turn().map(|turn| (turn.seat, turn.deadline));
        if is_same && line.to_move.zip(line.deadline).is_none_or(|recorded| Some(recorded) == turn)
        {
            return Ok(());
        }
        self.explain("the rules give another frame than the one recorded")
    }

    fn finish(self, end: End) -> Result<Verified, VerifyError> {
        let placings = self.game.placings().into_iter();
        let ours =
            placings.map(|placing| Standing::new(&self.names[placing.seat.index()], placing));
        if self.frame.is_none() || !ours.eq(end.standings.iter().cloned()) {
            return self.explain("the rules give other standings than those recorded");
        }
        if let Some(tick) = self.edited {
            return differs(tick, "its inputs were changed, though play went on the same");
        }
        Ok(Verified {
            game: self.rules.info().name,
            variant: self.plan.variant,
            ticks: self.tick - self.first_tick,
            end,
            stats: (0..self.names.len()).map(|index| self.game.stats(Seat::at(index))).collect(),
        })
    }

    fn explain<T>(&self, what: &str) -> Result<T, VerifyError> {
        match self.edited {
            Some(tick) => {
                differs(self.tick, format!("{what}; the inputs of tick {tick} were changed"))
            }
            None => differs(self.tick, what),
        }
    }
}

/// A file that has been through a JSON tool may be spaced and ordered differently.
fn is_same_json(recorded: &RawValue, ours: &[u8]) -> bool {
    let value = |json| serde_json::from_slice::<Value>(json).ok();
    let recorded = recorded.get().as_bytes();
    recorded == ours || value(recorded) == value(ours)
}
