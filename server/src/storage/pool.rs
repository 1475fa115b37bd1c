//! Pools of connections, on which every wait has a deadline.
//!
//! After a failover the old connections may stay open and never answer. sqlx's own pool pings a
//! released connection with no deadline, so each of those would keep its place in it for ever.

use std::{fmt, io, sync::Arc, time::Duration};

use deadpool::managed::{self, Metrics, Object, PoolError, RecycleError, RecycleResult};
use futures::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use sqlx::{
    Any, AnyConnection, Connection as _, Either, Error, Execute, Executor, SqlStr,
    any::{AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo},
};
use tokio::time::timeout;

use super::{connect::Location, error::NO_ANSWER};

/// The time for one statement. A transaction may take longer, as long as it makes progress.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(10);
/// The same, for work that grows with the size of the database.
const BULK_TIMEOUT: Duration = Duration::from_secs(120);
/// An idle PostgreSQL connection that takes longer than this over a ping is replaced.
const PING_TIMEOUT: Duration = Duration::from_secs(1);

/// Queries run on a reference to it. Clones share its connections.
#[derive(Clone)]
pub(super) struct Pool {
    connections: managed::Pool<Connector>,
    /// The time to get a connection that works.
    acquire_timeout: Duration,
    statement_timeout: Duration,
}

impl Pool {
    pub fn new(location: &Arc<Location>, size: usize, acquire_timeout: Duration) -> Self {
        let builder = managed::Pool::builder(Connector(location.clone())).max_size(size);
        let connections = builder.build().expect("only a pool with timeouts needs a runtime");
        Self { connections, acquire_timeout, statement_timeout: STATEMENT_TIMEOUT }
    }

    /// The same connections, for statements that may read or write a whole table.
    pub fn for_bulk(&self) -> Self {
        Self { statement_timeout: BULK_TIMEOUT, ..self.clone() }
    }

    /// Starts a transaction that will write. It is rolled back unless it is committed.
    pub async fn begin(&self) -> Result<Connection, Error> {
        let mut connection = self.acquire().await?;
        connection.in_transaction = true;
        connection.execute(self.connections.manager().0.begin_writing()).await?;
        Ok(connection)
    }

    /// Closes the connections that are not in use, and refuses further queries.
    pub async fn close(&self) {
        let idle = self.connections.retain(|_, _| false).removed;
        self.connections.close();
        for connection in idle {
            _ = timeout(self.statement_timeout, connection.close()).await;
        }
    }

    async fn acquire(&self) -> Result<Connection, Error> {
        let object = match timeout(self.acquire_timeout, self.connections.get()).await {
            Ok(Ok(object)) => object,
            Ok(Err(PoolError::Backend(error))) => return Err(error),
            Ok(Err(_)) => return Err(Error::PoolClosed),
            Err(_) => return Err(no_answer()),
        };
        Ok(Connection { object: Some(object), pool: self.clone(), in_transaction: false })
    }
}

struct Connector(Arc<Location>);

impl managed::Manager for Connector {
    type Type = AnyConnection;
    type Error = Error;

    async fn create(&self) -> Result<AnyConnection, Error> {
        self.0.connect_for_pool().await
    }

    /// The ping also waits for a statement whose caller has gone.
    async fn recycle(&self, connection: &mut AnyConnection, _: &Metrics) -> RecycleResult<Error> {
        let limit = if self.0.is_postgres() { PING_TIMEOUT } else { STATEMENT_TIMEOUT };
        Ok(timeout(limit, connection.ping())
            .await
            .map_err(|_| RecycleError::message(NO_ANSWER))??)
    }
}

/// A connection taken from a [`Pool`]. Queries run on a mutable reference to it.
pub(super) struct Connection {
    /// `None` once it has been discarded.
    object: Option<Object<Connector>>,
    pool: Pool,
    in_transaction: bool,
}

impl Connection {
    pub fn is_postgres(&self) -> bool {
        self.pool.connections.manager().0.is_postgres()
    }

    pub async fn commit(mut self) -> Result<(), Error> {
        self.execute("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    fn raw(&mut self) -> Result<&mut AnyConnection, Error> {
        self.object.as_deref_mut().ok_or(Error::PoolClosed)
    }

    /// Takes the outcome of a statement, which is `None` if it ran out of time.
    ///
    /// PostgreSQL's connection is not used again after any error, since the cause may be that its
    /// server is no longer the primary.
    fn settle<T>(&mut self, outcome: Option<Result<T, Error>>) -> Result<T, Error> {
        if outcome.as_ref().is_none_or(|outcome| outcome.is_err() && self.is_postgres()) {
            drop(self.object.take().map(Object::take));
        }
        outcome.unwrap_or_else(|| Err(no_answer()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Some(mut object) = self.object.take().filter(|_| self.in_transaction) else { return };
        let Ok(runtime) = tokio::runtime::Handle::try_current() else {
            return drop(Object::take(object));
        };
        runtime.spawn(async move {
            if !matches!(timeout(STATEMENT_TIMEOUT, object.execute("ROLLBACK")).await, Ok(Ok(_))) {
                drop(Object::take(object));
            }
        });
    }
}

fn no_answer() -> Error {
    io::Error::new(io::ErrorKind::TimedOut, NO_ANSWER).into()
}

type Step = Either<AnyQueryResult, AnyRow>;

/// The rows are gathered first, so that one deadline covers them all.
fn as_stream<'e>(
    steps: impl Future<Output = Result<Vec<Step>, Error>> + Send + 'e,
) -> BoxStream<'e, Result<Step, Error>> {
    steps.map_ok(|steps| stream::iter(steps).map(Ok)).try_flatten_stream().boxed()
}

impl<'c> Executor<'c> for &'c mut Connection {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(
        self,
        query: E,
    ) -> BoxStream<'e, Result<Step, Error>>
    where
        'c: 'e,
    {
        as_stream(async move {
            let limit = self.pool.statement_timeout;
            let outcome = timeout(limit, self.raw()?.fetch_many(query).try_collect()).await;
            self.settle(outcome.ok())
        })
    }

    fn fetch_optional<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(
        self,
        query: E,
    ) -> BoxFuture<'e, Result<Option<AnyRow>, Error>>
    where
        'c: 'e,
    {
        self.fetch_all(query).map_ok(|rows| rows.into_iter().next()).boxed()
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, Result<AnyStatement, Error>>
    where
        'c: 'e,
    {
        Box::pin(async move {
            let limit = self.pool.statement_timeout;
            let outcome = timeout(limit, self.raw()?.prepare_with(sql, parameters)).await;
            self.settle(outcome.ok())
        })
    }
}

impl<'c> Executor<'c> for &'c Pool {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(
        self,
        query: E,
    ) -> BoxStream<'e, Result<Step, Error>>
    where
        'c: 'e,
    {
        as_stream(async move { self.acquire().await?.fetch_many(query).try_collect().await })
    }

    fn fetch_optional<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(
        self,
        query: E,
    ) -> BoxFuture<'e, Result<Option<AnyRow>, Error>>
    where
        'c: 'e,
    {
        Box::pin(async move { self.acquire().await?.fetch_optional(query).await })
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, Result<AnyStatement, Error>>
    where
        'c: 'e,
    {
        Box::pin(async move { self.acquire().await?.prepare_with(sql, parameters).await })
    }
}

// sqlx demands `Debug` of an executor. A derived one would show the password.
impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a pool for {}", self.connections.manager().0)
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a connection from {:?}", self.pool)
    }
}
