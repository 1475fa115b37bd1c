//! The top rung, and with other [`Style`]s the farmer, the raider and the guard.
//!
//! Every few ticks it lists the places worth going to ([`scout`]), searches for the order of visits
//! that pays most per tick ([`tour`]), and sets off for the first. Other players lower the worth of
//! what they will reach first, and may be stops themselves ([`rivals`]).

mod gear;
mod landmarks;
mod rivals;
mod scout;
mod stops;
mod style;
mod tour;

use tenhertz_shared::game::Tick;

pub(in crate::bots) use self::style::Style;
use self::{rivals::Rivals, scout::Scout, stops::Goal};
use super::{
    melee::{self, Melee},
    odds::{self, Fight},
    pack,
};
use crate::{
    Context,
    rogue::{Action, Creature, Pos, Route, Strategy, World},
};

/// Ticks between searches, unless the goal is reached or lost before.
const REPLAN_TICKS: Tick = 6;

pub(in crate::bots) struct Expert {
    style: Style,
    /// Made when a round begins.
    scout: Option<Scout>,
    rivals: Rivals,
    melee: Melee,
    /// The stops of the best tour, and the `ticks_left` when it was found.
    tour: Vec<(Goal, Pos)>,
    planned_at: Tick,
    route: Route,
}

impl Expert {
    pub(in crate::bots) fn new(style: Style) -> Self {
        let ((rivals, melee, tour), route) = (Default::default(), Route::shortest());
        Self { style, scout: None, rivals, melee, tour, planned_at: 0, route }
    }

    /// Runs for town if the monsters that are upon us might win. Most of them are slower. Where
    /// there are shrines, the tour leads to one in time.
    fn escape(&self, world: &World, foes: &[&Creature], context: &mut Context) -> Option<Action> {
        let fight: Fight = foes.iter().map(|foe| Fight::against(world, foe)).sum();
        if fight.harm < odds::stamina(world) || !world.shrines().is_empty() {
            return None;
        }
        context.say("running away");
        Some(Action::Step { dir: self.scout.as_ref()?.way_back(world.you().pos())? })
    }

    fn follow_tour(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        let (now, scout) = (world.view().ticks_left, self.scout.as_mut()?);
        scout.observe(world);
        let goal = self.tour.first().map(|&(goal, _)| goal);
        let is_open = goal.is_some_and(|goal| goal.locate(world).is_some());
        if !is_open || self.planned_at.abs_diff(now) >= REPLAN_TICKS {
            let mut style = self.style;
            if style.watches_players && !self.rivals.has_raider() {
                style.risk = style.risk_in_peace;
            }
            let stops = scout.stops(world, &self.style, &self.rivals, goal);
            (self.tour, self.planned_at) = (tour::best(world, &style, &stops, goal), now);
        }
        for (number, (_, pos)) in (1..).zip(&self.tour) {
            context.mark(pos.x, pos.y).label = Some(format!("{number}"));
        }
        let &(goal, planned) = self.tour.first()?;
        context.say(goal.describe());
        let pos = goal.locate(world).unwrap_or(planned);
        goal.finish(world).or_else(|| self.route.step(world, pos))
    }
}

impl Strategy for Expert {
    fn start(&mut self, world: &World) {
        self.scout = Some(Scout::new(world));
    }

    fn act(&mut self, world: &World, context: &mut Context) -> Option<Action> {
        if self.style.watches_players {
            self.rivals.observe(world);
        }
        let foes = self.melee.foes(world);
        let mut dangers = foes.clone();
        dangers.extend(self.rivals.attackers(world));
        pack::drink(world, &dangers)
            .or_else(|| pack::equip(world))
            .or_else(|| self.rivals.hit_back(world, context))
            .or_else(|| self.escape(world, &foes, context))
            .or_else(|| pack::tidy(world))
            .or_else(|| self.follow_tour(world, context))
            .or_else(|| melee::act(world, &foes, context))
    }
}
