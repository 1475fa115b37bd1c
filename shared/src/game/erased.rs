//! The game traits without their associated types, so that one loop can hold any game.
//!
//! Both traits are implemented here for every [`Rules`] and [`Game`]; games do not implement them.

use std::{any::Any, fmt, sync::Arc};

use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, de::Error};
use serde_json::Value;

use super::{
    BadOptions, Frame, Game, Info, Input, MapDocument, Moment, Opening, Outcome, Placing, Plain,
    Plan, Rules, Seat, Stat, Tick, Turn, write_json,
};
use crate::mismatch;

trait Action: Any + Plain + Sync {
    fn write(&self, out: &mut Vec<u8>);
}

impl<A: Plain + Sync + Serialize> Action for A {
    fn write(&self, out: &mut Vec<u8>) {
        write_json(self, out);
    }
}

/// A well-formed action of some game.
pub struct AnyAction(Box<dyn Action>);

impl AnyAction {
    /// Wraps a game's action.
    pub fn new(action: impl Plain + Sync + Serialize) -> Self {
        Self(Box::new(action))
    }

    /// Appends the action as compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn typed<A: Any + Clone>(&self) -> Option<A> {
        (&*self.0 as &dyn Any).downcast_ref().cloned()
    }
}

impl fmt::Debug for AnyAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = Vec::new();
        self.write(&mut json);
        f.write_str(&String::from_utf8_lossy(&json))
    }
}

/// [`Rules`] of any game.
pub trait AnyRules: Plain + Sync {
    /// See [`Rules::INFO`].
    fn info(&self) -> Info;
    /// See [`Rules::plan`]. `null` stands for no options.
    fn plan(&self, options: &Value) -> Result<Plan, BadOptions>;
    /// See [`Rules::start`].
    fn start(&self, options: &Value, opening: &Opening) -> Result<Box<dyn AnyGame>, BadOptions>;
    /// Reads one of this game's actions from JSON. The error names the field that is wrong.
    fn parse_action(&self, json: &str) -> serde_json::Result<AnyAction>;
    /// See [`Rules::world`].
    fn world(&self) -> Value;
    /// The same game in another world. See [`Rules::from_world`].
    fn in_world(&self, world: &Value) -> Result<Arc<dyn AnyRules>, BadOptions>;
    /// See [`Rules::map`].
    fn map(&self) -> Option<&MapDocument>;
    /// See [`Rules::find_map`].
    fn find_map(&self, id: &str) -> Option<MapDocument> {
        self.map().filter(|map| map.id == id).cloned()
    }
    /// [`Rules::schemas`], and those of `options` and `action`.
    fn schemas(&self, generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)>;
}

/// A [`Game`] of any kind.
pub trait AnyGame: Plain {
    /// See [`Game::setup`].
    fn setup(&self) -> Value;
    /// See [`Game::step`].
    ///
    /// # Panics
    /// If an action belongs to another game.
    fn step(&mut self, tick: Tick, inputs: &[Input<AnyAction>], outcomes: &mut Vec<Outcome>);
    /// See [`Game::is_pass`].
    fn is_pass(&self, _action: &AnyAction) -> bool {
        false
    }
    /// See [`Game::turn`].
    fn turn(&self) -> Option<Turn>;
    /// See [`Game::is_over`].
    fn is_over(&self) -> bool;
    /// See [`Game::placings`].
    fn placings(&self) -> Vec<Placing>;
    /// See [`Game::stats`].
    fn stats(&self, _seat: Seat) -> Vec<Stat> {
        Vec::new()
    }
    /// See [`Game::moments`].
    ///
    /// # Panics
    /// If the frame belongs to another game.
    fn moments(&self, _before: &dyn Frame, _names: &[String]) -> Vec<Moment> {
        Vec::new()
    }
    /// See [`Game::frame`].
    fn frame(&mut self) -> Box<dyn Frame>;
}

type ActionOf<R> = <<R as Rules>::Game as Game>::Action;

