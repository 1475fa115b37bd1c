//! One task for each WebSocket: it signs a player or a watcher in, and carries its messages.
//!
//! A session passes the game thread only owned, well-formed commands, and knows no game's rules.

mod edge;
pub(crate) mod host;
pub(crate) mod native;
pub(crate) mod watcher;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{
    accounts::Accounts,
    base::{Identity, Limits},
    cluster::{Cluster, Fanout, LeaseKey},
    games::Games,
    hub::Hub,
};

/// What a session of any protocol needs.
pub(crate) struct Services {
    pub hub: Arc<Hub>,
    pub games: Games,
    pub accounts: Accounts,
    /// Only on PostgreSQL, which other servers may share.
    pub cluster: Option<Cluster>,
    pub limits: Limits,
    /// Cancelled when the server has finished draining.
    pub stopped: CancellationToken,
}

impl Services {
    /// What decides the pod of a player who joins `game`, if it is an entrant of a running stage.
    pub fn stage_lease(&self, who: &Identity, game: &str) -> Option<LeaseKey> {
        self.hub.stages().lobby_for(who, game).map(LeaseKey::Stage)
    }

    pub fn fanout(&self) -> Fanout<'_> {
        Fanout { hub: &self.hub, accounts: &self.accounts, cluster: self.cluster.as_ref() }
    }
}
