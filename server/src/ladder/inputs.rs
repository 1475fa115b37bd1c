//! Reads from the database all that a job's match is played from.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, anyhow};
use tenhertz_shared::game::AnyRules;
use tokio::{sync::Mutex, task::spawn_blocking};

use crate::{
    bots::{
        BotKind,
        sandbox::{Program, Runtime, Source},
    },
    games::Games,
    storage::{Job, JobSeat, Setting, Store},
};

/// A job that is ready to be played.
pub(super) struct Loaded {
    pub job: Job,
    pub rules: Arc<dyn AnyRules>,
    /// By seat.
    pub bots: Vec<BotKind>,
}

/// The workers of one process share it. Runtimes and worlds are large and few, so each is read once.
pub(super) struct Inputs {
    store: Store,
    games: Games,
    /// By hash.
    runtimes: Mutex<HashMap<String, Arc<Runtime>>>,
    /// By the id of their world.
    rules: Mutex<HashMap<String, Arc<dyn AnyRules>>>,
}

impl Inputs {
    pub fn new(store: Store, games: Games) -> Self {
        Self { store, games, runtimes: Mutex::default(), rules: Mutex::default() }
    }

    pub async fn load(&self, job: &Job) -> anyhow::Result<Loaded> {
        let mut bots = Vec::new();
        for (seat, _) in &job.seats {
            bots.push(match seat {
                JobSeat::Bundled(name) => BotKind::Bundled(name.clone()),
                JobSeat::Version(id) => BotKind::Sandbox(Arc::new(self.program(*id).await?)),
            });
        }
        Ok(Loaded { job: job.clone(), rules: self.rules(&job.setting).await?, bots })
    }

    async fn program(&self, version: i64) -> anyhow::Result<Program> {
        let (language, runtime, zip) = self.store.program(version).await?;
        let source = match zip {
            Some(zip) => spawn_blocking(move || Source::from_upload(None, &zip)).await??,
            // Its account has been forgotten since the match was drawn. With no files, it forfeits.
            None => Source {
                language: language.parse().map_err(|_| anyhow!("{language} is unknown here"))?,
                files: Default::default(),
            },
        };
        let runtime = match runtime {
            Some(hash) => Some(self.runtime(hash).await?),
            None => None,
        };
        Ok(Program { source, runtime })
    }

    async fn runtime(&self, hash: String) -> anyhow::Result<Arc<Runtime>> {
        let mut known = self.runtimes.lock().await;
        if !known.contains_key(&hash) {
            let data = self.store.runtime(&hash).await?.context("its runtime is missing")?;
            known.insert(hash.clone(), Arc::new(spawn_blocking(|| Runtime::new(data)).await?));
        }
        Ok(known[&hash].clone())
    }

    async fn rules(
        &self,
        Setting { game, world, .. }: &Setting,
    ) -> anyhow::Result<Arc<dyn AnyRules>> {
        let rules =
            self.games.get(game).with_context(|| format!("the worker has no game {game}"))?;
        let Some(id) = world else { return Ok(rules.clone()) };
        let mut known = self.rules.lock().await;
        if !known.contains_key(id) {
            let (json, rules) = (self.store.world(id).await?, rules.clone());
            let build = move || anyhow::Ok(rules.in_world(&serde_json::from_str(&json)?)?);
            known.insert(id.clone(), spawn_blocking(build).await??);
        }
        Ok(known[id].clone())
    }
}
