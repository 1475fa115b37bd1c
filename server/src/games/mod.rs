//! The list of games. Nothing else that hosts a room names one.

pub(crate) mod worlds;

use std::{collections::HashMap, sync::Arc, time::Duration};

use sha2::{Digest, Sha256};
use tenhertz_shared::{
    game::AnyRules,
    minesweeper::Minesweeper,
    rogue::{Rogue, World},
    tictactoe::TicTacToe,
};

use crate::{base::rule_set, engine::TICK};

/// The games that a server offers.
#[derive(Clone)]
pub struct Games {
    rules: Arc<[Arc<dyn AnyRules>]>,
    /// The JSON of each game's fixed map by its id, for all the bundled bots to share.
    maps: Arc<HashMap<String, Arc<str>>>,
}

impl Games {
    /// Every bundled game, in the world of `source`. That world's warnings go to the log.
    pub(crate) fn bundled(source: &worlds::Source, round: Duration) -> anyhow::Result<Self> {
        let loaded = source.load();
        loaded.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self::in_world(loaded.world?, round))
    }

    /// Every bundled game. To add one, add a line here.
    pub(crate) fn in_world(world: World, round: Duration) -> Self {
        let round_ticks = round.div_duration_f64(TICK).round() as u64;
        Self::new([
            Arc::new(Rogue::new(world, round_ticks)) as _,
            Arc::new(TicTacToe) as _,
            Arc::new(Minesweeper) as _,
        ])
    }

    pub fn new(games: impl IntoIterator<Item = Arc<dyn AnyRules>>) -> Self {
        let rules: Arc<[_]> = games.into_iter().collect();
        let maps = rules.iter().filter_map(|rules| rules.map());
        let maps = Arc::new(maps.map(|map| (map.id.clone(), map.json.as_str().into())).collect());
        Self { rules, maps }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn AnyRules>> {
        self.rules.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<dyn AnyRules>> {
        self.iter().find(|rules| rules.info().name == name)
    }

    pub fn names(&self) -> Vec<String> {
        self.iter().map(|rules| rules.info().name.into()).collect()
    }

    /// The [rule sets](rule_set) that this server can play `game` with. The usual one is first.
    pub(crate) fn rule_sets(&self, game: &str) -> Vec<Option<&'static str>> {
        let Some(rules) = self.get(game) else { return Vec::new() };
        let is_rule_set = |variant: &Option<&str>| {
            let plan = rules.plan(&rule_set::options(*variant));
            plan.is_ok_and(|plan| rule_set::of(&plan.options) == *variant)
        };
        let variants = rules.info().variants.iter().copied().map(Some);
        [None].into_iter().chain(variants.filter(is_rule_set)).collect()
    }

    /// The document at `/api/maps/{id}`. A map of a single match is made again from its id, so
    /// nothing is kept for it, and any server can give it.
    pub fn map(&self, id: &str) -> Option<Arc<str>> {
        let generate = || Some(self.iter().find_map(|rules| rules.find_map(id))?.json.into());
        self.maps.get(id).cloned().or_else(generate)
    }

    /// The same, given the path in `setup.map`.
    pub(crate) fn map_at(&self, path: &str) -> Option<Arc<str>> {
        self.map(path.strip_prefix("/api/maps/")?)
    }
}

/// A short name for the map and tables that `rules` are played with, if they have any. It changes
/// whenever one of those files does.
pub(crate) fn world_id(rules: &dyn AnyRules) -> Option<String> {
    let world = Some(rules.world()).filter(|world| !world.is_null())?;
    Some(hex::encode(&Sha256::digest(world.to_string())[..6]))
}