fn parse_options<R: Rules>(options: &Value) -> Result<R::Options, BadOptions> {
    let parsed = match options {
        Value::Null => R::Options::deserialize(&Value::Object(Default::default())),
        Value::Object(_) => R::Options::deserialize(options),
        _ => return Err(BadOptions("options must be a JSON object".into())),
    };
    parsed.map_err(|error| {
        let cause = mismatch::explain::<R::Options>(options).unwrap_or_else(|| error.to_string());
        BadOptions(format!("bad options for {}: {cause}", R::INFO.name))
    })
}

fn to_value(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("options and worlds have a JSON form")
}

impl<R: Rules> AnyRules for R {
    fn info(&self) -> Info {
        R::INFO
    }

    fn plan(&self, options: &Value) -> Result<Plan, BadOptions> {
        let Plan { options, variant, ranked, seating, min_seats, length } =
            Rules::plan(self, parse_options::<R>(options)?)?;
        Ok(Plan { options: to_value(options), variant, ranked, seating, min_seats, length })
    }

    fn start(&self, options: &Value, opening: &Opening) -> Result<Box<dyn AnyGame>, BadOptions> {
        let game = Rules::start(self, &parse_options::<R>(options)?, opening)?;
        Ok(Box::new(Erased { game, inputs: Vec::new() }))
    }

    fn parse_action(&self, json: &str) -> serde_json::Result<AnyAction> {
        serde_json::from_str::<ActionOf<R>>(json).map(AnyAction::new).or_else(|error| {
            let cause = mismatch::explain::<ActionOf<R>>(&serde_json::from_str(json)?);
            Err(cause.map_or(error, Error::custom))
        })
    }

    fn world(&self) -> Value {
        to_value(Rules::world(self))
    }

    fn in_world(&self, world: &Value) -> Result<Arc<dyn AnyRules>, BadOptions> {
        let world = R::World::deserialize(world)
            .map_err(|error| BadOptions(format!("bad world for {}: {error}", R::INFO.name)))?;
        Ok(Arc::new(R::from_world(world)?))
    }

    fn map(&self) -> Option<&MapDocument> {
        Rules::map(self)
    }

    fn find_map(&self, id: &str) -> Option<MapDocument> {
        Rules::find_map(self, id)
    }

    fn schemas(&self, generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        let mut schemas = vec![
            ("options", generator.subschema_for::<R::Options>()),
            ("action", generator.subschema_for::<ActionOf<R>>()),
        ];
        schemas.extend(R::schemas(generator));
        schemas
    }
}

struct Erased<G: Game> {
    game: G,
    /// Kept between steps for its capacity.
    inputs: Vec<Input<G::Action>>,
}

impl<G: Game> AnyGame for Erased<G> {
    fn setup(&self) -> Value {
        self.game.setup()
    }

    fn step(&mut self, tick: Tick, inputs: &[Input<AnyAction>], outcomes: &mut Vec<Outcome>) {
        self.inputs.clear();
        self.inputs.extend(inputs.iter().map(|input| {
            input.map(|action| action.typed().expect("a room is given its own game's actions"))
        }));
        self.game.step(tick, &self.inputs, outcomes);
    }

    fn is_pass(&self, action: &AnyAction) -> bool {
        action.typed().is_some_and(|action| G::is_pass(&action))
    }

    fn turn(&self) -> Option<Turn> {
        self.game.turn()
    }

    fn is_over(&self) -> bool {
        self.game.is_over()
    }

    fn placings(&self) -> Vec<Placing> {
        self.game.placings()
    }

    fn stats(&self, seat: Seat) -> Vec<Stat> {
        self.game.stats(seat)
    }

    fn moments(&self, before: &dyn Frame, names: &[String]) -> Vec<Moment> {
        let before = (before as &dyn Any).downcast_ref().expect("a game is given its own frame");
        self.game.moments(before, names)
    }

    fn frame(&mut self) -> Box<dyn Frame> {
        Box::new(self.game.frame())
    }
}
