//! A running server: its parts put together, and taken down again in order.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use futures::future::OptionFuture;
use tokio::time::timeout;
use tracing::{error, info};

use crate::{
    accounts::{Accounts, Keys},
    base::telemetry,
    cluster::{self, Cluster},
    config::Config,
    games::Games,
    http,
    hub::Hub,
    legacy,
    net::{self, ConnectionLimiter},
    sessions,
    storage::Store,
};

/// At shutdown, the time for rounds to end on the next tick, even with no drain.
const LAST_TICK: Duration = Duration::from_secs(1);
/// The time for waiting results to be stored.
const FLUSH: Duration = Duration::from_secs(10);
/// The time for sockets to take their last messages.
const FAREWELL: Duration = Duration::from_secs(3);

/// What routes and sessions share.
pub(crate) struct App {
    pub config: Config,
    pub games: Games,
    pub store: Store,
    pub accounts: Accounts,
    pub keys: Keys,
    pub hub: Arc<Hub>,
    /// Only on PostgreSQL, which other servers may share.
    pub cluster: Option<Cluster>,
    /// Counts open WebSockets.
    pub sockets: Arc<ConnectionLimiter>,
    pub legacy_rounds: legacy::Rounds,
}

pub struct Server {
    pub(crate) app: Arc<App>,
    address: SocketAddr,
}

impl Server {
    /// Returns once the server accepts connections.
    pub async fn start(config: Config, games: Games) -> anyhow::Result<Self> {
        telemetry::start_metrics();
        let listener = net::listen(&config.listen).await?;
        let address = listener.local_addr()?;
        let store = Store::open(&config.database).await?;
        let cluster = Cluster::join(&store, config.advertise.as_ref(), address).await?;
        let room_prefix = cluster.as_ref().map_or("r".into(), Cluster::room_prefix);
        let admin_token = config.admin_token().or(cluster.as_ref().map(Cluster::admin_token));
        let (hub, bot_calls) =
            Hub::start(&config, &store, room_prefix).context("cannot start the game thread")?;
        let app = Arc::new(App {
            accounts: Accounts::new(store.clone(), config.policy.clone()),
            keys: Keys::new(admin_token),
            sockets: ConnectionLimiter::for_sockets(&config.limits),
            legacy_rounds: legacy::Rounds::default(),
            config,
            games,
            store,
            hub,
            cluster,
        });
        tokio::spawn(cluster::keep(app.clone()));
        tokio::spawn(sessions::house::keep(app.clone(), bot_calls));
        let (limits, stopped) = (app.config.limits.clone(), app.hub.stopped.clone());
        tokio::spawn(net::serve(listener, http::routes(&app), limits, stopped));
        Ok(Self { app, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Ends every world's round, lets other matches play until `patience` ends, stores the results
    /// and tells every client. It fails if a result could not be stored.
    pub async fn stop(self, patience: impl Future<Output = ()>) -> anyhow::Result<()> {
        let hub = &self.app.hub;
        let _ = timeout(LAST_TICK, hub.drain()).await;
        let last_tick = tokio::time::sleep(LAST_TICK);
        let cluster = self.app.cluster.as_ref();
        let relays_closed = OptionFuture::from(cluster.map(|cluster| cluster.drain(hub)));
        tokio::select! {
            _ = futures::future::join(hub.pulse.rooms_closed(), relays_closed) => {}
            ((), ()) = futures::future::join(patience, last_tick) => info!("giving up unfinished matches"),
        }
        hub.stopped.cancel();
        hub.sessions.close();
        hub.replays.close();
        let (flushed, _, _) = futures::future::join3(
            timeout(FLUSH, hub.recorder.flushed()),
            timeout(FLUSH, hub.replays.wait()),
            async {
                let _ = timeout(FAREWELL, hub.sessions.wait()).await;
                OptionFuture::from(cluster.map(Cluster::resign)).await
            },
        )
        .await;
        if flushed.is_err() {
            let lost = hub.recorder.waiting();
            error!(lost, "the database did not come back");
            anyhow::bail!("{lost} results could not be stored");
        }
        let _ = timeout(FAREWELL, self.app.store.close()).await;
        Ok(())
    }
}
