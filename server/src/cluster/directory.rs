//! Finds the pod that has a player, a room or a queue, or makes this one that pod.
//!
//! Nothing here fails. Without the database it asks the other pods, and failing that it says
//! "here": two pods may then hold one key for a while, which is mended once the database is back.

use std::{sync::atomic::Ordering, time::Duration};

use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::{Cluster, LeaseKey, Peer, PeerRequest, pod_of_room};
use crate::{
    base::{Identity, random_bytes},
    hub::Hub,
    storage::{Pod, StoreError},
};

/// How long a player is kept waiting for the database.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);

impl LeaseKey {
    /// What goes wherever a player does.
    pub(super) fn of_player(who: &Identity) -> impl Iterator<Item = Self> + use<> {
        let name = who.is_guest().then(|| Self::GuestName(who.name.clone()));
        [Self::Player(who.key.clone())].into_iter().chain(name)
    }

    /// As the database has it.
    pub(super) fn text(&self) -> String {
        match self {
            Self::Player(key) => format!("player {key}"),
            Self::GuestName(name) => format!("guest {}", name.to_lowercase()),
            Self::Room(name) => format!("room {}", name.to_lowercase()),
            Self::Queue(queue) => format!("queue {queue}"),
            Self::Stage(id) => format!("stage {id}"),
        }
    }

    /// Whether this pod can see for itself that it has the thing.
    pub(super) fn is_in(&self, hub: &Hub) -> bool {
        match self {
            Self::Player(key) => hub.players().find(key).is_some(),
            Self::Room(name) => hub.feeds().subscribe(name).is_some(),
            Self::GuestName(_) | Self::Queue(_) | Self::Stage(_) => false,
        }
    }
}

impl Cluster {
    /// The other pod that has this player, if one does. If none does, this one has it from now on.
    pub(crate) async fn host_of(&self, hub: &Hub, who: &Identity) -> Option<Pod> {
        self.elsewhere(hub, &LeaseKey::Player(who.key.clone())).await
    }

    /// The other pod that has `key`, if one does. If none does, this one has it from now on.
    pub(crate) async fn elsewhere(&self, hub: &Hub, key: &LeaseKey) -> Option<Pod> {
        if key.is_in(hub) {
            return None;
        }
        if let LeaseKey::Room(name) = key
            && let Some(id) = pod_of_room(name)
        {
            let namer = self.peers().await.into_iter().find(|pod| pod.id == id);
            if namer.is_some() || id == self.me.id {
                return namer;
            }
        }
        match self.query_directory(self.look_up(hub, key)).await {
            Some(holder) => holder.filter(|pod| *pod != self.me),
            None if matches!(key, LeaseKey::Queue(_) | LeaseKey::Stage(_)) => None,
            None => {
                let answers = self.ask_all(&PeerRequest::Has(key.clone())).await;
                answers.into_iter().find_map(|(pod, has): (_, bool)| has.then_some(pod))
            }
        }
    }

    async fn look_up(&self, hub: &Hub, key: &LeaseKey) -> Result<Option<Pod>, StoreError> {
        let text = key.text();
        let holder = self.leases.holder(&text).await?;
        // To claim again keeps a room that is still gathering. A queue is left to run out, so that
        // it passes from pod to pod and its matches are spread over them.
        let wanted =
            holder.as_ref().is_none_or(|pod| *pod == self.me && !matches!(key, LeaseKey::Queue(_)));
        if wanted && hub.check_capacity().is_ok() {
            return self.leases.claim(&text).await.map(Some);
        }
        Ok(holder)
    }

    /// Takes `key` if it is free, and says whether this pod is sure to have it. It keeps the key
    /// only if it asks again every second or two.
    pub(crate) async fn holds(&self, key: &LeaseKey) -> bool {
        self.query_directory(self.leases.claim(&key.text())).await.is_some_and(|pod| pod == self.me)
    }

    /// `wanted`, with a suffix if a guest on any pod has that name, or may have.
    pub(crate) async fn free_guest_name(&self, wanted: &str) -> String {
        let random = || format!("{wanted}-{}", u32::from_le_bytes(random_bytes()) % 1_000_000);
        // Counting on would cost a thousand guests of one name half a million queries.
        let mut plain = [wanted.into(), format!("{wanted}-2"), format!("{wanted}-3")].into_iter();
        loop {
            let name = plain.next().unwrap_or_else(random);
            let key = LeaseKey::GuestName(name.clone()).text();
            match self.query_directory(self.leases.claim_unused(&key)).await {
                Some(true) => return name,
                Some(false) => {}
                None => return random(),
            }
        }
    }

    /// Notes that a player has moved here.
    pub(crate) async fn take_over(&self, who: &Identity) {
        let keys: Vec<_> = LeaseKey::of_player(who).map(|key| key.text()).collect();
        self.query_directory(self.leases.take(&keys)).await;
    }

    /// The other pods.
    pub(super) async fn peers(&self) -> Vec<Pod> {
        let asked = Instant::now();
        if let Some(alive) = self.query_directory(self.leases.peers()).await {
            self.peers.lock().retain(|_, peer| {
                if peer.known_since < asked && !alive.contains(&peer.pod) {
                    peer.gone.cancel();
                }
                !peer.gone.is_cancelled()
            });
            alive.iter().for_each(|pod| drop(self.departure_of(pod)));
        }
        self.peers.lock().values().map(|peer| peer.pod.clone()).collect()
    }

    /// A token that is cancelled when `pod` has left the directory.
    pub(super) fn departure_of(&self, pod: &Pod) -> CancellationToken {
        let new = || Peer { pod: pod.clone(), known_since: Instant::now(), gone: <_>::default() };
        self.peers.lock().entry(pod.id).or_insert_with(new).gone.clone()
    }

    /// The answer to `query`, unless the database is away or slow.
    pub(super) async fn query_directory<T>(
        &self,
        query: impl Future<Output = Result<T, StoreError>>,
    ) -> Option<T> {
        if !self.has_database.load(Ordering::Relaxed) {
            return None;
        }
        let outcome = timeout(QUERY_TIMEOUT, query).await.unwrap_or_else(|late| Err(late.into()));
        outcome
            .inspect_err(|error| {
                metrics::counter!("tenhertz_directory_errors_total").increment(1);
                tracing::debug!(%error, "cannot use the directory");
            })
            .ok()
    }
}
