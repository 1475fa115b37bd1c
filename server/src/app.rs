//! A running server: its parts put together, and taken down again in order.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use futures::{
    FutureExt,
    future::{OptionFuture, join, join3},
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::{sleep, timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{info, warn};

use crate::{
    accounts::{Accounts, Keys},
    base::{random_bytes, telemetry},
    bots::{House, sandbox},
    cluster::Cluster,
    config::{Config, Watch},
    contest::{corrections::Corrections, stages::Stages},
    engine,
    games::{Games, world_id},
    http::{self, App},
    hub::{self, Hub},
    ladder::{Ladder, Workers},
    legacy::Legacy,
    net::{self, ConnectionLimiter},
    sessions::Services,
    storage::Store,
};

/// How long a player is kept waiting before a house bot takes the other seat.
const HOUSE_WAIT: Duration = Duration::from_secs(5);
/// Match numbers that each start of a server may use, so that no two ever use the same one.
/// Starts count from 1, which leaves the lowest numbers to hosted matches.
const MATCHES_PER_INSTANCE: u64 = 1_000_000_000;

/// At shutdown, the time for rounds to end on the next tick, even with no drain.
const LAST_TICK_TIMEOUT: Duration = Duration::from_secs(1);
/// The time for waiting results and replays to be stored.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
/// The time for sockets to take their last messages, and then for the database's to close.
const SOCKET_CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Server {
    app: Arc<App>,
    address: SocketAddr,
    workers: Workers,
}

impl Server {
    /// Returns once the server accepts connections.
    pub async fn start(config: Config, games: Games) -> anyhow::Result<Self> {
        telemetry::start_metrics();
        let listener = net::listen(&config.listen, "--listen").await?;
        let address = listener.local_addr()?;
        let internal = match &config.internal_listen {
            Some(address) => Some(net::listen(address, "--internal-listen").await?),
            None => None,
        };
        let internal_address = internal.as_ref().unwrap_or(&listener).local_addr()?;
        let store = Store::open(&config.database).await?;
        warn_of_a_mixed_season(&store, &games, &config.season).await?;
        let cluster = Cluster::join(&store, config.advertise.as_ref(), internal_address).await?;
        let keys = Keys::new(config.admin_token().or(cluster.as_ref().map(Cluster::admin_token)));
        let (hub, bot_calls) = Hub::start(hub_settings(&config, &store, cluster.as_ref()), &store)
            .context("cannot start the game thread")?;

        let (keeps_replays, key) = (config.max_replay_megabytes > 0, seed_key(&config));
        let ladder =
            Ladder::new(store.clone(), &games, &config.season, keeps_replays, &config.limits, key)?;
        let workers = Workers::start(config.hosted_jobs, &store, &games, &ladder.changes)?;

        let Config { limits, policy, .. } = config;
        let stopped = CancellationToken::new();
        let services = Arc::new(Services {
            hub,
            games,
            accounts: Accounts::new(store.clone(), policy),
            cluster,
            limits: limits.clone(),
            stopped: stopped.clone(),
        });
        let residents = config.house_bots;
        let house = Arc::new(House { services: services.clone(), residents, seed: config.seed });
        let app = Arc::new(App {
            services: services.clone(),
            stages: Stages::new(
                store.clone(),
                house.clone(),
                ladder.clone(),
                config.pause,
                config.stage_wait,
            ),
            legacy: Legacy::new(services.clone(), store.clone(), config.pace, config.pause),
            corrections: Corrections::new(services.clone(), store.clone()),
            ladder: ladder.clone(),
            store,
            keys,
            season: config.season,
            anyone_may_watch: config.watch == Watch::Public,
            keeps_replays,
            sockets: ConnectionLimiter::for_sockets(&limits),
            socket_tasks: TaskTracker::new(),
        });
        tokio::spawn(house.run(bot_calls));
        tokio::spawn(app.stages.clone().supervise());
        tokio::spawn(stopped.clone().run_until_cancelled_owned(app.corrections.clone().run()));
        tokio::spawn(stopped.clone().run_until_cancelled_owned(async move {
            OptionFuture::from(services.cluster.as_ref().map(|c| c.run_upkeep(&services.hub))).await
        }));
        if sandbox::ensure_built_in().is_ok() {
            tokio::spawn(stopped.clone().run_until_cancelled_owned(ladder.schedule()));
        }
        let mut routes = http::public_routes(&app);
        if let Some(internal) = internal {
            info!(address = %internal_address, "serving /metrics and calls from other pods");
            let routes = http::internal_routes(&app);
            tokio::spawn(net::serve(internal, routes, limits.clone(), stopped.clone()));
        } else {
            routes = net::any_of([routes, http::internal_routes(&app)]);
        }
        tokio::spawn(net::serve(listener, routes, limits, stopped));
        Ok(Self { app, address, workers })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn admin_token(&self) -> &str {
        &self.app.keys.admin
    }

    /// Serves until `stop_request` gives a future, and lets matches play on until that one ends.
    /// It fails if a result could not be stored, or if the game thread dies, which also stops it.
    pub async fn run(self, stop_request: impl Future<Output: Future>) -> anyhow::Result<()> {
        tokio::select! {
            drain = stop_request => self.stop(drain).await,
            () = self.app.services.hub.loop_ended() => self.stop(async {}).await,
        }
    }

    /// Ends every timed match, lets other matches play until `drain` ends, stores the results
    /// and tells every client.
    async fn stop(&self, drain: impl Future) -> anyhow::Result<()> {
        let Services { hub, cluster, stopped, .. } = &*self.app.services;
        let cluster = cluster.as_ref();
        let _ = timeout(LAST_TICK_TIMEOUT, hub.drain()).await;
        let relays_closed = OptionFuture::from(cluster.map(|cluster| cluster.drain(hub)));
        tokio::select! {
            _ = join(hub.rooms_closed(), relays_closed) => {}
            _ = join(drain, sleep(LAST_TICK_TIMEOUT)) => info!("giving up unfinished matches"),
        }
        let has_died = hub.loop_ended().now_or_never().is_some();
        stopped.cancel();
        self.app.socket_tasks.close();
        let disconnect = async {
            let _ = timeout(SOCKET_CLOSE_TIMEOUT, self.app.socket_tasks.wait()).await;
            OptionFuture::from(cluster.map(Cluster::leave)).await
        };
        let flush = join3(hub.stop(), self.app.stages.flushed(), self.workers.stop());
        let _ = join(timeout(FLUSH_TIMEOUT, flush), disconnect).await;
        let lost = hub.results_waiting();
        ensure!(lost == 0, "the database did not come back, so {lost} results could not be stored");
        let _ = timeout(SOCKET_CLOSE_TIMEOUT, self.app.store.close()).await;
        ensure!(!has_died, "the game thread died");
        Ok(())
    }
}

/// A rating compares results, so they should all come from the same world and length of round.
async fn warn_of_a_mixed_season(store: &Store, games: &Games, season: &str) -> anyhow::Result<()> {
    for rules in games.iter() {
        let (game, Some(world)) = (rules.info().name, world_id(&**rules)) else { continue };
        let plan = rules.plan(&Value::Null)?;
        let options = plan.options.to_string();
        for (their_world, their_options) in store.conditions(game, season, &plan.variant).await? {
            // A result from an earlier release does not name its world.
            let their_world = their_world.unwrap_or_else(|| world.clone());
            if (&their_world, &their_options) != (&world, &options) {
                warn!(
                    "season {season:?} holds {game} results from another world or round length \
                     ({their_world} with {their_options}, and now {world} with {options}); \
                     to keep them apart, start a new --season"
                );
            }
        }
    }
    Ok(())
}

/// What the seeds of matches follow from. It is random, unless `--seed` is given.
fn seed_key(config: &Config) -> [u8; 32] {
    config.seed.map_or_else(random_bytes, |seed| Sha256::digest(seed.to_le_bytes()).into())
}

fn hub_settings(config: &Config, store: &Store, cluster: Option<&Cluster>) -> hub::Settings {
    let engine = engine::Settings {
        pace: config.pace,
        lockstep_deadline: Some(config.lockstep_deadline).filter(|wait| !wait.is_zero()),
        pause: config.pause,
        world_seats: config.world_seats,
        house_wait: (config.house_bots > 0).then_some(HOUSE_WAIT),
        max_rooms: config.limits.max_rooms,
        max_rooms_per_player: config.limits.max_rooms_per_player,
        max_opponents: config.limits.max_opponents,
        key: seed_key(config),
        last_match: store.instance() * MATCHES_PER_INSTANCE,
        room_prefix: cluster.map_or("r".into(), Cluster::room_prefix),
        season: config.season.as_str().into(),
    };
    let max_replay_bytes = u64::from(config.max_replay_megabytes) << 20;
    hub::Settings { engine, limits: config.limits.clone(), max_replay_bytes }
}
