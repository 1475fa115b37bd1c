//! A place worth going to: what to do there, and what that would bring and cost.

use super::{
    gear::{Gear, Piece},
    landmarks::Place,
    rivals::Competition,
};
use crate::{
    bots::rogue::odds,
    rogue::{Action, Creature, Id, Pos, World},
};

/// Better gear keeps turning up, so a piece is counted on for at most this long...
const GEAR_TICKS: f64 = 400.0;
/// ...and for at most this share of the rest of the round.
const GEAR_SHARE: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Kill(Id),
    Raid(Id),
    Fetch(Id),
    TakePile(Pos),
    Bank(Pos),
    /// A tile where a monster or an item is expected.
    Visit(Pos),
}

impl Goal {
    /// Where it is now. `None` once it has been reached or lost.
    pub fn locate(self, world: &World) -> Option<Pos> {
        let you = world.you();
        match self {
            Self::Kill(id) | Self::Raid(id) => {
                world.view().creature(id).filter(|it| it.is_alive()).map(Creature::pos)
            }
            Self::Fetch(id) => world.known_item(id).map(|item| item.pos()),
            Self::TakePile(pos) => {
                world.view().piles.iter().any(|it| it.pos() == pos).then_some(pos)
            }
            Self::Bank(pos) => (you.load > 0 || you.hp < you.max_hp).then_some(pos),
            Self::Visit(pos) => (pos != you.pos()).then_some(pos),
        }
    }

    /// The action that achieves it, if it is in reach.
    pub fn finish(self, world: &World) -> Option<Action> {
        match self {
            Self::Kill(target) | Self::Raid(target) => {
                let victim = world.view().creature(target)?;
                // A monster that heals from every blow is at its leash, and we must go closer.
                let has_healed = victim.hp == victim.max_hp
                    && world
                        .view()
                        .events
                        .iter()
                        .any(|it| it.target == Some(target) && it.damage > Some(0));
                (world.can_attack(victim) && !has_healed).then_some(Action::Attack { target })
            }
            Self::Fetch(item) => {
                world.can_reach(world.known_item(item)?).then_some(Action::PickUp { item })
            }
            _ => None,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Kill(_) => "hunting",
            Self::Raid(_) => "raiding",
            Self::Fetch(_) => "fetching an item",
            Self::TakePile(_) => "fetching a pile",
            Self::Bank(_) => "banking",
            Self::Visit(_) => "going where something should be",
        }
    }
}

/// What is gained and lost at one stop, with the gear that the bot has now.
#[derive(Clone, Copy, Default)]
pub(super) struct Prize {
    pub points: f64,
    pub fight_ticks: f64,
    /// Hit points lost.
    pub damage: f64,
    /// Hit points gained, in potions.
    pub healing: f64,
    pub piece: Option<Piece>,
    /// What an item that has not been seen should add to [`Gear::levels_per_tick`].
    pub hoped_gain: f64,
    /// The ticks until it is there.
    pub ready_in: f64,
    /// The chance that it is not there after all.
    pub doubt: f64,
    /// From how far off it can be had.
    pub reach: f64,
}

pub(super) struct Stop {
    pub goal: Goal,
    pub place: Place,
    /// From where the bot stands.
    pub walk: f64,
    pub walk_to_shrine: f64,
    pub prize: Prize,
    pub competition: Competition,
}

impl Prize {
    /// The points that the gear here should bring over the next while, to a bot that has `gear`.
    pub fn gear_worth(&self, world: &World, gear: Gear) -> f64 {
        let gain = gear.gain_from(self.piece) + self.hoped_gain;
        let useful_ticks = (world.view().ticks_left as f64 * GEAR_SHARE).min(GEAR_TICKS);
        gain * useful_ticks * world.setup().points.monster_level as f64
    }

    /// For choosing which stops a search considers at all.
    pub fn rough_worth(&self, world: &World, gear: Gear) -> f64 {
        let healing =
            if self.healing > 0.0 { self.healing * odds::price_of_health(world) } else { 0.0 };
        (self.points + healing + self.gear_worth(world, gear)) * (1.0 - self.doubt)
    }
}
