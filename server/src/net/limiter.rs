//! Counts open connections, in all and by address.

use std::{
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use dashmap::DashMap;
use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use crate::base::Limits;

/// HTTP connections allowed beyond the limits, so that a full server still answers its probes and
/// can tell a WebSocket why it is refused.
const HTTP_HEADROOM: usize = 64;

pub(crate) struct ConnectionLimiter {
    open: AtomicUsize,
    by_address: DashMap<IpAddr, usize>,
    most: usize,
    most_by_address: usize,
    gauge: &'static str,
}

/// Counts one connection towards the limits, until it is dropped.
pub(crate) struct ConnectionPermit {
    limiter: Arc<ConnectionLimiter>,
    address: IpAddr,
}

impl ConnectionLimiter {
    pub fn for_sockets(limits: &Limits) -> Arc<Self> {
        Self::new(
            limits.max_connections,
            limits.max_connections_per_address,
            "tenhertz_connections",
        )
    }

    /// Behind a proxy every connection has the proxy's address, so only their total is limited.
    pub(super) fn for_http(limits: &Limits) -> Arc<Self> {
        let direct = limits.trusted_proxies == 0;
        let by_address =
            if direct { limits.max_connections_per_address } else { limits.max_connections };
        let gauge = "tenhertz_http_connections";
        Self::new(limits.max_connections + HTTP_HEADROOM, by_address + HTTP_HEADROOM, gauge)
    }

    fn new(most: usize, most_by_address: usize, gauge: &'static str) -> Arc<Self> {
        let (open, by_address) = Default::default();
        Arc::new(Self { open, by_address, most, most_by_address, gauge })
    }

    pub fn acquire(self: &Arc<Self>, address: IpAddr) -> Result<ConnectionPermit, ErrorMessage> {
        let before = self.open.fetch_add(1, Ordering::Relaxed);
        let from_there = *self.by_address.entry(address).and_modify(|n| *n += 1).or_insert(1);
        metrics::gauge!(self.gauge).increment(1);
        let permit = ConnectionPermit { limiter: self.clone(), address };
        if from_there > self.most_by_address {
            let why =
                format!("your address has {} connections open; close some", self.most_by_address);
            Err(ErrorCode::RateLimited.because(why))
        } else if before >= self.most {
            let why = format!("the server has {} connections open; try again later", self.most);
            Err(ErrorCode::ServerFull.because(why))
        } else {
            Ok(permit)
        }
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.limiter.open.fetch_sub(1, Ordering::Relaxed);
        metrics::gauge!(self.limiter.gauge).decrement(1);
        self.limiter.by_address.remove_if_mut(&self.address, |_, count| {
            *count -= 1;
            *count == 0
        });
    }
}
