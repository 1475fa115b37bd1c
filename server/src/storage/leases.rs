//! The directory that pods share: which of them are alive, and what each holds.
//!
//! Only PostgreSQL runs these queries. Every time is by the database's clock, so pods' clocks need
//! not agree. A lease counts for as long as its row exists, and goes with its pod's row.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Pool, Result, Store};

/// SQL for the time in Unix milliseconds.
macro_rules! now {
    () => {
        "CAST(extract(epoch FROM now()) * 1000 AS BIGINT)"
    };
}

/// One running server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pod {
    /// Its [`Store::instance`].
    pub id: u64,
    /// `host:port`, as other pods reach it.
    pub address: String,
}

fn pod((id, address): (i64, String)) -> Pod {
    Pod { id: id.cast_unsigned(), address }
}

/// One pod's access to the directory.
pub(crate) struct Leases {
    store: Store,
    id: i64,
    /// For renewals alone, so that no crowd of players can make a pod look dead.
    reserved: Pool,
}

impl Store {
    /// The directory, if this is a database that several servers can share.
    pub(crate) fn leases(&self) -> Option<Leases> {
        self.location.is_postgres().then(|| Leases {
            store: self.clone(),
            id: self.instance.cast_signed(),
            reserved: Pool::new(&self.location, 1, Duration::from_secs(5)),
        })
    }
}

impl Leases {
    /// Says that this pod is alive, and removes those that have not said so for `term`.
    ///
    /// A pod judges others only after a whole term of unbroken renewals of its own. So when it is
    /// the database that was away, everyone gets a full term to come back.
    pub(crate) async fn renew(&self, address: &str, term: Duration) -> Result<()> {
        let term = term.as_millis() as i64;
        let renew = concat!(
            "INSERT INTO pods (id, address, renewed_ms, steady_ms) VALUES ($1, $2, ",
            now!(),
            ", 0) ON CONFLICT (id) DO UPDATE SET renewed_ms = excluded.renewed_ms, steady_ms = CASE
                WHEN excluded.renewed_ms - pods.renewed_ms > $3 / 2 THEN 0
                ELSE pods.steady_ms + excluded.renewed_ms - pods.renewed_ms END"
        );
        sqlx::query(renew).bind(self.id).bind(address).bind(term).execute(&self.reserved).await?;
        let reap = "DELETE FROM pods USING pods AS judge
            WHERE judge.id = $1 AND judge.steady_ms >= $2 AND pods.renewed_ms < judge.renewed_ms - $2";
        sqlx::query(reap).bind(self.id).bind(term).execute(&self.reserved).await?;
        Ok(())
    }

    /// Removes this pod, and all that it holds.
    pub(crate) async fn resign(&self) -> Result<()> {
        sqlx::query("DELETE FROM pods WHERE id = $1").bind(self.id).execute(&self.reserved).await?;
        Ok(())
    }

    /// Every pod but this one.
    pub(crate) async fn peers(&self) -> Result<Vec<Pod>> {
        let query = sqlx::query_as("SELECT id, address FROM pods WHERE id <> $1").bind(self.id);
        Ok(query.fetch_all(&self.store.lookup).await?.into_iter().map(pod).collect())
    }

    pub(crate) async fn holder(&self, key: &str) -> Result<Option<Pod>> {
        let sql = "SELECT id, address FROM leases JOIN pods ON id = pod WHERE key = $1";
        Ok(sqlx::query_as(sql).bind(key).fetch_optional(&self.store.lookup).await?.map(pod))
    }

    /// Takes `key` unless another pod has it, and returns whoever has it now.
    pub(crate) async fn claim(&self, key: &str) -> Result<Pod> {
        let sql = concat!(
            "WITH lease AS (INSERT INTO leases (key, pod, claimed_ms) VALUES ($1, $2, ",
            now!(),
            ") ON CONFLICT (key) DO UPDATE SET claimed_ms =
                CASE WHEN leases.pod = $2 THEN excluded.claimed_ms ELSE leases.claimed_ms END
            RETURNING pod) SELECT id, address FROM lease JOIN pods ON id = pod"
        );
        Ok(pod(sqlx::query_as(sql).bind(key).bind(self.id).fetch_one(&self.store.writer).await?))
    }

    /// Takes `key` only if no pod has it, not even this one. Returns whether it did.
    pub(crate) async fn claim_unused(&self, key: &str) -> Result<bool> {
        let sql = concat!(
            "INSERT INTO leases (key, pod, claimed_ms) VALUES ($1, $2, ",
            now!(),
            ") ON CONFLICT (key) DO NOTHING"
        );
        let done = sqlx::query(sql).bind(key).bind(self.id).execute(&self.store.writer).await?;
        Ok(done.rows_affected() == 1)
    }

    /// Takes `keys`, whoever has them. No key may hold a line break.
    pub(crate) async fn take(&self, keys: &[String]) -> Result<()> {
        let sql = concat!(
            "INSERT INTO leases (key, pod, claimed_ms)
            SELECT unnest(string_to_array($1, chr(10))), $2, ",
            now!(),
            " ON CONFLICT (key) DO UPDATE SET pod = excluded.pod, claimed_ms = excluded.claimed_ms"
        );
        sqlx::query(sql).bind(keys.join("\n")).bind(self.id).execute(&self.store.writer).await?;
        Ok(())
    }

    /// This pod's keys.
    pub(crate) async fn held(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT key FROM leases WHERE pod = $1").bind(self.id);
        Ok(query.fetch_all(&self.store.lookup).await?)
    }

    /// Gives up those of `keys` that this pod last claimed at least `age` ago.
    pub(crate) async fn release(&self, keys: &[String], age: Duration) -> Result<()> {
        let sql = concat!(
            "DELETE FROM leases WHERE key = ANY(string_to_array($1, chr(10))) AND pod = $2
            AND claimed_ms + $3 <= ",
            now!()
        );
        let query = sqlx::query(sql).bind(keys.join("\n")).bind(self.id);
        query.bind(age.as_millis() as i64).execute(&self.store.writer).await?;
        Ok(())
    }
}
