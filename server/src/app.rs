//! A running server: its parts put together, and taken down again in order.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::time::timeout;
use tracing::{error, info};

use crate::{
    accounts::Accounts,
    config::Config,
    games::Games,
    http::{self, Gate},
    hub::Hub,
    keys::Keys,
    legacy, sessions,
    storage::Store,
    telemetry,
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
    /// Counts open WebSockets.
    pub sockets: Arc<Gate>,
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
        let listener = http::listen(&config.listen).await?;
        let address = listener.local_addr()?;
        let store = Store::open(&config.database).await?;
        let (hub, bot_calls) =
            Hub::start(&config, &store).context("cannot start the game thread")?;
        let app = Arc::new(App {
            accounts: Accounts::new(store.clone(), config.policy.clone()),
            keys: Keys::new(config.admin_token.as_deref()),
            sockets: Gate::for_sockets(&config.limits),
            legacy_rounds: legacy::Rounds::default(),
            config,
            games,
            store,
            hub,
        });
        tokio::spawn(sessions::house::keep(app.clone(), bot_calls));
        let (limits, stopped) = (app.config.limits.clone(), app.hub.stopped.clone());
        tokio::spawn(http::serve(listener, http::routes(&app), limits, stopped));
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
        tokio::select! {
            () = hub.pulse.rooms_closed() => {}
            ((), ()) = futures::future::join(patience, last_tick) => info!("giving up unfinished matches"),
        }
        hub.stopped.cancel();
        hub.sessions.close();
        let (flushed, _) = futures::future::join(
            timeout(FLUSH, hub.recorder.flushed()),
            timeout(FAREWELL, hub.sessions.wait()),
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
