//! What all the worlds of an environment have in common, checked against the limits.

use std::sync::Arc;

use pyo3::prelude::*;
use tenhertz_sdk::bots;
use tenhertz_shared::{
    game::{AnyRules, Entrant, Opening, Plan, Tick},
    rogue::{Options, Rogue, RuleSet, World},
};

use super::opponent::GAME;
use crate::{agents, value_error};

const MAP: &str = include_str!("../../../../../map.txt");
const MONSTERS: &str = include_str!("../../../../../resources/monsters.json");
const ITEMS: &str = include_str!("../../../../../resources/items.json");

/// A server's default: five minutes.
const ROUND_TICKS: Tick = 3000;
const MAX_PLAYERS: i64 = 10_000;

pub struct Settings {
    pub rules: Rogue,
    pub options: Options,
    pub plan: Plan,
    /// How many agents a world has. They take the first seats.
    pub players: usize,
    /// The bundled bots in the other seats.
    pub opponents: Vec<String>,
}

impl Settings {
    pub fn new(
        rules: &str,
        players: i64,
        opponents: Vec<String>,
        round_ticks: Option<i64>,
        map: Option<&str>,
    ) -> PyResult<Arc<Self>> {
        let rule_set: RuleSet = serde_json::from_value(rules.into())
            .map_err(|error| value_error(format!("bad rules: {error}")))?;
        if rule_set == RuleSet::Shrines && map.is_some() {
            return Err(value_error("shrines makes a new map for each round, so give no map"));
        }
        let players = count("players", players, MAX_PLAYERS)?;
        opponents.iter().try_for_each(|name| check_bot(name))?;
        let ticks = round_ticks.map_or(Ok(ROUND_TICKS), Tick::try_from);
        let ticks = ticks.map_err(|_| value_error("round_ticks is negative"))?;
        let options = Options::lasting(ticks).with_rules(rule_set);
        let world = World::parse(map.unwrap_or(MAP), MONSTERS, ITEMS).map_err(value_error)?;
        let rules = Rogue::new(world, ROUND_TICKS);
        let plan = rules.plan(&serde_json::json!(options)).map_err(value_error)?;
        let seated = players + opponents.len();
        if let Some(most) = plan.seats().map(|seats| *seats.end()).filter(|&most| seated > most) {
            return Err(value_error(format!(
                "these rules have at most {most} players and opponents, not {seated}"
            )));
        }
        Ok(Arc::new(Self { rules, options, plan, players, opponents }))
    }

    /// A bundled bot has no account, as on a server.
    pub fn opening(&self, seed: u64) -> Opening {
        let mut entrants = agents(self.players);
        for name in &self.opponents {
            entrants.push(Entrant::new(format!("{name}_{}", entrants.len()), None));
        }
        Opening::new(seed, 0, entrants)
    }
}

/// Checks that there are from 1 to `most` of something.
pub fn count(what: &str, count: i64, most: i64) -> PyResult<usize> {
    if (1..=most).contains(&count) {
        return Ok(count as usize);
    }
    Err(value_error(format!("{what} must be from 1 to {most}, not {count}")))
}

fn check_bot(name: &str) -> PyResult<()> {
    let ours = bots::catalog().iter().filter(|entry| entry.game == GAME);
    let names: Vec<_> = ours.map(|entry| entry.name).collect();
    if names.contains(&name) {
        return Ok(());
    }
    Err(value_error(format!("there is no bundled bot {name:?}; choose from {}", names.join(", "))))
}
