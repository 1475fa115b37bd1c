//! Recognises a database as ours, and migrates it.

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};

use super::{connect::Location, error::cause};
use crate::base::random_bytes;

/// A database's `schema_version` counts how many of these it has had. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
];

/// Makes pods that start together migrate in turn. The number is "tenhertz" in ASCII.
const POSTGRES_LOCK: &str = "SELECT pg_advisory_xact_lock(8387231275705070714)";

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unusable {
    #[error("it belongs to another program, and was left as it is")]
    Foreign,
    #[error(
        "it is from a newer release of tenhertz (schema {0}; this one knows {known}), \
         and was left as it is",
        known = MIGRATIONS.len()
    )]
    Newer(i64),
    #[error("its secret is damaged")]
    Damaged,
    #[error("{}", cause(.0))]
    Database(#[from] sqlx::Error),
}

/// Migrates the database and counts this start. Returns that count and the database's secret.
pub(super) async fn prepare(
    location: &Location,
    connection: &mut AnyConnection,
) -> Result<(u64, [u8; 32]), Unusable> {
    if location.file().is_some() {
        // Changing the journal mode writes to the file, so first see that it is ours.
        version(location, connection).await?;
        connection.execute("PRAGMA journal_mode = WAL").await?;
    }
    let mut transaction = connection.begin_with(location.begin_writing()).await?;
    if location.is_postgres() {
        transaction.execute(POSTGRES_LOCK).await?;
    }
    migrate(location, &mut transaction).await?;
    let (starts, secret_hex): (i64, String) =
        sqlx::query_as("UPDATE tenhertz SET starts = starts + 1 RETURNING starts, secret")
            .fetch_one(&mut *transaction)
            .await?;
    let mut secret = [0; 32];
    hex::decode_to_slice(secret_hex, &mut secret).map_err(|_| Unusable::Damaged)?;
    transaction.commit().await?;
    Ok((starts as u64, secret))
}

async fn migrate(location: &Location, connection: &mut AnyConnection) -> Result<(), Unusable> {
    let version = version(location, connection).await?;
    for migration in &MIGRATIONS[version..] {
        let sql = if location.is_postgres() { (*migration).into() } else { for_sqlite(migration) };
        connection.execute(AssertSqlSafe(sql)).await?;
    }
    if version == 0 {
        sqlx::query("INSERT INTO tenhertz (schema_version, secret, starts) VALUES (0, $1, 0)")
            .bind(hex::encode(random_bytes::<32>()))
            .execute(&mut *connection)
            .await?;
    }
    sqlx::query("UPDATE tenhertz SET schema_version = $1")
        .bind(MIGRATIONS.len() as i64)
        .execute(connection)
        .await?;
    Ok(())
}

/// How many migrations the database has had: 0 if it is new. This only reads.
pub(super) async fn version(
    location: &Location,
    connection: &mut AnyConnection,
) -> Result<usize, Unusable> {
    let list = if location.is_postgres() {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
    } else {
        "SELECT name FROM sqlite_schema WHERE type = 'table'"
    };
    let tables: Vec<String> = sqlx::query_scalar(list).fetch_all(&mut *connection).await?;
    if !tables.iter().any(|table| table == "tenhertz") {
        // Hosted PostgreSQL often comes with tables of its own, so there only a clash counts.
        let clashes = |table: &String| {
            !location.is_postgres()
                || MIGRATIONS.concat().contains(&format!("CREATE TABLE {table} ("))
        };
        return if tables.iter().any(clashes) { Err(Unusable::Foreign) } else { Ok(0) };
    }
    let version: i64 =
        sqlx::query_scalar("SELECT schema_version FROM tenhertz").fetch_one(connection).await?;
    let known = usize::try_from(version).ok().filter(|&version| version <= MIGRATIONS.len());
    known.ok_or(Unusable::Newer(version))
}

/// Only a key spelled `INTEGER` is SQLite's own row id, which numbers new rows by itself.
fn for_sqlite(sql: &str) -> String {
    sql.replace("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY")
        .replace("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY")
        .replace("BYTEA", "BLOB")
}
