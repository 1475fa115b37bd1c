//! Keeps this pod in the directory, and its leases in step with what it really has.

use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::{Cluster, directory::Key, everywhere::Question, pod_that_named};
use crate::{
    app::App,
    hub::{self, Hub},
};

/// A pod that has not renewed for this long is dead.
pub(super) const TERM: Duration = Duration::from_secs(6);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(2);

/// How long a claim stands with nothing to show for it. It is also a queue's stay on one pod.
const UNUSED: Duration = Duration::from_secs(4);

/// Runs until the server stops.
pub(crate) async fn keep(app: Arc<App>) {
    let Some(cluster) = &app.cluster else { return };
    let renewing = async {
        loop {
            sleep(RENEW_EVERY).await;
            cluster.renew().await;
        }
    };
    let sweeping = async {
        loop {
            metrics::gauge!("tenhertz_pods").set(cluster.peers().await.len() as f64 + 1.0);
            cluster.sweep(&app.hub).await;
            sleep(SWEEP_EVERY).await;
        }
    };
    app.hub.stopped.run_until_cancelled(futures::future::join(renewing, sweeping)).await;
}

impl Cluster {
    async fn renew(&self) {
        let renewal = timeout(TERM / 2, self.leases.renew(&self.me.address, TERM)).await;
        let outcome = renewal.unwrap_or_else(|late| Err(late.into()));
        match (self.in_touch.swap(outcome.is_ok(), Ordering::Relaxed), outcome) {
            (true, Err(error)) => warn!(%error, "cannot renew this pod's lease; play goes on"),
            (false, Ok(())) => info!("this pod's lease is renewed"),
            _ => {}
        }
    }

    /// Gives up what is no longer here, and claims what is here without a lease. It goes by what
    /// the database says and not by memory, so it also mends whatever an outage has left.
    async fn sweep(&self, hub: &Hub) -> Option<()> {
        let mut spare: HashSet<_> = self.consult(self.leases.held()).await?.into_iter().collect();
        let players = hub.players.all().into_iter().filter(|player| !player.who.house);
        let players = players.flat_map(|player| Key::of_player(&player.who));
        let rooms = hub.feeds.rooms().into_iter();
        let rooms = rooms.filter(|room| pod_that_named(room.as_str()) != Some(self.me.id));
        let here = players.chain(rooms.map(|room| Key::Room(room.to_string())));
        let missing: Vec<_> = here.filter(|key| !spare.remove(&key.text())).collect();

        if !spare.is_empty() {
            let age = if hub.is_draining() { Duration::ZERO } else { UNUSED };
            self.consult(self.leases.release(&Vec::from_iter(spare), age)).await?;
        }
        for key in missing {
            self.reclaim(hub, key).await?;
        }
        Some(())
    }

    /// Claims something that is here. Of a player who is on two pods, the one on record stays.
    async fn reclaim(&self, hub: &Hub, key: Key) -> Option<()> {
        let player = if let Key::Player(key) = &key { hub.players.find(key) } else { None };
        let holder = self.consult(self.leases.claim(&key.text())).await?;
        if let Some(player) = player.filter(|_| holder != self.me)
            && self.ask(&holder, &Question::Has(key)).await == Some(true)
        {
            hub.remove(&player, hub::replaced()).await;
        }
        Some(())
    }

    /// Gives up this pod's queues, and returns once no player that it relays is in a match.
    /// The hub must be draining already, or it would claim them again.
    pub async fn drain(&self, hub: &Hub) {
        self.draining.cancel();
        self.sweep(hub).await;
        self.relayed.close();
        self.relayed.wait().await;
    }

    /// Leaves the directory, so that no one has to wait for this pod's lease to lapse.
    pub async fn resign(&self) {
        self.consult(self.leases.resign()).await;
    }
}
