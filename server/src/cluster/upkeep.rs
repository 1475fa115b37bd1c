//! Keeps this pod in the directory, and its leases in step with what it really has.

use std::{collections::HashSet, sync::atomic::Ordering, time::Duration};

use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::{Cluster, LeaseKey, PeerRequest, pod_of_room};
use crate::hub::{self, Hub};

/// A pod that has not renewed for this long is dead.
pub(crate) const LEASE_TERM: Duration = Duration::from_secs(6);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(2);

/// How long a lease is kept for something that is not here. A queue stays as long on one pod.
const UNUSED_LEASE_AGE: Duration = Duration::from_secs(4);

impl Cluster {
    /// Never ends.
    pub async fn run_upkeep(&self, hub: &Hub) {
        let renewing = async {
            loop {
                sleep(RENEW_EVERY).await;
                self.renew().await;
            }
        };
        let sweeping = async {
            loop {
                metrics::gauge!("tenhertz_pods").set(self.peers().await.len() as f64 + 1.0);
                self.sweep(hub).await;
                sleep(SWEEP_EVERY).await;
            }
        };
        futures::future::join(renewing, sweeping).await;
    }

    async fn renew(&self) {
        let renewal =
            timeout(LEASE_TERM / 2, self.leases.renew(&self.me.address, LEASE_TERM)).await;
        let outcome = renewal.unwrap_or_else(|late| Err(late.into()));
        match (self.has_database.swap(outcome.is_ok(), Ordering::Relaxed), outcome) {
            (true, Err(error)) => warn!(%error, "cannot renew this pod's lease; play goes on"),
            (false, Ok(())) => info!("this pod's lease is renewed"),
            _ => {}
        }
    }

    /// Gives up what is no longer here, and claims what is here without a lease. It goes by what
    /// the database says and not by memory, so it also mends whatever an outage has left.
    async fn sweep(&self, hub: &Hub) -> Option<()> {
        let mut spare: HashSet<_> =
            self.query_directory(self.leases.held()).await?.into_iter().collect();
        let players = hub.players().all().into_iter().filter(|player| !player.who.house);
        let players = players.flat_map(|player| LeaseKey::of_player(&player.who));
        let rooms = hub.feeds().rooms().into_iter();
        let rooms = rooms.filter(|room| pod_of_room(room.as_str()) != Some(self.me.id));
        let here = players.chain(rooms.map(|room| LeaseKey::Room(room.to_string())));
        let missing: Vec<_> = here.filter(|key| !spare.remove(&key.text())).collect();

        if !spare.is_empty() {
            let age = if hub.is_draining() { Duration::ZERO } else { UNUSED_LEASE_AGE };
            self.query_directory(self.leases.release(&Vec::from_iter(spare), age)).await?;
        }
        for key in missing {
            self.reclaim(hub, key).await?;
        }
        Some(())
    }

    /// Claims something that is here. Of a player who is on two pods, the one on record stays.
    async fn reclaim(&self, hub: &Hub, key: LeaseKey) -> Option<()> {
        let player = if let LeaseKey::Player(key) = &key { hub.players().find(key) } else { None };
        let holder = self.query_directory(self.leases.claim(&key.text())).await?;
        if let Some(player) = player.filter(|_| holder != self.me)
            && self.ask(&holder, &PeerRequest::Has(key)).await == Some(true)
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
    pub async fn leave(&self) {
        self.query_directory(self.leases.resign()).await;
    }
}
