//! Hosted bots: authors hand in versions, and the server plays them against each other.
//!
//! The database holds everything. An author's [orders], the [scheduler] and a hosted stage only add
//! jobs to its queue. A [worker], in this process or any other, claims each job and [plays](play) it.

mod draw;
mod inputs;
mod orders;
mod play;
mod scheduler;
#[cfg(test)]
mod tests;
mod worker;

use std::{ops::RangeInclusive, sync::Arc};

use parking_lot::Mutex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use serde_json::Value;
use tenhertz_sdk::bots;
use tenhertz_shared::game::{AnyRules, Plan};
use tokio::sync::{OnceCell, watch};

pub(crate) use self::{orders::ensure_built_in, worker::Workers};
use crate::{
    base::{Limits, rule_set},
    games::{Games, world_id},
    storage::{Allowance, Setting, Store, StoreError, hosted_variant},
};

/// The players in a hosted match of a game that has worlds.
const WORLD_SEATS: RangeInclusive<usize> = 2..=8;

/// Tells the tasks of one process that the queue has changed, so that they need not wait for their
/// next look at it.
pub(crate) type QueueChanges = watch::Sender<()>;

pub(crate) struct Ladder {
    store: Store,
    games: Vec<HostedGame>,
    season: String,
    keeps_replays: bool,
    allowance: Allowance,
    /// Decides the draw, and each match's seed.
    chance: Mutex<ChaCha20Rng>,
    pub changes: QueueChanges,
}

/// One rule set of a game, with the options that its ladder is played with.
struct HostedGame {
    rules: Arc<dyn AnyRules>,
    plan: Plan,
    /// What its results are stored under.
    variant: String,
    /// The id of its world, once the database has that.
    world: OnceCell<Option<String>>,
}

impl HostedGame {
    fn name(&self) -> &'static str {
        self.rules.info().name
    }

    fn rule_set(&self) -> Option<&str> {
        rule_set::of(&self.plan.options)
    }

    fn seats(&self) -> RangeInclusive<usize> {
        self.plan.seats().unwrap_or(WORLD_SEATS)
    }

    /// The weakest first.
    fn bundled_bots(&self) -> impl Iterator<Item = &'static bots::Entry> {
        bots::catalog().iter().filter(|bot| bot.game == self.name())
    }

    /// Those of them that the ladder may seat without being asked.
    fn house_bots(&self) -> impl Iterator<Item = &'static str> {
        self.bundled_bots().filter(|bot| bot.house).map(|bot| bot.name)
    }
}

impl Ladder {
    /// `key` is secret, since every seed follows from it.
    pub fn new(
        store: Store,
        games: &Games,
        season: &str,
        keeps_replays: bool,
        limits: &Limits,
        key: [u8; 32],
    ) -> anyhow::Result<Arc<Self>> {
        let mut hosted = Vec::new();
        for rules in games.iter() {
            for name in games.rule_sets(rules.info().name) {
                let plan = rules.plan(&rule_set::options(name))?;
                let (rules, variant) = (rules.clone(), hosted_variant(&plan.variant));
                hosted.push(HostedGame { rules, plan, variant, world: OnceCell::new() });
            }
        }
        Ok(Arc::new(Self {
            store,
            games: hosted,
            season: season.into(),
            keeps_replays,
            allowance: Allowance {
                uploads_per_hour: limits.max_uploads_per_hour,
                challenges_per_hour: limits.max_challenges_per_hour,
                source_bytes: (limits.max_source_megabytes as u64) << 20,
            },
            chance: ChaCha20Rng::from_seed(key).into(),
            changes: QueueChanges::default(),
        }))
    }

    fn game(&self, name: &str, rules: Option<&str>) -> Option<&HostedGame> {
        self.games.iter().find(|game| (game.name(), game.rule_set()) == (name, rules))
    }

    fn next_seed(&self) -> u64 {
        self.chance.lock().next_u64()
    }

    /// What a job needs to play `game` as this server would, with the options of its ladder.
    async fn setting(&self, game: &HostedGame) -> Result<Setting, StoreError> {
        let keep_world = async || {
            let Some(id) = world_id(&*game.rules) else { return Ok(None) };
            self.store.keep_world(&id, &game.rules.world()).await.map(|()| Some(id))
        };
        Ok(Setting {
            game: game.name().into(),
            season: self.season.clone(),
            variant: game.variant.clone(),
            options: game.plan.options.clone(),
            world: game.world.get_or_try_init(keep_world).await?.clone(),
            keeps_replay: self.keeps_replays,
        })
    }

    /// The same with other options. `None` if the server has no such game, or no such options.
    pub async fn setting_with(
        &self,
        game: &str,
        options: &Value,
    ) -> Result<Option<Setting>, StoreError> {
        let Some(game) = self.game(game, None) else { return Ok(None) };
        let Ok(Plan { variant, options, .. }) = game.rules.plan(options) else { return Ok(None) };
        Ok(Some(Setting {
            variant: hosted_variant(&variant),
            options,
            ..self.setting(game).await?
        }))
    }
}
