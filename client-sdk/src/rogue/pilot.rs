//! The advanced level: a strategy that chooses every action, and the bot that keeps its world.

use serde::Deserialize;
use serde_json::value::RawValue;
use tenhertz_shared::wire::{End, Start};

use super::{Action, Answering, Answers, GAME, Setup, Terrain, View, World};
use crate::{Bot, Context, Error, Update, bot::encode};

/// Chooses each tick's action. [`Pilot::new`] makes it a [`Bot`].
pub trait Strategy: Send + 'static {
    /// A round begins, and `world` holds its first view. Ids from the last round mean nothing now.
    fn start(&mut self, _world: &World) {}

    /// Chooses an action, or `None` to wait. It is not asked while you are dead.
    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action>;

    /// The round is over.
    fn end(&mut self, _end: &End) {}
}

/// A [`Strategy`] as a [`Bot`]. It rebuilds whole views from deltas, and answers every tick.
pub struct Pilot<S> {
    strategy: S,
    world: Option<World>,
    /// Whether `world` has had a view.
    sighted: bool,
    quick: bool,
}

impl<S: Strategy> Pilot<S> {
    /// A bot that plays `strategy`.
    pub fn new(strategy: S) -> Self {
        Self { strategy, world: None, sighted: false, quick: false }
    }

    /// Makes the promise of [`Bot::is_quick`].
    #[must_use]
    pub fn quick(self) -> Self {
        Self { quick: true, ..self }
    }

    /// The newest whole view that the server has sent, once there is one.
    pub fn view(&self) -> Option<&View> {
        self.world.as_ref().filter(|_| self.sighted).map(World::confirmed_view)
    }
}

impl<A: Answers> Pilot<Answering<A>> {
    /// A bot that the SDK drives, by asking `answers`.
    pub fn answering(answers: A) -> Self {
        Self::new(Answering::new(answers))
    }
}

impl<S: Strategy> Bot for Pilot<S> {
    fn game(&self) -> &str {
        GAME
    }

    fn start(&mut self, start: &Start, map: Option<&str>) -> Result<(), Error> {
        let map = map.ok_or_else(|| Error::Unreadable("`setup` names no map".into()))?;
        let terrain = Terrain::new(&serde_json::from_str(map)?);
        self.world = Some(World::new(Setup::deserialize(&start.setup)?, terrain));
        self.sighted = false;
        Ok(())
    }

    fn see(&mut self, update: Update<'_>) -> Result<(), Error> {
        let Some(world) = &mut self.world else {
            return Err(Error::Unreadable("a tick came before `start`".into()));
        };
        world.update(update)?;
        if !self.sighted {
            self.sighted = true;
            self.strategy.start(world);
        }
        Ok(())
    }

    fn think(&mut self, context: &mut Context) -> Option<Box<RawValue>> {
        let world = self.world.as_mut().filter(|world| world.view().ticks_left > 0)?;
        let sent = context.in_flight.iter().map(|(_, action)| serde_json::from_str(action.get()));
        world.predict(&sent.map(|action| action.unwrap_or(Action::Wait)).collect::<Vec<_>>());
        let chosen = world.you().is_alive().then(|| self.strategy.act(world, context));
        // Doing nothing has to be said, or a room in lockstep would wait for it.
        Some(encode(&chosen.flatten().unwrap_or(Action::Wait)))
    }

    fn end(&mut self, end: &End) {
        self.strategy.end(end);
    }

    fn is_quick(&self) -> bool {
        self.quick
    }
}
