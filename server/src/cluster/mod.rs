//! Makes the pods that share one PostgreSQL act as one server. On SQLite none of this runs.
//!
//! A player lives in the hub of one pod, its *host*, which is where its room is. The pod that its
//! socket reached is its *edge*. Usually they are the same pod, and then a tick costs what it does
//! in a single process. Otherwise the edge relays messages to the host over a WebSocket.
//!
//! The [directory] says which pod has a player, a named room or a matchmaking queue, and [upkeep]
//! keeps it true. Lists and the admin's commands go to [every pod](fanout). The engine knows none
//! of this: to it, a player who moves has left one server and joined another.

mod directory;
mod fanout;
mod messages;
mod relay;
mod ticket;
mod upkeep;

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    num::NonZeroU32,
    sync::atomic::AtomicBool,
};

use governor::{DefaultDirectRateLimiter, Quota};
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::{
    sync::CancellationToken,
    task::{TaskTracker, task_tracker::TaskTrackerToken},
};
use tracing::{info, warn};
use warp::http::uri::Authority;

pub(crate) use fanout::Fanout;
pub(crate) use messages::{
    LeaseKey, PeerCall, PeerRequest, PlayerFilter, PlayerSummary, RelayControl,
};
pub(crate) use relay::{Relay, host_lost};
pub(crate) use ticket::HEADER;
pub(crate) use upkeep::LEASE_TERM;

use crate::storage::{Leases, Pod, Store};

/// This pod's part in the cluster.
pub(crate) struct Cluster {
    me: Pod,
    leases: Leases,
    /// Signs tickets.
    secret: [u8; 32],
    /// The other pods, as last heard of. It is all that there is to go by without the database.
    peers: Mutex<HashMap<u64, Peer>>,
    /// Whether the last renewal worked. While not, no one is kept waiting for the database.
    has_database: AtomicBool,
    rooms_elsewhere: tokio::sync::Mutex<fanout::Listing>,
    failure_log_limit: DefaultDirectRateLimiter,
    draining: CancellationToken,
    /// Players whom this pod relays. A drain waits for their matches as it does for its own.
    relayed: TaskTracker,
}

struct Peer {
    pod: Pod,
    known_since: Instant,
    /// Cancelled when its lease lapses. A machine that vanishes closes no connection.
    gone: CancellationToken,
}

impl Cluster {
    /// Enters the directory, if `store` has one. `bound` is the address that we listen on.
    pub async fn join(
        store: &Store,
        advertise: Option<&Advertised>,
        bound: SocketAddr,
    ) -> anyhow::Result<Option<Self>> {
        let Some(leases) = store.leases() else { return Ok(None) };
        let me = Pod { id: store.instance(), address: own_address(advertise, bound) };
        leases.renew(&me.address, upkeep::LEASE_TERM).await?;
        info!(pod = me.id, address = me.address, "joined the cluster");
        Ok(Some(Self {
            me,
            leases,
            secret: *store.secret(),
            peers: Mutex::default(),
            has_database: AtomicBool::new(true),
            rooms_elsewhere: Default::default(),
            failure_log_limit: DefaultDirectRateLimiter::direct(Quota::per_second(NonZeroU32::MIN)),
            draining: CancellationToken::new(),
            relayed: TaskTracker::new(),
        }))
    }

    /// This pod.
    pub fn me(&self) -> &Pod {
        &self.me
    }

    /// Makes a drain wait for a relayed player, until the token is dropped.
    pub fn track_relayed(&self) -> TaskTrackerToken {
        self.relayed.token()
    }

    /// Waits until this pod begins to drain.
    pub async fn draining(&self) {
        self.draining.cancelled().await;
    }

    /// What the names that this pod gives to rooms begin with.
    pub fn room_prefix(&self) -> String {
        format!("r{}-", self.me.id)
    }

    /// The admin's token when none is given, which must be the same on every pod.
    pub fn admin_token(&self) -> String {
        ticket::sign(&self.secret, "admin", "")[..32].into()
    }
}

/// The pod that a room's name came from, if it has the form of [`Cluster::room_prefix`].
fn pod_of_room(room: &str) -> Option<u64> {
    let (pod, number) = room.strip_prefix(['r', 'R'])?.split_once('-')?;
    number.parse::<u64>().and(pod.parse()).ok()
}

/// The value of `--advertise`.
#[derive(Clone)]
pub(crate) struct Advertised {
    host: String,
    port: Option<u16>,
}

impl std::str::FromStr for Advertised {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        // Kubernetes gives a pod's IPv6 address without brackets.
        let text = text.parse::<Ipv6Addr>().map_or(text.into(), |ip| format!("[{ip}]"));
        let authority = text.parse::<Authority>().ok();
        let parts = authority.map(|a| Self { host: a.host().into(), port: a.port_u16() });
        let is_all = |Self { host, port }: &Self| match port {
            Some(port) => *port != 0 && text == format!("{host}:{port}"),
            None => text == *host,
        };
        parts
            .filter(|parts| is_all(parts) && !["", "0.0.0.0", "[::]"].contains(&&*parts.host))
            .ok_or("give the address at which other pods reach this one, as HOST or HOST:PORT")
    }
}

fn own_address(advertise: Option<&Advertised>, bound: SocketAddr) -> String {
    if let Some(Advertised { host, port }) = advertise {
        return format!("{host}:{}", port.unwrap_or(bound.port()));
    }
    if !bound.ip().is_unspecified() {
        return bound.to_string();
    }
    warn!("without --advertise, only servers on this machine can reach this one");
    let loopback: IpAddr =
        if bound.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
    SocketAddr::new(loopback, bound.port()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advertised_address_takes_the_bound_port_unless_it_has_one() {
        let bound = "0.0.0.0:29080".parse().unwrap();
        let address = |text: &str| text.parse().ok().map(|given| own_address(Some(&given), bound));
        assert_eq!(address("127.0.0.2").unwrap(), "127.0.0.2:29080");
        assert_eq!(address(" localhost:81\n").unwrap(), "localhost:81");
        assert_eq!(address("::1").unwrap(), "[::1]:29080");
        assert_eq!(address("[::1]:81").unwrap(), "[::1]:81");
        for bad in ["", "0.0.0.0", "::", ":81", "a:0", "a:99999", "a:b", "u@a", "http://a", "a b"] {
            assert_eq!(address(bad), None, "{bad}");
        }
        assert_eq!(own_address(None, bound), "127.0.0.1:29080");
        assert_eq!(own_address(None, "127.0.0.3:7".parse().unwrap()), "127.0.0.3:7");
    }

    #[test]
    fn only_an_automatic_room_name_tells_its_pod() {
        assert_eq!(pod_of_room("r12-7"), Some(12));
        assert_eq!(["r12", "r2-d2", "room-1", "12-7"].map(pod_of_room), [None; 4]);
    }
}
